#include "host/relief/sweep/verdict.hpp"

#include "host/base/parallel.hpp"
#include "host/geometry/statistics.hpp"
#include "host/relief/regions.hpp"
#include "host/relief/sweep/cross_check.hpp"

namespace recto {
namespace {

constexpr int gap_sample_side = 4;  // Gaps are judged in squares of so many cells.

// One cell of each square, and one that is not measured if there is any.
Relief gap_samples_of(const Relief& relief) {
  Relief samples(relief.grid.reduced(gap_sample_side));
  for (int row = 0; row < relief.grid.height(); ++row) {
    for (int column = 0; column < relief.grid.width(); ++column) {
      const ReliefSample own = relief.at(relief.grid.index(column, row));
      const std::size_t cell = samples.grid.index(column / gap_sample_side, row / gap_sample_side);
      if (own.basis != HeightBasis::none &&
          (samples.bases[cell] == HeightBasis::none || own.basis < samples.bases[cell]))
        samples.set(cell, own);
    }
  }
  return samples;
}

// Calls visit(i, brightness) for those of `cells` that the photo sees, from several threads. A
// brightness is a logarithm, to which shadows add little.
template <typename Visit>
void look_at_cells(const PhotoDepths& depths, const Relief& samples, std::span<const int> cells,
                   Visit visit) {
  constexpr int cells_at_once = 2048;
  constexpr float dark_level = 16;
  const SweepPhoto& photo = *depths.photo;
  const ReliefGrid& grid = samples.grid;
  std::vector<Image> buffers(photo.levels.size());
  std::vector<ImageView> levels(photo.levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i)
    levels[i] = photo.levels[i].window(photo.levels[i].whole(), buffers[i]);
  for_each_in_parallel(parts_of(int(cells.size()), cells_at_once), [&](int part) {
    throw_if_stopped();
    for (int i = part * cells_at_once; i < std::min<int>(cells.size(), (part + 1) * cells_at_once);
         ++i) {
      const int column = cells[i] % grid.width(), row = cells[i] / grid.width();
      const SurfacePoint point = lifted_point(samples, column, row);
      const std::optional<PointView> view = photo.view_of(point);
      if (!view ||
          depths.of_point(point.position, 2 * tolerance_of(depths.relief)) == Testimony::hidden)
        continue;
      const int level = photo.level_for(view->px_per_unit * grid.cell_size());
      const ImageView& grey = levels[level - photo.first_level];
      const Eigen::Array2d at = ((view->px.array() + 0.5) / (1 << level) - 0.5)
                                    .min(Eigen::Array2d(grey.width, grey.height) - 1.001)
                                    .max(0);
      const Eigen::Array2i first = at.cast<int>();
      const Eigen::Array2d share = at - first.cast<double>();
      const std::uint8_t *above = grey.at(first.x(), first.y()), *below = above + grey.stride;
      if (std::min({above[0], above[1], below[0], below[1]}) == 0) continue;
      visit(i, std::log(dark_level +
                        float(std::lerp(std::lerp(above[0], above[1], share.x()),
                                        std::lerp(below[0], below[1], share.x()), share.y()))));
    }
  });
}

// What each photo adds to the brightness of what is measured, by alternating means and medians.
std::vector<float> exposures_of(std::span<const PhotoDepths> photos, const Relief& samples,
                                std::span<const int> cells) {
  constexpr int rounds = 8;
  std::vector seen(photos.size(), std::vector<float>(cells.size(), NAN));
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    look_at_cells(photos[photo], samples, cells,
                  [&](int i, float brightness) { seen[photo][i] = brightness; });
  }
  std::vector<float> exposures(photos.size());
  for (int round = 0; round < rounds; ++round) {
    std::vector<Eigen::Vector2f> sums(cells.size(), Eigen::Vector2f::Zero());
    for (std::size_t photo = 0; photo < photos.size(); ++photo) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!std::isnan(seen[photo][i]))
          sums[i] += Eigen::Vector2f(seen[photo][i] - exposures[photo], 1);
      }
    }
    for (std::size_t photo = 0; photo < photos.size(); ++photo) {
      std::vector<double> offsets;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!std::isnan(seen[photo][i]))
          offsets.push_back(seen[photo][i] - sums[i].x() / sums[i].y());
      }
      exposures[photo] = float(quantile_of(offsets, 0.5));
    }
  }
  return exposures;
}

struct GapLook {
  float photos = 0, sum = 0, squares = 0;

  float variance() const { return std::max(squares - sum * sum / photos, 0.0F) / (photos - 1); }
};

// One sample may agree or differ by chance, so those around it have a say.
bool photos_differ_around(const ReliefGrid& grid, std::span<const GapLook> looks, int column,
                          int row, float most_deviation) {
  constexpr int reach = 3;
  float deviations = 0, count = 0;
  for (int y = std::max(row - reach, 0); y <= std::min(row + reach, grid.height() - 1); ++y) {
    for (int x = std::max(column - reach, 0); x <= std::min(column + reach, grid.width() - 1);
         ++x) {
      const GapLook& look = looks[grid.index(x, y)];
      if (look.photos < 2) continue;
      deviations += std::min(std::sqrt(look.variance()), 3 * most_deviation);
      ++count;
    }
  }
  return deviations > most_deviation * count;
}

enum class GapKind : std::uint8_t { alike, unlike, open, lone };

// A reflection or a far view may look alike in a few photos by chance.
void absorb_chance_likeness(const Relief& samples, std::vector<GapKind>& kinds) {
  const Rect grid = samples.grid.whole();
  const auto is_alike = [&](int cell) {
    return kinds[cell] == GapKind::alike && samples.bases[cell] != HeightBasis::measured &&
           samples.bases[cell] != HeightBasis::none;
  };
  for_each_region(grid, is_alike, [&](std::span<const int> cells) {
    int unlike = 0, measured = 0;
    for (const int cell : cells) {
      for_each_neighbour(grid, cell, [&](int next) {
        unlike +=
            kinds[next] == GapKind::unlike || samples.bases[next] == HeightBasis::none ? 1 : 0;
        measured += samples.bases[next] == HeightBasis::measured ? 1 : 0;
      });
    }
    if (unlike <= 2 * measured) return;
    for (const int cell : cells) kinds[cell] = GapKind::unlike;
  });
}

// A window has the wall all round it, where an archway reaches the ground and a tree the sky.
void find_open_gaps(const Relief& samples, std::vector<GapKind>& kinds) {
  constexpr double most_open_share = 0.04;
  const Rect grid = samples.grid.whole();
  const auto is_unlike = [&](int cell) { return kinds[cell] == GapKind::unlike; };
  for_each_region(grid, is_unlike, [&](std::span<const int> cells) {
    int open = 0, closed = 0;
    for (const int cell : cells) {
      open += is_on_edge(grid, cell) ? 1 : 0;
      for_each_neighbour(grid, cell, [&](int next) {
        if (!is_unlike(next)) ++(samples.bases[next] == HeightBasis::none ? open : closed);
      });
    }
    if (open <= most_open_share * (open + closed)) return;
    for (const int cell : cells) kinds[cell] = GapKind::open;
  });
}

std::vector<GapLook> looks_of(std::span<const PhotoDepths> photos, const Relief& samples,
                              std::span<const float> exposures, std::span<const int> cells) {
  std::vector<GapLook> looks(samples.grid.size());
  for (std::size_t photo = 0; photo < photos.size(); ++photo) {
    look_at_cells(photos[photo], samples, cells, [&](int i, float brightness) {
      GapLook& look = looks[cells[i]];
      brightness -= exposures[photo];
      ++look.photos, look.sum += brightness, look.squares += brightness * brightness;
    });
  }
  return looks;
}

// Photos that are noisy, or taken in changing light, differ on the measured wall too.
float usual_deviation(std::span<const GapLook> looks) {
  std::vector<double> deviations;
  for (const GapLook& look : looks) {
    if (look.photos > 1) deviations.push_back(std::sqrt(look.variance()));
  }
  return float(quantile_of(deviations, 0.5));
}

std::vector<GapKind> kinds_of_gaps(std::span<const PhotoDepths> photos, const Relief& samples) {
  constexpr int most_measured = 4000;
  constexpr float least_deviation = 0.07F, times_usual = 2.0F;
  const int stride = int(samples.grid.size()) / most_measured | 1, width = samples.grid.width();
  std::vector<int> measured, gaps;
  for (int cell = 0; cell < std::ssize(samples.bases); ++cell) {
    if (samples.bases[cell] == HeightBasis::measured) {
      if (cell % stride == 0) measured.push_back(cell);
    } else if (samples.bases[cell] != HeightBasis::none) {
      gaps.push_back(cell);
    }
  }
  const std::vector<float> exposures = exposures_of(photos, samples, measured);
  const float most_deviation =
      std::max(least_deviation,
               times_usual * usual_deviation(looks_of(photos, samples, exposures, measured)));
  const std::vector<GapLook> looks = looks_of(photos, samples, exposures, gaps);
  std::vector<GapKind> kinds(looks.size());
  for (const int cell : gaps) {
    if (looks[cell].photos < 2) {
      kinds[cell] = GapKind::lone;
    } else if (photos_differ_around(samples.grid, looks, cell % width, cell / width,
                                    most_deviation)) {
      kinds[cell] = GapKind::unlike;
    }
  }
  absorb_chance_likeness(samples, kinds);
  find_open_gaps(samples, kinds);
  return kinds;
}

}  // namespace

void judge_gaps(std::span<const PhotoDepths> depths, Relief& relief) {
  const Relief samples = gap_samples_of(relief);
  const std::vector<GapKind> kinds = kinds_of_gaps(depths, samples);
  for_each_in_parallel(relief.grid.height(), [&](int row) {
    for (int column = 0; column < relief.grid.width(); ++column) {
      HeightBasis& basis = relief.bases[relief.grid.index(column, row)];
      if (basis == HeightBasis::measured || basis == HeightBasis::none) continue;
      const GapKind kind =
          kinds[samples.grid.index(column / gap_sample_side, row / gap_sample_side)];
      if (kind != GapKind::alike)
        basis = kind == GapKind::open ? HeightBasis::none : HeightBasis::guessed;
    }
  });
}

}  // namespace recto
