// What the XML section of an E57 file says about its scans.
#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "host/base/file.hpp"

namespace recto {

// One number of every point. Each field's values are packed into a stream of bits of its own.
struct E57Field {
  std::size_t stream = 0;
  bool is_float = false;
  int bits = 0;  // 0 for a whole number that is always the same.
  // A whole number's value is (stored + least) * scale + offset.
  std::int64_t least = 0;
  double scale = 1, offset = 0;
};

struct E57Scan {
  std::uint64_t section_offset = 0, count = 0;  // The offset is logical.
  std::size_t streams = 0;
  bool is_spherical = false;
  // X, Y and Z, or range, azimuth and elevation, and then perhaps a state that is 0 if it is valid.
  std::vector<E57Field> fields;
  std::optional<Eigen::Isometry3d> file_from_scan;
};

// Leaves out those without points.
[[nodiscard]] std::vector<E57Scan> read_e57_scans(const File& file);

}  // namespace recto
