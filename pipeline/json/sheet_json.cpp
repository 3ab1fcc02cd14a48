#include "pipeline/json/results.hpp"
#include "pipeline/results/sheet_result.hpp"

namespace recto {

JSON_STRUCT(SheetResult, sheet)

}  // namespace recto
