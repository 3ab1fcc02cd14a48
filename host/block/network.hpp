// Photos in one frame, and the tracks that tie them: a block while it is still being put together.
// Photos keep their numbers in every network of a job, whether it has oriented them or not.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/geometry/block.hpp"
#include "host/geometry/similarity.hpp"

namespace recto {

struct TrackView {
  Eigen::Vector2d px;
  int photo = 0;
  int feature = -1;  // Until the tie is measured at full size.
  float sigma_px = 1;
  bool is_used = false;  // Its photo is oriented, and it agrees with the track's position.
};

// One point, wherever it is seen.
struct Track {
  std::vector<TrackView> views;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  int mark = -1;  // For a point that the user has marked, its number in the survey.
  bool is_placed = false;
  std::array<std::uint8_t, 3> colour{128, 128, 128};

  [[nodiscard]] const TrackView* view_in(int photo) const;
  [[nodiscard]] int used_views() const;
};

struct NetworkPhoto {
  int lens = 0;
  bool is_oriented = false;
  Pose camera_from_world = Pose::Identity();
};

struct ControlPoint {
  Eigen::Vector3d position, sigma;
};

struct Network {
  std::vector<BlockLens> lenses;  // Their priors say which terms may be solved.
  std::vector<NetworkPhoto> photos;
  std::vector<Track> tracks;
  // By mark, and only in the survey's frame. A mark is used if its ray passes this near.
  std::map<int, ControlPoint> control;
  double control_reach = 0;

  const BlockLens& lens_of(int photo) const { return lenses[photos[photo].lens]; }
  [[nodiscard]] Camera camera(int photo) const;
  [[nodiscard]] Eigen::Vector3d centre(int photo) const;
  [[nodiscard]] std::vector<int> oriented_photos() const;
  [[nodiscard]] const Track& track_of_mark(int mark) const;
  [[nodiscard]] std::vector<int> placed_tracks() const;
  [[nodiscard]] std::vector<std::vector<int>> tracks_by_photo() const;

  // A view that is further off is wrong, however rough the network still is.
  [[nodiscard]] double gate_px(int photo) const;

  // Predicted minus measured; infinite behind the camera.
  [[nodiscard]] Eigen::Vector2d residual_px(const TrackView& view,
                                            const Eigen::Vector3d& point) const;
  // From the point to the nearest place on the view's ray.
  [[nodiscard]] Eigen::Vector3d to_ray(const TrackView& view, const Eigen::Vector3d& point) const;
  // In the world, and of length 1.
  [[nodiscard]] Eigen::Vector3d direction(const TrackView& view) const;

  // Where the used views meet. Nothing unless one ray is at this angle to the first.
  [[nodiscard]] std::optional<Eigen::Vector3d> intersection(std::span<const TrackView> views,
                                                            double least_angle_rad = 0.015) const;

  // Gives the track the position that most of its views agree on, and chooses those.
  void place(Track& track) const;
  // The same, as if no point were surveyed.
  void triangulate(Track& track) const;
  void place_all();

  void move(const Similarity& new_from_old);
};

// Enough of the placed `tracks` to leave one in each cell of each photo that has any, the longest
// first. A photo has about so many cells.
[[nodiscard]] std::vector<int> spread_tracks(const Network& network, std::vector<int> tracks,
                                             int cells);

struct PhotoLink {
  int first, second, ties;
};

// The pairs of photos that share tracks, with first < second. Unless `is_used_only`, views count
// whether their photos are oriented or not.
[[nodiscard]] std::vector<PhotoLink> links_of(const Network& network, bool is_used_only);

}  // namespace recto
