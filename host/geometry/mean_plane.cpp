#include "host/geometry/mean_plane.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/geometry/consensus.hpp"
#include "host/geometry/match.hpp"

namespace recto {
namespace {

using Points = std::span<const Eigen::Vector3d>;

constexpr double agreement_share = 0.005;  // Of the extent.
constexpr double stray_share = 0.02;
constexpr double stray_ratio = 10;

MeanPlane fit_without(Points points, std::vector<int> strays, const Eigen::Vector3d& up) {
  const std::vector<Eigen::Vector3d> kept = matches_without(points, strays);
  MeanPlane mean{fit_plane(kept, up), std::move(strays)};
  for (const Eigen::Vector3d& point : kept) {
    mean.rms += std::pow(mean.plane.distance(point), 2);
    mean.extent = std::max(mean.extent, 2 * (point - mean.plane.origin).norm());
  }
  mean.rms = std::sqrt(mean.rms / kept.size());
  return mean;
}

// About the diameter, whatever a minority of the points says.
double typical_extent(Points points) {
  Eigen::Vector3d middle;
  std::vector<double> values(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const auto& point) { return point[axis]; });
    middle[axis] = lower_median(values);
  }
  std::ranges::transform(points, values.begin(),
                         [&](const auto& point) { return (point - middle).norm(); });
  return 3 * lower_median(values);
}

// For each of the planes through three points that most points agree with, those that do not.
std::vector<std::vector<int>> smallest_dissents(Points points) {
  const double tolerance = agreement_share * typical_extent(points);
  constexpr int trials = 300;
  const int count = static_cast<int>(points.size());
  const auto dissent_of = [&](const std::vector<int>& three) {
    std::vector<std::vector<int>> dissents;
    const Eigen::Vector3d& corner = points[three[0]];
    const Eigen::Vector3d across = (points[three[1]] - corner).cross(points[three[2]] - corner);
    if (!(across.norm() > tolerance * tolerance)) return dissents;
    const Eigen::Vector3d normal = across.normalized();
    dissents.emplace_back();
    for (int i = 0; i < count; ++i) {
      if (std::abs(normal.dot(points[i] - corner)) > tolerance) dissents[0].push_back(i);
    }
    return dissents;
  };
  const auto ranked = consensus<std::vector<int>>(
      {count, 3, trials, trials, [](double least) { return least == 0 ? 0 : trials; }}, dissent_of,
      [](const std::vector<int>& dissent) { return double(dissent.size()); });
  std::vector<std::vector<int>> best;
  for (const auto& [dissent, size] : ranked) {
    if (size == ranked[0].cost) best.push_back(dissent);
  }
  std::ranges::sort(best);
  best.erase(std::unique(best.begin(), best.end()), best.end());
  return best;
}

// Takes points back until those that remain outside are all far from the plane.
MeanPlane readmit(Points points, std::vector<int> outside, const Eigen::Vector3d& up) {
  while (true) {
    MeanPlane mean = fit_without(points, outside, up);
    const double limit = mean.stray_limit();
    const auto is_near = [&](int i) { return std::abs(mean.plane.distance(points[i])) <= limit; };
    if (std::erase_if(outside, is_near) == 0) return mean;
  }
}

// Among few points, some four or five are coplanar by chance.
bool is_convincing(const MeanPlane& screened, const MeanPlane& whole, int count) {
  const int strays = static_cast<int>(screened.strays.size());
  const int redundancy = count - strays - 3;
  if (redundancy < 1 || 3 * strays > count) return false;
  return redundancy * std::log(screened.rms / whole.rms) + log_combinations(count, strays) <
         std::log(0.1);
}

}  // namespace

double MeanPlane::stray_limit() const { return std::max(stray_share * extent, stray_ratio * rms); }

MeanPlane fit_mean_plane(Points points, const Eigen::Vector3d& up) {
  MeanPlane whole = fit_without(points, {}, up);
  std::vector<MeanPlane> convincing;
  for (std::vector<int>& dissent : smallest_dissents(points)) {
    MeanPlane screened = readmit(points, std::move(dissent), up);
    if (screened.strays.empty()) return whole;
    if (is_convincing(screened, whole, static_cast<int>(points.size()))) {
      convincing.push_back(std::move(screened));
    }
  }
  const auto differs = [&](const MeanPlane& rival) { return rival.strays != convincing[0].strays; };
  return convincing.empty() || std::ranges::any_of(convincing, differs) ? whole : convincing[0];
}

}  // namespace recto
