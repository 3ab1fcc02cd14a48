#include "host/io/cloud/laszip_reader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "host/io/cloud/formats.hpp"

namespace recto {
namespace {

constexpr const char* laszip_name = "liblaszip.so.8";

// An installed program finds it by its search path. In a build folder it lies beside the program.
void* open_laszip() {
  if (void* library = dlopen(laszip_name, RTLD_LAZY | RTLD_LOCAL)) return library;
  std::error_code failure;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", failure);
  if (failure) return nullptr;
  return dlopen((program.parent_path() / laszip_name).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

struct LaszipLibrary {
  template <typename... Arguments>
  auto find(const char* name) -> int (*)(Arguments...) {
    void* address = library == nullptr ? nullptr : dlsym(library, name);
    is_complete = is_complete && address != nullptr;
    return reinterpret_cast<int (*)(Arguments...)>(address);
  }

  void* library = open_laszip();
  bool is_complete = true;
  int (*create)(void**) = find<void**>("laszip_create");
  int (*destroy)(void*) = find<void*>("laszip_destroy");
  int (*get_error)(void*, char**) = find<void*, char**>("laszip_get_error");
  int (*select)(void*, unsigned) = find<void*, unsigned>("laszip_decompress_selective");
  int (*open)(void*, const char*, int*) = find<void*, const char*, int*>("laszip_open_reader");
  int (*close)(void*) = find<void*>("laszip_close_reader");
  int (*get_point)(void*, LaszipPoint**) = find<void*, LaszipPoint**>("laszip_get_point_pointer");
  int (*seek)(void*, std::int64_t) = find<void*, std::int64_t>("laszip_seek_point");
  int (*read)(void*) = find<void*>("laszip_read_point");
};

const LaszipLibrary& laszip() {
  static const LaszipLibrary library;
  return library;
}

}  // namespace

LaszipReader::LaszipReader(std::filesystem::path file) : file_(std::move(file)) {
  if (!laszip().is_complete) {
    throw Error({file_}, fmt::format("LAZ needs LASzip, but {} cannot be loaded", laszip_name),
                "Install LASzip 3, as docs/installing.md describes, or export the scan as LAS or "
                "E57.");
  }
  void* created = nullptr;
  if (laszip().create(&created) != 0) throw std::bad_alloc();
  handle_.reset(created, [](void* ended) {
    laszip().close(ended);
    laszip().destroy(ended);
  });
  constexpr unsigned z_class_and_flags = 0b111;  // X and Y always come.
  check(laszip().select(created, z_class_and_flags));
  int is_compressed = 0;
  check(laszip().open(created, file_.c_str(), &is_compressed));
  check(laszip().get_point(created, &point_));
}

void LaszipReader::seek(std::uint64_t index) {
  check(laszip().seek(handle_.get(), std::int64_t(index)));
}

const LaszipPoint& LaszipReader::next() {
  check(laszip().read(handle_.get()));
  return *point_;
}

void LaszipReader::check(int status) const {
  if (status == 0) return;
  char* message = nullptr;
  laszip().get_error(handle_.get(), &message);
  throw_damaged_cloud({file_}, fmt::format("LASzip failed at {}", message ? message : "this file"));
}

}  // namespace recto
