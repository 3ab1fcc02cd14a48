#include "host/detect/detail/edges.hpp"

#include <Eigen/LU>
#include <cmath>
#include <vector>

#include "host/geometry/consensus.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

constexpr double profile_step_px = 0.5;
constexpr double least_step_levels = 6;  // Of grey, from one side of an edge to the other.

// A curve beside the chord between two rough corners, on which t runs from -1 to 1.
struct Edge {
  Eigen::Vector2d middle, half_chord, outward;
  Eigen::Vector3d offset_px = Eigen::Vector3d::Zero();  // The coefficients of 1, t and t^2.
  double rms_px = 0, seen_share = 0;

  double offset_at(double t) const { return offset_px.dot(Eigen::Vector3d(1, t, t * t)); }
  Eigen::Vector2d at(double t) const { return middle + t * half_chord + offset_at(t) * outward; }
  Eigen::Vector2d tangent(double t) const {
    return half_chord + (offset_px[1] + 2 * t * offset_px[2]) * outward;
  }
};

struct Crossing {
  double t, offset_px;
};

// How far along `outward` the grey changes fastest, through a Gaussian of one pixel.
std::optional<double> steepest_point(const cv::Mat& grey, const Eigen::Vector2d& centre,
                                     const Eigen::Vector2d& outward, const EdgeSearch& search) {
  constexpr int kernel_reach = 6;
  using Kernel = Eigen::Array<double, 2 * kernel_reach + 1, 1>;
  static const Kernel kernel = [] {
    const Kernel x = Kernel::LinSpaced(-kernel_reach, kernel_reach) * profile_step_px;
    const Kernel slope = x * (-x.square() / 2).exp();
    return Kernel(2 * slope / slope.abs().sum());  // A sharp step gives its height.
  }();
  const int reach = int(std::ceil(search.reach_px / profile_step_px));
  const Eigen::Vector2d along(-outward.y(), outward.x());
  const Eigen::Vector2d limit(grey.cols - 1.001, grey.rows - 1.001);
  if (!holds(grey, centre)) return std::nullopt;
  Eigen::ArrayXd profile = Eigen::ArrayXd::Zero(2 * (reach + kernel_reach) + 1);
  for (int index = 0; index < profile.size(); ++index) {
    const Eigen::Vector2d at = centre + (index - reach - kernel_reach) * profile_step_px * outward;
    for (const int side : {-1, 0, 1}) {
      profile[index] += interpolate(grey, (at + side * along).cwiseMax(0).cwiseMin(limit)) / 3;
    }
  }
  Eigen::ArrayXd rise(2 * reach + 1);
  for (int index = 0; index < rise.size(); ++index) {
    rise[index] = (profile.segment<Kernel::SizeAtCompileTime>(index) * kernel).sum();
  }
  if (!search.dark_inside) rise = rise.abs();
  int peak = 0;
  const double least = std::max(least_step_levels, rise.maxCoeff(&peak) / 3);
  // Inside a painting there may be stronger edges than its own.
  for (int index = peak + 1; index < 2 * reach && !search.dark_inside; ++index) {
    if (rise[index] >= least && rise[index] > std::max(rise[index - 1], rise[index + 1]))
      peak = index;
  }
  if (rise[peak] < least || peak == 0 || peak == 2 * reach) return std::nullopt;
  const double before = rise[peak] - rise[peak - 1], after = rise[peak] - rise[peak + 1];
  return (peak - reach + (before - after) / (2 * (before + after))) * profile_step_px;
}

Eigen::Vector3d fit_offsets(const std::vector<Crossing>& crossings, bool may_bend) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right = Eigen::Vector3d::Zero();
  for (const auto& [t, offset_px] : crossings) {
    const Eigen::Vector3d powers(1, t, may_bend ? t * t : 0);
    normal += powers * powers.transpose();
    right += powers * offset_px;
  }
  if (!may_bend) normal(2, 2) = 1;
  return normal.inverse() * right;
}

std::vector<double> residuals_of(const Edge& edge, const std::vector<Crossing>& crossings) {
  std::vector<double> residuals_px;
  residuals_px.reserve(crossings.size());
  for (const auto& [t, offset_px] : crossings)
    residuals_px.push_back(std::abs(offset_px - edge.offset_at(t)));
  return residuals_px;
}

// Of the curves through a few samples of three crossings, the one with the least median residual.
Edge least_median_edge(Edge edge, const std::vector<Crossing>& crossings, bool may_bend) {
  const auto through = [&](const std::vector<int>& three) {
    edge.offset_px =
        fit_offsets({crossings[three[0]], crossings[three[1]], crossings[three[2]]}, may_bend);
    return std::array{edge};
  };
  const auto best = consensus<Edge>(
      {.count = int(crossings.size()), .size = 3, .most_trials = 40}, through,
      [&](const Edge& trial) { return lower_median(residuals_of(trial, crossings)); });
  return best.at(0).model;
}

std::optional<Edge> trace_edge(const GreyPyramid& photo, Edge edge, const EdgeSearch& search) {
  const double step = level_step(search.level);
  const double half_length = edge.half_chord.norm() / step;
  const int stations = std::clamp(int(2 * half_length), 8, 120);
  const double end = 1 - std::clamp(3 / half_length, 0.04, 0.4);  // Corners are rounded by blur.
  std::vector<Crossing> crossings;
  for (int station = 0; station < stations; ++station) {
    const double t = end * (2.0 * station / (stations - 1) - 1);
    if (const auto offset =
            steepest_point(photo[search.level], edge.at(t) / step, edge.outward, search)) {
      crossings.push_back({t, edge.offset_at(t) + *offset * step});
    }
  }
  if (2 * int(crossings.size()) <= stations) return std::nullopt;

  edge = least_median_edge(edge, crossings, search.may_bend);
  std::vector<Crossing> kept;
  for (int round = 0; round < 2; ++round) {
    const std::vector<double> residuals_px = residuals_of(edge, crossings);
    const double limit_px = std::clamp(4 * lower_median(residuals_px), 0.3 * step, 0.8 * step);
    kept.clear();
    for (std::size_t index = 0; index < crossings.size(); ++index) {
      if (residuals_px[index] <= limit_px) kept.push_back(crossings[index]);
    }
    if (2 * int(kept.size()) <= stations) return std::nullopt;
    edge.offset_px = fit_offsets(kept, search.may_bend);
  }
  double squares_px2 = 0;
  for (const double residual : residuals_of(edge, kept)) squares_px2 += residual * residual;
  edge.rms_px = std::sqrt(squares_px2 / kept.size());
  edge.seen_share = double(kept.size()) / stations;
  return edge;
}

// Where the end of one edge meets the start of the next, by Newton's method.
Eigen::Vector2d meeting_point(const Edge& first, const Edge& next) {
  double on_first = 1, on_next = -1;
  for (int iteration = 0; iteration < 4; ++iteration) {
    const Eigen::Vector2d gap = next.at(on_next) - first.at(on_first);
    const Eigen::Vector2d a = first.tangent(on_first), b = next.tangent(on_next);
    on_first += turn(gap, b) / turn(a, b);
    on_next += turn(gap, a) / turn(a, b);
  }
  return first.at(on_first);
}

}  // namespace

std::optional<FoundOutline> fit_sides(const GreyPyramid& photo, const Quad& rough,
                                      const EdgeSearch& search) {
  FoundOutline outline{.seen_share = 1};
  std::array<Edge, 4> edges;
  for (int side = 0; side < 4; ++side) {
    const Eigen::Vector2d half_chord = (rough[(side + 1) % 4] - rough[side]) / 2;
    const Edge chord{rough[side] + half_chord, half_chord,
                     Eigen::Vector2d(half_chord.y(), -half_chord.x()).normalized()};
    std::optional<Edge> edge = trace_edge(photo, chord, search);
    if (!edge) return std::nullopt;
    outline.seen_share = std::min(outline.seen_share, edge->seen_share);
    for (EdgeSearch finer = search; edge; edge = trace_edge(photo, edges[side], finer)) {
      edges[side] = *edge;
      finer.reach_px = 2.5;
      if (--finer.level < 0) break;
    }
    outline.rms_px = std::max(outline.rms_px, edges[side].rms_px);
  }
  for (int side = 0; side < 4; ++side) {
    outline.corners[side] = meeting_point(edges[(side + 3) % 4], edges[side]);
    const double moved = (outline.corners[side] - rough[side]).norm() / level_step(search.level);
    if (!(moved < 4 * search.reach_px)) return std::nullopt;
  }
  return outline;
}

}  // namespace recto
