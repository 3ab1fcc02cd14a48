#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <functional>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/manual.hpp"
#include "examples/examples.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {
namespace {

void add_job(CLI::App& command, JobArguments& job) {
  command.add_option("JOB", job.job, "The job file")->required()->type_name("");
  command.add_option("--output", job.output, "Output folder, in place of the job's")
      ->type_name("DIR");
}

template <typename Arguments>
void add_device_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--device", arguments.device, "auto (the default), cpu, cuda or cuda:N")
      ->type_name("DEVICE");
  command
      .add_option("--gpu-decoder", arguments.gpu_decoder,
                  "Who decodes JPEGs on a GPU: auto (the default), kernels or hardware")
      ->type_name("DECODER");
  command.add_option("--threads", arguments.threads, "Threads that compute (default: every core)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
}

void add_run_options(CLI::App& command, JobArguments& job) {
  add_job(command, job);
  add_device_options(command, job);
  command.add_option("--memory", job.memory, "Bound on peak resident memory, such as 2GB")
      ->type_name("SIZE");
  command.add_flag("--force", job.force, "Also redo what is up to date");
  command.add_flag("--quiet", job.quiet, "Print only errors");
}

const std::vector<std::string> shells{"bash", "zsh", "fish"};

ArgumentHelp help_of(const CLI::Option& option) {
  ArgumentHelp help{option.get_name(), option.get_name(), option.get_description(),
                    option.get_required()};
  if (help.is_option()) help.value = option.get_expected_max() == 0 ? "" : option.get_type_name();
  if (help.value == "DEVICE") help.choices = {"auto", "cpu", "cuda"};
  if (help.value == "DECODER") help.choices = {"auto", "kernels", "hardware"};
  if (help.value == "NAME") help.choices = example_names();
  if (help.value == "SHELL") help.choices = shells;
  return help;
}

ProgramHelp help_of(const CLI::App& app) {
  ProgramHelp program{app.get_description()};
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    program.commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option != command->get_help_ptr())
        program.commands.back().arguments.push_back(help_of(*option));
    }
  }
  return program;
}

template <typename Arguments>
Exit stoppable(Exit (*command)(const Arguments&), const Arguments& arguments) {
  return as_one_run(arguments.threads, [&] { return command(arguments); });
}

Exit print_text(const std::string& text) {
  std::cout << text;
  return Exit::all_done;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("recto ") + version());
    app_.require_subcommand(0, 1);
    app_.footer(
        "Start with:  recto example facade demo && recto run demo/job.toml\n"
        "Exit status: 0 all done; 1 some items failed; 2 the job is wrong and nothing was done;\n"
        "             3 stopped by a full disk or another run's lock; 130 interrupted.");

    CLI::App& run =
        add("run", "Run a job, or resume it", [this] { return stoppable(run_command, job_); });
    add_run_options(run, job_);
    run.add_option("--shard", job_.shard, "Do only share I of N; shards can share one folder")
        ->type_name("I/N");
    run.add_option("--trace", job_.trace, "Write a timeline of the run, for Perfetto")
        ->type_name("FILE");

    add_run_options(add("check", "Read and fit everything, estimate time and disk, write nothing",
                        [this] { return stoppable(check_command, job_); }),
                    job_);

    CLI::App& submit = add("submit", "Run a job as a Slurm array",
                           [this] { return submit_command(job_, submit_); });
    add_run_options(submit, job_);
    submit.add_option("--shards", submit_.shards, "Tasks (default: one for each 10 core minutes)")
        ->check(CLI::Range(2, most_shards).description(""))
        ->type_name("N");
    submit.add_flag("--wait", submit_.wait, "Return when the job has ended, with its exit status");
    submit.add_flag("--dry-run", submit_.dry_run, "Print the scripts and submit nothing");
    submit.add_option("SBATCH", submit_.for_sbatch, "After --: options for sbatch")->type_name("");

    add_job(add("merge", "Write one report from those of a job's shards",
                [this] { return merge_command(job_); }),
            job_);

    CLI::App& studio = add("studio", "Mark points and inspect results in a browser",
                           [this] { return studio_command(job_, port_); });
    studio.add_option("JOB", job_.job, "The job file")->required()->type_name("");
    studio.add_option("--port", port_, "Where to listen on 127.0.0.1 (default: any free port)")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    add_device_options(studio, job_);

    add("init", "Write a commented job for the files in a folder",
        [this] { return init_command(folder_); })
        .add_option("FOLDER", folder_, "It gets a job.toml")
        ->required()
        ->type_name("");

    CLI::App& example = add("example", "Write a job and generated input with known truth",
                            [this] { return example_command(name_, folder_); });
    example.add_option("NAME", name_, list_in_words(example_names(), "or"))
        ->required()
        ->type_name("");
    example.add_option("DIR", folder_, "Where to write it")->required()->type_name("");

    CLI::App& bench = add("bench", "Measure this machine's throughput",
                          [this] { return stoppable(bench_command, bench_); });
    bench.add_option("--json", bench_.json, "Also write the figures there")->type_name("FILE");
    bench.add_option("--compare", bench_.compare, "Compare two such files, and measure nothing")
        ->expected(2)
        ->excludes("--json")
        ->type_name("FILE");
    bench.add_option("--real", bench_.real, "Work on these photos, and not on a generated one")
        ->type_name("PHOTO");
    bench.add_flag("--rehearse", bench_.rehearse,
                   "Run and check a little of each workload, and give no figures");
    add_device_options(bench, bench_);

    add("doctor", "List devices and codecs, and test them", doctor_command);

    add("completion", "Print the completion script for a shell",
        [this] { return print_text(completion_script(help_of(app_), name_)); })
        .add_option("SHELL", name_, list_in_words(shells, "or"))
        ->required()
        ->check(CLI::IsMember(shells).description(""))
        ->type_name("");
    add("man", "Print the manual page", [this] { return print_text(manual_page(help_of(app_))); });
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : int(Exit::wrong_job);
    }
    if (chosen_) return int(chosen_());
    std::cerr << app_.help();
    return int(Exit::wrong_job);
  }

 private:
  CLI::App& add(const char* name, const char* description, const std::function<Exit()>& command) {
    return *app_.add_subcommand(name, description)->footer("")->callback([this, command] {
      chosen_ = command;
    });
  }

  CLI::App app_{"True-to-scale images from photographs, and 3D trajectories from marker frames.",
                "recto"};
  std::function<Exit()> chosen_;
  JobArguments job_;
  SubmitArguments submit_;
  BenchArguments bench_;
  std::string name_, folder_;
  int port_ = 0;
};

int fail(const std::exception& error, Exit status) {
  say_error(error.what());
  return int(status);
}

}  // namespace

int run_command_line(int argc, char** argv) noexcept {
  try {
    return CommandLine().run(argc, argv);
  } catch (const Stopped&) {
    say("Interrupted.");
    return int(Exit::interrupted);
  } catch (const DiskFull& error) {
    return fail(error, Exit::stopped);
  } catch (const FolderInUse& error) {
    return fail(error, Exit::stopped);
  } catch (const std::exception& error) {
    return fail(error, Exit::wrong_job);
  }
}

}  // namespace recto
