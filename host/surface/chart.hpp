// A chart says which point of which surface each texel of an image shows.
//
// A plane, an atlas, an unrolled surface and an orthographic view are all triangles laid on pages,
// so everything that follows is written once. chart_shapes.hpp lays them out.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "host/surface/raster.hpp"

namespace recto {

struct ChartFace {
  int page = 0;
  FlatTriangle px;
  std::array<Eigen::Vector3d, 3> world;
  std::array<double, 3> depth{};  // Where faces overlap, the least depth shows.
  int surface = 0;
  int sheet = 0;
};

// From which side the marks on a sheet are seen.
enum class SheetSide : std::uint8_t { untold, front, back, either };

struct Texel;

struct ChartShape {
  std::vector<Rect> pages;
  std::size_t face_count = 0;
  std::function<ChartFace(std::size_t)> face;
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();  // Of local positions; amid the faces.
  double texel_size = 1;
  int padding_px = 0;  // Texels this near to a face repeat its edge.
  double least_depth = -INFINITY, most_depth = INFINITY;
  // 0 if the pages show each face from the side that is to be textured. Otherwise the faces form
  // this many sheets, each wound one way, and the photos must tell which side is meant.
  int sheet_count = 0;
  // Of an orthophoto. A sheet's front is then the side that it shows, and no back is textured.
  std::optional<Eigen::Vector3d> view_direction;
  std::vector<SheetSide> told_sides;  // For each sheet, or empty.
  // By surface: a convex outline in pixels, beyond which that surface is only a margin. A margin
  // hides nothing but other margins and the backs of surfaces.
  std::map<int, std::vector<Eigen::Vector2d>> known_outlines;
  // If set, it moves a tile's texels off the faces, and may drop some.
  std::function<void(std::vector<Texel>&)> lift;

  SheetSide told_side(int sheet) const {
    return told_sides.empty() ? SheetSide::untold : told_sides[sheet];
  }
};

struct Texel {
  Eigen::Vector3f position;  // From the chart's origin.
  // To the next column and row. Seen from the front, they turn as x and y do in an image.
  Eigen::Vector3f across, down;
  int column, row, sheet;
  std::int16_t page, surface;
};

inline constexpr int chart_tile_px = 256;

class Chart {
 public:
  explicit Chart(ChartShape shape);

  const ChartShape& shape() const { return shape_; }

  // The texels of one tile that show something, row by row. A tile starts at multiples of
  // chart_tile_px. With a `stride` above 1 they are one from each square of that side, unpadded.
  [[nodiscard]] std::vector<Texel> texels(int page, const Rect& tile, int stride = 1) const;

 private:
  std::size_t bin_of(int page, int column, int row) const;

  ChartShape shape_;
  std::vector<std::size_t> first_bin_;  // Of each page.
  std::vector<std::vector<int>> bins_;  // The faces that may touch each tile.
};

// The tiles of an area that starts at a tile's corner, in reading order.
[[nodiscard]] std::vector<Rect> tiles_of(const Rect& area);

}  // namespace recto
