// A take that starts from another system's tracks in space.
#pragma once

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

// Its one source is a C3D, TRC or CSV file, and it has no cameras.
[[nodiscard]] std::unique_ptr<Work> make_imported_take_work(Take take);

}  // namespace recto
