#include "host/geometry/neighbours.hpp"

#include <algorithm>
#include <cmath>

namespace recto {

Neighbours::Neighbours(const std::vector<Eigen::Vector2d>& places) {
  by_x_.reserve(places.size());
  for (const Eigen::Vector2d& place : places)
    by_x_.push_back({place.x(), place.y(), int(by_x_.size())});
  std::ranges::stable_sort(by_x_, {}, &Entry::x);
}

std::vector<int> Neighbours::nearest(const Eigen::Vector2d& place, int count) const {
  std::vector<int> found(count, -1);
  std::vector<double> squares(count, INFINITY);
  // False once the entry is too far along x alone, as all beyond it are.
  const auto consider = [&](const Entry& entry) {
    const double across = entry.x - place.x(), down = entry.y - place.y();
    const double square = across * across + down * down;
    if (square >= squares.back()) return across * across < squares.back();
    int rank = count - 1;
    for (; rank > 0 && squares[rank - 1] > square; --rank)
      squares[rank] = squares[rank - 1], found[rank] = found[rank - 1];
    squares[rank] = square, found[rank] = entry.index;
    return true;
  };
  auto right = std::ranges::lower_bound(by_x_, place.x(), {}, &Entry::x), left = right;
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    if (right != by_x_.end()) goes_on |= consider(*right++);
    if (left != by_x_.begin()) goes_on |= consider(*--left);
  }
  std::erase(found, -1);
  return found;
}

}  // namespace recto
