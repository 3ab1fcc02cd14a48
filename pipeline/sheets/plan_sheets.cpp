#include "pipeline/sheets/plan_sheets.hpp"

namespace recto {

void plan_sheets(const Job&, Plan&) {}

}  // namespace recto
