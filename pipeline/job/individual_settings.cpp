#include "pipeline/job/individual_settings.hpp"

#include "pipeline/job/job_table.hpp"

namespace recto {

IndividualSettings read_individual_settings(const JobTable& take) {
  return {take.text("skeleton"), take.integer("individuals", 1, 100)};
}

}  // namespace recto
