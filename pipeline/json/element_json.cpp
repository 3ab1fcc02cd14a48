#include "pipeline/json/results.hpp"
#include "pipeline/results/element_result.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

JSON_STRUCT(GridResult, pixel_size, origin, x_step, y_step)

void add_members(JsonObject& out, const ElementFit& fit) {
  out.add("status", fit.is_checked ? "checked" : "unchecked");
  out.add_if_any("control_points", fit.control_points).merge(fit.errors).add("lens", fit.lens);
}

void add_members(JsonObject& out, const PlannedElement& element) {
  JSON_MEMBERS(out, element, kind, surface, photos, pixel_size);
  out.merge(element.geometry)
      .add("fit", element.fit)
      .add("error_units", element.error_units)
      .merge(element.placing);
}

void add_members(JsonObject& out, const ElementResult& element) {
  out.add("format", 1);
  JSON_MEMBERS(out, element, image, width, height, units);
  out.merge(element.grid).merge(element.planned).merge(element.texture);
  if (element.texture) out.add("fit", element.texture->fit);
  JSON_MEMBERS(out, element, pages, geometry);
}

}  // namespace recto
