#include "host/io/motion/hdf5_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "host/base/text.hpp"
#include "host/io/motion/observations.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

constexpr double most_compression = 2000;  // Deflate ends at 1,032 to 1.
constexpr double always_allowed_bytes = 1e6;
constexpr double largest_chunk_bytes = 64e6, longest_list_bytes = 16e6;

std::mutex hdf5_mutex;

double bytes_of(std::span<const hsize_t> shape, hid_t type) {
  return std::accumulate(shape.begin(), shape.end(), double(H5Tget_size(type)), std::multiplies());
}

// None unless `read` fills its target with texts of a bearable size.
std::vector<std::string> read_texts(hid_t space, hid_t type,
                                    const std::function<herr_t(void*)>& read) {
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const std::size_t width = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_STRING || count <= 0 || count > hssize_t(most_markers) ||
      double(count) * double(width) > longest_list_bytes) {
    return {};
  }
  std::vector<char*> pointers(count);
  std::string letters(count * width, '\0');
  const bool is_variable = H5Tis_variable_str(type) > 0;
  if (read(is_variable ? static_cast<void*>(pointers.data()) : letters.data()) < 0) return {};
  std::vector<std::string> texts;
  for (hssize_t index = 0; index < count; ++index) {
    const std::string fixed = letters.substr(index * width, width);
    texts.emplace_back(pointers[index] != nullptr ? pointers[index] : fixed.c_str());
    H5free_memory(pointers[index]);
  }
  return texts;
}

}  // namespace

Hdf5Turn::Hdf5Turn() : lock_(hdf5_mutex) {
  // It fails for a handler that was set through HDF5's older interface, and that one then stays.
  is_silenced_ = H5Eget_auto2(H5E_DEFAULT, &handler_, &handlers_data_) >= 0;
  if (is_silenced_) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Turn::~Hdf5Turn() {
  if (is_silenced_) H5Eset_auto2(H5E_DEFAULT, handler_, handlers_data_);
}

Hdf5File::Hdf5File(const std::filesystem::path& path)
    : path_(path),
      file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)),
      most_bytes_(always_allowed_bytes + most_compression * double(File::open(path).size())) {
  require(file_ >= 0, "the HDF5 file is damaged or cut short");
}

std::vector<std::string> Hdf5File::members() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<decltype(names)*>(list)->emplace_back(name);
    return 0;
  };
  H5Literate(file_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names);
  return names;
}

bool Hdf5File::has_array(const std::string& name) const {
  return Hdf5Id(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)) >= 0;
}

Hdf5Array Hdf5File::array(const std::string& name) const {
  Hdf5Array array{name, Hdf5Id(H5Dopen2(file_, name.c_str(), H5P_DEFAULT))};
  const Hdf5Id space(H5Dget_space(array.id)), type(H5Dget_type(array.id));
  const Hdf5Id storage(H5Dget_create_plist(array.id));
  const int rank = H5Sget_simple_extent_ndims(space);
  require(rank > 0, fmt::format("`{}` is missing or damaged", name));
  require(H5Pget_layout(storage) != H5D_VIRTUAL && H5Pget_external_count(storage) == 0,
          fmt::format("`{}` is stored in other files", name));
  array.shape.resize(rank);
  array.chunk.resize(rank, 1);
  H5Sget_simple_extent_dims(space, array.shape.data(), nullptr);
  H5Pget_chunk(storage, rank, array.chunk.data());
  require(bytes_of(array.shape, type) <= most_bytes_,
          fmt::format("`{}` declares {:.0f} bytes in {} rows or frames, far more than a file of "
                      "this size can hold",
                      name, bytes_of(array.shape, type), std::ranges::max(array.shape)));
  const double chunk_bytes = bytes_of(array.chunk, type);
  require(chunk_bytes > 0 && chunk_bytes <= largest_chunk_bytes,
          fmt::format("`{}` is stored in chunks of {:.0f} MB, and the limit is {:.0f} MB", name,
                      chunk_bytes / 1e6, largest_chunk_bytes / 1e6));
  return array;
}

std::string Hdf5File::attribute(const std::string& owner, const std::string& name) const {
  const Hdf5Id found(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  const Hdf5Id space(H5Aget_space(found)), type(H5Aget_type(found));
  std::string all;
  for (const std::string& text :
       read_texts(space, type, [&](void* target) { return H5Aread(found, type, target); })) {
    all += text;
  }
  return all;
}

std::vector<std::string> Hdf5File::names(const std::string& name) const {
  const Hdf5Array list = array(name);
  const Hdf5Id space(H5Dget_space(list.id)), type(H5Dget_type(list.id));
  std::vector<std::string> names = read_texts(space, type, [&](void* target) {
    return H5Dread(list.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, target);
  });
  if (names.empty()) require_filters(list);
  require(names.size() == list.shape[0], fmt::format("`{}` is no list of names", name));
  for (std::string& text : names) {
    require_utf8(text, {path_});
    text = composed(text);
  }
  return names;
}

void Hdf5File::read(const Hdf5Array& array, std::span<const hsize_t> start,
                    std::span<const hsize_t> sizes, hid_t type, void* target) const {
  require(array.shape.size() == sizes.size(), fmt::format("`{}` has the wrong shape", array.name));
  const Hdf5Id in_file(H5Dget_space(array.id));
  const Hdf5Id in_memory(H5Screate_simple(int(sizes.size()), sizes.data(), nullptr));
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr);
  if (H5Dread(array.id, type, in_memory, in_file, H5P_DEFAULT, target) >= 0) return;
  require_filters(array);
  require(false, fmt::format("`{}` is damaged", array.name));
}

void Hdf5File::require_filters(const Hdf5Array& array) const {
  const Hdf5Id storage(H5Dget_create_plist(array.id));
  for (int index = 0; index < H5Pget_nfilters(storage); ++index) {
    char name[32]{};
    const H5Z_filter_t filter =
        H5Pget_filter2(storage, index, nullptr, nullptr, nullptr, sizeof name - 1, name, nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Error({path_}, fmt::format("the file is compressed with \"{}\", which HDF5 lacks", name),
                "Save it with zlib (gzip), or install HDF5's plugin for that method.");
  }
}

void Hdf5File::require(bool condition, const std::string& problem) const {
  if (!condition) throw Error({path_}, problem, "Export the tracks again.");
}

}  // namespace recto
