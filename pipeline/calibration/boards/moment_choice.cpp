#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/geometry/homography.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/calibration/boards/scouting.hpp"

namespace recto::calibration {
namespace {

// Something that a calibration gains by: a part of one camera's image, a size and slant of the
// board in it, or a pair of cameras.
enum class NeedKind { place, slant, pair };
using Need = std::tuple<NeedKind, int, int>;

// By how much the board shrinks across the image, as a lens's focal length is told by that.
int slant_class(const FoundBoard& board, double diagonal_px) {
  std::vector<PlaneMatch> matches;
  for (const BoardCorner& corner : board.corners)
    matches.push_back({corner.in_photo, corner.on_board});
  if (matches.size() < 4) return 0;
  const Eigen::Vector2d middle = middle_px(board);
  const Eigen::Vector3d horizon = linear_homography(matches).row(2);
  const Eigen::Vector2d slant =
      horizon.head<2>() * diagonal_px / (horizon.head<2>().dot(middle) + horizon.z());
  double radius_px = 0;
  for (const BoardCorner& corner : board.corners)
    radius_px = std::max(radius_px, (corner.in_photo - middle).norm());
  const auto third = [](double value) { return 1 + (value > 0.5) - (value < -0.5); };
  return third(slant.x()) + 3 * third(slant.y()) + 9 * int(std::log2(diagonal_px / radius_px));
}

struct Offer {
  double time_s = 0;
  double quality = 0;  // 1 for a board as sharp as the camera's best, and 0 for none.
  std::vector<std::pair<Need, double>> gains;
};

std::vector<Offer> offers_of(const ScoutedVideo& video, int camera) {
  constexpr int cells = 6;
  std::vector<double> blurs_px;
  for (const Glimpse& glimpse : video.glimpses) {
    if (glimpse.shows_board()) blurs_px.push_back(glimpse.board->blur_px);
  }
  const double sharp_px = std::max(quantile_of(blurs_px, 0.25), 1.0);
  std::vector<Offer> offers;
  for (const Glimpse& glimpse : video.glimpses) {
    Offer& offer = offers.emplace_back(Offer{glimpse.time_s});
    if (!glimpse.shows_board()) continue;
    offer.quality = std::pow(sharp_px / std::max(glimpse.board->blur_px, sharp_px), 3);
    std::set<int> places;
    for (const BoardCorner& corner : glimpse.board->corners) {
      const Eigen::Vector2d cell = cells * corner.in_photo.cwiseQuotient(video.size_px);
      places.insert(int(cell.x()) + cells * int(cell.y()));
    }
    for (const int place : places)
      offer.gains.emplace_back(Need{NeedKind::place, camera, place}, 0.3);
    offer.gains.emplace_back(
        Need{NeedKind::slant, camera, slant_class(*glimpse.board, video.size_px.norm())}, 1);
  }
  return offers;
}

// What all cameras offer at that time. One that was searched at another time counts for less.
Offer joint_offer(std::span<const std::vector<Offer>> cameras, double time_s) {
  Offer joint{time_s};
  std::vector<double> weights;
  for (const std::vector<Offer>& offers : cameras) {
    const int camera = int(weights.size());
    double& weight = weights.emplace_back();
    if (offers.empty()) continue;
    auto near = std::ranges::lower_bound(offers, time_s, {}, &Offer::time_s);
    if (near == offers.end() ||
        (near != offers.begin() && time_s - near[-1].time_s < near->time_s - time_s))
      --near;
    weight = near->quality / (1 + std::pow((near->time_s - time_s) / 0.5, 2));
    for (const auto& [need, gain] : near->gains) joint.gains.emplace_back(need, weight * gain);
    for (int other = 0; other < camera; ++other) {
      if (weight * weights[other] > 0)
        joint.gains.emplace_back(Need{NeedKind::pair, other, camera}, 2 * weight * weights[other]);
    }
  }
  return joint;
}

}  // namespace

std::vector<double> choose_moments_s(std::span<const ScoutedVideo> videos, int count,
                                     double least_apart_s) {
  std::vector<std::vector<Offer>> cameras;
  std::set<double> times_s;
  for (const ScoutedVideo& video : videos) {
    for (const Offer& offer : cameras.emplace_back(offers_of(video, int(cameras.size())))) {
      if (offer.quality > 0) times_s.insert(offer.time_s);
    }
  }
  // A need that was met is worth less, so an offer's last worth bounds its present one.
  std::map<Need, double> met;
  const auto worth_of = [&](const Offer& offer) {
    double worth = 0;
    for (const auto& [need, gain] : offer.gains) worth += gain / std::pow(1 + met[need], 1.5);
    return worth;
  };
  std::multimap<double, double, std::greater<>> times_by_worth;
  for (const double time_s : times_s) times_by_worth.emplace(INFINITY, time_s);
  std::vector<double> chosen;
  while (!times_by_worth.empty() && std::ssize(chosen) < count) {
    const double time_s = times_by_worth.extract(times_by_worth.begin()).mapped();
    const auto is_near = [&](double other) { return std::abs(other - time_s) < least_apart_s; };
    if (std::ranges::any_of(chosen, is_near)) continue;
    const Offer offer = joint_offer(cameras, time_s);
    const double worth = worth_of(offer);
    if (!times_by_worth.empty() && worth < times_by_worth.begin()->first) {
      times_by_worth.emplace(worth, time_s);
      continue;
    }
    chosen.push_back(time_s);
    for (const auto& [need, gain] : offer.gains) met[need] += gain;
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace recto::calibration
