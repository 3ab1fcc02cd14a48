// The lengths and areas of what is drawn on a finished image, and what they cross.
#include <Eigen/Geometry>
#include <algorithm>

#include "host/surface/raster.hpp"
#include "pipeline/elements/image_ground.hpp"

namespace recto {
namespace {

constexpr double most_line_samples = 4096, most_area_samples = 65536;
constexpr double steep_slope = 3;  // A steeper face, at 72 degrees, is the side of a step.
constexpr double least_step_px = 4;
constexpr double least_empty_share = 0.005;  // An outline that follows the image's edge has less.

// Follows the heights along a line of samples, and keeps the largest rise of a steep stretch.
class StepSearch {
 public:
  // `height` may be unknown. `run` is the distance from the last sample, as the image shows it.
  void add(double height, double run) {
    run_ += run;
    if (std::isnan(height)) return;
    const double change = height - last_;
    const bool is_steep = std::abs(change) > steep_slope * run_;
    rise_ = !is_steep ? 0 : change * rise_ > 0 ? rise_ + change : change;
    largest = std::max(largest, std::abs(rise_));
    last_ = height;
    run_ = 0;
  }

  double largest = 0;

 private:
  double last_ = NAN, run_ = 0, rise_ = 0;
};

struct Sampled {
  Sampled() = default;
  Sampled(ImageGround& ground, const Eigen::Vector2d& px) : spot(ground.spot_at(px)) {
    if (spot.is_known())
      height = spot.normal.dot(spot.position - ground.frame.point_at(px).position);
  }

  Spot spot;
  double height = NAN;
};

// Rough masonry and the noise of a relief are no steps.
void state_crossings(const FinishedImage& image, double empty_share, double step, Extent& extent) {
  if (empty_share >= least_empty_share) extent.empty_share = empty_share;
  if (step >
      std::max(least_step_px * image.pixel_size.maxCoeff(), 2 * image.error_units.value_or(0)))
    extent.step = step;
}

double length_on(const ImageFrame& frame, const Eigen::Vector2d& from, const Eigen::Vector2d& to) {
  const int parts = frame.is_unrolled() ? std::clamp(int((to - from).norm()), 1, 512) : 1;
  double length = 0;
  Eigen::Vector3d last = frame.point_at(from).position;
  for (int i = 1; i <= parts; ++i) {
    const Eigen::Vector3d next = frame.point_at(from + (to - from) * i / parts).position;
    length += (next - last).norm();
    last = next;
  }
  return length;
}

// Of signed triangles about the first corner. Each is cut up, as a dome's scale changes over it.
double area_on(const ImageFrame& frame, const PixelLine& ring) {
  const int parts = frame.is_unrolled() ? 32 : 1;
  double area = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    const Eigen::Vector2d u = (ring[i - 1] - ring[0]) / parts, v = (ring[i] - ring[0]) / parts;
    double scales = 0;
    for (int a = 0; a < parts; ++a) {
      for (int b = 0; a + b < parts; ++b) {
        const Eigen::Vector2d corner = ring[0] + a * u + b * v;
        scales += frame.pixel_area_at(corner + (u + v) / 3);
        if (a + b + 1 < parts) scales += frame.pixel_area_at(corner + 2 * (u + v) / 3);
      }
    }
    area += twice_area({Eigen::Vector2d::Zero(), u, v}) / 2 * scales;
  }
  return std::abs(area);
}

using Edge = std::array<Eigen::Vector2d, 2>;

// Each runs downwards, and they are sorted by their tops.
std::vector<Edge> edges_of(std::span<const PixelLine> rings) {
  std::vector<Edge> edges;
  for (const PixelLine& ring : rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      Edge& edge = edges.emplace_back(Edge{ring[i], ring[(i + 1) % ring.size()]});
      if (edge[0].y() > edge[1].y()) std::swap(edge[0], edge[1]);
    }
  }
  std::ranges::sort(edges, {}, [](const Edge& edge) { return edge[0].y(); });
  return edges;
}

bool any_cross(std::span<const Edge> edges) {
  // Corners that come back from world coordinates touch an edge only to within rounding.
  const auto splits = [](const Edge& edge, const Edge& other) {
    const auto [low, high] = std::minmax(
        {twice_area({edge[0], edge[1], other[0]}), twice_area({edge[0], edge[1], other[1]})});
    return std::min(-low, high) > 1e-3 * (edge[1] - edge[0]).norm();
  };
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (std::size_t k = i + 1; k < edges.size() && edges[k][0].y() <= edges[i][1].y(); ++k) {
      if (splits(edges[i], edges[k]) && splits(edges[k], edges[i])) return true;
    }
  }
  return false;
}

// Where the edges cross a row, from the left.
std::vector<double> crossings_of(std::span<const Edge> edges, double y) {
  std::vector<double> crossings;
  for (const auto& [from, to] : edges) {
    if (from.y() <= y && y < to.y())
      crossings.push_back(std::lerp(from.x(), to.x(), (y - from.y()) / (to.y() - from.y())));
  }
  std::ranges::sort(crossings);
  return crossings;
}

bool is_within(std::span<const double> crossings, double x) {
  return (std::ranges::upper_bound(crossings, x) - crossings.begin()) % 2 == 1;
}

// What a grid of samples over an area finds.
struct AreaSamples {
  AreaSamples(ImageGround& ground, std::span<const Edge> edges, double area_px) {
    Eigen::AlignedBox2d box;
    for (const Edge& edge : edges) box.extend(edge[0]).extend(edge[1]);
    const double stride = std::ceil(std::max(
        {std::sqrt(area_px / most_area_samples), box.sizes().maxCoeff() / most_line_samples, 1.0}));
    const Eigen::Vector2d first = (box.min().array() + (stride - 1) / 2).ceil();
    const Eigen::Array2i size = ((box.max() - first).array() / stride + 1).cast<int>();
    const double run = stride * pixel_size_of(ground.frame.grid());
    std::vector<StepSearch> columns(size.x());
    std::vector<Sampled> above(size.x());
    for (int row = 0; row < size.y(); ++row) {
      const std::vector<double> crossings = crossings_of(edges, first.y() + row * stride);
      StepSearch along;
      for (int column = 0; column < size.x(); ++column) {
        const Eigen::Vector2d px = first + stride * Eigen::Vector2d(column, row);
        const bool is_inside = is_within(crossings, px.x());
        const Sampled here = is_inside ? Sampled(ground, px) : Sampled();
        along.add(here.height, run);
        columns[column].add(here.height, run);
        if (is_inside) count(here.spot);
        // The row's earlier samples have replaced those above them.
        if (column > 0 &&
            !std::isnan(here.height + above[column].height + above[column - 1].height)) {
          const Eigen::Vector3d& point = here.spot.position;
          sloping += (above[column].spot.position - point)
                         .cross(above[column - 1].spot.position - point)
                         .norm();
          level += stride * stride * ground.frame.pixel_area_at(px);
        }
        above[column] = here;
      }
      step = std::max(step, along.largest);
    }
    for (const StepSearch& column : columns) step = std::max(step, column.largest);
  }

  void count(const Spot& spot) {
    ++all;
    empty += spot.basis == Spot::Basis::empty ? 1 : 0;
    unknown += spot.is_known() ? 0 : 1;
  }

  double all = 0, empty = 0, unknown = 0, step = 0;
  double sloping = 0, level = 0;  // The same cells' area in space, and as the image shows it.
};

}  // namespace

Extent FinishedImage::measure_line(const PixelLine& corners) const {
  Extent extent;
  double length_px = 0, in_space = 0;
  for (std::size_t i = 1; i < corners.size(); ++i) {
    extent.length += length_on(ground_->frame, corners[i - 1], corners[i]);
    length_px += (corners[i] - corners[i - 1]).norm();
    const Spot from = spot_at(corners[i - 1]), to = spot_at(corners[i]);
    in_space += from.is_known() && to.is_known() ? (to.position - from.position).norm() : NAN;
  }
  if (!(length_px > 0) || !std::isfinite(length_px)) {
    extent.empty_share =
        !corners.empty() && spot_at(corners[0]).basis == Spot::Basis::empty ? 1 : 0;
    return extent;
  }
  if (has_depth && !std::isnan(in_space)) extent.length_in_space = in_space;

  const double stride = std::max(1.0, length_px / most_line_samples);
  StepSearch steps;
  double all_px = 0, empty_px = 0;
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const Eigen::Vector2d along = corners[i] - corners[i - 1];
    const int parts = std::max(1, int(along.norm() / stride));
    for (int part = 0; part < parts; ++part) {
      const Sampled here(*ground_, corners[i - 1] + along * (part + 0.5) / parts);
      const double part_px = along.norm() / parts;
      steps.add(here.height, std::max(1.0, part_px) * pixel_size.x());
      all_px += part_px;
      if (here.spot.basis == Spot::Basis::empty) empty_px += part_px;
    }
  }
  state_crossings(*this, empty_px / all_px, steps.largest, extent);
  return extent;
}

Extent FinishedImage::measure_area(std::span<const PixelLine> rings) const {
  Extent extent;
  const auto is_ring = [](const PixelLine& ring) {
    return ring.size() > 2 &&
           std::ranges::all_of(ring, [](const Eigen::Vector2d& px) { return px.norm() < 1e12; });
  };
  if (rings.empty() || !std::ranges::all_of(rings, is_ring)) return extent;
  const PixelLine& outline = rings[0];
  for (std::size_t i = 0; i < outline.size(); ++i)
    extent.length += length_on(ground_->frame, outline[i], outline[(i + 1) % outline.size()]);
  const std::vector<Edge> edges = edges_of(rings);
  double area = area_on(ground_->frame, outline);
  bool is_simple = !any_cross(edges);
  for (std::size_t hole = 1; hole < rings.size(); ++hole) {
    area -= area_on(ground_->frame, rings[hole]);
    // A hole lies within the outline, and in no other hole.
    std::vector<PixelLine> others(rings.begin(), rings.end());
    others.erase(others.begin() + std::ptrdiff_t(hole));
    const std::vector<Edge> around = edges_of(others);
    is_simple &= std::ranges::any_of(rings[hole], [&](const Eigen::Vector2d& px) {
      return is_within(crossings_of(around, px.y()), px.x());
    });
  }
  if (!is_simple) return extent;
  extent.area = area;

  AreaSamples samples(*ground_, edges, std::max(area, 0.0) / pixel_size.prod());
  if (samples.all == 0) samples.count(spot_at(outline[0]));
  state_crossings(*this, samples.empty / samples.all, samples.step, extent);
  if (has_depth && extent.step == 0 && samples.unknown < least_empty_share * samples.all &&
      samples.level > 0)
    extent.area_in_space = area * samples.sloping / samples.level;
  return extent;
}

}  // namespace recto
