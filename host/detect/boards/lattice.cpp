#include "host/detect/boards/lattice.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <deque>

#include "host/base/stop.hpp"
#include "host/detect/boards/crossings.hpp"
#include "host/detect/detail/saddle.hpp"
#include "host/geometry/homography.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// Positive where the two squares along the sum of the axes are both brighter than the other two.
double crossing_contrast(const cv::Mat& grey, const Eigen::Vector2d& px,
                         const Eigen::Matrix2d& reach_px) {
  const auto square = [&](double right, double down) {
    double sum = 0, count = 0;
    for (const auto& [x, y] : {std::pair{0.4, 0.4}, {0.35, 0.9}, {0.9, 0.35}}) {
      const Eigen::Vector2d at = px + reach_px * Eigen::Vector2d(right * x, down * y);
      if (holds(grey, at)) sum += interpolate(grey, at), ++count;
    }
    return sum / count;
  };
  const double a = square(1, 1), b = square(-1, -1), c = square(1, -1), d = square(-1, 1);
  if (std::isnan(a + b + c + d)) return 0;
  return std::max(std::min(a, b) - std::max(c, d), 0.0) -
         std::max(std::min(c, d) - std::max(a, b), 0.0);
}

class LatticeGrower {
 public:
  LatticeGrower(const GreyPyramid& photo, double reach) : photo_(photo), reach_(reach) {}

  Lattice grow(const std::array<Eigen::Vector2d, 4>& square) && {
    Eigen::Matrix2d axes;
    axes << square[1] + square[3] - square[0] - square[2],
        square[2] + square[3] - square[0] - square[1];
    axes /= 2;
    lattice_.starts_bright = crossing_contrast(photo_[0], square[0], reach_ * axes) > 0;
    for (int at = 0; at < 4; ++at) {
      if (!add({at % 2, at / 2}, square[at], axes, 0)) return {};
    }
    while (!waiting_.empty()) {
      const auto [node, contrast] = waiting_.front();
      waiting_.pop_front();
      if (!lattice_.corners.contains(node) && tries_[node] < 2) try_node(node, contrast);
    }
    return std::move(lattice_);
  }

 private:
  void try_node(const LatticeNode& node, double neighbours_contrast) {
    const Eigen::Vector2d place(node[0], node[1]);
    const std::optional<Eigen::Matrix3d> mapping = lattice_.photo_from_lattice(place, 2);
    if (!mapping) return;
    ++tries_[node];
    const Eigen::Vector3d seen = *mapping * place.homogeneous();
    const Eigen::Vector2d px = seen.hnormalized();
    const Eigen::Matrix2d axes =
        (mapping->topLeftCorner<2, 2>() - px * mapping->bottomLeftCorner<1, 2>()) / seen.z();
    // A shadow's edge may lie between neighbours.
    if (axes.determinant() > 0) add(node, px, axes, neighbours_contrast / 6);
  }

  bool add(const LatticeNode& node, const Eigen::Vector2d& rough_px, const Eigen::Matrix2d& axes,
           double least_contrast) {
    constexpr int farthest_node = 200;  // No board has more squares.
    const auto px = refine_crossing(photo_, rough_px, reach_ * axes);
    if (!px || std::max(std::abs(node[0]), std::abs(node[1])) > farthest_node) return false;
    const bool is_bright = ((node[0] + node[1]) % 2 == 0) == lattice_.starts_bright;
    const double contrast = (is_bright ? 1 : -1) * crossing_contrast(photo_[0], *px, reach_ * axes);
    if (contrast <= least_contrast) return false;
    lattice_.corners[node] = *px;
    for (const auto& [right, down] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      waiting_.emplace_back(LatticeNode{node[0] + right, node[1] + down}, contrast);
    }
    return true;
  }

  const GreyPyramid& photo_;
  double reach_;
  Lattice lattice_;
  std::deque<std::pair<LatticeNode, double>> waiting_;
  std::map<LatticeNode, int> tries_;
};

std::vector<Lattice> lattices_at(const GreyPyramid& photo, int level, double reach) {
  constexpr int most_seeds = 60;
  const double step = level_step(level);
  Crossings crossings(photo[level]);
  std::vector<Lattice> lattices;
  std::vector<Eigen::Vector2d> taken;
  for (int index = 0, seeds = 0; index < crossings.count() && seeds < most_seeds; ++index) {
    const auto is_here = [&](const Eigen::Vector2d& px) {
      return (px - crossings.px(index)).squaredNorm() < 4;
    };
    if (std::ranges::any_of(taken, is_here)) continue;
    auto square = crossings.square_at(index);
    if (!square) continue;
    throw_if_stopped();
    ++seeds;
    for (Eigen::Vector2d& px : *square) px *= step;
    Lattice lattice = LatticeGrower(photo, reach).grow(*square);
    for (const auto& [node, px] : lattice.corners) taken.emplace_back(px / step);
    if (!lattice.corners.empty()) lattices.push_back(std::move(lattice));
  }
  std::ranges::stable_sort(lattices, std::greater(),
                           [](const Lattice& one) { return one.corners.size(); });
  return lattices;
}

}  // namespace

std::optional<Eigen::Matrix3d> Lattice::photo_from_lattice(const Eigen::Vector2d& near,
                                                           double radius) const {
  const auto is_near = [&](int column, int row) {
    return std::max(std::abs(column - near.x()), std::abs(row - near.y())) <= radius &&
           corners.contains({column, row});
  };
  std::vector<PlaneMatch> matches;
  bool spans_square = false;
  for (int column = int(std::ceil(near.x() - radius)); column <= near.x() + radius; ++column) {
    for (int row = int(std::ceil(near.y() - radius)); row <= near.y() + radius; ++row) {
      if (!is_near(column, row)) continue;
      matches.push_back({{column, row}, corners.at({column, row})});
      spans_square |=
          is_near(column + 1, row) && is_near(column, row + 1) && is_near(column + 1, row + 1);
    }
  }
  if (!spans_square) return std::nullopt;
  const Eigen::Matrix3d mapping = linear_homography(matches);
  return mapping.allFinite() ? std::optional(mapping) : std::nullopt;
}

void search_lattices(const GreyPyramid& photo, double reach, BoardEffort effort,
                     const std::function<bool(const Lattice&)>& take) {
  if (photo.is_tiny()) return;
  const int finest = photo.level_within(effort == BoardEffort::quick ? 2100 : 3100);
  for (int level = photo.level_within(700); level >= finest; --level) {
    if (std::ranges::any_of(lattices_at(photo, level, reach), take)) return;
  }
}

std::optional<Eigen::Vector2d> refine_crossing(const GreyPyramid& photo,
                                               const Eigen::Vector2d& rough_px,
                                               const Eigen::Matrix2d& reach_px) {
  if (!holds(photo[0], rough_px)) return std::nullopt;
  const Eigen::Array2d last(photo[0].cols - 1, photo[0].rows - 1);
  const Eigen::Array2d room = rough_px.array().min(last - rough_px.array()) - 3;
  const double share = 0.8 * (room / reach_px.cwiseAbs().rowwise().sum().array()).minCoeff();
  const double longest_px = reach_px.colwise().norm().maxCoeff();
  if (auto px = refine_saddle(photo, rough_px, reach_px)) return px;
  if (share >= 1 || share * longest_px < 4) return std::nullopt;
  return refine_saddle(photo, rough_px, share * reach_px);
}

double edge_blur_px(const GreyPyramid& photo, std::span<const BoardCorner> corners, double reach) {
  const cv::Mat& grey = photo[0];
  std::map<LatticeNode, Eigen::Vector2d> nodes;
  for (const BoardCorner& corner : corners) {
    nodes[{int(corner.on_board.x()), int(corner.on_board.y())}] = corner.in_photo;
  }
  double worst_px = 0;
  for (const int axis : {0, 1}) {
    std::vector<double> widths_px;
    for (const auto& [node, px] : nodes) {
      const auto next = nodes.find({node[0] + 1 - axis, node[1] + axis});
      if (next == nodes.end()) continue;
      const Eigen::Vector2d side = next->second - px, middle = px + side / 2;
      const Eigen::Vector2d across = Eigen::Vector2d(-side.y(), side.x()).normalized();
      const int steps = std::max(int(reach * side.norm() / 2), 2);
      if (!holds(grey, middle - steps * across) || !holds(grey, middle + steps * across)) continue;
      // An edge's width is its height over its steepest slope.
      const auto at = [&](int step) { return double(interpolate(grey, middle + step * across)); };
      double steepest = 0;
      for (int step = 1 - steps; step < steps; ++step) {
        steepest = std::max(steepest, std::abs(at(step + 1) - at(step - 1)) / 2);
      }
      if (steepest > 0) widths_px.push_back(std::abs(at(steps) - at(-steps)) / steepest);
    }
    worst_px = std::max(worst_px, quantile_of(widths_px, 0.5));
  }
  return worst_px;
}

}  // namespace recto
