// The keys that takes and calibrations share.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/base/error.hpp"
#include "host/io/motion/observations.hpp"

namespace recto {

class JobTable;

// A camera's name or a path, of which only planning shows whether it names anything.
struct StatedName {
  std::string text;
  Location where;
};
using StatedNames = std::vector<StatedName>;

template <typename Value>
using ByCamera = std::vector<std::pair<StatedName, Value>>;

// Where dots were recorded, and how their pixels count.
struct RecordingKeys {
  StatedNames observations, images;  // At most one of the two has any.
  ColumnNames columns;
  std::optional<bool> y_from_bottom;
  std::optional<int> first_pixel;

  bool names_files() const { return !observations.empty() || !images.empty(); }
};

// None if the key is absent.
[[nodiscard]] StatedNames read_stated_names(const JobTable& table, std::string_view key);

// For a table whose keys are cameras. `read` is given the table and each key.
template <typename Table, typename Read>
auto read_by_camera(const Table& table, Read read) {
  ByCamera<decltype(read(table, ""))> values;
  for (const std::string& name : table.keys()) {
    values.push_back({{name, table.location(name)}, read(table, name)});
  }
  return values;
}

[[nodiscard]] RecordingKeys read_recording_keys(const JobTable& table);

[[nodiscard]] Eigen::Vector3d read_marker(const JobTable& markers, const std::string& name);

}  // namespace recto
