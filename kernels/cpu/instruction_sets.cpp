#include <hwy/targets.h>

#include "kernels/cpu/cpu_backend.hpp"

namespace recto {

namespace {

std::string name_of_target(std::int64_t target) {
  return target == HWY_AVX3 ? "AVX512" : hwy::TargetName(target);
}

std::vector<std::string> names_of_targets(std::int64_t targets) {
  std::vector<std::string> names;
  for (targets &= HWY_TARGETS; targets != 0; targets &= targets - 1)
    names.push_back(name_of_target(targets & -targets));
  return names;
}

}  // namespace

std::vector<std::string> instruction_sets() { return names_of_targets(hwy::SupportedTargets()); }

std::vector<std::string> missing_instruction_sets() {
  return names_of_targets(~hwy::SupportedTargets());
}

void use_instruction_set(const std::string& name) {
  hwy::SetSupportedTargetsForTest(0);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if (name == name_of_target(target)) hwy::SetSupportedTargetsForTest(target);
  }
}

}  // namespace recto
