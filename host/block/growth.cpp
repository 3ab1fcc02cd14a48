#include "host/block/growth.hpp"

#include <algorithm>
#include <cmath>

#include "host/block/lens_sharing.hpp"
#include "host/block/network_block.hpp"
#include "host/geometry/consensus.hpp"
#include "host/geometry/first_pose.hpp"

namespace recto {
namespace {

// A photo needs so much evidence, of which a tie gives 1: four marks are enough.
constexpr int least_evidence = 16, evidence_of_mark = 4;

int evidence_of(const Track& track) { return track.mark < 0 ? 1 : evidence_of_mark; }

// Each match's `point` is its evidence.
struct PoseSearch {
  std::vector<SpaceMatch> matches;
  double gate_px = 0;

  double share_of_gate(const Camera& camera, const SpaceMatch& match) const {
    const double own_gate_px = match.point == 1 ? gate_px : 2 * gate_px;
    const double square = residual_px(camera, match.in_world, match.in_photo).squaredNorm();
    return std::min(1.0, square / (own_gate_px * own_gate_px));
  }

  double cost_of(const Camera& camera) const {
    double cost = 0, total = 0;
    for (const SpaceMatch& match : matches)
      cost += match.point * share_of_gate(camera, match), total += match.point;
    return cost / total;
  }

  std::vector<Scored<Camera>> best_with(const Lens<double>& lens) const {
    return consensus<Camera>(
        {int(matches.size()), 3, 300, 1,
         [](double cost) { return 15 + 6 / std::pow(1 - cost, 3); }},
        [&](const std::vector<int>& three) {
          return three_point_cameras(picked(matches, three), lens, false);
        },
        [&](const Camera& camera) { return cost_of(camera); });
  }

  Camera refined(const Camera& start, BlockLens lens) const {
    MarkedPhoto photo{start};
    for (const SpaceMatch& match : matches) {
      if (share_of_gate(start, match) < 1) photo.matches.push_back(match);
    }
    if (photo.matches.size() < 4) return start;
    Block block = block_of({&photo, 1}, {.noise_px = gate_px / 6});
    lens.lens = start.lens;
    block.lenses[0] = lens, block.soft_limit_px = gate_px / 4;
    adjust(block, {20, 1e-4});
    return block.camera(0);
  }

  Scored<Camera> best_camera(const BlockLens& lens, std::initializer_list<double> zooms) const {
    Scored<Camera> best{{}, INFINITY};
    for (const double zoom : zooms) {
      Lens<double> tried = lens.lens;
      tried.fx *= zoom, tried.fy *= zoom;
      for (const Scored<Camera>& found : best_with(tried)) {
        const Camera camera = refined(refined(found.model, lens), lens);
        const double cost = cost_of(camera);
        if (cost < best.cost - 0.01) best = {camera, cost};
      }
    }
    return best;
  }

  bool is_borne_out(const Camera& camera) const {
    int agreeing = 0, total = 0;
    for (const SpaceMatch& match : matches)
      agreeing += share_of_gate(camera, match) < 1 ? match.point : 0, total += match.point;
    return agreeing >= least_evidence && 3 * agreeing > total;
  }
};

class Growth {
 public:
  Growth(Network& network, const std::vector<bool>& is_available)
      : network_(network),
        is_available_(is_available),
        tracks_of_(network.tracks_by_photo()),
        evidence_(network.photos.size()),
        evidence_needed_(network.photos.size(), least_evidence) {
    count_evidence();
  }

  int run() {
    const int at_first = int(network_.oriented_photos().size());
    int count = at_first, adjusted = at_first;
    while (true) {
      const int photo = next_photo();
      if (photo < 0 && adjusted == count) return count - at_first;
      if (photo >= 0 && !resect(photo)) {
        evidence_needed_[photo] = evidence_[photo] * 5 / 4;
        continue;
      }
      if (photo >= 0) ++count, place(tracks_of_[photo]);
      if (photo >= 0 && 4 * count < 5 * adjusted) {
        adjust_around(photo);
        continue;
      }
      adjust_roughly(network_, count < 4 ? focal_term | k1_term
                                         : (count < 10 ? rough_terms : rough_terms | centre_terms));
      adjusted = count;
      count_evidence();
    }
  }

 private:
  void count_evidence() {
    std::ranges::fill(evidence_, 0);
    for (const Track& track : network_.tracks) add_evidence(track, 1);
  }

  void add_evidence(const Track& track, int sign) {
    if (!track.is_placed) return;
    for (const TrackView& view : track.views) evidence_[view.photo] += sign * evidence_of(track);
  }

  void place(const std::vector<int>& tracks) {
    for (const int index : tracks) {
      Track& track = network_.tracks[index];
      add_evidence(track, -1);
      network_.place(track);
      add_evidence(track, 1);
    }
  }

  int next_photo() const {
    int best = -1;
    for (int photo = 0; photo < std::ssize(evidence_); ++photo) {
      const bool is_ready = is_available_[photo] && !network_.photos[photo].is_oriented &&
                            evidence_[photo] >= evidence_needed_[photo];
      if (is_ready && (best < 0 || evidence_[photo] > evidence_[best])) best = photo;
    }
    return best;
  }

  PoseSearch search_for(int photo) const {
    constexpr int enough_evidence = 400;
    PoseSearch search{.gate_px = 1.5 * network_.gate_px(photo)};
    const int stride = 1 + evidence_[photo] / enough_evidence;
    int seen = 0;
    for (const int index : tracks_of_[photo]) {
      const Track& track = network_.tracks[index];
      if (track.is_placed && seen++ % stride == 0)
        search.matches.push_back({track.position, track.view_in(photo)->px, evidence_of(track)});
    }
    return search;
  }

  // The first photo of a lens tries other focal lengths too, and so does one that fits it badly.
  bool resect(int photo) {
    constexpr double doubtful_cost = 0.4;
    BlockLens lens = network_.lens_of(photo);
    const bool is_focal_open = lens.prior.sigma[0] > 0;
    const bool is_shared = std::ranges::any_of(network_.photos, [&](const NetworkPhoto& other) {
      return other.is_oriented && other.lens == network_.photos[photo].lens;
    });
    const PoseSearch search = search_for(photo);
    Scored<Camera> best{{}, INFINITY};
    if (is_shared || !is_focal_open)
      best = search.best_camera({lens.lens, lens.width_px, lens.height_px}, {1});
    if (is_focal_open && best.cost > doubtful_cost &&
        (!is_shared || search.matches.size() >= least_evidence)) {
      lens.prior.sigma.tail(lens_term_count - 1).setZero();
      const Scored<Camera> zoomed =
          search.best_camera(lens, {1, 0.8, 1.25, 0.62, 1.6, 0.48, 2.1, 3});
      if (zoomed.cost < best.cost / 3 && search.is_borne_out(zoomed.model)) {
        best = zoomed;
        if (is_shared) {
          give_own_lens(network_, photo, best.model.lens);
        } else {
          network_.lenses[network_.photos[photo].lens].lens = best.model.lens;
        }
      }
    }
    if (std::isinf(best.cost) || !search.is_borne_out(best.model)) return false;
    network_.photos[photo].is_oriented = true;
    network_.photos[photo].camera_from_world = best.model.camera_from_world;
    return true;
  }

  // The photo and those that share most with it move, and the rest hold them.
  void adjust_around(int photo) {
    constexpr std::size_t most_moving = 4;
    std::map<int, int> shared;
    for (const int index : tracks_of_[photo]) {
      for (const TrackView& view : network_.tracks[index].views)
        shared[view.photo] += view.is_used ? 1 : 0;
    }
    std::vector<int> moving, tracks;
    for (const auto& [other, count] : shared) {
      if (count > 0) moving.push_back(other);
    }
    std::ranges::stable_sort(moving, std::greater(), [&](int other) { return shared[other]; });
    moving.resize(std::min(moving.size(), most_moving));
    for (const int other : moving)
      tracks.insert(tracks.end(), tracks_of_[other].begin(), tracks_of_[other].end());
    std::ranges::sort(tracks);
    tracks.erase(std::ranges::unique(tracks).begin(), tracks.end());
    NetworkBlock(network_, spread_tracks(network_, tracks, 144),
                 {.is_rough = true, .soft_limit = 1, .photos = moving})
        .adjust(network_, {5, 1e-2});
    place(tracks);
  }

  Network& network_;
  const std::vector<bool>& is_available_;
  std::vector<std::vector<int>> tracks_of_;
  std::vector<int> evidence_, evidence_needed_;  // A photo that has failed waits for more.
};

}  // namespace

int grow(Network& network, const std::vector<bool>& is_available) {
  return Growth(network, is_available).run();
}

}  // namespace recto
