#include "host/radiometry/black_border.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>

#include "host/base/stop.hpp"
#include "host/geometry/consensus.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

constexpr int scan_lines = 192;  // Across each edge.
constexpr int black_level = 10, pure_black_level = 4;
constexpr int ringing_px = 16;  // A JPEG's largest block.
constexpr float blend_px = 2;   // The last pixels of the picture are mixed with black.

using Depths = Eigen::Array<double, scan_lines, 1>;
using LineMask = Eigen::Array<bool, scan_lines, 1>;

// From 0 to 255, and negative for a transparent pixel.
int level_of(const std::uint8_t* pixel, PixelFormat format) {
  const auto sample = [&](int channel) -> int {
    if (format.sample_bytes == 1) return pixel[channel];
    return reinterpret_cast<const std::uint16_t*>(pixel)[channel] >> 8;
  };
  if (format.has_alpha() && sample(format.colours()) < 128) return -1;
  return format.colours() == 1 ? sample(0) : (sample(0) + 2 * sample(1) + sample(2)) / 4;
}

// The length of the black run at the start of a line of levels. Ringing is weaker than the step
// that causes it, so the run ends halfway up that step.
template <typename Line>
int black_run(Line line) {
  const auto first = line.begin();
  const auto lit = std::find_if(first, line.end(), [](int level) { return level > black_level; });
  if (lit == line.end()) return int(line.size());
  const auto last = lit + std::min<std::ptrdiff_t>(ringing_px + 2, line.end() - lit);
  const int peak = *std::max_element(lit, last);
  const auto step = std::find_if(lit, last, [&](int level) { return 2 * level >= peak; });
  const int run = int(step - first);
  return std::accumulate(first, step, 0) <= run * std::max(black_level, peak / 8) ? run : 0;
}

int scan_line_at(int line, int length) { return int((line + 0.5) * length / scan_lines); }

[[gnu::flatten]] std::array<Depths, 4> measure_black_runs(int width, int height,
                                                          const ReadRegion& read) {
  constexpr int band_rows = 64;
  std::array<Depths, 4> runs;
  std::vector<std::vector<std::uint8_t>> columns(scan_lines, std::vector<std::uint8_t>(height));
  std::array<int, scan_lines> column_of{};
  for (int i = 0; i < scan_lines; ++i) column_of[i] = scan_line_at(i, width);
  for (int top = 0, next = 0; top < height; top += band_rows) {
    throw_if_stopped();
    const ImageView band = read({0, top, width, std::min(band_rows, height - top)});
    const auto level_at = [&](int x, int y) {
      return std::uint8_t(std::max(level_of(band.at(x, y - top), band.format), 0));
    };
    for (int y = top; y < top + band.height; ++y) {
      for (int i = 0; i < scan_lines; ++i) columns[i][y] = level_at(column_of[i], y);
      for (; next < scan_lines && scan_line_at(next, height) == y; ++next) {
        const auto row = std::views::iota(0, width) |
                         std::views::transform([&](int x) { return level_at(x, y); });
        runs[2][next] = black_run(row);
        runs[3][next] = black_run(std::views::reverse(row));
      }
    }
  }
  for (int i = 0; i < scan_lines; ++i) {
    runs[0][i] = black_run(std::views::all(columns[i]));
    runs[1][i] = black_run(std::views::reverse(columns[i]));
  }
  return runs;
}

// Fits the arc along one edge. Where real black touches the border the runs are longer than the
// arc, but they are never shorter.
class ArcFit {
 public:
  ArcFit(const Depths& runs, int length_px, int across_px)
      : runs_(runs), across_px_(across_px), tolerance_px_(1.2 + 4e-4 * length_px) {
    const Depths along = (Depths::LinSpaced(0, scan_lines - 1) + 0.5) * (2.0 / scan_lines) - 1;
    for (int power = 0; power < terms; ++power) powers_.col(power) = along.pow(power);
    is_usable_ = runs > 0 && runs < deepest_share * across_px;
    if (is_usable_.count() < fewest_lines) return;
    arc_ = best_parabola();
    for (int round = 0; round < 8; ++round) {
      const Depths refitted = fitted_to(on(arc_, 1.5), terms);
      if (cost_of(refitted) <= cost_of(arc_)) arc_ = refitted;
    }
  }

  // `opposite` are the runs from the other edge.
  std::optional<Depths> border(const Depths& opposite) const {
    const LineMask support = on(arc_);
    const auto lines = double(support.count()), span = double((arc_ >= 1).count());
    if (lines < fewest_lines || 10.0 * double(lit_under(arc_)) > span) return std::nullopt;
    if (!(is_lens_arc(support, opposite) && lines >= least_support_share * span) &&
        !is_level_bar(support, opposite)) {
      return std::nullopt;
    }
    return runs_.min(arc_ + slack_share * across_px_).max(arc_);
  }

 private:
  static constexpr int terms = 5, fewest_lines = 10;
  static constexpr double least_support_share = 0.3, no_arc = -1e9;
  // Of the distance between the two edges.
  static constexpr double deepest_share = 0.42, deepest_bar_share = 0.08;
  static constexpr double off_centre_share = 0.05, slack_share = 0.005;

  LineMask on(const Depths& arc, double tolerances = 1) const {
    return is_usable_ && (runs_ - arc).abs() <= tolerances * tolerance_px_;
  }
  Eigen::Index lit_under(const Depths& arc) const {
    return (runs_ < arc - 2 * tolerance_px_).count();
  }

  // Least squares. The ridge keeps the powers above the second tame between the corners.
  Depths fitted_to(const LineMask& lines, int count) const {
    const Eigen::MatrixXd design =
        lines.cast<double>().matrix().asDiagonal() * powers_.leftCols(count);
    Eigen::MatrixXd normal = design.transpose().lazyProduct(design);
    for (int power = 0; power < count; ++power) normal(power, power) += power > 2 ? 1e-3 : 1e-9;
    const auto factors = solve_positive_definite(normal, design.transpose() * runs_.matrix());
    return factors ? Depths(powers_.leftCols(count) * factors->col(0)) : Depths::Constant(no_arc);
  }

  double cost_of(const Depths& arc) const { return double(lit_under(arc) - on(arc).count()); }

  Depths best_parabola() const {
    std::vector<int> usable;
    for (int line = 0; line < scan_lines; ++line) {
      if (is_usable_[line]) usable.push_back(line);
    }
    const auto through = [&](const std::vector<int>& three) {
      LineMask lines = LineMask::Constant(false);
      for (const int index : three) lines[usable[index]] = true;
      return std::array{fitted_to(lines, 3)};
    };
    return consensus<Depths>({.count = int(usable.size()), .size = 3, .most_trials = 400}, through,
                             [&](const Depths& arc) { return cost_of(arc); })[0]
        .model;
  }

  // It is bent, about the middle of the edge, and the opposite edge is as black.
  bool is_lens_arc(const LineMask& support, const Depths& opposite) const {
    const double off_line = std::sqrt(
        support.select(runs_ - fitted_to(support, 2), 0).square().sum() / double(support.count()));
    const Depths parabola = fitted_to(support, 3);
    const double first = parabola[0], last = parabola[scan_lines - 1];
    const double sagitta = (first + last) / 2 - parabola[scan_lines / 2];
    return off_line > 0.4 * tolerance_px_ && std::abs(sagitta) > 2 * tolerance_px_ &&
           std::abs(last - first) < 1.4 * std::abs(sagitta) &&
           10 * (opposite < arc_ - off_centre_share * across_px_).count() < scan_lines;
  }

  // A weak lens leaves bars that are as good as straight, along all of both edges.
  bool is_level_bar(const LineMask& support, const Depths& opposite) const {
    const LineMask on_both = support && (opposite - arc_).abs() <= 2 * tolerance_px_;
    return 5 * on_both.count() >= 4 * scan_lines &&
           arc_.maxCoeff() <= deepest_bar_share * across_px_ &&
           arc_.maxCoeff() - arc_.minCoeff() <= 4 * tolerance_px_;
  }

  const Depths& runs_;
  double across_px_, tolerance_px_;
  Eigen::Matrix<double, scan_lines, terms> powers_;
  LineMask is_usable_;
  Depths arc_ = Depths::Constant(no_arc);
};

}  // namespace

bool has_black_edge(int width, int height, const ReadRegion& read) {
  const auto has_black_run = [&](const Rect& edge) {
    const ImageView pixels = read(edge);
    const int length = int(edge.area()), shortest = std::max(8, length / 200);
    for (int i = 0, run = 0; i < length; ++i) {
      const int level =
          level_of(edge.height == 1 ? pixels.at(i, 0) : pixels.at(0, i), pixels.format);
      run = level >= 0 && level <= pure_black_level ? run + 1 : 0;
      if (run == shortest) return true;
    }
    return false;
  };
  return std::ranges::any_of(std::array{Rect{0, 0, width, 1}, Rect{0, height - 1, width, 1},
                                        Rect{0, 0, 1, height}, Rect{width - 1, 0, 1, height}},
                             has_black_run);
}

BlackBorder::BlackBorder(int width, int height, const ReadRegion& read)
    : width_(float(width)), height_(float(height)) {
  constexpr int smallest_side_px = 64;
  if (std::min(width, height) < smallest_side_px) return;
  const std::array<Depths, 4> runs = measure_black_runs(width, height, read);
  for (int edge = 0; edge < 4; ++edge) {
    const ArcFit fit(runs[edge], edge < 2 ? width : height, edge < 2 ? height : width);
    const std::optional<Depths> depths = fit.border(runs[edge ^ 1]);
    if (!depths) continue;
    const Depths& arc = *depths;
    depths_[edge].assign(arc.begin(), arc.end());
    // The arc goes on beyond its first and last line.
    deepest_[edge] = blend_px + float(std::max({arc.maxCoeff(), 2 * arc[0] - arc[1],
                                                2 * arc[scan_lines - 1] - arc[scan_lines - 2]}));
  }
}

bool BlackBorder::empty() const {
  return std::ranges::all_of(depths_, [](const auto& depths) { return depths.empty(); });
}

bool BlackBorder::is_near_an_arc(float x, float y, float reach) const {
  const std::array inwards{y, height_ - 1 - y, x, width_ - 1 - x};
  for (int edge = 0; edge < 4; ++edge) {
    const std::vector<float>& depths = depths_[edge];
    if (depths.empty()) continue;
    const float line = (edge < 2 ? x / width_ : y / height_) * scan_lines - 0.5F;
    const int before = int(std::clamp<float>(line, 0, scan_lines - 2));
    const float depth =
        depths[before] + (depths[before + 1] - depths[before]) * (line - float(before));
    if (inwards[edge] - reach < depth + blend_px) return true;
  }
  return false;
}

}  // namespace recto
