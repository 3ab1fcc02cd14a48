// What lines and taped distances make of a photo, also while they are still too few for a run.
#pragma once

#include <set>

#include "pipeline/planes/shapes.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

struct MeasuredDistance {
  std::string from, to;
  double measured = 0;    // On the image, or in the block.
  bool is_spare = false;  // The others test it, and it tests them.
  bool is_used = true;
};

struct TapeInPhoto {
  std::optional<double> error_units;  // As a run would state it.
  bool has_proportions = false;       // From distances in both directions.
  std::vector<MeasuredDistance> distances;
  std::vector<std::string> unplaced;  // Points that a block needs in a second photo.
};

struct ViewSoFar {
  std::unique_ptr<const ShapeView> shape;  // Null if the photo's marks give no plane.
  // It has its lines, but not the distances that a run needs. Its proportions are then those of an
  // ordinary lens, and its scale is arbitrary.
  bool is_guessed = false;
};

[[nodiscard]] ViewSoFar view_so_far(const Photo& photo, const OrientedPhotos& job);

[[nodiscard]] TapeInPhoto tape_in_photo(const Photo& photo, const OrientedPhotos& job);
[[nodiscard]] TapeInPhoto tape_in_block(const PlannedItem& block);

// Where the photo should show the points that it has no marks of, going by the photo that shares
// most marks with it. That takes four.
[[nodiscard]] std::vector<PhotoMark> marks_carried_over(const Photo& photo,
                                                        const OrientedPhotos& job);

// Takes the points that fewer than two photos mark out of a block's tape, and returns their ids.
// A run refuses them, but the block must stay solved while they are being marked.
[[nodiscard]] std::set<std::string> set_aside_unplaced(ShapeSettings& tape,
                                                       const Snapshot& snapshot);

}  // namespace recto::studio
