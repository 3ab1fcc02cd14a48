#include "host/relief/lattice_delaunay.hpp"

#include <algorithm>
#include <utility>

namespace recto {
namespace {

int edge_after(int edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

bool is_in_circumcircle(const std::array<LatticePoint, 3>& corners, LatticePoint point) {
  std::int64_t determinant = 0;
  for (int k = 0; k < 3; ++k) {
    const std::int64_t x = corners[k].column - point.column, y = corners[k].row - point.row;
    determinant += (x * x + y * y) * turn_of(point, corners[(k + 1) % 3], corners[(k + 2) % 3]);
  }
  return determinant > 0;
}

}  // namespace

LatticeDelaunay::LatticeDelaunay(LatticePoint top_left, LatticePoint bottom_right)
    : points_{top_left,
              {bottom_right.column, top_left.row},
              bottom_right,
              {top_left.column, bottom_right.row}},
      corners_{0, 1, 2, 0, 2, 3},
      twins_{-1, -1, 3, 2, -1, -1} {}

int LatticeDelaunay::face_at(LatticePoint point, int near) const {
  for (int side = 0; side < 3;) {
    const int edge = 3 * near + side++;
    if (turn_of(start_of(edge), start_of(edge_after(edge)), point) >= 0) continue;
    near = twins_[edge] / 3;
    side = 0;
  }
  return near;
}

void LatticeDelaunay::join(int edge, int twin) {
  twins_[edge] = twin;
  if (twin >= 0) twins_[twin] = edge;
}

void LatticeDelaunay::set_face(int face, const std::array<int, 3>& corners, int outer_twin) {
  std::ranges::copy(corners, corners_.begin() + std::ptrdiff_t(3) * face);
  join(3 * face, outer_twin);
}

// The face's last corner is the new point. Returns the other face of the flip, or -1.
int LatticeDelaunay::flip_if_due(int face) {
  const int edge = 3 * face, twin = twins_[edge];
  if (twin < 0 || !is_in_circumcircle(corners(twin / 3), start_of(edge + 2))) return -1;
  const int other = twin / 3, to_far = edge_after(twin), from_far = edge_after(to_far);
  const int a = corners_[edge], b = corners_[edge + 1], point = corners_[edge + 2];
  const int far = corners_[from_far];
  const std::array outer{twins_[to_far], twins_[from_far], twins_[edge + 1]};
  set_face(face, {a, far, point}, outer[0]);
  set_face(other, {far, b, point}, outer[1]);
  join(3 * other + 1, outer[2]);
  join(edge + 1, 3 * other + 2);
  return other;
}

// Lawson's method. A point on an inner edge makes a face without area, which the first flip ends.
void LatticeDelaunay::insert(LatticePoint point, int near, std::vector<int>& changed) {
  const int split = face_at(point, near);
  const std::array<LatticePoint, 3> around = corners(split);
  if (std::ranges::find(around, point) != around.end()) return;
  std::array<int, 3> numbers{}, outer{}, fan{-1, -1, -1};
  for (int k = 0; k < 3; ++k) {
    numbers[k] = corners_[3 * split + k];
    outer[k] = std::exchange(twins_[3 * split + k], -1);
  }
  const std::size_t first = changed.size();
  for (int k = 0; k < 3; ++k) {
    if (outer[k] < 0 && turn_of(around[k], around[(k + 1) % 3], point) == 0) continue;
    fan[k] = changed.size() == first ? split : face_count();
    if (fan[k] != split) {
      corners_.resize(corners_.size() + 3);
      twins_.resize(corners_.size(), -1);
    }
    set_face(fan[k], {numbers[k], numbers[(k + 1) % 3], int(points_.size())}, outer[k]);
    changed.push_back(fan[k]);
  }
  points_.push_back(point);
  for (int k = 0; k < 3; ++k) {
    if (fan[k] >= 0 && fan[(k + 1) % 3] >= 0) join(3 * fan[k] + 1, 3 * fan[(k + 1) % 3] + 2);
  }
  for (std::size_t i = first; i < changed.size(); ++i) {
    for (int other = 0; (other = flip_if_due(changed[i])) >= 0;) changed.push_back(other);
  }
}

}  // namespace recto
