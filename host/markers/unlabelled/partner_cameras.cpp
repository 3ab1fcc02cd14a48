#include "host/markers/unlabelled/partner_cameras.hpp"

#include <algorithm>
#include <numeric>

namespace recto {
namespace {

// Two must see the point. A seed that fails leaves it to the next camera's.
constexpr int partners_per_camera = 4;
constexpr double least_mean_views = 6;

Vec3<double> direction_towards(const RigCamera& camera, const Vec3<double>& point) {
  const Projected<double> seen = project(camera, point);
  const EquationPair<double> planes = ray_planes(camera, seen.u, seen.v);
  const Vec3<double> along = cross(planes.x.gradient, planes.y.gradient);
  return (1 / std::sqrt(dot(along, along))) * along;
}

}  // namespace

std::vector<std::vector<int>> choose_partners(const Rig& rig,
                                              std::span<const MatchedFrame> sample) {
  const int cameras = int(rig.cameras.size());
  if (cameras <= 2 * partners_per_camera) return {};
  // For each pair of cameras, the squared sines between their rays, summed over shared points.
  std::vector<std::vector<double>> merits(cameras, std::vector<double>(cameras));
  std::vector<std::pair<int, Vec3<double>>> rays;
  double points = 0, views = 0;
  for (const auto& [frame, matches] : sample) {
    for (const DotMatch& match : matches) {
      if (match.evidence != Evidence::certain) continue;
      ++points, views += double(match.dots.size());
      const Eigen::Vector3d point = match.position - Eigen::Vector3d(rig.origin.data());
      rays.clear();
      for (const int place : match.dots) {
        const int camera = frame.dots[place].camera;
        const Vec3<double> ray =
            direction_towards(rig.cameras[camera], {point.x(), point.y(), point.z()});
        for (const auto& [other, other_ray] : rays) {
          const double cosine = dot(ray, other_ray);
          merits[other][camera] = merits[camera][other] += greater(1 - cosine * cosine, 0.0);
        }
        rays.emplace_back(camera, ray);
      }
    }
  }
  if (views <= least_mean_views * points) return {};

  std::vector<std::vector<int>> partners(cameras, std::vector<int>(cameras));
  for (int camera = 0; camera < cameras; ++camera) {
    std::vector<int>& own = partners[camera];
    std::iota(own.begin(), own.end(), 0);
    std::erase_if(own, [&](int other) { return merits[camera][other] == 0; });
    std::ranges::stable_sort(own, std::greater(), [&](int other) { return merits[camera][other]; });
    own.resize(std::min<std::size_t>(own.size(), partners_per_camera));
    std::ranges::sort(own);
  }
  return partners;
}

}  // namespace recto
