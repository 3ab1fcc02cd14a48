// Sites: the cubes of a lattice in space that a surface passes through.
//
// Photos are chosen and equalised site by site. Neighbours in space stay neighbours however a chart
// cuts the surface, and whatever a mesh's edges say; what merely overlaps in a view stays apart.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

namespace recto {

class SiteLattice {
 public:
  using Key = std::uint64_t;  // In their order, near sites mostly follow one another.

  // Directions 2k and 2k + 1 lead back and forward along axis k. Forward leads to a later site.
  static constexpr int directions = 6;
  using Neighbours = std::array<int, directions>;  // -1 where there is none.

  SiteLattice() = default;
  explicit SiteLattice(float spacing) : per_spacing_(1 / spacing) {}

  [[nodiscard]] Key key_at(const Eigen::Vector3f& position) const;

  // `keys` are rising.
  void set_sites(std::vector<Key> keys);

  int size() const { return int(keys_.size()); }
  const Neighbours& neighbours(int site) const { return neighbours_[site]; }
  float spacing() const { return 1 / per_spacing_; }

  // The site at a position, or else one that lies a little way along `normal` from it; or -1.
  [[nodiscard]] int site_near(const Eigen::Vector3f& position, const Eigen::Vector3f& normal) const;

  // In cubes, from the centre of cube (0, 0, 0).
  [[nodiscard]] Eigen::Array3f from_centres(const Eigen::Vector3f& position) const {
    return in_cubes(position) - 0.5F;
  }
  // The first of the eight cubes whose centres surround a position.
  [[nodiscard]] Eigen::Array3i first_around(const Eigen::Vector3f& position) const {
    return rounded_down(from_centres(position));
  }
  // The sites of those eight. Bit k of a corner's number is along axis k.
  [[nodiscard]] std::array<int, 8> sites_from(const Eigen::Array3i& first) const;

  [[nodiscard]] static Key key_of(const Eigen::Array3i& cube);

 private:
  Eigen::Array3f in_cubes(const Eigen::Vector3f& position) const;
  static Eigen::Array3i rounded_down(const Eigen::Array3f& place) {
    const Eigen::Array3i whole = place.cast<int>();
    return whole - (whole.cast<float>() > place).cast<int>();
  }
  int find(const Eigen::Array3i& cube) const;

  float per_spacing_ = 1;
  std::vector<Key> keys_;
  std::vector<Neighbours> neighbours_;
};

// A plane through the origin must not run along the faces of the cubes.
inline Eigen::Array3f SiteLattice::in_cubes(const Eigen::Vector3f& position) const {
  return position.array() * per_spacing_ + 0.41F;
}

}  // namespace recto
