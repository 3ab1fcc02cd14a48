// The layouts are those of the kernel's cgroup-v1/memory.rst and cgroup-v2.rst.
#include "pipeline/run/admission.hpp"

#include <gtest/gtest.h>

#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

TEST(Cgroup, VersionTwoTakesTheLeastLimitOfAGroupAndItsParents) {
  const TempFolder root;
  EXPECT_EQ(cgroup_memory_bytes(root.path()), UINT64_MAX);
  root.write("proc/self/cgroup", "1:name=systemd:/\n0::/slurm/job_7/step_0\n");
  root.write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  root.write("sys/fs/cgroup/slurm/job_7/memory.max", "3000000\n");
  root.write("sys/fs/cgroup/slurm/memory.max", "9000000\n");
  EXPECT_EQ(cgroup_memory_bytes(root.path()), 3'000'000);
}

TEST(Cgroup, VersionOneIsReadUnderSlurmAndInAContainer) {
  const TempFolder root;
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000000\n");
  EXPECT_EQ(cgroup_memory_bytes(root.path()), 8'000'000);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
  root.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "2000000\n");
  EXPECT_EQ(cgroup_memory_bytes(root.path()), 2'000'000);
}

}  // namespace
}  // namespace recto::test
