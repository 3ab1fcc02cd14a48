#include "host/surface/chart.hpp"

#include <Eigen/Geometry>
#include <utility>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// A face that a view sees nearly edge-on would otherwise be filtered over its whole depth.
constexpr double longest_step_texels = 8;
constexpr double least_area_px2 = 1e-9;
constexpr int recent_facets = 1021;

Rect pixels_near(const FlatTriangle& px, int reach, const Rect& clip) {
  const Eigen::Array2d first(clip.x, clip.y), end(clip.right(), clip.bottom());
  const Eigen::Array2d low = px[0].cwiseMin(px[1]).cwiseMin(px[2]).array() - reach;
  const Eigen::Array2d high = px[0].cwiseMax(px[1]).cwiseMax(px[2]).array() + reach + 1;
  const Eigen::Array2i from = low.max(first).min(end).ceil().cast<int>();
  const Eigen::Array2i size = high.max(first).min(end).cast<int>() - from;
  return {from.x(), from.y(), size.x(), size.y()};
}

Eigen::Vector2d nearest_on_edges(const FlatTriangle& px, const Eigen::Vector2d& point) {
  Eigen::Vector2d nearest = px[0];
  for (int i = 0; i < 3; ++i) {
    const Eigen::Vector2d edge = px[(i + 1) % 3] - px[i];
    const Eigen::Vector2d foot =
        px[i] + edge * std::clamp(edge.dot(point - px[i]) / edge.squaredNorm(), 0.0, 1.0);
    if ((foot - point).squaredNorm() < (nearest - point).squaredNorm()) nearest = foot;
  }
  return nearest;
}

// The least and the greatest column of a convex outline along a row.
std::pair<double, double> columns_within(const std::vector<Eigen::Vector2d>& outline, int row) {
  double least = INFINITY, most = -INFINITY;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Eigen::Vector2d &from = outline[i], &to = outline[(i + 1) % outline.size()];
    if ((from.y() <= row) == (to.y() <= row)) continue;
    const double column = std::lerp(from.x(), to.x(), (row - from.y()) / (to.y() - from.y()));
    least = std::min(least, column);
    most = std::max(most, column);
  }
  return {least, most};
}

// Which face each texel of one tile belongs to. Nothing is kept of the faces, as a fine mesh may
// have millions in one tile.
class TileRaster {
 public:
  TileRaster(const ChartShape& shape, const Rect& tile)
      : shape_(shape), tile_(tile), cells_(tile.area()), recent_(recent_facets) {}

  void draw(int index) {
    throw_if_stopped();
    const ChartFace face = shape_.face(index);
    const Ramp<double> depth(face.px, face.depth);
    const auto outline = shape_.known_outlines.find(face.surface);
    const bool has_margin = outline != shape_.known_outlines.end();
    if (has_margin) margins_.resize(cells_.size());
    for_each_span(face.px, tile_, [&](int row, int first, int last) {
      const auto [least, most] = has_margin ? columns_within(outline->second, row)
                                            : std::pair<double, double>(first, last);
      for (int column = first; column < last; ++column) {
        const double here = depth.at(column, row);
        const bool is_margin = column < least || column > most;
        if (is_margin && shape_.told_side(face.sheet) == SheetSide::back) continue;
        Cell& cell = (is_margin ? margins_ : cells_)[index_of(column, row)];
        if (here >= cell.rank || here < shape_.least_depth || here > shape_.most_depth) continue;
        cell = {here, index};
      }
    });
  }

  // Once all faces are drawn.
  void fill_in_margins() {
    for (std::size_t i = 0; i < margins_.size(); ++i) {
      Cell& cell = cells_[i];
      if (margins_[i].rank >= cell.rank) continue;
      if (cell.face < 0 || shape_.told_side(facet_at(cell.face).model.sheet) == SheetSide::back)
        cell = margins_[i];
    }
  }

  bool is_full() const {
    return std::ranges::none_of(cells_, [](const Cell& cell) { return cell.face < 0; });
  }

  // Once all faces are drawn.
  void pad(int index) {
    throw_if_stopped();
    const FlatTriangle px = shape_.face(index).px;
    const Rect near = pixels_near(px, shape_.padding_px, tile_);
    for (int row = near.y; row < near.bottom(); ++row) {
      for (int column = near.x; column < near.right(); ++column) {
        Cell& cell = cell_at(column, row);
        if (cell.face >= 0 && !cell.is_padding) continue;
        const Eigen::Vector2d point(column, row);
        const double distance = (nearest_on_edges(px, point) - point).norm();
        if (distance <= shape_.padding_px && distance < cell.rank) cell = {distance, index, true};
      }
    }
  }

  std::vector<Texel> texels(int stride) {
    const auto first_from = [&](int start) {
      return start + (stride / 2 - start % stride + stride) % stride;
    };
    std::vector<Texel> texels;
    for (int row = first_from(tile_.y); row < tile_.bottom(); row += stride) {
      for (int column = first_from(tile_.x); column < tile_.right(); column += stride) {
        const Cell& cell = cell_at(column, row);
        if (cell.face < 0) continue;
        if (texels.empty()) texels.reserve(tile_.area() / stride / stride);
        const Facet& facet = facet_at(cell.face);
        Eigen::Vector2d at(column, row);
        if (cell.is_padding) at = nearest_on_edges(facet.px, at);
        Texel& texel = texels.emplace_back(facet.model);
        texel.position = facet.position.at(at.x(), at.y()).cast<float>();
        texel.column = column;
        texel.row = row;
      }
    }
    return texels;
  }

 private:
  struct Cell {
    double rank = INFINITY;  // The face's depth, or for padding its distance.
    int face = -1;
    bool is_padding = false;
  };
  struct Facet {
    FlatTriangle px;
    Ramp<Eigen::Vector3d> position;
    Texel model;
  };

  int index_of(int column, int row) const {
    return (row - tile_.y) * tile_.width + column - tile_.x;
  }
  Cell& cell_at(int column, int row) { return cells_[index_of(column, row)]; }

  // Neighbouring rows mostly meet the same faces.
  const Facet& facet_at(int face) {
    std::optional<std::pair<int, Facet>>& slot = recent_[face % recent_.size()];
    if (!slot || slot->first != face) slot.emplace(face, facet_of(shape_.face(face)));
    return slot->second;
  }

  Facet facet_of(const ChartFace& face) const {
    Ramp<Eigen::Vector3d> position(face.px, face.world);
    position.at_anchor -= shape_.origin;
    const auto bounded = [&](const Eigen::Vector3d& step) -> Eigen::Vector3f {
      const double longest = longest_step_texels * shape_.texel_size;
      return (step * std::min(1.0, longest / step.norm())).cast<float>();
    };
    const bool shows_back =
        shape_.sheet_count > 0 && !shape_.view_direction && twice_area(face.px) > 0;
    return {face.px,
            position,
            {Eigen::Vector3f::Zero(), bounded(position.by_x * (shows_back ? -1 : 1)),
             bounded(position.by_y), 0, 0, face.sheet, std::int16_t(face.page),
             std::int16_t(face.surface)}};
  }

  const ChartShape& shape_;
  Rect tile_;
  std::vector<Cell> cells_, margins_;
  std::vector<std::optional<std::pair<int, Facet>>> recent_;
};

}  // namespace

Chart::Chart(ChartShape shape) : shape_(std::move(shape)) {
  for (const Rect& page : shape_.pages) {
    first_bin_.push_back(bins_.size());
    bins_.resize(bins_.size() + std::size_t(parts_of(page.width, chart_tile_px)) *
                                    parts_of(page.height, chart_tile_px));
  }
  for (std::size_t index = 0; index < shape_.face_count; ++index) {
    throw_if_stopped();
    const ChartFace face = shape_.face(index);
    if (!(std::abs(twice_area(face.px)) > least_area_px2)) continue;
    const Rect near = pixels_near(face.px, shape_.padding_px, shape_.pages[face.page]);
    if (near.empty()) continue;
    for (int y = near.y - near.y % chart_tile_px; y < near.bottom(); y += chart_tile_px) {
      for (int x = near.x - near.x % chart_tile_px; x < near.right(); x += chart_tile_px) {
        bins_[bin_of(face.page, x, y)].push_back(int(index));
      }
    }
  }
}

std::size_t Chart::bin_of(int page, int column, int row) const {
  return first_bin_[page] + column / chart_tile_px +
         std::size_t(row / chart_tile_px) * parts_of(shape_.pages[page].width, chart_tile_px);
}

std::vector<Texel> Chart::texels(int page, const Rect& tile, int stride) const {
  const std::vector<int>& faces = bins_[bin_of(page, tile.x, tile.y)];
  if (faces.empty()) return {};
  TileRaster raster(shape_, tile);
  for (const int face : faces) raster.draw(face);
  raster.fill_in_margins();
  if (stride == 1 && shape_.padding_px > 0 && !raster.is_full()) {
    for (const int face : faces) raster.pad(face);
  }
  std::vector<Texel> texels = raster.texels(stride);
  if (shape_.lift) shape_.lift(texels);
  return texels;
}

std::vector<Rect> tiles_of(const Rect& area) {
  std::vector<Rect> tiles;
  for (int y = area.y; y < area.bottom(); y += chart_tile_px) {
    for (int x = area.x; x < area.right(); x += chart_tile_px) {
      tiles.push_back({x, y, std::min(chart_tile_px, area.right() - x),
                       std::min(chart_tile_px, area.bottom() - y)});
    }
  }
  return tiles;
}

}  // namespace recto
