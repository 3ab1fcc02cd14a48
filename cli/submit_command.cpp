#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/console.hpp"
#include "cli/job_setup.hpp"
#include "host/base/text.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/report/report.hpp"
#include "pipeline/store/clearance.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// One word for the shell, whatever it holds.
std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? std::string("'\\''") : std::string{letter};
  return word + "'";
}

std::string recto_on_job(const char* command, const Job& job) {
  return fmt::format("exec {} {} {} --output {}", shell_word(fs::read_symlink("/proc/self/exe")),
                     command, shell_word(fs::absolute(job.file)),
                     shell_word(fs::absolute(job.output)));
}

// They read, check and write as many photos as one card can make: see docs/performance.md.
constexpr int cores_for_a_gpu = 16;

std::string array_script(const JobArguments& arguments, const Job& job, int shards) {
  const bool wants_gpu = arguments.device.starts_with("cuda");
  const int usual_cores = wants_gpu ? cores_for_a_gpu : 1;
  std::string script = fmt::format(
      "#!/bin/sh\n#SBATCH --job-name=recto\n#SBATCH --array=1-{}\n#SBATCH --requeue\n"
      "#SBATCH --output=shard-%a.log\n#SBATCH --open-mode=append\n#SBATCH --cpus-per-task={}\n",
      shards, arguments.threads > 0 ? arguments.threads : usual_cores);
  std::string command = fmt::format(
      R"({} --shard "$SLURM_ARRAY_TASK_ID/{}" --threads "${{SLURM_CPUS_PER_TASK:-1}}" --device {})",
      recto_on_job("run", job), shards, shell_word(arguments.device));
  if (wants_gpu) script += "#SBATCH --gres=gpu:1\n";
  if (arguments.gpu_decoder != "auto") command += " --gpu-decoder " + arguments.gpu_decoder;
  if (!arguments.memory.empty()) {
    script += fmt::format("#SBATCH --mem={}M\n", (parse_memory(arguments.memory) >> 20) + 1);
    command += " --memory " + shell_word(arguments.memory);
  }
  if (arguments.force) {
    script += "# A requeued task resumes, and does not start again.\n";
    script += "[ \"${SLURM_RESTART_COUNT:-0}\" = 0 ] && force=--force || force=\n";
    command += " $force";
  }
  return script + command + '\n';
}

std::string merge_script(const Job& job) {
  return "#!/bin/sh\n#SBATCH --job-name=recto-merge\n#SBATCH --output=merge.log\n" +
         recto_on_job("merge", job) + '\n';
}

// Returns the job's number. sbatch's own messages go straight to standard error.
std::string sbatch(const fs::path& script, const std::string& options, bool waits = false) {
  const std::string command =
      fmt::format("sbatch --parsable --chdir={} {} {}", shell_word(script.parent_path()), options,
                  shell_word(script));
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  std::FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw Error("cannot start sbatch", "Try again.");
  std::string reply;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) reply += char(letter);
  const int status = pclose(pipe);
  reply.resize(std::min(reply.size(), reply.find_first_of(";\n")));
  if (reply.empty() || (status != 0 && !waits)) {
    throw Error({script}, WEXITSTATUS(status) == 127 ? "sbatch was not found" : "sbatch refused it",
                "Submit from a Slurm login node, with any options that the site needs after --. "
                "Without Slurm, use `recto run --shard I/N` on each machine.");
  }
  return reply;
}

int default_shards(const Plan& plan) {
  constexpr double core_seconds_per_shard = 600;
  double core_seconds = 0;
  for (std::size_t i = 0; i < plan.items.size(); ++i)
    core_seconds += plan.items.brief(i).cost.core_seconds;
  const double wanted =
      std::min(std::ceil(core_seconds / core_seconds_per_shard), double(plan.items.size()));
  return int(std::clamp(wanted, 2.0, 1000.0));  // Slurm's default MaxArraySize allows no more.
}

}  // namespace

Exit submit_command(const JobArguments& arguments, const SubmitArguments& submit) {
  // A wrong job is better found here than in every task.
  static_cast<void>(parse_device(arguments.device, arguments.gpu_decoder));
  const Job job = read_job(arguments);
  // A block's ties are found here, once, and the tasks read them.
  const Plan plan =
      plan_job(job, {submit.dry_run ? Planning::Ties::find : Planning::Ties::keep, false, false});
  refuse_to_overwrite_inputs(plan, job.output);
  const int shards = submit.shards > 0 ? submit.shards : default_shards(plan);
  const std::string array = array_script(arguments, job, shards);
  if (submit.dry_run) {
    fmt::print("{}\n{}", array, merge_script(job));
    return Exit::all_done;
  }

  begin_report(OutputFolder(job.output, Shard(), job.file));
  const fs::path folder = state_folder(fs::absolute(job.output)) / "slurm";
  create_folder(folder);
  write_file(folder / "array.sh", array);
  write_file(folder / "merge.sh", merge_script(job));
  std::string options;
  for (const std::string& option : submit.for_sbatch) options += shell_word(option) + ' ';

  std::string number;
  try {
    number = sbatch(folder / "array.sh", options);
  } catch (const Error&) {
    restore_report(OutputFolder(job.output, Shard(), job.file));
    throw;
  }
  if (!arguments.quiet) {
    say(fmt::format("Submitted {} as Slurm job {}, in {}. Logs: {}",
                    counted(plan.items.size(), "item"), number, counted(shards, "shard"),
                    folder.string()));
  }
  options += "--cpus-per-task=1 --dependency=" + shell_word("afterany:" + number);
  sbatch(folder / "merge.sh", options + (submit.wait ? " --wait" : ""), submit.wait);
  return submit.wait ? merge_command(arguments) : Exit::all_done;
}

}  // namespace recto
