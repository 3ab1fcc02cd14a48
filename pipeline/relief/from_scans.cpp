#include "pipeline/relief/relief_request.hpp"

namespace recto {

FoundRelief relief_from_scans(const ReliefRequest& request) {
  throw Error(request.settings.place.location("relief"), "point clouds cannot be read",
              "Write relief = \"photos\".");
}

}  // namespace recto
