#include "pipeline/job/block_settings.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

std::optional<BlockSettings> read_block(const JobTable& root) {
  const JobTable table = root.table("block"), control = root.table("control");
  if (!table.exists()) return std::nullopt;
  table.allow_only({"ties", "point_sigma", "mark_sigma_px", "adjust_cameras", "formats"});
  BlockSettings block{.place = table.place(),
                      .finds_ties = table.keyword("ties", {"auto", "marks"}) != "marks",
                      .adjusts_cameras = table.flag("adjust_cameras").value_or(true),
                      .point_sigma = table.positive("point_sigma"),
                      .mark_sigma_px = table.positive("mark_sigma_px")};
  for (const std::string& format : table.listed("formats").names) {
    block.writes_colmap |= folded(format) == "colmap";
    if (folded(format) == "colmap" || folded(format) == "json") continue;
    throw Error(table.location("formats"), fmt::format("\"{}\" is not a format of a block", format),
                R"(Choose from "json" and "colmap".)");
  }
  for (const char* other : {"align", "target"}) {
    if (!root.has(other)) continue;
    throw Error(table.location(),
                fmt::format("[block] and [{}] both say how to place the photos", other),
                "Remove one of the two.");
  }
  if (control.has("line") || control.has("distance"))
    block.tape = read_lines_and_distances(control);
  if (block.tape && control.has("points")) {
    throw Error(control.location("points"),
                "lines and distances stand in for a survey, and this job has one",
                "Remove them, or else `points`.");
  }
  return block;
}

}  // namespace recto
