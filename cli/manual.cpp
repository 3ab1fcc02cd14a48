#include "cli/manual.hpp"

#include <fmt/core.h>

#include "pipeline/plan/version.hpp"

namespace recto {
namespace {

constexpr std::string_view manual_end = R"(.SH EXIT STATUS
.TP
.B 0
All is done.
.TP
.B 1
Some items failed, and the rest are done.
.TP
.B 2
The job or the command line is wrong, and nothing was done.
.TP
.B 3
Stopped by a full disk or by another run's lock.
.TP
.B 130
Interrupted. The same command resumes.
.SH EXAMPLES
.EX
recto example facade demo
recto run demo/job.toml
xdg\-open demo/out/report.html
.EE
.SH FILES
These are under the folder that recto is installed in.
.TP
.I share/doc/recto/docs
The manual. job\-file.md describes every key of a job.
.TP
.I share/recto/job.schema.json
A JSON Schema of job files, for editors.
)";

std::string in_roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '-' || letter == '\\') escaped += '\\';
    escaped += letter == '\\' ? 'e' : letter;
  }
  return escaped;
}

std::string manual_section(const CommandHelp& command) {
  std::string usage, entries;
  bool has_options = false;
  for (const ArgumentHelp& argument : command.arguments) {
    std::string term = fmt::format("\\fI{}\\fR", argument.value);
    if (argument.is_option()) {
      term = fmt::format("\\fB{}\\fR {}", in_roff(argument.name), term);
      has_options = true;
    } else {
      usage += argument.is_required ? " " + term : " [" + term + "]";
    }
    entries += fmt::format(".TP\n{}\n{}.\n", term, in_roff(argument.description));
  }
  return fmt::format(".SS recto {}{}{}\n{}.\n{}", command.name, usage,
                     has_options ? " [options]" : "", in_roff(command.description), entries);
}

}  // namespace

std::string manual_page(const ProgramHelp& program) {
  std::string page = fmt::format(
      ".TH RECTO 1 \"\" \"recto {}\"\n.SH NAME\nrecto \\- {}\n"
      ".SH SYNOPSIS\n.B recto\n.I COMMAND\n.RI [ ARGUMENT ...]\n"
      ".SH DESCRIPTION\nA job is a TOML file that names photographs and surveyed points, or "
      "cameras "
      "and observations of markers.\nA run makes what is not up to date, and states the error of "
      "each result in report.html and report.json.\n"
      "Every command takes \\fB\\-\\-help\\fR.\n.SH COMMANDS\n",
      version(), in_roff(program.description));
  for (const CommandHelp& command : program.commands) page += manual_section(command);
  return page.append(manual_end);
}

}  // namespace recto
