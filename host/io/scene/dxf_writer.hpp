// Drawings for CAD, as complete DXF R2000 files in the survey's coordinates.
#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

// One line of text in the XY plane.
struct DxfLabel {
  std::string text;
  Eigen::Vector2d lower_left;
  double height = 0;
};

struct DxfLayer {
  std::string name;  // What CAD forbids in a layer's name becomes "_".
  std::vector<Polyline> lines;
  std::vector<DxfLabel> labels;
  bool is_faint = false;
};

// The centre of pixel (column, row) is at origin + column * x_step + row * y_step.
struct DxfImage {
  std::string file;  // Relative to the drawing.
  int width = 0, height = 0;
  Eigen::Vector3d origin, x_step, y_step;
};

// Each line is a 3D polyline.
[[nodiscard]] std::string dxf_of_lines(std::span<const DxfLayer> layers, const std::string& units);

// Each line is a 2D polyline of its X and Y. The drawing opens from above.
[[nodiscard]] std::string dxf_of_sheet(std::span<const DxfLayer> layers, const std::string& units);

// The drawing opens with the image in view, square on.
[[nodiscard]] std::string dxf_of_image(const DxfImage& image, const std::string& units);

}  // namespace recto
