#include "pipeline/json/results.hpp"
#include "pipeline/results/sheet_result.hpp"

namespace recto {

JSON_STRUCT(SheetPageResult, row, column, bounds_px, corner_mm)
JSON_STRUCT(SheetLayoutResult, scale, paper, orientation, paper_mm, grid_units, dpi, features,
            legend_pages, pages)

void add_members(JsonObject& out, const SheetResult& value) {
  JSON_MEMBERS(out, value, sheet, image);
  out.merge(value.layout);
}

}  // namespace recto
