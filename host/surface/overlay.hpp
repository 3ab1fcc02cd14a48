// The vector model and a scale bar, drawn over a view one tile at a time.
//
// Positions are the view's columns and rows; the centre of its top-left pixel is (0, 0).
#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"
#include "kernels/shared/pixels.hpp"

namespace recto {

// How far behind the model a line still shows, as a share of the picture's diagonal.
inline constexpr double usual_behind_share = 0.01;

// The depth with which a line is compared. Its width reaches pixels where a slanting face is nearer
// than under the line itself. `slant` is the change of depth along a row plus that down a column.
inline double hiding_depth(double depth, double slant) { return depth + 2 * slant; }

class Overlay {
 public:
  // Gives a point's column, row and depth. It may bend lines, and jump at a seam.
  using Projection = std::function<Eigen::Vector3d(const Eigen::Vector3d&)>;
  // Whether a line at this column, row and depth is behind the model, or outside the depth range.
  using Hiding = std::function<bool(int, int, double)>;

  Overlay(int width, int height) : width_(width), height_(height) {}

  // The colour is red, green and blue from 0 to 1.
  void add_lines(std::span<const Polyline> lines, const Projection& project,
                 const Eigen::Array3f& colour = {1, 0, 0}, double width_px = 1.5);

  // The parts of the lines so far that draw() would show.
  [[nodiscard]] std::vector<std::vector<Eigen::Vector2d>> visible_parts(
      const Hiding& is_hidden) const;

  // Whether any stroke so far comes near the view.
  [[nodiscard]] bool reaches_view() const;

  // How many rows must be added below a picture for the scale bar to cover none of it.
  [[nodiscard]] static int scale_bar_rows(int width, int height);

  // In the lower left corner: a round length of at most a quarter of the view's width.
  void add_scale_bar(double pixel_size, const std::string& units);

  // `tile` holds the view's pixels from (column, row) on. Tiles may be drawn in parallel, and the
  // result does not depend on how the view is divided.
  void draw(MutableImageView tile, int column, int row, const Hiding& is_hidden = {}) const;

 private:
  struct Stroke {
    Eigen::Vector3d from, to;  // The depth is not a number for what is never hidden.
    Eigen::Array3f colour;
    double radius_px = 0;
    bool has_square_ends = false;
  };

  void add_label(const std::string& text, Eigen::Vector2d corner, double height_px);

  int width_, height_;
  std::vector<Stroke> strokes_;
};

}  // namespace recto
