#include "pipeline/job/individual_settings.hpp"

#include "host/io/motion/skeletons.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

IndividualSettings read_individual_settings(const JobTable& take) {
  std::vector<std::string> names;
  for (const Skeleton& skeleton : known_skeletons()) {
    if (names.empty() || names.back() != skeleton.name) names.push_back(skeleton.name);
  }
  IndividualSettings settings{take.keyword("skeleton", names), take.integer("individuals", 1, 100)};
  if (settings.skeleton && take.has("marker_names")) {
    throw Error(take.location("skeleton"), "`skeleton` and `marker_names` both name the keypoints",
                "Remove one of them.");
  }
  return settings;
}

}  // namespace recto
