#include "pipeline/run/admission.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace recto {
namespace {

// A container has its own group at the top of the tree, whatever path it is told.
std::uint64_t least_limit(const std::filesystem::path& tree, std::filesystem::path group,
                          const char* file) {
  std::uint64_t bytes = UINT64_MAX;
  for (;; group = group.parent_path()) {
    if (std::uint64_t limit = 0; std::ifstream(tree / group.relative_path() / file) >> limit) {
      bytes = std::min(bytes, limit);
    }
    if (!group.has_relative_path()) return bytes;
  }
}

}  // namespace

std::uint64_t cgroup_memory_bytes(const std::filesystem::path& root) {
  // Each line is "number:controllers:group", and that of v2 names no controllers.
  std::string v1_group, v2_group;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (controllers.empty()) v2_group = group;
    if ((',' + controllers + ',').find(",memory,") != std::string::npos) v1_group = group;
  }
  const std::filesystem::path trees = root / "sys/fs/cgroup";
  return std::min(least_limit(trees, v2_group, "memory.max"),
                  least_limit(trees / "memory", v1_group, "memory.limit_in_bytes"));
}

}  // namespace recto
