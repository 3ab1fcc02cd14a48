#include "host/block/network.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/geometry/consensus.hpp"

namespace recto {
namespace {

// Uses the views that agree with the point. Returns a cost that counts the others.
double choose_views(const Network& network, Track& track, const Eigen::Vector3d& point) {
  double cost = 0;
  for (TrackView& view : track.views) {
    if (!network.photos[view.photo].is_oriented) continue;
    const double gate_px = (track.mark < 0 ? 1 : 2) * network.gate_px(view.photo);
    const double share = network.residual_px(view, point).squaredNorm() / (gate_px * gate_px);
    view.is_used = share < 1;
    cost += view.is_used ? share : 1;
  }
  return cost;
}

std::optional<Eigen::Vector3d> point_of_best_pair(const Network& network, Track& track,
                                                  const std::vector<int>& oriented) {
  const auto points_of = [&](const std::vector<int>& two) {
    std::array views{track.views[oriented[two[0]]], track.views[oriented[two[1]]]};
    views[0].is_used = views[1].is_used = true;
    const std::optional<Eigen::Vector3d> point = network.intersection(views);
    return point ? std::vector{*point} : std::vector<Eigen::Vector3d>();
  };
  const auto best = consensus<Eigen::Vector3d>(
      {int(oriented.size()), 2, 22}, points_of,
      [&](const Eigen::Vector3d& point) { return choose_views(network, track, point); });
  if (best.empty()) return std::nullopt;
  choose_views(network, track, best[0].model);
  return network.intersection(track.views);
}

}  // namespace

const TrackView* Track::view_in(int photo) const {
  const auto found = std::ranges::find(views, photo, &TrackView::photo);
  return found == views.end() ? nullptr : &*found;
}

int Track::used_views() const { return int(std::ranges::count_if(views, &TrackView::is_used)); }

Camera Network::camera(int photo) const {
  const BlockLens& own = lens_of(photo);
  return {.width_px = own.width_px,
          .height_px = own.height_px,
          .lens = own.lens,
          .camera_from_world = photos[photo].camera_from_world};
}

Eigen::Vector3d Network::centre(int photo) const {
  const Pose& pose = photos[photo].camera_from_world;
  return -(pose.leftCols<3>().transpose() * pose.col(3));
}

std::vector<int> Network::oriented_photos() const {
  std::vector<int> oriented;
  for (int photo = 0; photo < std::ssize(photos); ++photo) {
    if (photos[photo].is_oriented) oriented.push_back(photo);
  }
  return oriented;
}

const Track& Network::track_of_mark(int mark) const {
  return *std::ranges::find(tracks, mark, &Track::mark);
}

std::vector<int> Network::placed_tracks() const {
  std::vector<int> placed;
  for (int track = 0; track < std::ssize(tracks); ++track) {
    if (tracks[track].is_placed) placed.push_back(track);
  }
  return placed;
}

std::vector<std::vector<int>> Network::tracks_by_photo() const {
  std::vector<std::vector<int>> lists(photos.size());
  for (int track = 0; track < std::ssize(tracks); ++track) {
    for (const TrackView& view : tracks[track].views) lists[view.photo].push_back(track);
  }
  return lists;
}

double Network::gate_px(int photo) const {
  const BlockLens& own = lens_of(photo);
  return std::max(3.0, (own.width_px + own.height_px) / 700.0);
}

Eigen::Vector2d Network::residual_px(const TrackView& view, const Eigen::Vector3d& point) const {
  const Eigen::Vector3d seen = transformed(photos[view.photo].camera_from_world, point);
  const auto at = to_pixel(lens_of(view.photo).lens, seen.x() / seen.z(), seen.y() / seen.z());
  if (!(seen.z() > 0 && at.valid)) return {INFINITY, INFINITY};
  return {at.x - view.px.x(), at.y - view.px.y()};
}

Eigen::Vector3d Network::direction(const TrackView& view) const {
  return photos[view.photo].camera_from_world.leftCols<3>().transpose() *
         ray_of(lens_of(view.photo).lens, view.px).normalized();
}

Eigen::Vector3d Network::to_ray(const TrackView& view, const Eigen::Vector3d& point) const {
  const Eigen::Vector3d along = direction(view), apart = point - centre(view.photo);
  return along * std::max(0.0, along.dot(apart)) - apart;
}

std::optional<Eigen::Vector3d> Network::intersection(std::span<const TrackView> views,
                                                     double least_angle_rad) const {
  struct Ray {
    Eigen::Vector3d start, along;
    double per_rad;
  };
  std::vector<Ray> rays;
  rays.reserve(views.size());
  double widest = 0;
  for (const TrackView& view : views) {
    if (!view.is_used) continue;
    rays.push_back(
        {centre(view.photo), direction(view), lens_of(view.photo).lens.fx / view.sigma_px});
    widest = std::max(widest, rays.back().along.cross(rays[0].along).norm());
  }
  if (widest < least_angle_rad) return std::nullopt;
  // The second pass weighs each ray's distance as the angle that it is.
  Eigen::Vector3d point = rays[0].start;
  for (int pass = 0; pass < 2; ++pass) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (const auto& [start, along, per_rad] : rays) {
      const double weight = pass == 0 ? 1 : per_rad * per_rad / (point - start).squaredNorm();
      const Eigen::Matrix3d across =
          weight * (Eigen::Matrix3d::Identity() - along * along.transpose());
      normal += across, right += across * (start - point);
    }
    point += normal.inverse() * right;
  }
  return point.allFinite() ? std::optional(point) : std::nullopt;
}

void Network::triangulate(Track& track) const {
  int count = 0;
  for (TrackView& view : track.views)
    count += (view.is_used = photos[view.photo].is_oriented) ? 1 : 0;
  std::optional<Eigen::Vector3d> point = count < 2 ? std::nullopt : intersection(track.views);
  if (point) choose_views(*this, track, *point);
  if (point && count > 2 && track.used_views() < count) {
    std::vector<int> oriented;
    for (int i = 0; i < std::ssize(track.views); ++i) {
      if (photos[track.views[i].photo].is_oriented) oriented.push_back(i);
    }
    point = point_of_best_pair(*this, track, oriented);
  }
  track.is_placed = point && track.used_views() >= 2;
  if (point && track.is_placed) track.position = *point;
  for (TrackView& view : track.views) view.is_used &= track.is_placed;
}

void Network::place(Track& track) const {
  const auto surveyed = control.find(track.mark);
  if (surveyed == control.end()) return triangulate(track);
  track.position = surveyed->second.position;
  track.is_placed = true;
  for (TrackView& view : track.views) {
    const double reach =
        std::min(control_reach, 0.1 * (track.position - centre(view.photo)).norm());
    view.is_used = photos[view.photo].is_oriented &&
                   (to_ray(view, track.position).norm() < reach ||
                    residual_px(view, track.position).norm() < 2 * gate_px(view.photo));
  }
}

void Network::place_all() {
  constexpr int batch = 1024;
  const int count = int(tracks.size());
  for_each_in_parallel(parts_of(count, batch), [&](int part) {
    for (int i = part * batch; i < std::min(count, (part + 1) * batch); ++i) place(tracks[i]);
  });
}

void Network::move(const Similarity& new_from_old) {
  for (NetworkPhoto& photo : photos)
    photo.camera_from_world = new_from_old.of_camera(photo.camera_from_world);
  for (Track& track : tracks) track.position = new_from_old(track.position);
}

std::vector<int> spread_tracks(const Network& network, std::vector<int> tracks, int cells) {
  std::vector<std::pair<int, int>> ranked;
  for (const int track : tracks) ranked.emplace_back(-network.tracks[track].used_views(), track);
  std::ranges::sort(ranked);
  tracks.clear();
  const int across = int(std::sqrt(cells));
  std::vector<std::vector<bool>> is_taken(network.photos.size());
  for (const auto& [rank, index] : ranked) {
    const Track& track = network.tracks[index];
    bool is_needed = network.control.contains(track.mark) && rank < 0;
    for (const TrackView& view : track.views) {
      if (!view.is_used) continue;
      const BlockLens& lens = network.lens_of(view.photo);
      const int column = std::clamp<double>(across * view.px.x() / lens.width_px, 0, across - 1);
      const int row = std::clamp<double>(across * view.px.y() / lens.height_px, 0, across - 1);
      is_taken[view.photo].resize(cells);
      is_needed |= !is_taken[view.photo][row * across + column];
      is_taken[view.photo][row * across + column] = true;
    }
    if (is_needed) tracks.push_back(index);
  }
  std::ranges::sort(tracks);
  return tracks;
}

std::vector<PhotoLink> links_of(const Network& network, bool is_used_only) {
  std::vector<PhotoLink> links;
  std::vector<int> shared(network.photos.size());
  int photo = 0;
  for (const std::vector<int>& own : network.tracks_by_photo()) {
    for (const int index : own) {
      const Track& track = network.tracks[index];
      if (is_used_only && !track.view_in(photo)->is_used) continue;
      for (const TrackView& view : track.views)
        shared[view.photo] += view.is_used || !is_used_only ? 1 : 0;
    }
    for (int other = 0; other < std::ssize(shared) && !own.empty(); ++other) {
      if (other > photo && shared[other] > 0) links.push_back({photo, other, shared[other]});
      shared[other] = 0;
    }
    ++photo;
  }
  return links;
}

}  // namespace recto
