#include "host/markers/individuals/poses.hpp"

#include <algorithm>

#include "host/geometry/statistics.hpp"

namespace recto::identity {
namespace {

// Without the rays that miss it by far.
std::optional<RayFit> meeting_point(const FrameRays& rays, std::vector<int>& chosen,
                                    double gate_px) {
  NormalEquations<double> sums;
  for (const int ray : chosen) {
    const EquationPair<double>& planes = rays[ray].planes;
    planes.add_to(sums, 1 / dot(planes.x.gradient, planes.x.gradient));
  }
  RayFit fit = fit_rays(rays, chosen, sums.solve());
  while (!(fit.worst_squared_px < gate_px * gate_px)) {
    if (chosen.size() == 2) return std::nullopt;
    chosen.erase(chosen.begin() + fit.worst);
    fit = fit_rays(rays, chosen, fit.point);
  }
  return std::isfinite(fit.cost + fit.variance) && fit.variance > 0 ? std::optional(fit)
                                                                    : std::nullopt;
}

}  // namespace

Posture pose_of(const Group& group, const InstantRays& seen, double typical_miss_px) {
  std::vector<PartRay> all;
  double gate_px = std::max(6 * typical_miss_px, 6.0);
  for (const std::size_t detection : group) {
    all.insert(all.end(), seen.of(detection).begin(), seen.of(detection).end());
    gate_px = std::max(gate_px, 0.2 * seen.instant.detections[detection].outline.size_px);
  }
  std::ranges::sort(all, {}, [](PartRay own) { return std::uint64_t{own.part} << 32 | own.ray; });
  Posture pose;
  std::vector<int> chosen;
  std::vector<double> variances;
  for (std::size_t at = 0; at < all.size(); ++at) {
    chosen.push_back(all[at].ray);
    if (at + 1 < all.size() && all[at + 1].part == all[at].part) continue;
    if (const auto fit =
            chosen.size() > 1 ? meeting_point(seen.rays, chosen, gate_px) : std::nullopt) {
      pose.points.push_back({all[at].part, {fit->point.x, fit->point.y, fit->point.z}});
      pose.centre += pose.points.back().position;
      variances.push_back(fit->variance);
    }
    chosen.clear();
  }
  if (pose.points.empty()) return pose;
  pose.centre /= double(pose.points.size());
  std::vector<double> squares;
  for (const PartPoint& point : pose.points) {
    squares.push_back((point.position - pose.centre).squaredNorm());
  }
  const double noise = std::max(typical_miss_px, 1.0) * std::sqrt(quantile_of(variances, 0.5));
  pose.size = std::max(std::sqrt(quantile_of(squares, 0.6)), 8 * noise);
  return pose;
}

void Build::add(const Posture& pose) {
  constexpr std::uint32_t most_parts = 32, neighbours = 4;
  const std::vector<PartPoint>& points = pose.points;
  for (auto one = points.begin(); one != points.end() && one->part < most_parts; ++one) {
    for (auto other = one + 1; other != points.end() && other->part <= one->part + neighbours;
         ++other) {
      const double length = std::log((other->position - one->position).squaredNorm()) / 2;
      if (!std::isfinite(length)) continue;
      const std::size_t place = one->part * neighbours + (other->part - one->part - 1);
      if (place >= lengths_.size()) lengths_.resize(place + 1);
      Length& sums = lengths_[place];
      ++sums.count, sums.sum += length, sums.squares += length * length;
    }
  }
}

void Build::add(const Build& other) {
  lengths_.resize(std::max(lengths_.size(), other.lengths_.size()));
  for (std::size_t place = 0; place < other.lengths_.size(); ++place) {
    const auto [count, sum, squares] = other.lengths_[place];
    lengths_[place].count += count, lengths_[place].sum += sum, lengths_[place].squares += squares;
  }
}

// The other distances span a joint, and change with the posture. Those that scatter most are
// passed over, but a body at rest does not show which they are.
std::optional<double> Build::difference_from(const Build& other) const {
  constexpr double fewest_poses = 8;
  constexpr std::size_t fewest_lengths = 5;
  std::vector<std::pair<double, double>> by_scatter;
  for (std::size_t place = 0; place < std::min(lengths_.size(), other.lengths_.size()); ++place) {
    const Length &one = lengths_[place], &second = other.lengths_[place];
    if (std::min(one.count, second.count) < fewest_poses) continue;
    by_scatter.emplace_back(one.variance() + second.variance(),
                            std::abs(one.mean() - second.mean()));
  }
  if (by_scatter.size() < fewest_lengths) return std::nullopt;
  std::ranges::sort(by_scatter);
  by_scatter.resize((by_scatter.size() + 1) / 2);
  std::vector<double> differences;
  for (const auto& [scatter, difference] : by_scatter) differences.push_back(difference);
  return quantile_of(differences, 0.3);
}

}  // namespace recto::identity
