// The cells that no point fell into. A gap is judged by its middle, and from there out to its rim:
// so the edge of the sky is not taken for a small gap, nor the edge of a window for measured.
#include <Eigen/Cholesky>
#include <queue>

#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// From a cell to the nearest that has points.
struct WayToScan {
  static constexpr int far = 16'000;
  std::int16_t right = far, down = far;

  int squared() const { return right * right + down * down; }
};

class ScanGaps {
 public:
  ScanGaps(Relief& relief, std::span<const std::uint8_t> reaches, double small_gap)
      : relief_(relief),
        grid_(relief.grid),
        reaches_(reaches),
        small_cells_(std::max(3.0, small_gap / grid_.cell_size())),
        ways_(grid_.size()) {}

  void close() {
    sweep_ways(1);
    sweep_ways(-1);
    classify();
    for_each_scan_band(grid_, [&](int top, int bottom) {
      for (int row = top; row < bottom; ++row) {
        for (int column = 0; column < grid_.width(); ++column) {
          const std::size_t cell = grid_.index(column, row);
          if (ways_[cell].squared() > 0 && relief_.bases[cell] >= HeightBasis::filled)
            interpolate(column, row);
        }
      }
    });
    for (std::uint32_t cell = 0; cell < grid_.size(); ++cell) {
      if (relief_.bases[cell] == HeightBasis::guessed && std::isnan(relief_.heights[cell]))
        guess_gap_at(cell);
    }
  }

 private:
  bool is_inside(int column, int row) const {
    return column >= 0 && row >= 0 && column < grid_.width() && row < grid_.height();
  }
  Eigen::Vector2i place_of(std::uint32_t cell) const {
    return {int(cell % std::uint32_t(grid_.width())), int(cell / std::uint32_t(grid_.width()))};
  }
  std::size_t source_of(std::size_t cell) const {
    return cell + ways_[cell].right + std::ptrdiff_t(ways_[cell].down) * grid_.width();
  }

  // Danielsson's distance transform: down the rows or up them, and both ways along each.
  void sweep_ways(int down) {
    const int width = grid_.width(), height = grid_.height();
    for (int row = down > 0 ? 0 : height - 1; row >= 0 && row < height; row += down) {
      throw_if_stopped();
      WayToScan* ways = &ways_[grid_.index(0, row)];
      const HeightBasis* bases = &relief_.bases[grid_.index(0, row)];
      const auto try_over = [&](int column, int right, int below) {
        const WayToScan over = ways[column + right + std::ptrdiff_t(below) * width];
        const WayToScan way{std::int16_t(over.right + right), std::int16_t(over.down + below)};
        if (over.right != WayToScan::far && way.squared() < ways[column].squared() &&
            way.squared() < WayToScan::far * WayToScan::far)
          ways[column] = way;
      };
      for (int column = 0; column < width; ++column) {
        if (bases[column] == HeightBasis::measured) {
          ways[column] = {0, 0};
          continue;
        }
        if (is_inside(column, row - down)) try_over(column, 0, -down);
        if (column > 0) try_over(column, -1, 0);
      }
      for (int column = width - 2; column >= 0; --column) {
        if (bases[column] != HeightBasis::measured) try_over(column, 1, 0);
      }
    }
  }

  // As if the cell were the middle of its gap.
  HeightBasis basis_by_distance(std::size_t cell) const {
    if (ways_[cell].right == WayToScan::far) return HeightBasis::guessed;
    const double reach = reaches_[source_of(cell)], squared = ways_[cell].squared();
    const double spacing = std::max(1.0, reach / 2.5), small = std::max(small_cells_, reach);
    if (squared <= spacing * spacing) return HeightBasis::measured;
    return squared <= small * small ? HeightBasis::filled : HeightBasis::guessed;
  }

  // Breadth first, so that only the frontier is held. `enter` says whether to go on from there.
  void flood(std::queue<std::uint32_t>& frontier, auto enter) const {
    for (std::uint32_t steps = 0; !frontier.empty(); frontier.pop()) {
      if (++steps % (1 << 20) == 0) throw_if_stopped();
      const std::uint32_t from = frontier.front(), width = grid_.width(), column = from % width;
      const auto go = [&](bool exists, std::uint32_t to) {
        if (exists && enter(from, to)) frontier.push(to);
      };
      go(column > 0, from - 1), go(column + 1 < width, from + 1);
      go(from >= width, from - width), go(from + width < grid_.size(), from + width);
    }
  }

  void classify() {
    using enum HeightBasis;
    std::vector<HeightBasis>& bases = relief_.bases;
    for_each_scan_band(grid_, [&](int top, int bottom) {
      for (std::size_t cell = grid_.index(0, top); cell < grid_.index(0, bottom); ++cell) {
        if (bases[cell] == none) bases[cell] = basis_by_distance(cell);
      }
    });
    std::queue<std::uint32_t> frontier;
    for (int row = 0; row < grid_.height(); ++row) {
      const bool is_whole = row == 0 || row + 1 == grid_.height() || grid_.width() == 1;
      for (int column = 0; column < grid_.width(); column += is_whole ? 1 : grid_.width() - 1) {
        const std::size_t cell = grid_.index(column, row);
        if (bases[cell] == guessed) bases[cell] = none, frontier.push(cell);
      }
    }
    flood(frontier, [&](std::uint32_t, std::uint32_t to) {
      return bases[to] == guessed && (bases[to] = none, true);
    });
    for (const HeightBasis basis : {none, guessed, filled}) spread_to_rims(basis);
  }

  void spread_to_rims(HeightBasis basis) {
    std::vector<HeightBasis>& bases = relief_.bases;
    std::queue<std::uint32_t> frontier;
    for (auto at = bases.begin(); (at = std::find(at, bases.end(), basis)) != bases.end(); ++at) {
      const auto cell = std::uint32_t(at - bases.begin());
      const double most = std::max(small_cells_, 32.0) + 2;  // Farther cells border on their like.
      if (ways_[cell].squared() > most * most) continue;
      frontier.push(cell);
      flood(frontier, [&](std::uint32_t from, std::uint32_t to) {
        const int distance = ways_[to].squared();
        if (bases[to] <= basis || distance == 0 || distance >= ways_[from].squared()) return false;
        bases[to] = basis;
        return true;
      });
    }
  }

  // From the points that are nearest to the cell and to eight around it, on its side of any step.
  void interpolate(int column, int row) {
    const std::size_t cell = grid_.index(column, row), nearest = source_of(cell);
    const float distance = std::sqrt(float(ways_[cell].squared())), own = relief_.heights[nearest];
    const auto size = float(grid_.cell_size());
    const int probe = int(distance + 0.9F);
    const float noise = least_sigma_near(column, row, probe);
    const float step = (step_in_cells + 2 * distance) * size + 4 * noise;
    float weights = 0, rises = 0, all_weights = 0, squares = 0;
    for_each_source(column, row, probe, [&](std::size_t source, float weight) {
      const float rise = relief_.heights[source] - own;
      all_weights += weight, squares += weight * rise * rise;
      if (std::abs(rise) <= step) weights += weight, rises += weight * rise;
    });
    const float rise = rises / weights;
    const float scatter = std::max(squares / all_weights - rise * rise, noise * noise);
    const bool is_measured = relief_.bases[cell] == HeightBasis::measured;
    const float unseen = is_measured ? 0 : unseen_slope * distance * size;
    relief_.heights[cell] = own + rise;
    relief_.sigmas[cell] = std::sqrt((is_measured ? 0.5F : 1) * scatter + unseen * unseen);
  }

  void for_each_source(int column, int row, int probe, auto use) const {
    for (int down = -probe; down <= probe; down += probe) {
      for (int right = -probe; right <= probe; right += probe) {
        if (!is_inside(column + right, row + down)) continue;
        const std::size_t cell = grid_.index(column + right, row + down);
        if (ways_[cell].right == WayToScan::far) continue;
        const int x = right + ways_[cell].right, y = down + ways_[cell].down;
        use(source_of(cell), 1 / float(x * x + y * y));
      }
    }
  }

  float least_sigma_near(int column, int row, int probe) const {
    float least = INFINITY;
    for_each_source(column, row, probe, [&](std::size_t source, float) {
      least = std::min(least, relief_.sigmas[source]);
    });
    return least;
  }

  // Glass lies at the back of its reveal, and a shadow on what is behind the thing that casts it.
  // So a large gap takes the plane through the deeper half of its rim.
  void guess_gap_at(std::uint32_t start) {
    const Eigen::Vector2i origin = place_of(start);
    const auto terms_of = [&](std::uint32_t cell) {
      const Eigen::Vector2i offset = place_of(cell) - origin;
      return Eigen::Vector3d(1, offset.x(), offset.y());
    };
    std::vector<float>& heights = relief_.heights;
    std::vector<std::uint32_t> rim;
    visit_gap(
        start, [&](std::uint32_t cell) { return std::isnan(heights[cell]); },
        [&](std::uint32_t cell) {
          heights[cell] = INFINITY;
          if (ways_[cell].squared() <= 4) rim.push_back(source_of(cell));
        });
    if (rim.empty()) rim.push_back(source_of(start));

    std::vector<double> misses(rim.size());
    std::ranges::transform(rim, misses.begin(), [&](std::uint32_t cell) { return heights[cell]; });
    const double lowest = std::ranges::min(misses), highest = std::ranges::max(misses);
    Eigen::Vector3d plane(scan_quantile(misses, 0.25), 0, 0);
    const auto miss_of = [&](std::uint32_t cell) {
      return heights[cell] - plane.dot(terms_of(cell));
    };
    for (int round = 0; round < 4; ++round) {
      std::ranges::transform(rim, misses.begin(), miss_of);
      const double most = scan_quantile(misses, 0.5) + grid_.cell_size();
      Eigen::Matrix3d normal = Eigen::Vector3d(0, 1, 1).asDiagonal() * double(rim.size());
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      for (const std::uint32_t cell : rim) {
        if (miss_of(cell) > most) continue;
        normal += terms_of(cell) * terms_of(cell).transpose();
        sum += terms_of(cell) * double(heights[cell]);
      }
      plane = normal.ldlt().solve(sum);
    }
    visit_gap(
        start, [&](std::uint32_t cell) { return std::isinf(heights[cell]); },
        [&](std::uint32_t cell) {
          const double distance = std::sqrt(ways_[cell].squared()) * grid_.cell_size();
          heights[cell] = float(std::clamp(plane.dot(terms_of(cell)), lowest, highest));
          relief_.sigmas[cell] = float((highest - lowest) / 2 + unseen_slope * distance);
        });
  }

  // `visit` must make the cell no longer pending.
  void visit_gap(std::uint32_t start, auto is_pending, auto visit) const {
    std::queue<std::uint32_t> frontier({start});
    visit(start);
    flood(frontier, [&](std::uint32_t, std::uint32_t to) {
      if (relief_.bases[to] != HeightBasis::guessed || !is_pending(to)) return false;
      visit(to);
      return true;
    });
  }

  static constexpr float unseen_slope =
      0.1F;  // By which a surface may turn where it has no points.

  Relief& relief_;
  const ReliefGrid& grid_;
  std::span<const std::uint8_t> reaches_;
  double small_cells_;
  std::vector<WayToScan> ways_;
};

}  // namespace

void close_scan_gaps(Relief& relief, std::span<const std::uint8_t> reaches, double small_gap) {
  ScanGaps(relief, reaches, small_gap).close();
}

}  // namespace recto
