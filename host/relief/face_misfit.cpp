#include "host/relief/face_misfit.hpp"

#include <Eigen/Geometry>
#include <algorithm>

namespace recto {
namespace {

using LatticeFace = std::array<LatticePoint, 3>;
using SpaceFace = std::array<Eigen::Vector3d, 3>;

// The outline comes before all heights, and is held more tightly.
constexpr float outline_urgency = 1e20F;
constexpr double outline_share_of_tolerance = 0.7;
constexpr int most_faces_to_lean_on = 12;

template <typename Vector>
double squared_gap_to_side(const Vector& from, const Vector& to, const Vector& point) {
  const Vector along = to - from, offset = point - from;
  return (offset - along * std::clamp(along.dot(offset) / along.squaredNorm(), 0.0, 1.0))
      .squaredNorm();
}

bool is_near_face(const SpaceFace& face, const Eigen::Vector3d& point, double reach) {
  const Eigen::Vector3d normal = (face[1] - face[0]).cross(face[2] - face[0]);
  const double above = normal.dot(point - face[0]);
  if (above * above > reach * reach * normal.squaredNorm()) return false;
  bool is_over_it = true;
  for (int k = 0; k < 3; ++k) {
    const Eigen::Vector3d &from = face[k], &to = face[(k + 1) % 3];
    if (normal.dot((to - from).cross(point - from)) > 0) continue;
    if (squared_gap_to_side(from, to, point) <= reach * reach) return true;
    is_over_it = false;
  }
  return is_over_it;
}

// Calls visit(row, first, last) for the cells in a face and on its sides.
template <typename Visit>
void for_each_lattice_span(const LatticeFace& face, const Visit& visit) {
  const auto [top, bottom] = std::minmax({face[0].row, face[1].row, face[2].row});
  const auto [left, right] = std::minmax({face[0].column, face[1].column, face[2].column});
  for (int row = top; row <= bottom; ++row) {
    int first = left, last = right;
    for (int k = 0; k < 3; ++k) {
      const LatticePoint from = face[k], to = face[(k + 1) % 3];
      const int fall = to.row - from.row;
      if (fall == 0 || (row - from.row) * (row - to.row) > 0) continue;
      // Where the side crosses the row, from `left` and times `fall`.
      const int crossing =
          (from.column - left) * fall + (to.column - from.column) * (row - from.row);
      if (fall > 0) last = left + crossing / fall;
      if (fall < 0) first = left + (crossing + fall + 1) / fall;
    }
    visit(row, first, last);
  }
}

// A value that is linear over a face.
template <typename Value>
struct LatticeRamp {
  LatticeRamp(const LatticeFace& face, const std::array<Value, 3>& values)
      : anchor(face[0]), at_anchor(values[0]) {
    const double per_turn = 1.0 / double(turn_of(face[0], face[1], face[2]));
    const Value one = (values[1] - values[0]) * per_turn, two = (values[2] - values[0]) * per_turn;
    by_column = one * (face[2].row - anchor.row) - two * (face[1].row - anchor.row);
    by_row = two * (face[1].column - anchor.column) - one * (face[2].column - anchor.column);
  }
  Value at(LatticePoint cell) const {
    return at_anchor + by_row * (cell.row - anchor.row) + by_column * (cell.column - anchor.column);
  }

  LatticePoint anchor;
  Value at_anchor, by_column, by_row;
};

class MisfitSearch {
 public:
  MisfitSearch(const ReliefLattice& lattice, const LatticeDelaunay& mesh, int face,
               double tolerance)
      : lattice_(lattice),
        mesh_(mesh),
        face_(face),
        corners_(mesh.corners(face)),
        tolerance_(tolerance),
        reach_cells_(tolerance / lattice.grid().cell_size()) {}

  FaceMisfit find() {
    if (!is_solid(corners_)) {
      search_gap();
      return worst_;
    }
    const LatticeRamp<double> height(
        corners_,
        {lattice_.height(corners_[0]), lattice_.height(corners_[1]), lattice_.height(corners_[2])});
    if (lattice_.is_curved()) {
      const LatticeRamp<Eigen::Vector3d> place(corners_, in_space(corners_));
      search_solid(height, [&](LatticePoint cell) {
        return (lattice_.point(cell) - place.at(cell)).norm();
      });
    } else {
      search_solid(height, [&](LatticePoint cell) {
        return std::abs(lattice_.height(cell) - height.at(cell));
      });
    }
    if (worst_.urgency == 0) search_sides();
    return worst_;
  }

 private:
  bool is_solid(const LatticeFace& face) const {
    return std::ranges::all_of(face, [&](LatticePoint at) { return lattice_.has_height(at); });
  }
  SpaceFace in_space(const LatticeFace& face) const {
    return {lattice_.point(face[0]), lattice_.point(face[1]), lattice_.point(face[2])};
  }
  static Eigen::Vector2d on_page(LatticePoint at) { return {at.column, at.row}; }

  template <typename Visit>
  void for_each_cell(const Visit& visit) const {
    for_each_lattice_span(corners_, [&](int row, int first, int last) {
      for (int column = first; column <= last; ++column) visit(LatticePoint{column, row});
    });
  }

  // A cell beside a step is far from its own face in height, but near the step's in space.
  bool is_near_mesh(LatticePoint cell, double reach) {
    const Eigen::Vector3d point = lattice_.point(cell);
    std::array<int, most_faces_to_lean_on> found{face_};
    for (int next = 0, count = 1; next < count; ++next) {
      const LatticeFace face = mesh_.corners(found[next]);
      const SpaceFace points = in_space(face);
      const auto is_near = [&](const Eigen::Vector3d& at) { return (at - point).norm() <= reach; };
      if (std::ranges::any_of(points, is_near) ||
          (is_solid(face) && is_near_face(points, point, reach))) {
        worst_.leans |= next > 0;
        return true;
      }
      for (int side = 0; side < 3 && count < most_faces_to_lean_on; ++side) {
        const int other = mesh_.neighbour(found[next], side);
        if (other < 0 || std::count(found.begin(), found.begin() + count, other) > 0) continue;
        if (squared_gap_to_side(on_page(face[side]), on_page(face[(side + 1) % 3]),
                                on_page(cell)) <= reach_cells_ * reach_cells_)
          found[count++] = other;
      }
    }
    return false;
  }

  // A face that cuts across the base's curve would carry its texture to the wrong place.
  bool slips_at(LatticePoint cell) const {
    if (!lattice_.is_curved()) return false;
    const LatticeRamp<Eigen::Vector3d> base(
        corners_, {lattice_.point(corners_[0], 0), lattice_.point(corners_[1], 0),
                   lattice_.point(corners_[2], 0)});
    return (lattice_.point(cell, 0) - base.at(cell)).norm() > tolerance_;
  }

  // Whether a face at this height is neither near the heights around a cell nor between them, as a
  // step's face is.
  bool is_adrift(LatticePoint cell, double height) const {
    const LatticePoint last = lattice_.last();
    const double reach = lattice_.has_height(cell) ? std::ceil(reach_cells_)
                                                   : outline_share_of_tolerance * reach_cells_;
    bool has_lower = false, has_higher = false;
    for (int far = int(std::clamp(reach, 1.0, 1e4)); far > 0; far /= 2) {
      for (int way = 0; way < 9; ++way) {
        const float near =
            lattice_.height({std::clamp(cell.column + (way % 3 - 1) * far, 0, last.column),
                             std::clamp(cell.row + (way / 3 - 1) * far, 0, last.row)});
        has_lower |= near <= height + tolerance_;
        has_higher |= near >= height - tolerance_;
        if (has_lower && has_higher) return false;
      }
    }
    return true;
  }

  // Among cells without a height, the one that is furthest from the corners divides a face best.
  float urgency_of(LatticePoint cell, double miss) const {
    if (!std::isnan(miss)) return float(miss);
    double nearest = INFINITY;
    for (const LatticePoint corner : corners_)
      nearest = std::min(nearest, (on_page(corner) - on_page(cell)).squaredNorm());
    return outline_urgency * float(1 + nearest);
  }

  // `miss_at` is how far a cell's point is from its own place on the face.
  template <typename Miss>
  void search_solid(const LatticeRamp<double>& height, const Miss& miss_at) {
    double largest = tolerance_;
    LatticePoint furthest;
    bool covers_a_hole = false;
    for_each_cell([&](LatticePoint cell) {
      const double miss = miss_at(cell);
      if (miss <= largest) return;
      covers_a_hole |= std::isnan(miss);
      if (miss > largest) largest = miss, furthest = cell;
    });
    const auto judge = [&](LatticePoint cell) {
      const double miss = miss_at(cell);
      if (miss <= tolerance_ || urgency_of(cell, miss) <= worst_.urgency) return;
      if (is_adrift(cell, height.at(cell)) ||
          (!std::isnan(miss) && (slips_at(cell) || !is_near_mesh(cell, tolerance_))))
        worst_ = {urgency_of(cell, miss), cell};
    };
    if (largest > tolerance_) judge(furthest);
    if (covers_a_hole || (largest > tolerance_ && worst_.urgency == 0)) for_each_cell(judge);
  }

  // A thin face may stand up like a sail, or cross a hole, between the centres of its cells.
  void search_sides() {
    for (int side = 0; side < 3; ++side) {
      const LatticePoint from = corners_[side], to = corners_[(side + 1) % 3];
      const Eigen::Vector2d along = on_page(to) - on_page(from);
      const int steps = int(along.cwiseAbs().maxCoeff());
      const double start = lattice_.height(from), rise = lattice_.height(to) - start;
      for (int step = 1; step < steps; ++step) {
        const double share = double(step) / steps, height = start + share * rise;
        const Eigen::Vector2d at = (on_page(from) + share * along).array() + 0.5;
        const LatticePoint cell{int(at.x()), int(at.y())};
        const double miss = std::abs(lattice_.height(cell) - height);
        if (miss <= tolerance_ || urgency_of(cell, miss) <= worst_.urgency) continue;
        if (is_adrift(cell, height) && !is_vertex(cell)) worst_ = {urgency_of(cell, miss), cell};
      }
    }
  }

  bool is_vertex(LatticePoint cell) const {
    return std::ranges::count(mesh_.corners(mesh_.face_at(cell, face_)), cell) > 0;
  }

  // The cell with a height that reaches furthest into the gap is a corner of the outline.
  void search_gap() {
    std::array<double, 3> is_empty{};
    for (int k = 0; k < 3; ++k) is_empty[k] = lattice_.has_height(corners_[k]) ? 0 : 1;
    const LatticeRamp<double> emptiness(corners_, is_empty);
    const auto urgency_at = [&](LatticePoint cell) {
      return outline_urgency * float(1 + emptiness.at(cell));
    };
    const auto judge = [&](LatticePoint cell) {
      if (lattice_.has_height(cell) && urgency_at(cell) > worst_.urgency &&
          !is_near_mesh(cell, outline_share_of_tolerance * tolerance_))
        worst_ = {urgency_at(cell), cell};
    };
    FaceMisfit furthest;
    for_each_cell([&](LatticePoint cell) {
      if (lattice_.has_height(cell) && urgency_at(cell) > furthest.urgency)
        furthest = {urgency_at(cell), cell};
    });
    if (furthest.urgency == 0) return;
    judge(furthest.cell);
    if (worst_.urgency == 0) for_each_cell(judge);
  }

  const ReliefLattice& lattice_;
  const LatticeDelaunay& mesh_;
  int face_;
  LatticeFace corners_;
  double tolerance_, reach_cells_;
  FaceMisfit worst_;
};

}  // namespace

FaceMisfit misfit_of(const ReliefLattice& lattice, const LatticeDelaunay& mesh, int face,
                     double tolerance) {
  return MisfitSearch(lattice, mesh, face, tolerance).find();
}

}  // namespace recto
