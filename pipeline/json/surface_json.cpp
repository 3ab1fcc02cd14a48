#include "pipeline/json/results.hpp"
#include "pipeline/results/surface_result.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

JSON_STRUCT(PlaneResult, origin, normal, rms_units)
JSON_STRUCT(MeshResult, faces, degenerate_faces, repeated_faces, flipped_faces)
JSON_STRUCT(AxisResult, origin, direction, angle_zero)
JSON_STRUCT(RevolutionResult, axis, side, radius, radius_sigma, shape_rms_units, profile)
JSON_STRUCT(UnrolledResult, layout, width, height, first_column_deg, column_step_deg, column_step,
            apex_px, inner_radius, middle_deg, spread, row_step)

JSON_STRUCT(ScanResult, points, used, outside_range, strays, control_rms_units)
JSON_STRUCT(ReliefShares, measured, filled, guessed)

void add_members(JsonObject& out, const ReliefResult& relief) {
  out.add("from", relief.is_from_photos ? "photos" : "scan");
  JSON_MEMBERS(out, relief, range, cell_size, shares, sigma_units, point_misses_units, scan,
               mesh_faces, mesh_tolerance);
}

void add_members(JsonObject& out, const GeometryResult& geometry) {
  JSON_MEMBERS(out, geometry, surfaces, direction, depth);
  out.merge(geometry.mesh).merge(geometry.revolution).add("unrolled", geometry.unrolled);
  out.add_if_any("perimeter", geometry.perimeter).add_if_any("holes", geometry.holes);
  out.add_if_any("known_part", geometry.known_part).add("plane", geometry.plane);
  out.add("relief", geometry.relief);
}

void add_members(JsonObject& out, const MosaicResult& mosaic) {
  // The errors are known once the photos are chosen.
  const auto errors = mosaic.texture ? mosaic.texture->fit : std::nullopt;
  out.add("kind", mosaic.kind).merge(errors.value_or(SharedErrors())).merge(mosaic.geometry);
  out.add("pixel_size", mosaic.pixel_size)
      .add_if_any("left_out", mosaic.left_out)
      .merge(mosaic.texture);
}

}  // namespace recto
