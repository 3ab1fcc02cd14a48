#include "studio/images/image_routes.hpp"

namespace recto::studio {

Reply ImageRoutes::answer(const Snapshot&, const Request&) { return {}; }

std::vector<FileChange> ImageRoutes::changes_for(const Snapshot&, const Json&) { return {}; }

}  // namespace recto::studio
