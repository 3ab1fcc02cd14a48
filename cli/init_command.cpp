#include <fmt/core.h>

#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/init/job_text.hpp"
#include "host/base/error.hpp"
#include "host/base/file.hpp"

namespace recto {

Exit init_command(const std::string& folder) {
  const std::filesystem::path file = std::filesystem::path(folder) / "job.toml";
  if (std::error_code ignored;
      std::filesystem::exists(std::filesystem::symlink_status(file, ignored))) {
    throw Error({file}, "there is a job here already", "Edit it, or move it away first.");
  }
  const FolderContents contents = look_through(folder);
  JobText job;
  write_motion_tables(contents, job);
  // Beside takes, pictures without marks are likelier a camera's frames than a survey.
  if (!contents.photos.empty() && (job.tables.empty() || !contents.marks.empty())) {
    job = {};
    write_photo_tables(contents, job);
    write_motion_tables(contents, job);
  }
  if (job.tables.empty()) {
    const bool lacks_cameras = !contents.observations.empty() || !contents.videos.empty();
    throw Error({folder}, "there is nothing here to make a job of",
                lacks_cameras ? "Its tracks or videos need cameras. Add their calibration, or a "
                                "recording with \"wand\" or \"calibration\" in its name."
                              : "It needs photos, C3D or TRC files, or tracks or videos together "
                                "with a camera calibration.");
  }
  write_file(file, fmt::format("# Written by `recto init`. Paths are relative to this file.\n"
                               "format = 1\noutput = \"out\"\n"
                               "units = {}   # of every length in this job and its tables\n{}",
                               toml_text(job.units), job.tables));
  for (std::set<std::string> said; const std::string& guess : job.to_confirm) {
    if (said.insert(guess).second) say("Please check " + guess + '.');
  }
  say(fmt::format("Wrote {0}. {1} {0}", file.string(),
                  job.awaits_marks    ? "Mark the points in the photos with: recto studio"
                  : job.awaits_values ? "Fill it in, and try it with: recto check"
                                      : "Try it with: recto check"));
  return Exit::all_done;
}

}  // namespace recto
