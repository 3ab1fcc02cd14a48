// The job's [calibration], with the tables inside it.
#pragma once

#include <array>
#include <variant>

#include "host/calibration/recording.hpp"
#include "host/detect/boards.hpp"
#include "host/geometry/lens_terms.hpp"
#include "pipeline/job/recording_keys.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto::calibration {

using BoardPattern = std::variant<Chessboard, CharucoBoard>;
using ImageSize = std::array<int, 2>;

// A wand, a board, a floor frame or a scene, and where it was recorded. Loose points have no
// markers.
struct TargetSettings : RecordingKeys {
  Target target;
  std::vector<std::string> labels;  // Of its markers. Empty where they are numbered.
  BoardPattern pattern;

  int wand_markers() const {
    return target.shape == Target::Shape::wand ? int(target.markers.size()) : 0;
  }
};

enum class OriginKind { floor, plumb_line, thrown };

struct OriginSettings {
  TargetSettings recording;    // If it names no files, the calibration's own are meant.
  std::vector<double> frames;  // Empty for all.
  double height = 0;
  OriginKind kind = OriginKind::floor;
  std::optional<double> rate_hz;  // Of a thrown object's frames.
};

struct CalibrationTables {
  TablePlace place;
  TargetSettings recording;
  std::optional<OriginSettings> origin;
  StatedNames intrinsics, names, excluded;
  std::optional<ImageSize> image_size;
  ByCamera<ImageSize> image_sizes;
  LensTerms allowed_terms;
  bool is_fisheye = false, writes_dlt = false;

  std::optional<TargetSettings> lens_recording;  // A board that each camera saw on its own.
  bool finds_poses = true;                       // Otherwise `recording` is that one too.
  bool refines_lenses = false;
  std::optional<TargetSettings> background;
  StatedNames scene_points, scene_marks;
  bool syncs = true;
  ByCamera<double> frame_offsets;
};

[[nodiscard]] CalibrationTables read_calibration_tables(const JobTable& table);

}  // namespace recto::calibration
