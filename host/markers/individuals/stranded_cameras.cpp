#include "host/markers/individuals/stranded_cameras.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/free_geometry.hpp"

namespace recto::identity {
namespace {

// The median count of the frames in which it sees anyone.
int usual_detections(std::span<const Instant> samples, int camera) {
  std::vector<double> counts;
  for (const Instant& instant : samples) {
    const auto count = std::ranges::count(instant.detections, camera, &Detection::camera);
    if (count > 0) counts.push_back(double(count));
  }
  return int(quantile_of(counts, 0.5));
}

using DetectionPairs = std::vector<std::pair<const Detection*, const Detection*>>;

double free_miss_px(const Scene& scene, const Rig& rig, const DetectionPairs& pairs) {
  constexpr std::size_t most_anchors = 32;
  const int first = pairs[0].first->camera, second = pairs[0].second->camera;
  Footage footage{.cameras = scene.cameras,
                  .layouts = std::vector<VideoLayout>(scene.cameras.size())};
  for (std::size_t at = 0; at < pairs.size(); at += pairs.size() / most_anchors + 1) {
    footage.anchors.push_back(std::int64_t(at));
  }
  footage.dots_at = [&](int camera, std::int64_t at) {
    std::vector<MarkedDot> dots;
    for (const Keypoint& point :
         (camera == first ? pairs[at].first : pairs[at].second)->keypoints) {
      dots.push_back({point.part, point.x_px, point.y_px});
    }
    return dots;
  };
  const CameraViews one(footage, rig, first, {first}), other(footage, rig, second, {second});
  const FreeGeometry fit = fit_free_geometry({one, other}, 0, footage.anchors.size());
  return std::fmin(fit.given_px, fit.least_px());
}

}  // namespace

int seed_individuals(const Scene& scene, std::optional<int> count,
                     std::span<const std::span<Piece>> tracklets, const Tracking& tracking,
                     Cast& cast, Presence& presence) {
  int witness = 0, fewest = 0;
  for (int camera = 0; camera < std::ssize(scene.cameras); ++camera) {
    const int usual = usual_detections(tracking.samples, camera);
    if (usual > 0 && (fewest == 0 || usual < fewest)) witness = camera, fewest = usual;
  }
  cast.individuals.resize(count.value_or(std::max(fewest, 1)));
  // Each must be seen beside all before it, or it might be one of them.
  int seeded = 0;
  for (const std::span<Piece> tracklet : tracklets) {
    if (tracklet[0].camera != witness || seeded == std::ssize(cast.individuals)) continue;
    bool is_another = true;
    for (int other = 0; other < seeded; ++other) is_another &= presence.excludes(tracklet, other);
    if (is_another) presence.offer(tracklet, seeded++);
  }
  cast.individuals.resize(std::max(seeded, 1));
  return witness;
}

void pair_by_free_geometry(const Scene& scene, const Rig& rig, int camera, int witness,
                           std::span<const std::span<Piece>> tracklets, const Tracking& tracking,
                           Presence& presence) {
  constexpr std::size_t most_tracklets = 24, fewest_samples = 4;
  struct Pairing {
    double miss_px;
    std::span<Piece> tracklet;
    int individual;
  };
  std::vector<Pairing> pairings;
  std::size_t tried = 0;
  for (const std::span<Piece> tracklet : tracklets) {
    if (tracklet[0].camera != camera || ++tried > most_tracklets) continue;
    throw_if_stopped();
    std::map<int, DetectionPairs> of_individuals;
    for (const Instant& instant : tracking.samples) {
      const auto own =
          std::ranges::find(instant.detections, tracklet[0].tracklet, &Detection::tracklet);
      if (own == instant.detections.end()) continue;
      for (const Detection& other :
           std::ranges::equal_range(instant.detections, witness, {}, &Detection::camera)) {
        const int individual = tracking.piece_of(other, instant).individual;
        if (individual != nobody) of_individuals[individual].emplace_back(&other, &*own);
      }
    }
    for (const auto& [individual, pairs] : of_individuals) {
      const double miss_px = pairs.size() < fewest_samples ? NAN : free_miss_px(scene, rig, pairs);
      // In a few frames, anyone fits some geometry.
      const double doubt = 1 + 16 / double(pairs.size());
      if (std::isfinite(miss_px)) pairings.push_back({doubt * miss_px, tracklet, individual});
    }
  }
  std::ranges::stable_sort(pairings, {}, &Pairing::miss_px);
  for (const auto& [miss_px, tracklet, individual] : pairings) presence.offer(tracklet, individual);
}

}  // namespace recto::identity
