// Marching squares over the cells' centres.
#include "host/relief/relief_cutter.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr int cut_patch_cells = 16;

Eigen::AlignedBox1d extent_of_box(const Eigen::AlignedBox3d& box, const Eigen::Vector3d& origin,
                                  const Eigen::Vector3d& direction) {
  const double middle = direction.dot(box.center() - origin);
  const double reach = direction.cwiseAbs().dot(box.sizes()) / 2;
  return {Eigen::Matrix<double, 1, 1>(middle - reach), Eigen::Matrix<double, 1, 1>(middle + reach)};
}

// By Douglas and Peucker's method.
FlatLine with_fewer_points(const FlatLine& line, double tolerance) {
  FlatLine kept{line.front()};
  std::vector<std::size_t> ends{line.size() - 1};
  for (std::size_t start = 0; !ends.empty();) {
    const Eigen::Vector2d along = line[ends.back()] - line[start];
    const double per_length = along.isZero(0) ? 0 : 1 / along.squaredNorm();
    std::size_t furthest = start;
    double largest = tolerance;
    for (std::size_t i = start + 1; i < ends.back(); ++i) {
      const Eigen::Vector2d offset = line[i] - line[start];
      const double share = std::clamp(along.dot(offset) * per_length, 0.0, 1.0);
      const double miss = (offset - share * along).norm();
      if (miss > largest) largest = miss, furthest = i;
    }
    if (furthest != start) {
      ends.push_back(furthest);
      continue;
    }
    kept.push_back(line[start = ends.back()]);
    ends.pop_back();
  }
  return kept;
}

// Pieces of line, each from one side of a square to another.
class CutPieces {
 public:
  struct End {
    std::size_t side;
    Eigen::Vector2d at;
  };

  void add(const End& from, const End& to) {
    pieces_[from.side] = {from.at, to};
    reached_.insert(to.side);
  }

  // The open lines first, as any piece of a loop will do to start it.
  std::vector<FlatLine> join() {
    std::vector<std::size_t> starts;
    for (const auto& [side, piece] : pieces_) starts.push_back(side);
    std::ranges::stable_partition(starts,
                                  [&](std::size_t side) { return !reached_.contains(side); });
    std::vector<FlatLine> lines;
    for (const std::size_t start : starts) {
      auto piece = pieces_.extract(start);
      if (piece) lines.push_back({piece.mapped().first});
      for (; piece; piece = pieces_.extract(piece.mapped().second.side))
        lines.back().push_back(piece.mapped().second.at);
    }
    return lines;
  }

 private:
  std::map<std::size_t, std::pair<Eigen::Vector2d, End>> pieces_;
  std::set<std::size_t> reached_;
};

}  // namespace

ReliefCutter::ReliefCutter(const Relief& relief) : relief_(relief), lattice_(relief) {
  const LatticePoint last = lattice_.last();
  const int across = parts_of(last.column, cut_patch_cells);
  const int down = parts_of(last.row, cut_patch_cells);
  patches_.resize(std::size_t(across) * down);
  for_each_in_parallel(down, [&](int band) {
    throw_if_stopped();
    for (int i = 0; i < across; ++i) {
      Patch& patch = patches_[std::size_t(band) * across + i];
      const int x = i * cut_patch_cells, y = band * cut_patch_cells;
      patch.squares = {x, y, std::min(cut_patch_cells, last.column - x),
                       std::min(cut_patch_cells, last.row - y)};
      for (int row = y; row <= patch.squares.bottom(); ++row) {
        for (int column = x; column <= patch.squares.right(); ++column) {
          const Eigen::Vector3d point = point_of({column, row});
          if (!std::isnan(point.x())) patch.box.extend(point);
        }
      }
    }
  });
  std::erase_if(patches_, [](const Patch& patch) { return patch.box.isEmpty(); });
}

Eigen::Vector3d ReliefCutter::point_of(LatticePoint cell) const {
  const int column = lattice_.column_of(cell);
  if (relief_.bases[relief_.grid.index(column, cell.row)] < HeightBasis::filled)
    return Eigen::Vector3d::Constant(NAN);
  return relief_.grid.point_at(column, cell.row, lattice_.height(cell));
}

Eigen::AlignedBox1d ReliefCutter::extent(const Eigen::Vector3d& origin,
                                         const Eigen::Vector3d& direction) const {
  Eigen::AlignedBox1d all;
  for (const Patch& patch : patches_) all.extend(extent_of_box(patch.box, origin, direction));
  return all;
}

// A cut that runs along a step keeps to one side of it, as there is nothing half-way.
Eigen::Vector2d ReliefCutter::crossing(const SectionPlane& plane, LatticePoint from,
                                       LatticePoint to) const {
  const Eigen::Vector3d normal = plane.x_axis.cross(plane.y_axis);
  const Eigen::Vector3d a = point_of(from) - plane.origin, b = point_of(to) - plane.origin;
  const double rise = normal.dot(b - a), cell = relief_.grid.cell_size();
  double share = -normal.dot(a) / rise;
  if (std::abs(lattice_.height(from) - lattice_.height(to)) > step_in_cells * cell &&
      std::abs(rise) < 2 * cell)
    share = std::round(share);
  const Eigen::Vector3d point = a + share * (b - a);
  return {plane.x_axis.dot(point), plane.y_axis.dot(point)};
}

std::vector<FlatLine> ReliefCutter::cut(const SectionPlane& plane, double tolerance) const {
  const Eigen::Vector3d normal = plane.x_axis.cross(plane.y_axis);
  CutPieces pieces;
  const auto cut_square = [&](int x, int y) {
    const std::array<LatticePoint, 4> corners{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
    std::array<bool, 4> is_above{};
    for (int k = 0; k < 4; ++k) {
      const double above = normal.dot(point_of(corners[k]) - plane.origin);
      if (std::isnan(above)) return;
      is_above[k] = above > 0;
    }
    // Both squares at a side work out its crossing alike, from its top or left end.
    const auto end_on = [&](int side) {
      const LatticePoint from = corners[std::array{0, 1, 3, 0}[side]];
      return CutPieces::End{2 * relief_.grid.index(lattice_.column_of(from), from.row) + side % 2,
                            crossing(plane, from, corners[std::array{1, 2, 2, 3}[side]])};
    };
    for (int entry = 0; entry < 4; ++entry) {
      if (is_above[entry] || !is_above[(entry + 1) % 4]) continue;
      int exit = entry + 1;
      while (is_above[(exit + 1) % 4]) ++exit;
      const CutPieces::End from = end_on(entry);
      if (!plane.is_half || from.at.x() >= 0) pieces.add(from, end_on(exit % 4));
    }
  };
  for (const Patch& patch : patches_) {
    const Eigen::AlignedBox1d reach = extent_of_box(patch.box, plane.origin, normal);
    if (reach.min().value() > tolerance || reach.max().value() < -tolerance) continue;
    throw_if_stopped();
    for (int y = patch.squares.y; y < patch.squares.bottom(); ++y) {
      for (int x = patch.squares.x; x < patch.squares.right(); ++x) cut_square(x, y);
    }
  }
  std::vector<FlatLine> lines = pieces.join();
  for (FlatLine& line : lines) line = with_fewer_points(line, tolerance);
  return lines;
}

}  // namespace recto
