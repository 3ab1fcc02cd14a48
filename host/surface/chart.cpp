#include "host/surface/chart.hpp"

#include <Eigen/Geometry>
#include <utility>

#include "host/base/stop.hpp"
#include "host/surface/mesh.hpp"

namespace recto {
namespace {

// A face that a view sees nearly edge-on would otherwise be filtered over its whole depth.
constexpr double longest_step_texels = 8;
constexpr double least_area_px2 = 1e-9;

Rect pixels_near(const FlatTriangle& px, int reach, const Rect& clip) {
  const Eigen::Array2d low = px[0].cwiseMin(px[1]).cwiseMin(px[2]).array() - reach;
  const Eigen::Array2d high = px[0].cwiseMax(px[1]).cwiseMax(px[2]).array() + reach + 1;
  const int x = first_whole_from(low.x(), clip.x, clip.right());
  const int y = first_whole_from(low.y(), clip.y, clip.bottom());
  return {x, y, int(std::clamp<double>(high.x(), clip.x, clip.right())) - x,
          int(std::clamp<double>(high.y(), clip.y, clip.bottom())) - y};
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

// What the texels of one face have in common.
class Facet {
 public:
  Facet(const ChartFace& face, const ChartShape& shape) : position_(face.px, face.world) {
    position_.at_anchor -= shape.origin;
    const auto bounded = [&](Eigen::Vector3d step) -> Eigen::Vector3f {
      const double longest = longest_step_texels * shape.texel_size;
      if (step.squaredNorm() > longest * longest) step *= longest / step.norm();
      return step.cast<float>();
    };
    const bool shows_back =
        shape.sheet_count > 0 && !shape.view_direction && twice_area(face.px) > 0;
    across_ = bounded(position_.by_x * (shows_back ? -1 : 1));
    down_ = bounded(position_.by_y);
    sheet_ = face.sheet;
    page_ = std::int16_t(face.page);
    surface_ = std::int16_t(face.surface);
  }

  // The texel shows the face's point at `px`, which for padding is not its own place.
  void fill(Texel& texel, int column, int row, const Eigen::Vector2d& px) const {
    texel.position = position_.at(px.x(), px.y()).cast<float>();
    texel.across = across_;
    texel.down = down_;
    texel.column = column;
    texel.row = row;
    texel.sheet = sheet_;
    texel.page = page_;
    texel.surface = surface_;
  }

 private:
  Ramp<Eigen::Vector3d> position_;
  Eigen::Vector3f across_, down_;
  int sheet_;
  std::int16_t page_, surface_;
};

// The part of a tile from its first texel on that lies in the middle of a square of `stride`.
Rect from_first_texel(const Rect& tile, int stride) {
  const auto skipped = [&](int start, int length) {
    return std::min(length, (stride / 2 - start % stride + stride) % stride);
  };
  const int left = skipped(tile.x, tile.width), top = skipped(tile.y, tile.height);
  return {tile.x + left, tile.y + top, tile.width - left, tile.height - top};
}

// The texels of one tile, which each face writes as it is drawn. Nothing is kept of the faces, as a
// fine mesh may have millions in one tile.
class TileRaster {
 public:
  TileRaster(const ChartShape& shape, const Rect& tile, int stride)
      : shape_(shape),
        area_(from_first_texel(tile, stride)),
        stride_(stride),
        columns_(parts_of(area_.width, stride)),
        texels_(std::size_t(columns_) * parts_of(area_.height, stride)),
        ranks_(texels_.size(), vacant) {}

  [[gnu::flatten]] void draw(int index) {
    const ChartFace face = shape_.face(index);
    const Ramp<double> depth(face.px, face.depth);
    const auto outline = shape_.known_outlines.find(face.surface);
    const bool has_margin = outline != shape_.known_outlines.end();
    if (has_margin) margins_.resize(ranks_.size());
    std::optional<Facet> facet;
    const auto draw_span = [&](int row, int first, int last) {
      const auto [least, most] = has_margin ? columns_within(outline->second, row)
                                            : std::pair<double, double>(first, last);
      const int skipped = steps_to(first - area_.x);
      int cell = steps_to(row - area_.y) * columns_ + skipped;
      for (int column = area_.x + skipped * stride_; column < last; column += stride_, ++cell) {
        const double here = depth.at(column, row);
        if (here < shape_.least_depth || here > shape_.most_depth) continue;
        if (has_margin && (column < least || column > most)) {
          if (here < margins_[cell].depth && shape_.told_side(face.sheet) != SheetSide::back)
            margins_[cell] = {here, index};
        } else if (here < ranks_[cell]) {
          if (!facet) facet.emplace(face, shape_);
          ranks_[cell] = here;
          facet->fill(texels_[cell], column, row, {column, row});
        }
      }
    };
    for_each_span(face.px, area_, draw_span, stride_);
  }

  // Once all faces are drawn.
  void fill_in_margins() {
    std::optional<Facet> facet;
    for (int cell = 0, face = -1; cell < std::ssize(margins_); ++cell) {
      const Margin& margin = margins_[cell];
      if (margin.depth >= ranks_[cell]) continue;
      if (ranks_[cell] != vacant && shape_.told_side(texels_[cell].sheet) != SheetSide::back)
        continue;
      if (std::exchange(face, margin.face) != margin.face || !facet)
        facet.emplace(shape_.face(face), shape_);
      const int column = area_.x + cell % columns_ * stride_;
      const int row = area_.y + cell / columns_ * stride_;
      ranks_[cell] = margin.depth;
      facet->fill(texels_[cell], column, row, {column, row});
    }
  }

  // Once all faces are drawn, with a stride of 1. False if nothing is left to pad.
  bool start_padding() {
    for (int y = 0, cell = 0; y < area_.height; ++y) {
      for (int x = 0; x < area_.width; ++x, ++cell) {
        if (ranks_[cell] == vacant) {
          open_blocks_[y / block_px] |= std::uint64_t{1} << (x / block_px);
        } else {
          ranks_[cell] = -1;
        }
      }
    }
    return open_blocks_ != Blocks{};
  }

  [[gnu::flatten]] void pad(int index) {
    const ChartFace face = shape_.face(index);
    const Rect near = pixels_near(face.px, shape_.padding_px, area_);
    if (near.empty() || !meets_open_block(near)) return;
    const Facet facet(face, shape_);
    for (int row = near.y; row < near.bottom(); ++row) {
      for (int column = near.x; column < near.right(); ++column) {
        const int cell = (row - area_.y) * columns_ + column - area_.x;
        if (ranks_[cell] < 0) continue;
        const Eigen::Vector2d point(column, row), nearest = nearest_on_edges(face.px, point);
        const double distance = (nearest - point).norm();
        if (distance > shape_.padding_px || distance >= ranks_[cell]) continue;
        ranks_[cell] = distance;
        facet.fill(texels_[cell], column, row, nearest);
      }
    }
  }

  std::vector<Texel> texels() && {
    std::size_t count = std::ranges::find(ranks_, vacant) - ranks_.begin();
    for (std::size_t cell = count; cell < ranks_.size(); ++cell) {
      if (ranks_[cell] != vacant) texels_[count++] = texels_[cell];
    }
    texels_.resize(count);
    return std::move(texels_);
  }

 private:
  static constexpr double vacant = INFINITY;
  static constexpr int block_px = chart_tile_px / 64;
  using Blocks = std::array<std::uint64_t, 64>;  // A bit for each.

  struct Margin {
    double depth = vacant;
    int face = -1;
  };

  int steps_to(int offset_px) const {
    return stride_ > 1 ? parts_of(offset_px, stride_) : offset_px;
  }

  bool meets_open_block(const Rect& near) const {
    const int left = (near.x - area_.x) / block_px, top = (near.y - area_.y) / block_px;
    const int right = (near.right() - 1 - area_.x) / block_px;
    std::uint64_t open = 0;
    for (int y = top; y * block_px < near.bottom() - area_.y; ++y) open |= open_blocks_[y];
    return (open << (63 - right) >> (63 - right + left)) != 0;
  }

  const ChartShape& shape_;
  Rect area_;
  int stride_, columns_;
  std::vector<Texel> texels_;
  // The depth of each texel. While padding, its distance from its face, or -1 if it is on one.
  std::vector<double> ranks_;
  std::vector<Margin> margins_;
  Blocks open_blocks_{};  // Those with a texel that no face covers.
};

}  // namespace

[[gnu::flatten]] Chart::Chart(ChartShape shape) : shape_(std::move(shape)) {
  for (const Rect& page : shape_.pages) {
    first_bin_.push_back(bins_.size());
    bins_.resize(bins_.size() + std::size_t(parts_of(page.width, chart_tile_px)) *
                                    parts_of(page.height, chart_tile_px));
  }
  for (std::size_t index = 0; index < shape_.face_count; ++index) {
    if (index % faces_between_polls == 0) throw_if_stopped();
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
  TileRaster raster(shape_, tile, stride);
  const auto for_each_face = [&](auto visit) {
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if (i % faces_between_polls == 0) throw_if_stopped();
      visit(faces[i]);
    }
  };
  for_each_face([&](int face) { raster.draw(face); });
  raster.fill_in_margins();
  if (stride == 1 && shape_.padding_px > 0 && raster.start_padding())
    for_each_face([&](int face) { raster.pad(face); });
  std::vector<Texel> texels = std::move(raster).texels();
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
