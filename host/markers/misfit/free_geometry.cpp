#include "host/markers/misfit/free_geometry.hpp"

#include <algorithm>

#include "host/geometry/linear_algebra.hpp"
#include "host/markers/pixel_noise.hpp"

namespace recto {
namespace {

constexpr std::size_t fewest_matches = 24;

std::vector<double> residuals_of(const Eigen::Matrix3d& fundamental,
                                 std::span<const RayMatch> matches) {
  std::vector<double> residuals_px;
  for (const RayMatch& match : matches) {
    const double residual_px = signed_residual_px(fundamental, match.first, match.second);
    residuals_px.push_back(std::isfinite(residual_px) ? residual_px : 1e6);
  }
  return residuals_px;
}

double median_residual_px(const Eigen::Matrix3d& fundamental, std::span<const RayMatch> matches) {
  std::vector<double> residuals_px = residuals_of(fundamental, matches);
  return quantile_of(residuals_px, 0.5);
}

// Hartley's normalisation, by medians since some dots may be wild.
Eigen::Matrix3d normalising(std::span<const RayMatch> matches, ViewRay RayMatch::*side) {
  std::vector<double> us, vs, distances;
  for (const RayMatch& match : matches)
    us.push_back((match.*side).u), vs.push_back((match.*side).v);
  const double u = quantile_of(us, 0.5), v = quantile_of(vs, 0.5);
  for (const RayMatch& match : matches) {
    distances.push_back(std::abs((match.*side).u - u) + std::abs((match.*side).v - v));
  }
  const double scale = 1 / (quantile_of(distances, 0.5) + 1e-9);
  return Eigen::Matrix3d{{scale, 0, -scale * u}, {0, scale, -scale * v}, {0, 0, 1}};
}

// The eight-point algorithm, reweighted by Cauchy's function. It starts from the matches whose
// residuals under `fundamental` are the usual ones.
Eigen::Matrix3d refit_fundamental(Eigen::Matrix3d fundamental, std::span<const RayMatch> matches) {
  const Eigen::Matrix3d one = normalising(matches, &RayMatch::first);
  const Eigen::Matrix3d other = normalising(matches, &RayMatch::second);
  double usual_px = median_residual_px(fundamental, matches);
  for (int round = 0; round < 10; ++round, usual_px = 0) {
    std::vector<double> residuals_px = residuals_of(fundamental, matches);
    for (double& residual_px : residuals_px) residual_px = std::abs(residual_px - usual_px);
    std::vector<double> reordered = residuals_px;
    const double scale_px = 2 * quantile_of(reordered, 0.4) + least_noise_px;
    Eigen::Matrix<double, 9, 9> normal = Eigen::Matrix<double, 9, 9>::Zero();
    for (std::size_t at = 0; at < matches.size(); ++at) {
      const auto& [first, second, anchor] = matches[at];
      const Eigen::Vector3d a = one * Eigen::Vector3d(first.u, first.v, 1);
      const Eigen::Vector3d b = other * Eigen::Vector3d(second.u, second.v, 1);
      const double relative = residuals_px[at] / scale_px;
      const Eigen::Matrix3d row = b * a.transpose() / (1 + relative * relative);
      const auto elements = Eigen::Vector<double, 9>::Map(row.data());
      normal += elements.lazyProduct(elements.transpose());
    }
    if (!normal.allFinite()) break;
    const SymmetricEigen eigen = symmetric_eigen(normal);
    fundamental = other.transpose() * Eigen::Matrix3d::Map(eigen.vectors.data()) * one;
  }
  return fundamental;
}

std::vector<RayMatch> matches_between(const ViewPair& pair, double offset_px, std::size_t first,
                                      std::size_t past, Half half = Half::both) {
  std::vector<RayMatch> matches = pair.matches(offset_px);
  std::erase_if(matches, [&](const RayMatch& match) {
    return match.anchor < first || match.anchor >= past || !is_in(half, match.anchor);
  });
  return matches;
}

FreeGeometry fit_labelled(const ViewPair& pair, std::size_t first, std::size_t past) {
  constexpr int fold_count = 4;
  constexpr std::size_t enough_matches = 400;
  FreeGeometry fit{.matches = matches_between(pair, 0, first, past)};
  const std::vector<double> given = residuals_of(pair.fundamental, fit.matches);
  fit.given_px = typical_of_matches(fit.matches, given);
  const std::vector<int> folds = folds_of(fit.matches, fold_count);
  std::vector<double> steady = given, free = given;
  for (int fold = 0; fold < fold_count; ++fold) {
    std::vector<RayMatch> others;
    for (std::size_t at = 0; at < folds.size(); ++at) {
      const std::size_t step = folds.size() / enough_matches + 1;
      if (folds[at] != fold && (at + fit.matches[at].anchor) % step == 0) {
        others.push_back(fit.matches[at]);
      }
    }
    if (others.size() < fewest_matches / 2) return fit;
    const double usual_px = median_residual_px(pair.fundamental, others);
    fit.fundamental = refit_fundamental(pair.fundamental, others);
    const std::vector<double> refitted = residuals_of(fit.fundamental, fit.matches);
    for (std::size_t at = 0; at < folds.size(); ++at) {
      if (folds[at] == fold) steady[at] -= usual_px, free[at] = refitted[at];
    }
  }
  fit.steady_px = typical_of_matches(fit.matches, steady);
  fit.free_px = typical_of_matches(fit.matches, free);
  fit.gain = fit.given_px / fit.least_px();
  return fit;
}

// Partners miss by about the same amount after a shift or a small turn, so that amount is voted on.
double likeliest_offset_px(const ViewPair& pair, std::size_t first, std::size_t past) {
  constexpr int reach_px = 400, step_px = 2;
  constexpr std::size_t enough_votes = 300'000;
  std::vector<double> votes(2 * reach_px / step_px + 1);
  std::size_t cast = 0;
  for (std::size_t anchor = first; anchor < past && cast < enough_votes; ++anchor) {
    if (!is_in(Half::finding, anchor)) continue;
    for (const ViewRay& one : pair.first.at_anchor(anchor)) {
      for (const ViewRay& other : pair.second.at_anchor(anchor)) {
        const double residual_px = signed_residual_px(pair.fundamental, one, other);
        if (std::abs(residual_px) < reach_px)
          ++votes[std::lround((residual_px + reach_px) / step_px)];
        ++cast;
      }
    }
  }
  // A peak counts by how far it stands above the chance votes around it.
  constexpr int near = 1, far = 12;
  int best = reach_px / step_px;
  double best_excess = 0;
  for (int bin = far; bin + far < std::ssize(votes); ++bin) {
    double excess = 0;
    for (int by = -far; by <= far; ++by) {
      excess += votes[bin + by] * ((std::abs(by) <= near) / (2.0 * near + 1) - 1 / (2.0 * far + 1));
    }
    if (excess > best_excess) best_excess = excess, best = bin;
  }
  return best * step_px - reach_px;
}

// Pairs the dots and fits them in turn.
FreeGeometry fit_unlabelled(const ViewPair& pair, std::size_t first, std::size_t past) {
  const auto held_out_px = [&](const ViewPair& tried, double offset_px) {
    LogResiduals residuals = tried.log_residuals(offset_px);
    std::fill_n(residuals.begin(), first, NAN);
    return typical_px(std::span(residuals).first(past), Half::held_out);
  };
  const double found_px = likeliest_offset_px(pair, first, past);
  FreeGeometry fit{.given_px = held_out_px(pair, 0), .steady_px = held_out_px(pair, found_px)};
  ViewPair refitted = pair;
  for (int round = 0; round < 6; ++round) {
    const std::vector<RayMatch> matches =
        matches_between(refitted, round == 0 ? found_px : 0, first, past, Half::finding);
    if (matches.size() < fewest_matches) return fit;
    refitted.fundamental = refit_fundamental(refitted.fundamental, matches);
  }
  fit.fundamental = refitted.fundamental;
  fit.free_px = held_out_px(refitted, 0);
  fit.gain = fit.given_px / fit.least_px();
  fit.matches = matches_between(refitted, 0, first, past);
  std::erase_if(fit.matches, [&](const RayMatch& match) {
    const double residual_px = signed_residual_px(refitted.fundamental, match.first, match.second);
    return !(std::abs(residual_px) < 5 * fit.free_px);
  });
  // A dot's true partner may be much further off than the nearest dot is.
  fit.given_px = typical_of_matches(fit.matches, residuals_of(pair.fundamental, fit.matches));
  return fit;
}

}  // namespace

FreeGeometry fit_free_geometry(const ViewPair& pair, std::size_t first, std::size_t past) {
  return (pair.footage().is_labelled ? fit_labelled : fit_unlabelled)(pair, first, past);
}

std::vector<int> folds_of(std::span<const RayMatch> matches, int folds) {
  constexpr std::size_t fewest_markers = 4;
  std::map<std::uint32_t, int> of_marker;
  for (const RayMatch& match : matches) {
    of_marker.emplace(match.first.marker, int(of_marker.size()) % folds);
  }
  std::vector<int> found;
  for (const RayMatch& match : matches) {
    const auto by_time = int(2 * folds * found.size() / matches.size()) % folds;
    found.push_back(of_marker.size() < fewest_markers ? by_time : of_marker[match.first.marker]);
  }
  return found;
}

double typical_of_matches(std::span<const RayMatch> matches, std::span<const double> residuals_px) {
  LogResiduals residuals;
  std::vector<double> of_anchor;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    if (!std::isnan(residuals_px[at])) of_anchor.push_back(residuals_px[at]);
    if (at + 1 < matches.size() && matches[at + 1].anchor == matches[at].anchor) continue;
    residuals.push_back(log_median(of_anchor));
    of_anchor.clear();
  }
  return typical_px(residuals);
}

}  // namespace recto
