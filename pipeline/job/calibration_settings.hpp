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

// A wand, a board or a floor frame, and where it was recorded.
struct TargetSettings : RecordingKeys {
  Target target;
  std::vector<std::string> labels;  // Of its markers. Empty where they are numbered.
  BoardPattern pattern;

  int wand_markers() const {
    return target.shape == Target::Shape::wand ? int(target.markers.size()) : 0;
  }
};

struct OriginSettings {
  TargetSettings recording;    // If it names no files, the calibration's own are meant.
  std::vector<double> frames;  // Empty for all.
  double height = 0;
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
};

[[nodiscard]] CalibrationTables read_calibration_tables(const JobTable& table);

}  // namespace recto::calibration
