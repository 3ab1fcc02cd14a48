#include "pipeline/job/sheet_settings.hpp"

namespace recto {

SheetTables read_sheet_tables(const JobTable&) { return {}; }

}  // namespace recto
