// Bringing a drawing from the unit that it states to the job's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

struct DrawingSite {
  std::string units;         // The job's. Without them nothing is converted.
  std::string survey_units;  // Tells which foot a drawing in feet means.
  Bounds bounds;             // Of what is known to be there. It may be empty.
};

// What a reader has to say of a file.
struct Remarks {
  std::vector<std::string> warnings, notes;
};

// For $INSUNITS. 0 where there is none.
[[nodiscard]] int dxf_unit_code(std::string_view unit);

// The factor to the job's units, for a DXF whose $INSUNITS is `code` and which fills `drawn`.
[[nodiscard]] double drawing_scale(int code, const Bounds& drawn, const DrawingSite& site,
                                   const std::filesystem::path& file, Remarks& remarks);

}  // namespace recto
