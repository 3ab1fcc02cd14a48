// The commands, apart from the parsing of their arguments. Each is in a file of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace recto {

enum class Exit { all_done = 0, some_failed = 1, wrong_job = 2, stopped = 3, interrupted = 130 };

// As typed. Empty text and 0 mean that the option was not given.
struct JobArguments {
  std::string job, output;
  std::string device = "auto", gpu_decoder = "auto";
  int threads = 0;
  std::string memory, shard, trace;
  bool force = false, quiet = false;
};

struct SubmitArguments {
  int shards = 0;
  bool wait = false, dry_run = false;
  std::vector<std::string> for_sbatch;
};

struct BenchArguments {
  std::string json;
  std::vector<std::string> compare;  // None or two.
  std::vector<std::string> real;
  std::string device = "auto", gpu_decoder = "auto";
  int threads = 0;
  bool rehearse = false;
};

// Runs a command on so many threads. SIGINT and SIGTERM request a stop; a second one ends the
// process at once.
Exit as_one_run(int threads, const std::function<Exit()>& command);

Exit run_command(const JobArguments& arguments);
Exit check_command(const JobArguments& arguments);
Exit submit_command(const JobArguments& arguments, const SubmitArguments& submit);
Exit merge_command(const JobArguments& arguments);
Exit studio_command(const JobArguments& arguments, int port);
Exit init_command(const std::string& folder);
Exit example_command(const std::string& name, const std::string& folder);
Exit doctor_command();
Exit bench_command(const BenchArguments& arguments);

}  // namespace recto
