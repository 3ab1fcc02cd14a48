#include "host/detect/detail/hypotheses.hpp"

#include <opencv2/calib3d.hpp>

#include "host/geometry/polygon.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace recto {
namespace {

constexpr int most_hypotheses = 4;
constexpr int least_support = 6;

std::vector<PlaneMatch> plane_matches(const Features& reference, const Lens<double>& lens,
                                      const Features& photo) {
  const std::span<const Descriptor> others = photo.descriptors;
  const auto found = match_features(*make_cpu_backend(), reference.descriptors, {&others, 1});
  std::vector<PlaneMatch> matches;
  for (const auto& [first, second] : found[0]) {
    matches.push_back(
        {normalised(lens, reference.keypoints[first].px()), photo.keypoints[second].px(), first});
  }
  return matches;
}

}  // namespace

SurfaceFeatures find_features(const ReducedPhoto& photo, std::span<const Eigen::Vector2d> polygon) {
  constexpr std::size_t most_inside = 2000, most_outside = 1000;
  Features features = find_features(photo, most_candidates);
  std::vector<int> inside, outside;
  for (int index = 0; index < std::ssize(features.keypoints); ++index)
    (polygon_contains(polygon, features.keypoints[index].px()) ? inside : outside).push_back(index);
  const std::size_t count = std::min(inside.size(), most_inside);
  inside.resize(count), outside.resize(std::min(outside.size(), most_outside));
  inside.insert(inside.end(), outside.begin(), outside.end());
  features.keep(inside);
  return {std::move(features), int(count)};
}

std::optional<Camera> find_consensus(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                                     double tolerance_px, Motion motion) {
  if (matches.size() < least_support) return std::nullopt;
  std::vector<cv::Point2f> from, to;
  for (const PlaneMatch& match : matches) {
    from.push_back(to_cv(match.on_plane));
    to.push_back(to_cv(normalised(lens, match.in_photo)));
  }
  std::vector<std::uint8_t> agrees;
  const double tolerance = tolerance_px / lens.fx;
  const cv::Mat found =
      motion == Motion::homography
          ? cv::findHomography(from, to, cv::RANSAC, tolerance, agrees)
          : cv::estimateAffinePartial2D(from, to, agrees, cv::RANSAC, tolerance, 5000);
  if (found.empty()) return std::nullopt;
  Eigen::Matrix3d matrix = Eigen::Matrix3d::Identity();
  matrix.topRows(found.rows) =
      Eigen::Matrix3Xd::Map(found.ptr<double>(), 3, found.rows).transpose();
  Camera mapping = homography_camera(matrix, lens);
  const std::size_t member = std::ranges::max_element(agrees) - agrees.begin();
  if (!mapping.project(matches[member].on_plane).in_front) mapping.camera_from_world *= -1;
  return mapping;
}

std::vector<Hypothesis> propose_mappings(const SurfaceFeatures& reference,
                                         const Lens<double>& reference_lens, const Features& photo,
                                         const Lens<double>& photo_lens) {
  const double tolerance_px = 3 * photo.step_px;
  std::vector<PlaneMatch> left = plane_matches(reference.features, reference_lens, photo);
  std::vector<Hypothesis> hypotheses;
  const auto propose_from = [&](std::span<const PlaneMatch> matches) {
    Hypothesis best;
    // Near misses count too, or they would come back as the same hypothesis.
    const auto supporter_of = [&](const Camera& mapping) {
      return [&mapping, tolerance_px](const PlaneMatch& match) {
        return residual_px(mapping, match) < 2 * tolerance_px;
      };
    };
    for (const Motion motion : {Motion::homography, Motion::similarity}) {
      const auto mapping = find_consensus(matches, photo_lens, tolerance_px, motion);
      const int support = mapping ? std::ranges::count_if(left, supporter_of(*mapping)) : 0;
      if (support > best.support) best = {*mapping, support};
    }
    if (best.support < least_support) return false;
    std::erase_if(left, supporter_of(best.mapping));
    hypotheses.push_back(best);
    return true;
  };

  std::vector<PlaneMatch> inside = left;
  std::erase_if(inside, [&](const PlaneMatch& match) { return match.point >= reference.inside; });
  propose_from(inside);
  // What is left may be too little to challenge the first, and RANSAC is slowest on noise.
  while (hypotheses.size() < most_hypotheses &&
         (hypotheses.empty() || int(left.size()) * decisive_lead > hypotheses[0].support)) {
    if (!propose_from(left)) break;
  }
  return hypotheses;
}

}  // namespace recto
