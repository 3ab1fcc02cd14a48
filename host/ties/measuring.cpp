#include "host/ties/measuring.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/neighbours.hpp"

namespace recto {
namespace {

// Correlations of a patch. A matched feature already speaks for its place.
constexpr double least_if_matched = 0.7, least_if_predicted = 0.85;
constexpr double least_sigma_steps = 0.05;  // What interpolation alone leaves.

constexpr std::size_t most_views = 12;

// The view that is most like all the others.
int middle_view(const Network& network, const Track& track) {
  std::vector<Eigen::Vector3d> directions;
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const TrackView& view : track.views) sum += directions.emplace_back(network.direction(view));
  return int(std::ranges::max_element(directions, {},
                                      [&](const Eigen::Vector3d& own) { return own.dot(sum); }) -
             directions.begin());
}

// The surface as one photo sees it: on a plane, the inverse of the depth is linear in the ray.
class DepthSamples {
 public:
  DepthSamples(const Network& network, int photo, const std::vector<int>& tracks)
      : camera_(network.camera(photo)), near_(gather(network, tracks)) {}

  // The point at that pixel, and those one pixel to its right and below it.
  std::array<Eigen::Vector3d, 3> plane_at(const Eigen::Vector2d& px,
                                          const Eigen::Vector3d& point) const {
    const Eigen::Vector3d seen = transformed(camera_.camera_from_world, point);
    const Eigen::Vector2d slope = slope_at(seen);
    const Pose world_from_camera = inverted(camera_.camera_from_world);
    std::array<Eigen::Vector3d, 3> corners;
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d ray = ray_of(camera_.lens, px + Eigen::Vector2d(i % 2, i >> 1));
      corners[i] = transformed(
          world_from_camera, ray * seen.z() / (1 + slope.dot(ray.head<2>() - seen.hnormalized())));
    }
    return corners;
  }

 private:
  const std::vector<Eigen::Vector2d>& gather(const Network& network,
                                             const std::vector<int>& tracks) {
    for (const int index : tracks) {
      if (!network.tracks[index].is_placed) continue;
      const Eigen::Vector3d seen =
          transformed(camera_.camera_from_world, network.tracks[index].position);
      rays_.emplace_back(seen.hnormalized());
      depths_.push_back(seen.z());
    }
    return rays_;
  }

  // Neighbours that lie on another surface lose their weight, and a faint prior faces the camera.
  Eigen::Vector2d slope_at(const Eigen::Vector3d& seen) const {
    const std::vector<int> others = near_.nearest(seen.hnormalized(), 12);
    Eigen::Vector2d slope = Eigen::Vector2d::Zero();
    for (const double tolerance : {2.0, 0.7, 0.3}) {
      Eigen::Matrix2d normal = 0.05 * Eigen::Matrix2d::Identity();
      Eigen::Vector2d right = Eigen::Vector2d::Zero();
      for (const int other : others) {
        const Eigen::Vector2d apart = rays_[other] - seen.hnormalized();
        const double length = apart.norm() + 2e-3, rise = (seen.z() / depths_[other] - 1) / length;
        const Eigen::Vector2d along = apart / length;
        const double weight = 1 / (1 + std::pow((rise - slope.dot(along)) / tolerance, 2));
        normal += weight * along * along.transpose(), right += weight * rise * along;
      }
      slope = normal.inverse() * right;
    }
    return slope;
  }

  Camera camera_;
  std::vector<Eigen::Vector2d> rays_;
  std::vector<double> depths_;
  Neighbours near_;
};

struct TieSurface {
  TiePatch patch;
  std::array<Eigen::Vector3d, 3> plane;

  // Where a camera shows the patch, and the Jacobian of that by the pixels of the patch's photo.
  std::optional<std::pair<Eigen::Vector2d, Eigen::Matrix2d>> seen_by(const Camera& camera) const {
    const auto px = pixel_in_image(camera, plane[0]), right = pixel_of(camera, plane[1]),
               below = pixel_of(camera, plane[2]);
    if (!px || !right || !below) return std::nullopt;
    Eigen::Matrix2d axes;
    axes << *right - *px, *below - *px;
    return std::pair(*px, axes);
  }
};

class TieMeasuring {
 public:
  TieMeasuring(Network& network, std::span<const PhotoKeypoints> photos)
      : network_(network),
        photos_(photos),
        tracks_of_(network.tracks_by_photo()),
        own_tracks_(photos.size()),
        partners_(photos.size()) {
    std::vector<PhotoLink> links = links_of(network, true);
    std::ranges::stable_sort(links, std::greater(), &PhotoLink::ties);
    for (const auto& [first, second, ties] : links)
      partners_[first].push_back(second), partners_[second].push_back(first);
    // Patches that overlap would count the same pixels twice.
    constexpr double most_cells = 1600, least_cell_px = 24;
    double cells = 36;
    for (const int photo : network.oriented_photos())
      cells = std::max(
          cells, photos[photo].width_px / least_cell_px * photos[photo].height_px / least_cell_px);
    for (const int index :
         spread_tracks(network, network.placed_tracks(), int(std::min(cells, most_cells)))) {
      Track& track = kept_.emplace_back(network.tracks[index]);
      std::erase_if(track.views, [](const TrackView& view) { return !view.is_used; });
      std::swap(track.views[0], track.views[middle_view(network, track)]);
      own_tracks_[track.views[0].photo].push_back(int(kept_.size()) - 1);
    }
    surfaces_.resize(kept_.size());
  }

  void run(const TieSource& source) {
    const std::vector<int> oriented = network_.oriented_photos();
    source.for_each_photo(oriented,
                          [&](int photo, const GreyPhoto& grey) { cut_patches(photo, grey); });
    network_.tracks = std::move(kept_);
    tracks_of_ = network_.tracks_by_photo();
    source.for_each_photo(oriented,
                          [&](int photo, const GreyPhoto& grey) { find_patches(photo, grey); });
    for (Track& track : network_.tracks) {
      std::erase_if(track.views, [](const TrackView& view) { return !view.is_used; });
      // The patch's own noise is in every match, and its view is as good as the best of them.
      for (const TrackView& view : track.views)
        track.views[0].sigma_px = std::min(track.views[0].sigma_px, view.sigma_px);
    }
  }

 private:
  void cut_patches(int photo, const GreyPhoto& grey) {
    const DepthSamples depths(network_, photo, tracks_of_[photo]);
    for (const int index : own_tracks_[photo]) {
      Track& track = kept_[index];
      // A feature's place is only as sure as its size allows.
      for (TrackView& view : track.views)
        view.sigma_px = 0.1F * photos_[view.photo].keypoints[view.feature].size_px + 0.2F;
      TieSurface& surface = surfaces_[index];
      surface.patch = grey.patch_at(photos_[photo].keypoints[track.views[0].feature]);
      if (surface.patch.step_px == 0) continue;
      const Eigen::Vector2d snap = surface.patch.centre_px - track.views[0].px;
      surface.plane = depths.plane_at(surface.patch.centre_px, track.position);
      for (TrackView& view : track.views) {
        if (const auto seen = surface.seen_by(network_.camera(view.photo)))
          view.px += seen->second * snap;
      }
      track.views[0].px = surface.patch.centre_px;
      add_likely_views(track, surface);
    }
  }

  void add_likely_views(Track& track, const TieSurface& surface) const {
    constexpr double most_stretch = 2.2;
    for (const int photo : partners_[track.views[0].photo]) {
      if (track.views.size() >= most_views) return;
      if (track.view_in(photo) != nullptr) continue;
      const auto seen = surface.seen_by(network_.camera(photo));
      if (!seen) continue;
      const double area = seen->second.determinant();
      if (area > 0.2 && area < 5 &&
          seen->second.squaredNorm() < (most_stretch + 1 / most_stretch) * area)
        track.views.push_back({seen->first, photo});
    }
  }

  // A matched feature that cannot be measured stays as it was. A view that was only likely must
  // be plain, and near where it was expected.
  void find_patches(int photo, const GreyPhoto& grey) {
    const Camera camera = network_.camera(photo);
    for (const int index : tracks_of_[photo]) {
      throw_if_stopped();
      std::vector<TrackView>& views = network_.tracks[index].views;
      TrackView& view = *std::ranges::find(views, photo, &TrackView::photo);
      const TiePatch& patch = surfaces_[index].patch;
      if (&view == views.data() || patch.step_px == 0) continue;
      const auto seen = surfaces_[index].seen_by(camera);
      const auto found = seen ? grey.find(patch, view.px, seen->second) : std::nullopt;
      if (!found || found->correlation < (view.is_used ? least_if_matched : least_if_predicted))
        continue;
      const double sigma_px = std::hypot(found->sigma_px, least_sigma_steps * patch.step_px);
      if (view.is_used && sigma_px > view.sigma_px) continue;
      view.px = found->px, view.sigma_px = float(sigma_px), view.is_used = true;
    }
  }

  Network& network_;
  std::span<const PhotoKeypoints> photos_;
  std::vector<std::vector<int>> tracks_of_;
  std::vector<std::vector<int>> own_tracks_;  // Those of `kept_` whose patch is in each photo.
  std::vector<std::vector<int>> partners_;
  std::vector<Track> kept_;  // Each with its patch's view first.
  std::vector<TieSurface> surfaces_;
};

}  // namespace

void measure_ties(Network& network, std::span<const PhotoKeypoints> photos,
                  const TieSource& source) {
  TieMeasuring(network, photos).run(source);
}

}  // namespace recto
