#include "host/block/settling.hpp"

#include <algorithm>
#include <cmath>

#include "host/block/screening.hpp"
#include "host/block/suspects.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

constexpr double telling_lead = 7;  // Of one explanation's statistic over another's.

class Settling {
 public:
  Settling(Network& network, bool is_mark_sigma_open)
      : network_(network), is_mark_sigma_open_(is_mark_sigma_open) {}

  Settlement run() {
    constexpr int most_rounds = 40;
    WholeBlock(network_, 3).adjust(network_, {20, 1e-3});
    leave_out_gross_errors();
    free_strained_centres(network_);
    choose_lens_terms(network_);
    for (int round = 0, rescalings = 0;; ++round) {
      WholeBlock whole(network_);
      whole.adjust(network_, {25, 1e-6});
      if (round < most_rounds && drop_lost_ties()) continue;
      const std::optional<Precision> precision = whole.precision(network_);
      result_.quality = whole.quality(network_, precision);
      if (!precision || round == most_rounds) break;
      suspects_ = test_marks_and_points(network_, whole, *precision);
      if (leave_out_worst() || (rescalings == 0 && leave_out_masked())) continue;
      if (!(rescalings++ < 3 && rescale_sigmas()) && !drop_weak_photos()) break;
    }
    return std::move(result_);
  }

  Settlement judge() {
    leave_out_gross_errors();
    leave_out_far_points();
    result_.quality = WholeBlock(network_).quality(network_, std::nullopt);
    return std::move(result_);
  }

 private:
  void leave_out_gross_errors() {
    for (Track& track : network_.tracks) {
      if (track.mark >= 0) leave_out_gross_errors(track);
    }
  }

  void leave_out_gross_errors(Track& track) {
    network_.place(track);
    std::vector<int> misfits;
    bool has_close_mark = false;
    for (const TrackView& view : track.views) {
      if (!network_.photos[view.photo].is_oriented) continue;
      if (!view.is_used) misfits.push_back(view.photo);
      has_close_mark |= view.is_used && network_.residual_px(view, track.position).norm() <
                                            2 * network_.gate_px(view.photo);
    }
    if (misfits.empty()) return;
    if (network_.control.contains(track.mark) && !has_close_mark) {
      leave_out(track, -1);
    } else if (track.is_placed) {
      for (const int photo : misfits) leave_out(track, photo);
    } else {
      std::vector<TrackView> views = track.views;
      for (TrackView& view : views) view.is_used = network_.photos[view.photo].is_oriented;
      if (network_.intersection(views))
        result_.blunders.push_back({BlockBlunder::Kind::rays, track.mark});
    }
  }

  // Held cameras do not give way to a blunder, so it stands out by itself.
  void leave_out_far_points() {
    const auto miss_of = [&](const Track& track, const TrackView& view) {
      return view.is_used ? network_.residual_px(view, track.position).norm() : 0;
    };
    std::vector<double> misses_px;
    for (const Track& track : network_.tracks) {
      for (const TrackView& view : track.views) {
        if (view.is_used && network_.control.contains(track.mark))
          misses_px.push_back(miss_of(track, view));
      }
    }
    if (misses_px.size() < 8) return;
    const double far_px = 8 * lower_median(misses_px);
    for (Track& track : network_.tracks) {
      if (!network_.control.contains(track.mark)) continue;
      std::vector<int> far;
      for (const TrackView& view : track.views) {
        if (miss_of(track, view) > std::max(far_px, 8.0 * view.sigma_px) &&
            network_.to_ray(view, track.position).norm() >
                5 * network_.control[track.mark].sigma.maxCoeff())
          far.push_back(view.photo);
      }
      if (std::ssize(far) == track.used_views() && !far.empty()) far = {-1};
      for (const int photo : far) leave_out(track, photo);
    }
  }

  void leave_out(Track& track, int photo) {
    using enum BlockBlunder::Kind;
    // A point whose marks all prove wrong, one after another, has wrong coordinates instead.
    const std::vector<TrackView>& as_marked =
        views_.try_emplace(track.mark, track.views).first->second;
    if (photo >= 0 && network_.control.contains(track.mark) && track.used_views() == 1 &&
        track.view_in(photo)->is_used && as_marked.size() > track.views.size()) {
      std::erase_if(result_.blunders,
                    [&](const BlockBlunder& one) { return one.mark == track.mark; });
      track.views = as_marked, photo = -1;
    }
    const bool is_two_ray_tie = !network_.control.contains(track.mark) && track.used_views() == 2 &&
                                track.view_in(photo)->is_used;
    result_.blunders.push_back(
        {photo < 0 ? coordinates : (is_two_ray_tie ? rays : mark), track.mark, photo});
    if (photo < 0) network_.control.erase(track.mark);
    std::erase_if(track.views, [&](const TrackView& view) { return view.photo == photo; });
    network_.place(track);
  }

  bool is_control(const BlockSuspect& one) const {
    return network_.control.contains(network_.tracks[one.track].mark);
  }

  // Of the control's own residuals, with room for what few of them leave open.
  double noise_variance() const {
    double squares = 0, redundancy = 0;
    for (const BlockSuspect& one : suspects_.worst_first()) {
      if (is_control(one)) squares += one.square, redundancy += one.redundancy;
    }
    return redundancy < 2 ? INFINITY : std::max(1.0, squares / redundancy * (1 + 12 / redundancy));
  }

  // The control's worst, if it would be a blunder at the stated sigmas.
  std::optional<BlockSuspect> worst_of_control() const {
    for (const BlockSuspect& one : suspects_.worst_first()) {
      if (one.statistic < blunder_statistic) break;
      if (one.could_be_blunder && is_control(one)) return one;
    }
    return std::nullopt;
  }

  // Among few points a blunder bends the whole block, and so passes for noise. The worst are left
  // out on trial, and judged by the noise that remains without them (Rosner's test).
  bool leave_out_masked() {
    constexpr int most_trials = 2;
    std::optional<BlockSuspect> worst = worst_of_control();
    if (!worst) return false;
    Network network = network_;
    Settling trial(network, is_mark_sigma_open_);
    trial.suspects_ = suspects_, trial.result_ = result_, trial.views_ = views_;
    for (int count = 0; worst && count < most_trials; ++count) {
      trial.leave_out_of_control(*worst, trial.suspects_.worst_first());
      WholeBlock whole(network);
      whole.adjust(network, {25, 1e-6});
      const std::optional<Precision> precision = whole.precision(network);
      if (!precision) break;
      trial.suspects_ = test_marks_and_points(network, whole, *precision);
      if (worst->statistic >= blunder_statistic * trial.noise_variance()) {
        network_ = network, result_ = trial.result_, views_ = trial.views_;
        return true;
      }
      worst = trial.worst_of_control();
    }
    return false;
  }

  // One blunder raises the residuals of all the control, so that is tested anew after each.
  bool leave_out_worst() {
    const std::vector<BlockSuspect> ranked = suspects_.worst_first();
    const auto worst = std::ranges::find_if(ranked, &BlockSuspect::is_blunder);
    if (worst == ranked.end()) return false;
    if (is_control(*worst)) return leave_out_of_control(*worst, ranked), true;
    std::vector<bool> is_mended(network_.tracks.size());
    for (const BlockSuspect& one : ranked) {
      if (!one.is_blunder() || is_control(one) || one.statistic < 0.3 * worst->statistic ||
          is_mended[one.track])
        continue;
      is_mended[one.track] = true;
      leave_out(network_.tracks[one.track], one.photo);
    }
    return true;
  }

  // Coordinates have one more unknown than a mark, so they are blamed only if they explain more.
  void leave_out_of_control(const BlockSuspect& worst, const std::vector<BlockSuspect>& ranked) {
    const double as_good = worst.statistic - std::max(telling_lead, 0.02 * worst.statistic);
    int photo = worst.photo;
    std::vector<int> rivals;
    for (const BlockSuspect& one : ranked) {
      const int mark = network_.tracks[one.track].mark;
      if (one.statistic < as_good) break;
      if (one.track == worst.track && photo < 0 && network_.tracks[one.track].used_views() > 1)
        photo = one.photo;
      if (one.track != worst.track && one.photo < 0) rivals.push_back(mark);
    }
    leave_out(network_.tracks[worst.track], photo);
    result_.blunders.back().rivals = rivals;
  }

  // A point that two nearly parallel rays hold can pass through infinity to behind their cameras.
  bool drop_lost_ties() {
    bool has_dropped = false;
    for (Track& track : network_.tracks) {
      const auto is_lost = [&](const TrackView& view) {
        return view.is_used && !network_.residual_px(view, track.position).allFinite();
      };
      if (std::ranges::none_of(track.views, is_lost)) continue;
      for (TrackView& view : track.views) view.is_used = false;
      track.is_placed = false, has_dropped = true;
    }
    return has_dropped;
  }

  bool rescale_sigmas() {
    const double of_marks = noise_factor(suspects_.marks, is_mark_sigma_open_),
                 of_control = noise_factor(suspects_.points, false);
    for (Track& track : network_.tracks) {
      for (TrackView& view : track.views) view.sigma_px *= track.mark < 0 ? 1 : float(of_marks);
    }
    for (auto& [mark, point] : network_.control) point.sigma *= of_control;
    result_.mark_factor *= of_marks, result_.control_factor *= of_control;
    return of_marks != 1 || of_control != 1;
  }

  // Loose control makes all cameras uncertain alike, which their sigmas say. That is no reason to
  // drop some of them, unless it leaves nothing to go by.
  bool drop_weak_photos() {
    const std::vector<int> photos = network_.oriented_photos();
    std::vector<double> weakness;
    for (const int photo : photos) {
      const CameraQuality& camera = result_.quality.cameras[photo];
      weakness.push_back(
          std::max(camera.turn_sigma_rad / 0.1, camera.error / (0.02 * camera.distance)));
    }
    std::vector<double> known = weakness;
    std::erase_if(known, [](double one) { return std::isnan(one); });
    const double most = known.empty() ? 1 : std::clamp(4 * quantile_of(known, 0.25), 1.0, 5.0);
    const std::size_t before = result_.weak_photos.size();
    for (std::size_t i = 0; const int photo : photos) {
      if (weakness[i++] < most) continue;
      network_.photos[photo].is_oriented = false;
      result_.weak_photos.push_back(photo);
    }
    if (result_.weak_photos.size() == before) return false;
    network_.place_all();
    return !network_.oriented_photos().empty();
  }

  Network& network_;
  bool is_mark_sigma_open_;
  BlockSuspects suspects_;
  std::map<int, std::vector<TrackView>> views_;  // By mark, before any was left out.
  Settlement result_;
};

}  // namespace

Settlement settle(Network& network, bool is_mark_sigma_open) {
  return Settling(network, is_mark_sigma_open).run();
}

Settlement judge_marks(Network& network) { return Settling(network, false).judge(); }

}  // namespace recto
