// From a [[surface]] of each kind to its geometry, its photos and its chart.
#pragma once

#include <span>

#include "host/surface/polygon_faces.hpp"
#include "pipeline/models/model_surface.hpp"
#include "pipeline/models/space_items.hpp"

namespace recto {

// All of the job's, the planes first, each with its geometry and its photos. The photos in space
// get their items.
[[nodiscard]] std::vector<ModelSurface> define_surfaces(const ModelJob& model);

// A plane whose photos pipeline/planes has fitted. Complete but for its sources.
[[nodiscard]] ModelSurface plane_model(const ModelJob& model, int plane);

// A mesh from a file, or the polygon of a plane that takes no photos. Both kinds return their
// photos, for place_in_space().
[[nodiscard]] std::vector<Orientation> define_mesh(const ModelJob& model, ModelSurface& surface);
void lay_out_mesh(const ModelJob& model, ModelSurface& surface);

[[nodiscard]] std::vector<Orientation> define_revolution(const ModelJob& model,
                                                         ModelSurface& surface);
// At the surface's pixel size.
void unroll_revolution(const ModelJob& model, ModelSurface& surface, UnrolledLayout layout);

// Once they have their sources and charts. Layers, which come last, share their surfaces' reliefs.
void add_reliefs(const ModelJob& model, std::span<ModelSurface> surfaces, std::size_t first_layer);

// From which side the marks say that each of its sheets is seen.
void tell_sides(const ModelJob& model, std::span<const ModelSurface> surfaces, ChartShape& chart);

// Which parts of a view's planes are known to be there, and which are only margin.
void tell_margins(const ModelJob& model, const ImageGrid& grid, ChartShape& chart);

}  // namespace recto
