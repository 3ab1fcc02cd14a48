#include "host/detect/detail/features.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

namespace recto {
namespace {

constexpr int most_hypotheses = 4;
constexpr int least_support = 6;

// A match counts only if the next best is clearly worse, which leaves out what repeats.
constexpr double distinctness = 0.8;

std::vector<PlaneMatch> match_features(const Features& reference, const Lens<double>& lens,
                                       const Features& photo) {
  if (reference.points_px.empty() || photo.points_px.size() < 2) return {};
  std::vector<std::vector<cv::DMatch>> nearest;
  cv::BFMatcher(photo.kind == FeatureKind::orb ? cv::NORM_HAMMING : cv::NORM_L2)
      .knnMatch(reference.descriptors, photo.descriptors, nearest, 2);
  std::vector<cv::DMatch> distinct;
  for (const auto& pair : nearest) {
    if (pair[0].distance < distinctness * pair[1].distance) distinct.push_back(pair[0]);
  }
  // Many features that all chose one would agree on a mapping that shrinks the surface to a point.
  std::stable_sort(distinct.begin(), distinct.end());
  std::vector<bool> taken(photo.points_px.size());
  std::vector<PlaneMatch> matches;
  for (const cv::DMatch& match : distinct) {
    if (taken[match.trainIdx]) continue;
    taken[match.trainIdx] = true;
    matches.push_back({normalised(lens, reference.points_px[match.queryIdx]),
                       photo.points_px[match.trainIdx], match.queryIdx});
  }
  return matches;
}

struct Keypoints {
  std::vector<cv::KeyPoint> places;
  cv::Mat descriptors;
};

// SIFT gives all that it finds, masked or not. ORB finds only `count`, so it needs the mask.
Keypoints detect_keypoints(const cv::Mat& grey, FeatureKind kind, const cv::Mat& mask, int count) {
  Keypoints found;
  if (kind == FeatureKind::orb) {
    cv::ORB::create(count, 1.25F, 6, 19)
        ->detectAndCompute(grey, mask, found.places, found.descriptors);
  } else {
    cv::SIFT::create()->detectAndCompute(grey, cv::noArray(), found.places, found.descriptors);
  }
  return found;
}

void add_strongest(const Keypoints& found, const ReducedPhoto& photo, const cv::Mat& mask,
                   std::size_t count, Features& features) {
  std::vector<int> order;
  for (std::size_t index = 0; index < found.places.size(); ++index) {
    if (mask.at<std::uint8_t>(found.places[index].pt) != 0) order.push_back(index);
  }
  // Size counts too, or thousands of small bricks would crowd out the few windows.
  std::ranges::stable_sort(order, {}, [&](int index) {
    return -found.places[index].response * found.places[index].size;
  });
  order.resize(std::min(order.size(), count));
  for (const int index : order) {
    features.points_px.emplace_back(to_eigen(found.places[index].pt).array() * photo.step_px +
                                    photo.offset_px);
    features.descriptors.push_back(found.descriptors.row(index));
  }
}

}  // namespace

ReducedPhoto reduce_photo(const GreyPyramid& photo) {
  ReducedPhoto reduced;
  if (photo.is_tiny()) return reduced;
  reduced.step_px = std::max(std::sqrt(photo[0].total() / double{feature_photo_pixels}), 1.0);
  const int level = std::min(int(std::log2(reduced.step_px)), photo.top_level());
  const double scale = level_step(level) / reduced.step_px;
  reduced.offset_px = (reduced.step_px - level_step(level)) / 2;
  cv::resize(photo[level], reduced.grey, {}, scale, scale, cv::INTER_LINEAR);
  // Both detectors have absolute thresholds, which a dark photo or a shadow would fall under.
  cv::normalize(reduced.grey, reduced.grey, 0, 255, cv::NORM_MINMAX);
  cv::createCLAHE(3)->apply(reduced.grey, reduced.grey);
  return reduced;
}

Features find_features(const ReducedPhoto& photo, FeatureKind kind,
                       std::span<const Eigen::Vector2d> polygon) {
  Features features{.kind = kind, .step_px = photo.step_px};
  if (photo.grey.empty()) return features;
  cv::Mat mask(photo.grey.size(), CV_8U, polygon.empty() ? 255 : 0);
  std::vector<cv::Point> corners;
  for (const Eigen::Vector2d& corner : polygon) corners.emplace_back(to_cv(corner / photo.step_px));
  if (!polygon.empty()) cv::fillPoly(mask, corners, 255);

  const int in_whole_photo = kind == FeatureKind::orb ? 2000 : 5000;
  const int inside = polygon.empty() ? in_whole_photo : in_whole_photo * 2 / 5;
  Keypoints found = detect_keypoints(photo.grey, kind, mask, inside);
  add_strongest(found, photo, mask, inside, features);
  features.inside = features.points_px.size();
  if (polygon.empty()) return features;
  mask = ~mask;
  if (kind == FeatureKind::orb) found = detect_keypoints(photo.grey, kind, mask, inside / 2);
  add_strongest(found, photo, mask, inside / 2, features);
  return features;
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

std::vector<Hypothesis> propose_mappings(const Features& reference,
                                         const Lens<double>& reference_lens, const Features& photo,
                                         const Lens<double>& photo_lens) {
  const double tolerance_px = 3 * photo.step_px;
  std::vector<PlaneMatch> left = match_features(reference, reference_lens, photo);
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
