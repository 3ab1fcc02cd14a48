#include "host/markers/rig_assessment.hpp"

#include <algorithm>

namespace recto {
namespace {

// Sound cameras of one rig differ by a factor of two or so. Past this one, a camera adds more error
// than it removes, even where the gate would pass its views.
constexpr double disagreeing_ratio = 4;
// Two cameras check each other only across their epipolar lines, and can agree by accident.
constexpr double disagreeing_ratio_against_two = 10;
constexpr double least_disagreement_px = 0.5;
constexpr double median_length_in_sigmas = 1.1774;

std::optional<int> worst_camera(const RigAssessment& assessment) {
  std::optional<int> worst;
  double worst_px = 0;
  for (std::size_t camera = 0; camera < assessment.rig.cameras.size(); ++camera) {
    const double camera_px = assessment.noise.camera_px[camera];
    if (assessment.rig.cameras[camera].left_out || camera_px <= worst_px) continue;
    worst = int(camera);
    worst_px = camera_px;
  }
  return worst;
}

// A wrong camera raises the noise that it is measured against, so it is judged while left out.
bool leave_out_worst(Backend& backend, const Sightings& sample, double least_ray_sine,
                     std::size_t others, RigAssessment& assessment) {
  const std::optional<int> suspect = worst_camera(assessment);
  if (!suspect) return false;
  Rig without = assessment.rig;
  without.cameras[*suspect].left_out = true;
  const PixelNoise noise = estimate_noise(backend, without, sample, least_ray_sine);
  const double suspect_px = noise.camera_px[*suspect];
  const double ratio = others > 2 ? disagreeing_ratio : disagreeing_ratio_against_two;
  if (suspect_px < std::max(ratio * noise.typical_px, least_disagreement_px)) {
    return false;
  }
  assessment.rig = without;
  assessment.noise = noise;
  assessment.disagreeing.push_back({.camera = *suspect});
  return true;
}

std::size_t count_seen_cameras(const Sightings& sample, const Rig& rig) {
  std::vector<bool> is_seen;
  for (const RigCamera& camera : rig.cameras) is_seen.push_back(camera.left_out);
  for (const Sighting& view : sample.views) is_seen[view.camera] = true;
  return std::count(is_seen.begin(), is_seen.end(), true);
}

}  // namespace

RigAssessment assess_rig(Backend& backend, std::span<const Camera> cameras, const Sightings& sample,
                         double least_ray_sine, std::span<const int> spoiled) {
  RigAssessment assessment{.rig = make_rig(cameras)};
  for (const int camera : spoiled) {
    assessment.rig.cameras[camera].left_out = true;
    assessment.disagreeing.push_back({.camera = camera});
  }
  face_the_points(assessment.rig, cameras, sample);
  assessment.noise = estimate_noise(backend, assessment.rig, sample, least_ray_sine);

  // Those that remain must be a majority.
  const std::size_t seen = count_seen_cameras(sample, assessment.rig);
  for (std::size_t wrong = spoiled.size() + 1; 2 * wrong < seen; ++wrong) {
    if (!leave_out_worst(backend, sample, least_ray_sine, seen - wrong, assessment)) break;
  }
  for (DisagreeingCamera& wrong : assessment.disagreeing) {
    wrong.residual_px = median_length_in_sigmas * assessment.noise.camera_px[wrong.camera];
    wrong.others_px = median_length_in_sigmas * assessment.noise.typical_px;
  }
  return assessment;
}

}  // namespace recto
