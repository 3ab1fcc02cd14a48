// Links matched points into tracks, frame after frame, in memory that does not grow with the take.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "host/markers/unlabelled/assignment.hpp"
#include "host/markers/unlabelled/dot_matching.hpp"
#include "host/markers/unlabelled/motion_model.hpp"
#include "host/markers/unlabelled/nearby_balls.hpp"

namespace recto {

struct TrackingSettings {
  int max_gap = 25;     // The frames for which a track may go unseen.
  double max_step = 1;  // How far a point may move in a frame while its velocity is unknown.
};

// Only the matches that belong to a track remain, and no two of them share a dot.
struct TrackedFrame {
  MatchedFrame matched;
  std::vector<std::uint64_t> tracks;  // One for each match. No number is used for a second track.
};

class Tracker {
 public:
  explicit Tracker(const TrackingSettings& settings) : settings_(settings) {}

  // Frames come in order, and may skip numbers.
  void add(MatchedFrame matched);
  // Decides the tracks that are still in doubt.
  void finish();

  // The next frame, once each of its tracks is either believed or given up.
  [[nodiscard]] std::optional<TrackedFrame> next();

 private:
  struct Track {
    std::uint64_t id;
    MotionModel motion;
    std::int64_t first_frame, last_frame;
    Eigen::Vector3d start;
    int belief = 0;
    int missed_frames = 0;  // Since its last point, in frames that were recorded.

    bool is_believed() const { return belief >= int(Evidence::disputed); }
    void count(const DotMatch& match, Evidence evidence, std::int64_t frame);
  };
  struct Claims;

  void offer_links(const MatchedFrame& matched, NearbyBalls& balls, int index,
                   std::vector<Offer>& credible, std::vector<Offer>& weak) const;
  void continue_tracks(Claims& claims);
  void start_tracks(Claims& claims);
  void retire_tracks(std::int64_t frame);
  void give_up(const Track& track);

  TrackingSettings settings_;
  std::vector<Track> tracks_;
  std::deque<TrackedFrame> waiting_;
  std::uint64_t next_id_ = 0;
  std::int64_t frames_seen_ = 0;
  double usual_speed_ = 0, top_speed_ = 0;
};

}  // namespace recto
