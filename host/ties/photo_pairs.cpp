#include "host/ties/photo_pairs.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/geometry/neighbours.hpp"
#include "host/geometry/two_views.hpp"

namespace recto {
namespace {

// Those whose neighbours are where their own change of size and direction would put them.
std::vector<FeatureMatch> coherent(std::span<const Keypoint> first,
                                   std::span<const Keypoint> second,
                                   const std::vector<FeatureMatch>& matches) {
  constexpr int neighbours = 12, least_agreeing = 3;
  std::vector<Eigen::Vector2d> places;
  for (const FeatureMatch& match : matches) places.push_back(first[match.first].px());
  const Neighbours near(places);
  std::vector<FeatureMatch> kept;
  for (const FeatureMatch& match : matches) {
    const Keypoint &from = first[match.first], &to = second[match.second];
    const Eigen::Matrix2d change =
        double(to.size_px / from.size_px) *
        Eigen::Rotation2Dd(to.angle_rad - from.angle_rad).toRotationMatrix();
    int agreeing = 0;
    for (const int other : near.nearest(from.px(), neighbours)) {
      const Eigen::Vector2d expected = change * (places[other] - from.px());
      const Eigen::Vector2d found = second[matches[other].second].px() - to.px();
      agreeing += expected.norm() > 1 && (found - expected).norm() < 0.5 * expected.norm() ? 1 : 0;
    }
    if (agreeing >= least_agreeing) kept.push_back(match);
  }
  return kept;
}

// The first of a detail's features stands for them all.
std::vector<FeatureMatch> one_for_each_detail(std::span<const Keypoint> first,
                                              std::span<const Keypoint> second,
                                              const std::vector<FeatureMatch>& matches) {
  const auto first_of = [](std::span<const Keypoint> keypoints, int index) {
    while (index > 0 && keypoints[index - 1].px() == keypoints[index].px()) --index;
    return index;
  };
  std::vector<FeatureMatch> kept;
  for (const FeatureMatch& match : matches) {
    const FeatureMatch detail{first_of(first, match.first), first_of(second, match.second)};
    if (kept.empty() || kept.back().first != detail.first) kept.push_back(detail);
  }
  return kept;
}

// Over the cells of a photo that have some features to offer.
class CellTally {
 public:
  CellTally(int width_px, int height_px) : size_px_(width_px, height_px) {}

  bool contains(const Eigen::Vector2d& px) const {
    return px.minCoeff() >= 0 && (size_px_ - px).minCoeff() > 0;
  }
  void offer(const Eigen::Vector2d& px) { ++cell_at(px).offered; }
  void take(const Eigen::Vector2d& px) { ++cell_at(px).taken; }

  int rich_cells() const { return int(std::ranges::count_if(cells_, &Cell::is_rich)); }
  double filled_share() const {
    const auto is_filled = [](const Cell& cell) { return cell.is_rich() && cell.taken > 0; };
    return (1 + double(std::ranges::count_if(cells_, is_filled))) / (1 + rich_cells());
  }

  static constexpr int across = 16;

 private:
  struct Cell {
    int offered = 0, taken = 0;
    bool is_rich() const { return offered >= 3; }
  };
  Cell& cell_at(const Eigen::Vector2d& px) {
    const Eigen::Array2i cell =
        (across * px.array() / size_px_.array()).cast<int>().max(0).min(across - 1);
    return cells_[cell.y() * across + cell.x()];
  }

  Eigen::Vector2d size_px_;
  std::array<Cell, std::size_t{across} * across> cells_{};
};

// Of the cells of `own` that the other photo should show too, by an affine map of the matches.
double filled_share(const PhotoKeypoints& own, const std::vector<bool>& is_matchable,
                    const PhotoKeypoints& other, std::span<const FeatureMatch> matches,
                    bool is_first) {
  CellTally tally(own.width_px, own.height_px);
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 2, 3> right = Eigen::Matrix<double, 2, 3>::Zero();
  for (const auto& [first, second] : matches) {
    const Eigen::Vector3d from = own.keypoints[is_first ? first : second].px().homogeneous();
    normal += from * from.transpose();
    right += other.keypoints[is_first ? second : first].px() * from.transpose();
    tally.take(from.head<2>());
  }
  const Eigen::Matrix<double, 2, 3> other_from_own = right * normal.inverse();
  const CellTally frame(other.width_px, other.height_px);
  for (std::size_t i = 0; i < own.keypoints.size(); ++i) {
    const Eigen::Vector2d px = own.keypoints[i].px();
    if (is_matchable[i] && frame.contains(other_from_own * Eigen::Vector3d(px.x(), px.y(), 1)))
      tally.offer(px);
  }
  return tally.filled_share();
}

// Whether one shift takes the photo onto itself wherever the two overlap. What it shows only once,
// between the ends, is then a part of the same pattern.
bool is_periodic(const PhotoKeypoints& photo, const std::vector<FeatureMatch>& twins) {
  constexpr std::size_t tried_shifts = 40;
  const auto shift_of = [&](const FeatureMatch& twin) -> Eigen::Vector2d {
    return photo.keypoints[twin.second].px() - photo.keypoints[twin.first].px();
  };
  for (std::size_t i = 0; i < twins.size(); i += 1 + twins.size() / tried_shifts) {
    const Eigen::Vector2d shift = shift_of(twins[i]);
    CellTally tally(photo.width_px, photo.height_px);
    for (const Keypoint& keypoint : photo.keypoints) {
      if (tally.contains(keypoint.px() + shift)) tally.offer(keypoint.px());
    }
    for (const FeatureMatch& twin : twins) tally.take(photo.keypoints[twin.first].px());
    if (tally.rich_cells() >= 2 * CellTally::across && tally.filled_share() > 0.85) return true;
  }
  return false;
}

}  // namespace

PhotoPair verify_matches(const PhotoKeypoints& first, const PhotoKeypoints& second,
                         const std::vector<FeatureMatch>& matches) {
  constexpr double tolerance = 0.006;    // Wide, since no lens is known yet.
  constexpr double most_parallax = 0.4;  // Both are in half sides of the photo.
  PhotoPair pair;
  if (matches.size() < least_verified) return pair;
  pair.matches = coherent(first.keypoints, second.keypoints,
                          one_for_each_detail(first.keypoints, second.keypoints, matches));
  if (pair.matches.size() < least_verified) return {};
  const auto rays_of = [&](const FeatureMatch& match) {
    const auto ray = [](const PhotoKeypoints& photo, int feature) -> Eigen::Vector3d {
      const Eigen::Vector2d half(photo.width_px / 2.0, photo.height_px / 2.0);
      return ((photo.keypoints[feature].px() - half) / half.mean()).homogeneous();
    };
    return RayPair{ray(first, match.first), ray(second, match.second)};
  };
  std::vector<RayPair> sample;
  for (std::size_t i = 0; i < pair.matches.size(); i += 1 + pair.matches.size() / 500)
    sample.push_back(rays_of(pair.matches[i]));
  // A match with the next window along the baseline fits the epipolar geometry as well, but lies
  // further from the main plane than most relief does.
  const Eigen::Matrix3d homography = homography_consensus(sample, most_parallax / 6);
  const auto is_apart = [&](const RayPair& rays) {
    return !(transfer_square(homography, rays) < most_parallax * most_parallax);
  };
  std::erase_if(sample, is_apart);
  const Eigen::Matrix3d fundamental = epipolar_consensus(sample, tolerance);
  const auto others = std::ranges::stable_partition(pair.matches, [&](const FeatureMatch& match) {
    const RayPair rays = rays_of(match);
    return !is_apart(rays) && epipolar_square(fundamental, rays) < tolerance * tolerance;
  });
  pair.verified = int(others.begin() - pair.matches.begin());
  pair.matches.shrink_to_fit();
  return pair;
}

void weigh_pairs(std::span<PhotoPair> pairs, std::span<const PhotoKeypoints> photos) {
  std::vector<std::vector<bool>> is_matchable;
  for (const PhotoKeypoints& photo : photos) is_matchable.emplace_back(photo.keypoints.size());
  for (const PhotoPair& pair : pairs) {
    for (const auto& [first, second] : pair.verified_matches())
      is_matchable[pair.first][first] = is_matchable[pair.second][second] = true;
  }
  for_each_in_parallel(int(pairs.size()), [&](int i) {
    PhotoPair& pair = pairs[i];
    if (pair.strength > 0) return;
    const PhotoKeypoints &first = photos[pair.first], &second = photos[pair.second];
    const double both =
        filled_share(first, is_matchable[pair.first], second, pair.verified_matches(), true) *
        filled_share(second, is_matchable[pair.second], first, pair.verified_matches(), false);
    pair.strength = pair.verified * both * both;
  });
}

double drop_repeated_features(Backend& backend, int width_px, int height_px, Features& features) {
  constexpr float twin_distance = 0.2F;
  constexpr int neighbours = 12, least_twins = 5;
  const std::vector<Keypoint>& keypoints = features.keypoints;
  std::vector<FeatureMatch> twins;
  for (int index = 0; const NearestDescriptors& found :
                      nearest_descriptors(backend, features.descriptors, features.descriptors)) {
    const int other = found.nearest == index ? found.second : found.nearest;
    if (found.second_distance < twin_distance &&
        (keypoints[other].px() - keypoints[index].px()).norm() > 4 * keypoints[index].size_px)
      twins.push_back({index, other});
    ++index;
  }
  twins = coherent(keypoints, keypoints, twins);
  if (twins.size() < least_verified) return 0;

  std::vector<int> kept;
  if (!is_periodic({width_px, height_px, keypoints}, twins)) {
    std::vector<bool> has_twin(keypoints.size());
    for (const FeatureMatch& twin : twins) has_twin[twin.first] = true;
    std::vector<Eigen::Vector2d> places;
    for (const Keypoint& keypoint : keypoints) places.push_back(keypoint.px());
    const Neighbours near(places);
    for (int index = 0; index < std::ssize(places); ++index) {
      const auto count = std::ranges::count_if(near.nearest(places[index], neighbours),
                                               [&](int other) { return bool(has_twin[other]); });
      if (!has_twin[index] && count < least_twins) kept.push_back(index);
    }
  }
  const double share = 1 - double(kept.size()) / double(keypoints.size());
  features.keep(kept);
  return share;
}

}  // namespace recto
