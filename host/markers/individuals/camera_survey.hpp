// What must be known of the cameras before anyone is matched, from a sample of frames and without
// knowing who is who.
#pragma once

#include "host/markers/individuals/detection_rays.hpp"

namespace recto::identity {

struct CameraSurvey {
  // In whole frames, where a camera fits only with one. They serve the matching alone.
  std::vector<std::int64_t> lags;
  std::vector<bool> fits;  // The largest set of cameras that agree, or none.
  double typical_miss_px = 0;
};

// It also turns the rig's bare matrices towards the scene.
[[nodiscard]] CameraSurvey survey_cameras(const Scene& scene, const Epipolars& epipolars, Rig& rig);

// Beyond this, two detections are not of one individual in sound cameras.
[[nodiscard]] double plausible_miss_px(const Camera& one, const Camera& other);

}  // namespace recto::identity
