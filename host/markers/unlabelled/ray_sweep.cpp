#include "host/markers/unlabelled/ray_sweep.hpp"

#include <algorithm>
#include <utility>

namespace recto {
namespace {

class SeedLine {
 public:
  explicit SeedLine(const DotRay& seed) {
    const auto& [x, y] = seed.planes;
    const Vec3<double> along = cross(x.gradient, y.gradient);
    const double per_area = 1 / dot(along, along);
    start_ = per_area * (x.value * cross(y.gradient, along) + y.value * cross(along, x.gradient));
    direction_ = std::sqrt(per_area) * along;
  }

  Vec3<double> at(double distance) const { return start_ + distance * direction_; }

  // How fast the other ray's residual changes along this one, squared, in pixels times depth.
  double steepness(const DotRay& other) const {
    const double x = dot(other.planes.x.gradient, direction_);
    const double y = dot(other.planes.y.gradient, direction_);
    return x * x + y * y;
  }

  double distance_to(const DotRay& other) const {
    const auto& [x, y] = other.planes;
    return (x.residual(start_) * dot(x.gradient, direction_) +
            y.residual(start_) * dot(y.gradient, direction_)) /
           steepness(other);
  }

 private:
  Vec3<double> start_, direction_;
};

struct Crossing {
  int ray;
  const RigCamera* camera;
  double distance;
  double squared_reach;  // How far along the seed the two can still be within the gate.
  bool is_spent = false;

  // Up to 1 where the two may be one point.
  double gap_to(const Crossing& other) const {
    const double apart = distance - other.distance;
    return apart * apart / (squared_reach + other.squared_reach);
  }
};

// The squared width of a pixel at that point, in the world.
double footprint(const DotRay& ray, const Vec3<double>& point) {
  const double depth = ray.depth(point);
  return depth * depth / dot(ray.planes.x.gradient, ray.planes.x.gradient);
}

std::vector<Crossing> find_crossings(const FrameRays& rays, int seed, const SeedLine& line,
                                     std::span<const int> neighbours, double gate_px) {
  std::vector<Crossing> crossings;
  crossings.reserve(neighbours.size());
  for (const int ray : neighbours) {
    const double distance = line.distance_to(rays[ray]);
    const Vec3<double> point = line.at(distance);
    const double depth = rays[ray].depth(point);
    if (!(depth > 0 && rays[seed].depth(point) > 0)) continue;
    const double blur = 1 + footprint(rays[seed], point) / footprint(rays[ray], point);
    crossings.push_back({ray, rays[ray].camera, distance,
                         gate_px * gate_px * blur * depth * depth / line.steepness(rays[ray])});
  }
  return crossings;
}

// Visits, for each camera that has one, the crossing that agrees best with `anchor`.
template <typename Visit>
void for_each_supporter(std::span<Crossing> crossings, const Crossing& anchor, Visit visit) {
  Crossing* best = nullptr;
  for (Crossing& crossing : crossings) {
    const double apart = crossing.distance - anchor.distance;
    if (apart * apart > crossing.squared_reach + anchor.squared_reach) continue;
    if (best != nullptr && best->camera != crossing.camera) {
      visit(*std::exchange(best, nullptr));
    }
    if (best == nullptr || crossing.gap_to(anchor) < best->gap_to(anchor)) best = &crossing;
  }
  if (best != nullptr) visit(*best);
}

}  // namespace

bool RayBundle::settle(const FrameRays& all, double gate_px, int fewest) {
  while (std::ssize(rays) >= fewest) {
    const RayFit trial = fit_rays(all, rays, fit.point);
    if (!(trial.variance > 0 && trial.variance < HUGE_VAL)) return false;
    if (trial.worst_squared_px <= gate_px * gate_px) {
      fit = trial;
      return true;
    }
    rays.erase(rays.begin() + trial.worst);
  }
  return false;
}

Vec3<double> crossing_point(const DotRay& seed, const DotRay& other) {
  const SeedLine line(seed);
  return line.at(line.distance_to(other));
}

void sweep_ray(const FrameRays& rays, int seed, std::span<const int> neighbours, double gate_px,
               std::vector<RayBundle>& bundles) {
  if (neighbours.size() < 2) return;
  const SeedLine line(rays[seed]);
  std::vector<Crossing> crossings = find_crossings(rays, seed, line, neighbours, gate_px);
  std::vector<Crossing*> anchors;
  anchors.reserve(crossings.size());
  for (Crossing& anchor : crossings) anchors.push_back(&anchor);
  // A ray that runs nearly along the seed agrees with every depth, and so makes a poor anchor.
  std::ranges::sort(anchors, {}, [](const Crossing* anchor) {
    return std::pair(anchor->squared_reach, anchor->ray);
  });
  std::vector<Crossing*> supporters;
  supporters.reserve(crossings.size());
  for (const Crossing* anchor : anchors) {
    if (anchor->is_spent) continue;
    supporters.clear();
    for_each_supporter(crossings, *anchor,
                       [&](Crossing& crossing) { supporters.push_back(&crossing); });
    if (supporters.size() < 2) continue;
    RayBundle bundle{.fit = {line.at(anchor->distance)}};
    bundle.rays.reserve(supporters.size() + 1);
    bundle.rays.push_back(seed);
    for (const Crossing* crossing : supporters) bundle.rays.push_back(crossing->ray);
    if (!bundle.settle(rays, gate_px, 3)) continue;
    for (Crossing* crossing : supporters) {
      crossing->is_spent |= std::ranges::count(bundle.rays, crossing->ray) > 0;
    }
    bundles.push_back(std::move(bundle));
  }
}

}  // namespace recto
