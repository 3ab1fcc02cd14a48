// Drawings for CAD, as complete DXF files: R2000, or R2004 where a layer has a true colour.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

// One line of text, by default in the XY plane.
struct DxfLabel {
  std::string text;
  Eigen::Vector3d at;  // Its lower left corner, or its middle if it is centred.
  double height = 0;
  bool is_centred = false;
  Eigen::Vector3d right = Eigen::Vector3d::UnitX(), to_viewer = Eigen::Vector3d::UnitZ();
};

// Parallel lines that fill a flat outline, but not its holes.
struct DxfHatch {
  std::vector<Polyline> rings;  // They do not repeat their first corners.
  double spacing = 0, angle_deg = 45;
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
};

// A point, in a circle so that it shows.
struct DxfPin {
  Eigen::Vector3d at;
  double radius = 0;
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
};

struct DxfLayer {
  // What CAD forbids in a layer's name becomes "_", and a name that is then taken gets a number.
  std::string name;
  std::vector<Polyline> lines;
  std::vector<DxfLabel> labels;
  bool is_faint = false;
  std::optional<std::array<std::uint8_t, 3>> colour;
  std::vector<DxfHatch> hatches;
  std::vector<DxfPin> pins;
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

// The drawing opens with the image in view, square on. Any layers are drawn as on a sheet.
[[nodiscard]] std::string dxf_of_image(const DxfImage& image, const std::string& units,
                                       std::span<const DxfLayer> layers = {});

}  // namespace recto
