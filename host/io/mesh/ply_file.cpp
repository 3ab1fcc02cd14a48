#include "host/io/mesh/ply_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>

namespace recto {
namespace {

template <typename Number>
double load_number(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return static_cast<double>(number);
}

template <typename Number>
bool load_numbers(std::string_view all, std::endian order, std::span<double> values) {
  const char* stored = all.data();
  bool are_sound = true;
  for (double& value : values) {
    if (order == std::endian::native) {
      value = load_number<Number>(stored);
    } else {
      std::array<char, sizeof(Number)> bytes;
      std::reverse_copy(stored, stored + sizeof(Number), bytes.begin());
      value = load_number<Number>(bytes.data());
    }
    are_sound &= std::abs(value) < 1e15;
    stored += sizeof(Number);
  }
  return are_sound;
}

template <typename Number>
constexpr PlyType ply_type(std::string_view name, std::string_view other_name) {
  return {name, other_name, sizeof(Number), load_number<Number>, load_numbers<Number>};
}

constexpr std::array ply_types{
    ply_type<std::int8_t>("char", "int8"),    ply_type<std::uint8_t>("uchar", "uint8"),
    ply_type<std::int16_t>("short", "int16"), ply_type<std::uint16_t>("ushort", "uint16"),
    ply_type<std::int32_t>("int", "int32"),   ply_type<std::uint32_t>("uint", "uint32"),
    ply_type<float>("float", "float32"),      ply_type<double>("double", "float64")};

constexpr std::int64_t most_ply_header_lines = 10'000;

}  // namespace

PlyFile::PlyFile(const std::filesystem::path& file) : text_(file) {
  read_header();
  check_counts();
}

void PlyFile::fail(const std::string& problem) const {
  if (!order_ || element_ == nullptr) throw_damaged_mesh(text_.where(), problem);
  throw_damaged_mesh({text_.where().file},
                     fmt::format("{} (at {} {} of {})", problem, quoted_word(element_->name),
                                 record_ + 1, element_->count));
}

const PlyType* PlyFile::type_named(std::string_view name) const {
  for (const PlyType& type : ply_types) {
    if (name == type.name || name == type.other_name) return &type;
  }
  fail(quoted_word(name) + " is not a type of number");
}

void PlyFile::read_header() {
  if (!text_.next_line() || text_.word() != "ply") fail("the file does not begin with \"ply\"");
  while (text_.next_line()) {
    if (text_.line_number() > most_ply_header_lines)
      fail(fmt::format("the header has more than {} lines", most_ply_header_lines));
    const std::string_view keyword = text_.word(), first = text_.word();
    if (keyword == "end_header") return;
    if (keyword == "format" && first != "ascii") {
      if (first == "binary_little_endian") order_ = std::endian::little;
      if (first == "binary_big_endian") order_ = std::endian::big;
      if (!order_) fail(quoted_word(first) + " is not a format of PLY");
    } else if (keyword == "element") {
      elements_.push_back({std::string(first), text_.integer(text_.word())});
    } else if (keyword == "property" && !elements_.empty()) {
      PlyProperty& property = elements_.back().properties.emplace_back();
      if (first == "list") property.count_type = type_named(text_.word());
      property.type = type_named(first == "list" ? text_.word() : first);
      property.name = text_.word();
    }
  }
  fail("the header has no end");
}

void PlyFile::check_counts() const {
  std::uint64_t left = text_.bytes_left();
  for (const PlyElement& element : elements_) {
    if (element.count < 0) fail(quoted_word(element.name) + " has a negative count");
    std::uint64_t least_bytes = 0;  // Of a record.
    for (const PlyProperty& property : element.properties) {
      const PlyType* first = property.count_type ? property.count_type : property.type;
      least_bytes = order_ ? least_bytes + first->bytes : 1;
    }
    if (least_bytes == 0) continue;
    if (std::uint64_t(element.count) > left / least_bytes) {
      fail(fmt::format("the file ends early: {} bytes cannot hold the {} of {} that it declares",
                       left, element.count, quoted_word(element.name)));
    }
    left -= element.count * least_bytes;
  }
}

void PlyFile::read_values(const PlyType& type, bool are_wanted, std::span<double> values) {
  if (!order_) {
    for (double& value : values) {
      const std::string_view word = text_.word();
      if (word.empty()) fail("the line has fewer numbers than the header says");
      value = are_wanted ? text_.number(word) : 0;
    }
    return;
  }
  const std::size_t bytes = type.bytes * values.size();
  const std::string_view stored = text_.peek(bytes);
  if (stored.size() < bytes) fail("the file ends early");
  text_.skip(bytes);
  if (are_wanted && !type.load_all(stored, *order_, values))
    fail("a number is not finite, or absurdly large");
}

void PlyFile::next_text_record() {
  do {
    if (!text_.next_line()) fail("the file ends early");
  } while (text_.is_line_blank());
}

void PlyFile::for_each_record(PlyElement& element, const std::function<void()>& use) {
  element_ = &element;
  for (record_ = 0; record_ < element.count; ++record_) {
    if (!order_) next_text_record();
    for (PlyProperty& property : element.properties) {
      double count = 1;
      if (property.count_type != nullptr) read_values(*property.count_type, true, {&count, 1});
      if (count < 0 || count > 65535) fail(fmt::format("a list has {} entries", count));
      property.values.resize(static_cast<std::size_t>(count));
      read_values(*property.type, property.is_wanted, property.values);
    }
    use();
  }
}

void PlyFile::for_each_vertex(PlyElement& element,
                              const std::function<void(const Eigen::Vector3d&)>& use) {
  const auto *x = element.want("x"), *y = element.want("y"), *z = element.want("z");
  if (x == nullptr || y == nullptr || z == nullptr) fail("the vertices have no x, y and z");
  for_each_record(element, [&] {
    if (x->empty() || y->empty() || z->empty()) fail("a vertex has no x, y and z");
    use({x->front(), y->front(), z->front()});
  });
}

void PlyFile::skip(PlyElement& element) {
  if (!element.properties.empty()) for_each_record(element, [] {});
}

}  // namespace recto
