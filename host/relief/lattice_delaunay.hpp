// A Delaunay triangulation of whole-numbered points in a rectangle, which grows a point at a time.
// Its tests are exact for sides of up to 16,384.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace recto {

struct LatticePoint {
  int column = 0, row = 0;

  bool operator==(const LatticePoint&) const = default;
};

// Twice the area of a triangle, positive if it turns clockwise in an image.
inline std::int64_t turn_of(LatticePoint a, LatticePoint b, LatticePoint c) {
  return std::int64_t(b.column - a.column) * (c.row - a.row) -
         std::int64_t(b.row - a.row) * (c.column - a.column);
}

// Every face has a positive turn. Side k of a face runs from its corner k to the next.
class LatticeDelaunay {
 public:
  LatticeDelaunay(LatticePoint top_left, LatticePoint bottom_right);

  const std::vector<LatticePoint>& points() const { return points_; }
  int face_count() const { return int(corners_.size() / 3); }
  int corner_number(int face, int k) const { return corners_[3 * face + k]; }
  std::array<LatticePoint, 3> corners(int face) const {
    return {start_of(3 * face), start_of(3 * face + 1), start_of(3 * face + 2)};
  }

  // -1 on the rectangle's border.
  int neighbour(int face, int side) const {
    const int twin = twins_[3 * face + side];
    return twin < 0 ? -1 : twin / 3;
  }

  // A face that holds a point of the rectangle. The search starts at `near`.
  [[nodiscard]] int face_at(LatticePoint point, int near) const;

  // Appends the faces that are new or changed, of which there are none if the point was there.
  void insert(LatticePoint point, int near, std::vector<int>& changed);

 private:
  LatticePoint start_of(int edge) const { return points_[corners_[edge]]; }
  void set_face(int face, const std::array<int, 3>& corners, int outer_twin);
  void join(int edge, int twin);
  int flip_if_due(int face);

  std::vector<LatticePoint> points_;
  std::vector<int> corners_, twins_;  // By edge: three times its face, plus its side.
};

}  // namespace recto
