#include "host/block/suspects.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/geometry/blunders.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// The residual is in sigmas, and `fitted` is the cofactor of its prediction.
template <int Size>
BlockSuspect suspect_of(const Eigen::Vector<double, Size>& residual,
                        const Eigen::Matrix<double, Size, Size>& fitted) {
  constexpr double least_redundancy = 1e-3;
  using Matrix = Eigen::Matrix<double, Size, Size>;
  const Matrix cofactor = (1 + least_redundancy) * Matrix::Identity() - fitted;
  return {.statistic = residual.dot(cofactor.inverse() * residual),
          .square = residual.squaredNorm(),
          .redundancy = Size - fitted.trace()};
}

// Sigmas that are stated too small must not make blunders of sound points.
void allow_for_noise(std::vector<BlockSuspect>& suspects, double median_of_normal) {
  std::vector<double> statistics;
  for (const BlockSuspect& suspect : suspects) statistics.push_back(suspect.statistic);
  if (statistics.size() < 5) return;
  const double excess = std::max(1.0, quantile_of(statistics, 0.3) / (0.55 * median_of_normal));
  for (BlockSuspect& suspect : suspects) suspect.least_statistic *= excess;
}

}  // namespace

std::vector<BlockSuspect> BlockSuspects::worst_first() const {
  std::vector<BlockSuspect> ranked = points;
  ranked.insert(ranked.end(), marks.begin(), marks.end());
  std::ranges::stable_sort(ranked, std::greater(), &BlockSuspect::statistic);
  return ranked;
}

BlockSuspects test_marks_and_points(const Network& network, const WholeBlock& whole,
                                    const Precision& precision) {
  BlockSuspects all;
  std::size_t observation = 0;
  for (int point = 0; point < whole.detailed; ++point) {
    const int index = whole.tracks[point];
    const Track& track = network.tracks[index];
    if (track.mark < 0) break;
    for (const TrackView& view : track.views) {
      if (!view.is_used) continue;
      const BlockLens& lens = network.lens_of(view.photo);
      BlockSuspect& suspect = all.marks.emplace_back(
          suspect_of<2>(network.residual_px(view, track.position) / view.sigma_px,
                        precision.observations[observation++].fitted));
      suspect.track = index, suspect.photo = view.photo;
      // Careful marks have a longer tail than normal noise.
      suspect.could_be_blunder = std::sqrt(suspect.statistic) * view.sigma_px >
                                 4 * usual_noise_px(lens.width_px, lens.height_px);
    }
    const auto surveyed = network.control.find(track.mark);
    if (surveyed == network.control.end()) continue;
    const Eigen::Vector3d weights = surveyed->second.sigma.cwiseInverse();
    all.points.push_back(
        suspect_of<3>((track.position - surveyed->second.position).cwiseProduct(weights),
                      precision.points[point].cwiseProduct(weights * weights.transpose())));
    all.points.back().track = index;
  }
  allow_for_noise(all.marks, 1.39), allow_for_noise(all.points, 2.37);
  return all;
}

double noise_factor(const std::vector<BlockSuspect>& suspects, bool may_shrink) {
  double squares = 0, redundancy = 0;
  for (const BlockSuspect& suspect : suspects)
    squares += suspect.square, redundancy += suspect.redundancy;
  const double variance = squares / redundancy, margin = 3 * std::sqrt(2 / redundancy);
  const bool is_plain =
      variance > 1 + margin || (may_shrink && redundancy > 50 && variance < 1 - margin);
  return redundancy > 2 && is_plain ? std::max(std::sqrt(variance), 0.1) : 1;
}

}  // namespace recto
