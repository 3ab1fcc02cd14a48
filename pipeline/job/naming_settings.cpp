#include "pipeline/job/naming_settings.hpp"

#include <algorithm>

#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

std::optional<Volume> read_volume(const JobTable& table) {
  if (!table.exists()) return std::nullopt;
  table.allow_only({"x", "y", "z"});
  Volume volume{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key(1, char('x' + axis));
    const std::vector<double> range =
        table.numbers(key).value_or(std::vector<double>{-HUGE_VAL, HUGE_VAL});
    if (range.size() != 2 || range[0] >= range[1]) {
      throw Error(table.location(key), "a volume's `" + key + "` must be two rising numbers",
                  "Write volume = { x = [-2, 2], y = [-1, 1], z = [0, 2.5] }.");
    }
    volume.low[axis] = range[0], volume.high[axis] = range[1];
  }
  return volume;
}

}  // namespace

NamingSettings read_naming_settings(const JobTable& take) {
  NamingSettings settings{.volume = read_volume(take.table("volume")),
                          .drops_still = take.flag("drop_still"),
                          .edits_folder = take.location().file.parent_path()};
  if (const auto trial = take.path("label_from")) {
    settings.label_from = {*trial, take.location("label_from")};
  }
  return settings;
}

}  // namespace recto
