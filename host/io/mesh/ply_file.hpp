// A PLY file's header, and its records one after another, for the readers of meshes and of clouds.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <vector>

#include "host/io/mesh/text_cursor.hpp"

namespace recto {

struct PlyType {
  std::string_view name, other_name;
  std::size_t bytes;
  double (*load)(const char*);
  // Numbers that follow one another. False if one is not finite, or absurdly large.
  bool (*load_all)(std::string_view, std::endian, std::span<double>);
};

struct PlyProperty {
  std::string name;
  const PlyType* type = nullptr;
  const PlyType* count_type = nullptr;  // Of a list.
  bool is_wanted = false;
  std::vector<double> values;  // Of the record that was read last.
};

struct PlyElement {
  std::string name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;

  const std::vector<double>* want(std::string_view wanted) {
    const auto found = std::ranges::find(properties, wanted, &PlyProperty::name);
    if (found == properties.end()) return nullptr;
    found->is_wanted = true;
    return &found->values;
  }
};

class PlyFile {
 public:
  // Reads the header. Throws unless the file is long enough to bear out its counts.
  explicit PlyFile(const std::filesystem::path& file);

  std::vector<PlyElement>& elements() { return elements_; }
  std::optional<std::endian> order() const { return order_; }
  // At the next record.
  const TextCursor& cursor() const { return text_; }

  // Each element must be read in its turn. `use` finds the values in its wanted properties.
  void for_each_record(PlyElement& element, const std::function<void()>& use);
  void for_each_vertex(PlyElement& element, const std::function<void(const Eigen::Vector3d&)>& use);
  void skip(PlyElement& element);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  const PlyType* type_named(std::string_view name) const;
  void read_header();
  void check_counts() const;
  void read_values(const PlyType& type, bool are_wanted, std::span<double> values);
  void next_text_record();

  TextCursor text_;
  std::vector<PlyElement> elements_;
  std::optional<std::endian> order_;  // Nothing for text.
  const PlyElement* element_ = nullptr;
  std::int64_t record_ = 0;
};

}  // namespace recto
