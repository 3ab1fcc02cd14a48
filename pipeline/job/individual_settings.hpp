// What a job says about the people or animals in a take.
#pragma once

#include <optional>
#include <string>

#include "host/base/fingerprint.hpp"

namespace recto {

class JobTable;

struct IndividualSettings {
  std::optional<std::string> skeleton;
  std::optional<int> count;

  void add_to(Fingerprint& fingerprint) const { fingerprint.add_all(skeleton, count); }
};

[[nodiscard]] IndividualSettings read_individual_settings(const JobTable& take);

}  // namespace recto
