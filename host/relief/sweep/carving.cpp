#include "host/relief/sweep/carving.hpp"

#include "host/base/parallel.hpp"
#include "host/relief/regions.hpp"
#include "host/relief/sweep/cross_check.hpp"

namespace recto {
namespace {

bool is_void(std::span<const PhotoDepths* const> witnesses, const Eigen::Vector3d& point,
             float sigma) {
  int framing = 0, seeing = 0, denying = 0;
  for (const PhotoDepths* witness : witnesses) {
    const Testimony said = witness->of_point(point, 2 * tolerance_of(witness->relief) + sigma);
    framing += said != Testimony::unseen ? 1 : 0;
    seeing += said != Testimony::unseen && said != Testimony::hidden ? 1 : 0;
    denying += said == Testimony::empty ? 1 : 0;
  }
  return framing == 0 || (denying > 0 && 2 * denying >= seeing);
}

bool is_against_sky(std::span<const PhotoDepths* const> witnesses, const Eigen::Vector3d& point) {
  const auto shows_sky = [&](const PhotoDepths* witness) {
    const std::optional<Eigen::Vector2d> px = pixel_in_image(witness->photo->camera, point);
    return px && witness->photo->sky.covers(*px);
  };
  return std::ranges::count_if(witnesses, shows_sky) > 1;
}

}  // namespace

void carve_gaps(std::span<const PhotoDepths> depths, Relief& relief) {
  constexpr int side = 32, most_witnesses = 4, rim = 12;
  const ReliefGrid& grid = relief.grid;
  const std::vector<std::uint8_t> insets = distances_to(
      grid.whole(), [&](int cell) { return relief.bases[cell] != HeightBasis::measured; });
  const int across = parts_of(grid.width(), side);
  for_each_in_parallel(across * parts_of(grid.height(), side), [&](int square) {
    throw_if_stopped();
    const int left = square % across * side, top = square / across * side;
    std::vector<std::size_t> cells;
    std::vector<SurfacePoint> points;
    for (int row = top; row < std::min(top + side, grid.height()); ++row) {
      for (int column = left; column < std::min(left + side, grid.width()); ++column) {
        const std::size_t cell = grid.index(column, row);
        if (relief.bases[cell] == HeightBasis::none || insets[cell] > rim) continue;
        cells.push_back(cell);
        points.push_back(lifted_point(relief, column, row));
      }
    }
    if (cells.empty()) return;
    const std::vector<const PhotoDepths*> witnesses =
        witnesses_of(depths, points, grid.cell_size(), most_witnesses);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (insets[cells[i]] == 0 ? is_void(witnesses, points[i].position, relief.sigmas[cells[i]])
                                : is_against_sky(witnesses, points[i].position))
        relief.bases[cells[i]] = HeightBasis::none;
    }
  });
}

}  // namespace recto
