#include "host/surface/site_lattice.hpp"

#include <algorithm>
#include <utility>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// Keys are Morton codes: the bits of the three coordinates in turn.
constexpr int bits_per_axis = 21;
constexpr int middle_cube = 1 << (bits_per_axis - 1);

SiteLattice::Key spread_bits(SiteLattice::Key bits) {
  bits &= 0x1FFFFF;
  bits = (bits | bits << 32) & 0x1F00000000FFFF;
  bits = (bits | bits << 16) & 0x1F0000FF0000FF;
  bits = (bits | bits << 8) & 0x100F00F00F00F00F;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
  return (bits | bits << 2) & 0x1249249249249249;
}

Eigen::Array3i cube_of(SiteLattice::Key key) {
  Eigen::Array3i cube = Eigen::Array3i::Zero();
  for (int bit = 0; bit < 3 * bits_per_axis; ++bit) cube[bit % 3] |= int(key >> bit & 1) << bit / 3;
  return cube - middle_cube;
}

}  // namespace

SiteLattice::Key SiteLattice::key_of(const Eigen::Array3i& cube) {
  const Eigen::Array3i shifted = cube + middle_cube;
  return spread_bits(shifted.x()) | spread_bits(shifted.y()) << 1 | spread_bits(shifted.z()) << 2;
}

[[gnu::flatten]] SiteLattice::Key SiteLattice::key_at(const Eigen::Vector3f& position) const {
  return key_of(rounded_down(in_cubes(position)));
}

int SiteLattice::find(const Eigen::Array3i& cube) const {
  const Key key = key_of(cube);
  const auto found = std::ranges::lower_bound(keys_, key);
  return found != keys_.end() && *found == key ? int(found - keys_.begin()) : -1;
}

int SiteLattice::site_near(const Eigen::Vector3f& position, const Eigen::Vector3f& normal) const {
  for (const float cubes : {0.0F, -1.0F, 1.0F, -2.0F, 2.0F}) {
    const Eigen::Array3f cube = in_cubes(position) + cubes * normal.array();
    if (!(cube.abs() < float(middle_cube - 1)).all()) break;
    if (const int site = find(cube.floor().cast<int>()); site >= 0) return site;
  }
  return -1;
}

void SiteLattice::set_sites(std::vector<Key> keys) {
  keys_ = std::move(keys);
  neighbours_.assign(keys_.size(), {-1, -1, -1, -1, -1, -1});
  for (int site = 0; site < size(); ++site) {
    throw_if_stopped();
    const Eigen::Array3i cube = cube_of(keys_[site]);
    for (int axis = 0; axis < 3; ++axis) {
      const int next = find(cube + Eigen::Vector3i::Unit(axis).array());
      neighbours_[site][2 * axis + 1] = next;
      if (next >= 0) neighbours_[next][2 * axis] = site;
    }
  }
}

std::array<int, 8> SiteLattice::sites_from(const Eigen::Array3i& first) const {
  std::array<int, 8> sites{};
  for (int i = 0; i < 8; ++i) {
    // A corner that was found knows the next, which spares a search.
    int axis = 0;
    while (axis < 3 && ((i >> axis & 1) == 0 || sites[i - (1 << axis)] < 0)) ++axis;
    sites[i] = axis < 3 ? neighbours_[sites[i - (1 << axis)]][2 * axis + 1]
                        : find(first + Eigen::Array3i(i & 1, i >> 1 & 1, i >> 2));
  }
  return sites;
}

}  // namespace recto
