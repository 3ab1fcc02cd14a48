#include "tests/cli/archive.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;
using Slurm = Archive;

TEST_F(Slurm, AnArrayWithARequeuedTaskEqualsASingleRun) {
  write_archive(90, 0.002, "[image]\nformat = \"jpeg\"");
  const std::string output = "it's $HOME `here`";
  // Slurm holds a requeued task back for two minutes unless it is told to start sooner. Within
  // the same second, the node would refuse it, as its credential has just been revoked.
  const std::string script = R"sh(
    "$0" submit "$1" --output "$2" --shards 3 --force
    until [ -e "$2/wall/0.jpg" ]; do sleep 0.01; done
    scontrol requeue 1_1
    until [ "$(squeue -h -j 1_1 -o %t)" = PD ]; do sleep 0.1; done
    scontrol update job=1_1 StartTime=now+3
    while [ -n "$(squeue -h)" ]; do sleep 0.2; done
    cat "$2/.recto/slurm/merge.log")sh";

  const Ended ended = Process({"bash", source_path("tests/cli/with-slurm"), folder / "slurm",
                               script, program_path("recto"), folder / "job.toml", folder / output})
                          .wait();

  if (ended.status == 77) GTEST_SKIP() << "needs Debian's Slurm packages, and root";
  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(ended.output, HasSubstr("0 failed"));
  ASSERT_EQ(run("single").status, 0);
  EXPECT_EQ(results(output), results("single"));
  Json merged = report(output);
  EXPECT_EQ(merged["state"], "complete");
  EXPECT_EQ(merged["items"][0]["status"], "skipped") << "the requeued task did not resume";
  for (Json& item : merged["items"]) item["status"] = "done";
  EXPECT_EQ(merged["items"], report("single")["items"]);
}

TEST_F(Slurm, ADryRunPrintsTheScriptsAndWritesNothing) {
  write_archive(3, 0.02);

  const Ended ended =
      Process(command("submit", "out", {"--dry-run", "--shards", "3", "--memory", "2GiB"})).wait();

  EXPECT_THAT(ended.output, HasSubstr("#SBATCH --array=1-3\n"));
  EXPECT_THAT(ended.output, HasSubstr("#SBATCH --mem=2049M\n"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_F(Slurm, ATaskWithAGpuAsksForTheCoresThatFeedIt) {
  write_archive(2, 0.05);
  const auto script = [&](std::vector<std::string> options) {
    options.emplace_back("--dry-run");
    return Process(command("submit", "out", options)).wait().output;
  };

  EXPECT_THAT(script({}), HasSubstr("--cpus-per-task=1\n"));
  EXPECT_THAT(script({"--device=cuda", "--gpu-decoder=kernels"}),
              testing::AllOf(HasSubstr("--cpus-per-task=16\n#SBATCH --gres=gpu:1\n"),
                             HasSubstr("--gpu-decoder kernels")));
  EXPECT_THAT(script({"--device=cuda", "--threads=3"}), HasSubstr("--cpus-per-task=3\n"));
}

}  // namespace
}  // namespace recto::test
