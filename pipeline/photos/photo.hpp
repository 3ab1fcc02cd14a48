// One photograph of the job, as planning gets to know it.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/geometry/camera.hpp"
#include "host/geometry/photo_frame.hpp"
#include "host/io/image/photo_reader.hpp"

namespace recto {

class ShownParts;

struct PhotoMark {
  int point = 0;       // Index into the survey.
  Eigen::Vector2d px;  // In the stored grid, from the centre of the first pixel.
};

// How far the rays of a camera of the block pass from where they should.
struct BlockError {
  double px = 0, units = 0;
};

struct Photo {
  std::filesystem::path file;
  std::string name;         // Its path under the archive's folder, in NFC. Unique in the job.
  std::string output_stem;  // The same for its outputs, unique also when case is ignored.
  PhotoInfo info;
  std::vector<PhotoMark> marks;
  std::optional<Camera> camera;           // A known pose and lens, with w > 0 in front.
  std::optional<BlockError> block_error;  // Set where the block has solved that.
  std::optional<std::string> untied;      // Why the block has not.
  std::vector<std::string> warnings;
  std::optional<std::string> failure;             // It is of no use on any surface.
  std::shared_ptr<const ShownParts> shown_parts;  // Null if the report may show all of it.
  int pages_in_file = 1;                          // `info` says which of them it is.
  bool is_named = false;                          // By marks or a camera.
  // Files that were found with it: the same shot as RAW or the like, and its masks.
  std::vector<std::filesystem::path> originals, masks;

  bool is_unmarked() const { return !failure && !camera && marks.empty(); }
  PhotoFrame frame() const { return {info.width, info.height, info.orientation}; }
};

// Decodes the whole photo.
[[nodiscard]] Image pixels_of(const Photo& photo);

}  // namespace recto
