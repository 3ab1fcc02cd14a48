// Writes a job with a generated crowd of unlabelled markers, to time `recto run`, or scores the
// result of that run against the truth.
//
//   bench_crowd write|score FOLDER CAMERAS MARKERS FRAMES
#include <fmt/core.h>

#include "examples/markers/synthetic_crowd.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/io/table/table.hpp"

namespace recto {
namespace {

void write_crowd_job(const Crowd& crowd, const std::filesystem::path& folder) {
  create_folder(folder);
  write_file(folder / "crowd.csv", dots_table(crowd.cameras, crowd.frames, 3));
  write_file(folder / "calibration.toml", cameras_as_toml(crowd.cameras, "m"));
  write_file(folder / "job.toml",
             "format = 1\n[cameras]\nfile = \"calibration.toml\"\n"
             "[[take]]\nobservations = \"crowd.csv\"\nrate = 120\n");
}

void score_crowd(const Crowd& crowd, const std::filesystem::path& file) {
  const Table table(read_text(file), file, std::array{WantedColumn{{"frame"}, true}});
  CrowdScore score(crowd.truth);
  for (RowReader row = table.rows(); row.next();) {
    score.add(row.whole_number(0), std::hash<std::string_view>()(row.text(1)),
              {row.number(2), row.number(3), row.number(4)});
  }
  fmt::print("found {:.3f}%, ghosts {:.3f}%, {} tracks, {:.3f}% pure\n", 100 * score.found_share(),
             100 * score.ghost_share(), score.tracks(), 100 * score.purity());
}

}  // namespace
}  // namespace recto

int main(int count, char** arguments) try {
  if (count != 6) throw std::runtime_error("give write|score FOLDER CAMERAS MARKERS FRAMES");
  const std::filesystem::path folder = arguments[2];
  const recto::Crowd crowd = recto::make_crowd(
      {std::stoi(arguments[3]), std::stoi(arguments[4]), std::stoi(arguments[5])});
  if (std::string_view(arguments[1]) == "write") {
    recto::write_crowd_job(crowd, folder);
  } else {
    recto::score_crowd(crowd, folder / "out/crowd.csv");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
