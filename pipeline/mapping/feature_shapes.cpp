#include "pipeline/mapping/feature_shapes.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/surface/pixel_runs.hpp"
#include "host/surface/raster.hpp"
#include "pipeline/render/warp/coverage.hpp"

namespace recto {
namespace {

// A box of pixels, cut into `side` by `side` cells.
struct BoxCells {
  std::vector<PixelLine> in_cells(std::span<const PixelLine> rings) const {
    std::vector<PixelLine> scaled(rings.begin(), rings.end());
    for (PixelLine& ring : scaled) {
      for (Eigen::Vector2d& corner : ring) corner = (corner - box.min()).array() / size() - 0.5;
    }
    return scaled;
  }

  Eigen::Vector2d in_pixels(const Eigen::Array2d& cell) const {
    return box.min().array() + (cell + 0.5) * size();
  }

  Eigen::Array2d size() const { return box.sizes().array().max(1e-6) / side; }
  Rect whole() const { return {0, 0, side, side}; }

  Eigen::AlignedBox2d box;
  int side = 0;
};

double distance_to(std::span<const PixelLine> rings, const Eigen::Vector2d& point) {
  double least = INFINITY;
  for (const PixelLine& ring : rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Eigen::Vector2d along = ring[(i + 1) % ring.size()] - ring[i], offset = point - ring[i];
      const double share = std::clamp(offset.dot(along) / (along.squaredNorm() + 1e-12), 0.0, 1.0);
      least = std::min(least, (offset - share * along).norm());
    }
  }
  return least;
}

}  // namespace

Eigen::AlignedBox2d box_of(std::span<const PixelLine> rings) {
  Eigen::AlignedBox2d box;
  for (const PixelLine& ring : rings) {
    for (const Eigen::Vector2d& corner : ring) box.extend(corner);
  }
  return box;
}

Eigen::Vector2d middle_of(const PixelLine& line) {
  double rest = 0;
  for (std::size_t i = 1; i < line.size(); ++i) rest += (line[i] - line[i - 1]).norm() / 2;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Eigen::Vector2d along = line[i] - line[i - 1];
    if (rest < along.norm()) return line[i - 1] + rest * along.normalized();
    rest -= along.norm();
  }
  return line[0];
}

Eigen::Vector2d point_inside(std::span<const PixelLine> rings) {
  const BoxCells cells{box_of(rings), 41};
  Eigen::Vector2d best = rings[0][0];
  double most = 0;
  for_each_span_inside(cells.in_cells(rings), cells.whole(), [&](int row, const ColumnSpan& span) {
    const Eigen::Vector2d middle =
        cells.in_pixels({(span.first + span.last - 1) / 2.0, double(row)});
    // Of places with equal room, the most central wins.
    const double room = distance_to(rings, middle) / (1 + 1e-3 * std::abs(row - cells.side / 2));
    if (room > most) std::tie(most, best) = std::pair(room, middle);
  });
  return best;
}

void borrow_depths(const FinishedImage& image, Polyline& line) {
  if (!image.has_depth || image.layout.kind == FlatLayout::Kind::unrolled) return;
  const auto spot_of = [&](const Eigen::Vector3d& point) {
    return image.spot_at(image.pixel_of(point));
  };
  const auto first = std::ranges::find_if(line, &Spot::is_known, spot_of);
  if (first == line.end()) return;
  const bool is_closed = line.front() == line.back();
  Eigen::Vector3d last = *first;
  for (Eigen::Vector3d& corner : line) {
    const Spot spot = spot_of(corner);
    if (spot.is_known()) last = corner;
    corner += spot.normal * spot.normal.dot(last - corner);
  }
  if (is_closed) line.back() = line.front();
}

double repeated_share(std::span<const std::span<const PixelLine>> areas) {
  if (areas.size() < 2) return 0;
  BoxCells cells{.side = 4096};
  for (const auto& rings : areas) cells.box.extend(box_of(rings));
  PixelRuns covered(cells.side, cells.side);
  double sum = 0;
  for (const auto& rings : areas) {
    throw_if_stopped();
    for_each_span_inside(cells.in_cells(rings), cells.whole(),
                         [&](int row, const ColumnSpan& span) {
                           covered.add(row, span.first, span.last);
                           sum += span.last - span.first;
                         });
  }
  const double share = 1 - covered.share_of_image() * cells.whole().area() / sum;
  // Neighbours with a common edge may share a cell through rounding.
  return share > 1e-4 ? share : 0;
}

void for_each_span_inside(std::span<const PixelLine> rings, const Rect& tile,
                          const std::function<void(int, const ColumnSpan&)>& visit) {
  const Eigen::AlignedBox2d box = box_of(rings);
  const int top = first_whole_from(box.min().y(), tile.y, tile.bottom());
  const int bottom = first_whole_from(box.max().y(), tile.y, tile.bottom());
  if (top >= bottom || box.max().x() < tile.x || box.min().x() > tile.right()) return;
  std::vector<Ring> perimeter;
  for (const PixelLine& ring : rings) {
    Ring& corners = perimeter.emplace_back();
    for (const Eigen::Vector2d& corner : ring) corners.push_back({corner.x(), corner.y()});
  }
  const auto [spans, starts] = perimeter_spans(perimeter, {tile.x, top, tile.width, bottom - top});
  for (int row = top; row < bottom; ++row) {
    for (int i = starts[row - top]; i < starts[row - top + 1]; ++i) visit(row, spans[i]);
  }
}

}  // namespace recto
