#include "host/block/settling.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/block/screening.hpp"
#include "host/geometry/blunders.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

constexpr double blunder_statistic = 25;  // Five sigmas.
constexpr double telling_lead = 7;        // Of one explanation's statistic over another's.

// The test of one mark, or of one control point's coordinates.
struct Suspect {
  int track = 0, photo = -1;
  double statistic = 0;  // By how much the cost would fall without it.
  double square = 0, redundancy = 0;
  bool could_be_blunder = true;
};

// The residual is in sigmas, and `fitted` is the cofactor of its prediction.
template <int Size>
Suspect suspect_of(const Eigen::Vector<double, Size>& residual,
                   const Eigen::Matrix<double, Size, Size>& fitted) {
  constexpr double least_redundancy = 1e-3;
  using Matrix = Eigen::Matrix<double, Size, Size>;
  const Matrix cofactor = (1 + least_redundancy) * Matrix::Identity() - fitted;
  return {.statistic = residual.dot(cofactor.inverse() * residual),
          .square = residual.squaredNorm(),
          .redundancy = Size - fitted.trace()};
}

// Sigmas that are stated too small must not make blunders of sound points.
void allow_for_noise(std::vector<Suspect>& suspects, double median_of_normal) {
  std::vector<double> statistics;
  for (const Suspect& suspect : suspects) statistics.push_back(suspect.statistic);
  if (statistics.size() < 5) return;
  const double excess = std::max(1.0, quantile_of(statistics, 0.3) / (0.55 * median_of_normal));
  for (Suspect& suspect : suspects)
    suspect.could_be_blunder &= suspect.statistic > blunder_statistic * excess;
}

// Their noise over their sigmas. It is 1 unless the residuals plainly show another.
double noise_factor(const std::vector<Suspect>& suspects, bool may_shrink) {
  double squares = 0, redundancy = 0;
  for (const Suspect& suspect : suspects)
    squares += suspect.square, redundancy += suspect.redundancy;
  const double variance = squares / redundancy, margin = 3 * std::sqrt(2 / redundancy);
  const bool is_plain =
      variance > 1 + margin || (may_shrink && redundancy > 50 && variance < 1 - margin);
  return redundancy > 2 && is_plain ? std::max(std::sqrt(variance), 0.1) : 1;
}

class Settling {
 public:
  Settling(Network& network, bool is_mark_sigma_open)
      : network_(network), is_mark_sigma_open_(is_mark_sigma_open) {}

  Settlement run() {
    constexpr int most_rounds = 40;
    WholeBlock(network_, 3).adjust(network_, {20, 1e-3});
    leave_out_gross_errors();
    choose_lens_terms(network_);
    for (int round = 0, rescalings = 0;; ++round) {
      WholeBlock whole(network_);
      whole.adjust(network_, {25, 1e-6});
      if (round < most_rounds && drop_lost_ties()) continue;
      const std::optional<Precision> precision = whole.precision(network_);
      result_.quality = whole.quality(network_, precision);
      if (!precision || round == most_rounds) break;
      test(whole, *precision);
      if (!leave_out_worst() && !(rescalings++ < 3 && rescale_sigmas()) && !drop_weak_photos())
        break;
    }
    return std::move(result_);
  }

  Settlement judge() {
    leave_out_gross_errors();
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

  void leave_out(Track& track, int photo) {
    using enum BlockBlunder::Kind;
    const bool is_two_ray_tie = !network_.control.contains(track.mark) && track.used_views() == 2 &&
                                track.view_in(photo)->is_used;
    result_.blunders.push_back(
        {photo < 0 ? coordinates : (is_two_ray_tie ? rays : mark), track.mark, photo});
    if (photo < 0) network_.control.erase(track.mark);
    std::erase_if(track.views, [&](const TrackView& view) { return view.photo == photo; });
    network_.place(track);
  }

  void test(const WholeBlock& whole, const Precision& precision) {
    marks_.clear(), points_.clear();
    std::size_t observation = 0;
    for (int point = 0; point < whole.detailed; ++point) {
      const int index = whole.tracks[point];
      const Track& track = network_.tracks[index];
      if (track.mark < 0) break;
      for (const TrackView& view : track.views) {
        if (!view.is_used) continue;
        const BlockLens& lens = network_.lens_of(view.photo);
        Suspect& suspect = marks_.emplace_back(
            suspect_of<2>(network_.residual_px(view, track.position) / view.sigma_px,
                          precision.observations[observation++].fitted));
        suspect.track = index, suspect.photo = view.photo;
        // Careful marks have a longer tail than normal noise.
        suspect.could_be_blunder = std::sqrt(suspect.statistic) * view.sigma_px >
                                   4 * usual_noise_px(lens.width_px, lens.height_px);
      }
      const auto surveyed = network_.control.find(track.mark);
      if (surveyed == network_.control.end()) continue;
      const Eigen::Vector3d weights = surveyed->second.sigma.cwiseInverse();
      points_.push_back(
          suspect_of<3>((track.position - surveyed->second.position).cwiseProduct(weights),
                        precision.points[point].cwiseProduct(weights * weights.transpose())));
      points_.back().track = index;
    }
    allow_for_noise(marks_, 1.39), allow_for_noise(points_, 2.37);
  }

  // One blunder raises the residuals of all the control, so that is tested anew after each.
  bool leave_out_worst() {
    std::vector<Suspect> ranked = points_;
    ranked.insert(ranked.end(), marks_.begin(), marks_.end());
    std::ranges::stable_sort(ranked, std::greater(), &Suspect::statistic);
    const auto is_blunder = [](const Suspect& one) {
      return one.could_be_blunder && one.statistic > blunder_statistic;
    };
    const auto worst = std::ranges::find_if(ranked, is_blunder);
    if (worst == ranked.end()) return false;
    const auto is_control = [&](const Suspect& one) {
      return network_.control.contains(network_.tracks[one.track].mark);
    };
    if (is_control(*worst)) return leave_out_of_control(*worst, ranked), true;
    std::vector<bool> is_mended(network_.tracks.size());
    for (const Suspect& one : ranked) {
      if (!is_blunder(one) || is_control(one) || one.statistic < 0.3 * worst->statistic ||
          is_mended[one.track])
        continue;
      is_mended[one.track] = true;
      leave_out(network_.tracks[one.track], one.photo);
    }
    return true;
  }

  // Coordinates have one more unknown than a mark, so they are blamed only if they explain more.
  void leave_out_of_control(const Suspect& worst, const std::vector<Suspect>& ranked) {
    const double as_good = worst.statistic - std::max(telling_lead, 0.02 * worst.statistic);
    int photo = worst.photo;
    std::vector<int> rivals;
    for (const Suspect& one : ranked) {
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
    const double of_marks = noise_factor(marks_, is_mark_sigma_open_),
                 of_control = noise_factor(points_, false);
    for (Track& track : network_.tracks) {
      for (TrackView& view : track.views) view.sigma_px *= track.mark < 0 ? 1 : float(of_marks);
    }
    for (auto& [mark, point] : network_.control) point.sigma *= of_control;
    result_.mark_factor *= of_marks, result_.control_factor *= of_control;
    return of_marks != 1 || of_control != 1;
  }

  bool drop_weak_photos() {
    constexpr double most_turn_rad = 0.1, most_error_share = 0.02;
    const std::size_t before = result_.weak_photos.size();
    for (const int photo : network_.oriented_photos()) {
      const CameraQuality& camera = result_.quality.cameras[photo];
      if (camera.turn_sigma_rad < most_turn_rad &&
          camera.error < most_error_share * camera.distance)
        continue;
      network_.photos[photo].is_oriented = false;
      result_.weak_photos.push_back(photo);
    }
    if (result_.weak_photos.size() == before) return false;
    network_.place_all();
    return !network_.oriented_photos().empty();
  }

  Network& network_;
  bool is_mark_sigma_open_;
  std::vector<Suspect> marks_, points_;
  Settlement result_;
};

}  // namespace

Settlement settle(Network& network, bool is_mark_sigma_open) {
  return Settling(network, is_mark_sigma_open).run();
}

Settlement judge_marks(Network& network) { return Settling(network, false).judge(); }

}  // namespace recto
