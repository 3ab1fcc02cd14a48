// A surface, layer or view: its geometry, and the item that joins photos on it.
#pragma once

#include <cstddef>

#include "pipeline/results/relief_result.hpp"

namespace recto {

struct PlaneResult {
  Xyz origin{}, normal{};
  double rms_units = 0;
};

struct MeshResult {
  std::size_t faces = 0, degenerate_faces = 0, repeated_faces = 0, flipped_faces = 0;
};

struct AxisResult {
  Xyz origin{}, direction{}, angle_zero{};
};

struct RevolutionResult {
  AxisResult axis;
  const char* side = "";
  std::optional<double> radius, radius_sigma, shape_rms_units;
  std::vector<std::array<double, 2>> profile;
};

struct UnrolledResult {
  const char* layout = "";
  int width = 0, height = 0;
  double row_step = 0;
  std::optional<double> first_column_deg, column_step_deg;              // Of a rectangle.
  std::optional<double> column_step, inner_radius, middle_deg, spread;  // Of a fan.
  std::optional<std::array<double, 2>> apex_px;
};

// Each kind of surface has some of these.
struct GeometryResult {
  std::optional<std::vector<std::string>> surfaces;  // That a view shows.
  std::optional<Xyz> direction;
  std::optional<std::array<double, 2>> depth;
  std::optional<MeshResult> mesh;
  std::optional<RevolutionResult> revolution;
  std::optional<UnrolledResult> unrolled;
  std::vector<Xyz> perimeter;
  std::vector<std::vector<Xyz>> holes, known_part;
  std::optional<PlaneResult> plane;
  std::optional<ReliefResult> relief;
};

struct MosaicResult {
  std::string kind;
  GeometryResult geometry;
  std::optional<double> pixel_size;
  std::vector<std::string> left_out;
  std::shared_ptr<const TextureResult> texture;  // The work finds it.
};

}  // namespace recto
