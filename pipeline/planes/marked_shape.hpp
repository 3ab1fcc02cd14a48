// The part of a job's lines and distances that one photo has marks of.
#pragma once

#include <optional>

#include "host/geometry/line_rectification.hpp"
#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

// A line counts with two of its marks, and a distance with both.
struct MarkedShape {
  LineEvidence evidence;               // Its points are the photo's marks, in their order.
  std::vector<std::size_t> distances;  // Their places among the job's.
  bool has_lines_enough = false;       // Two of each kind, or none where the job has none.

  MarkedShape(const Photo& photo, const OrientedPhotos& job);

  bool is_enough() const { return has_lines_enough && !distances.empty(); }
};

// A sentence on what to mark before the photo can be brought to scale. Nothing if it can.
[[nodiscard]] std::optional<std::string> marks_lacking(const Photo& photo,
                                                       const OrientedPhotos& job);

// Why the job's lines and distances could bring no photo to scale.
[[nodiscard]] std::optional<Error> shape_fault(const ShapeSettings& shape);

}  // namespace recto
