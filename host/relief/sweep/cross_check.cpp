#include "host/relief/sweep/cross_check.hpp"

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr double same_height_cells = 1.5;

struct CellVerdicts {
  std::vector<bool> is_confirmed, is_wanted;
};

bool lies_over(const ReliefGrid& surface, const Eigen::Vector3d& point, double margin) {
  const Eigen::Vector3d at = surface.locate(point);
  return at.x() > -margin && at.y() > -margin && at.x() < surface.width() + margin &&
         at.y() < surface.height() + margin;
}

void check_square(std::span<const PhotoDepths> all, const PhotoDepths& own, const Rect& square,
                  const ReliefGrid& surface, CellVerdicts& verdicts) {
  constexpr std::size_t most_witnesses = 9;
  constexpr int enough_photos = 3;
  const Relief& relief = own.relief;
  std::vector<std::size_t> cells;
  std::vector<SurfacePoint> points;
  for (int row = square.y; row < square.bottom(); ++row) {
    for (int column = square.x; column < square.right(); ++column) {
      if (relief.bases[relief.grid.index(column, row)] == HeightBasis::none) continue;
      cells.push_back(relief.grid.index(column, row));
      points.push_back(own.point_at(column, row));
    }
  }
  if (cells.empty()) return;
  const std::vector<const PhotoDepths*> witnesses =
      witnesses_of(all, points, surface.cell_size(), most_witnesses);
  const auto own_rank = std::ranges::find(witnesses, &own);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool is_measured = relief.bases[cells[i]] == HeightBasis::measured;
    int agreeing = 0, denying = 0, better = 0, better_seeing = 0;
    for (auto witness = witnesses.begin(); witness != witnesses.end(); ++witness) {
      if (witness == own_rank || (!is_measured && witness > own_rank)) continue;
      const Testimony said = (*witness)->of_point(points[i].position, tolerance_of(relief));
      agreeing += said == Testimony::confirmed ? 1 : 0;
      denying += said == Testimony::empty ? 1 : 0;
      better += witness < own_rank && said == Testimony::confirmed ? 1 : 0;
      better_seeing +=
          witness < own_rank && said != Testimony::unseen && said != Testimony::hidden ? 1 : 0;
    }
    const bool is_confirmed = is_measured && agreeing > 0 && agreeing >= denying;
    verdicts.is_confirmed[cells[i]] = is_confirmed;
    verdicts.is_wanted[cells[i]] =
        (is_confirmed ? better : better_seeing) < enough_photos && own.photo->view_of(points[i]) &&
        lies_over(surface, points[i].position, relief.grid.cell_size() / surface.cell_size());
  }
}

}  // namespace

float tolerance_of(const Relief& coarse) {
  return float(same_height_cells * coarse.grid.cell_size());
}

std::vector<const PhotoDepths*> witnesses_of(std::span<const PhotoDepths> depths,
                                             std::span<const SurfacePoint> points, double cell_size,
                                             std::size_t most) {
  std::vector<std::pair<double, const PhotoDepths*>> ranked;
  for (const PhotoDepths& own : depths) {
    double quality = 0;
    for (const SurfacePoint& point : {points.front(), points[points.size() / 2], points.back()})
      quality =
          std::max(quality, own.photo->view_of(point).value_or(PointView()).quality(cell_size));
    if (quality > 0) ranked.emplace_back(-quality, &own);
  }
  std::ranges::sort(ranked);
  std::vector<const PhotoDepths*> witnesses;
  for (const auto& [rank, own] : std::span(ranked).first(std::min(ranked.size(), most)))
    witnesses.push_back(own);
  return witnesses;
}

std::vector<std::vector<bool>> cross_check(std::span<PhotoDepths> depths,
                                           const ReliefGrid& surface) {
  constexpr int side = 16;
  std::vector<CellVerdicts> verdicts(depths.size());
  for_each_in_parallel(int(depths.size()), [&](int i) {
    const ReliefGrid& grid = depths[i].relief.grid;
    verdicts[i] = {std::vector<bool>(grid.size()), std::vector<bool>(grid.size())};
    for (int y = 0; y < grid.height(); y += side) {
      throw_if_stopped();
      for (int x = 0; x < grid.width(); x += side) {
        check_square(depths, depths[i],
                     {x, y, std::min(side, grid.width() - x), std::min(side, grid.height() - y)},
                     surface, verdicts[i]);
      }
    }
  });
  std::vector<std::vector<bool>> wanted;
  for (std::size_t i = 0; i < depths.size(); ++i) {
    std::vector<HeightBasis>& bases = depths[i].relief.bases;
    for (std::size_t cell = 0; cell < bases.size(); ++cell) {
      if (!verdicts[i].is_confirmed[cell])
        bases[cell] = std::min(bases[cell], HeightBasis::guessed);
    }
    wanted.push_back(std::move(verdicts[i].is_wanted));
  }
  return wanted;
}

}  // namespace recto
