#include "pipeline/plan/version.hpp"

namespace recto {

const char* version() { return RECTO_VERSION; }

}  // namespace recto
