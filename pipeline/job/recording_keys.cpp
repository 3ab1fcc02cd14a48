#include "pipeline/job/recording_keys.hpp"

#include <fmt/core.h>

#include "pipeline/job/job_table.hpp"

namespace recto {

StatedNames read_stated_names(const JobTable& table, std::string_view key) {
  StatedNames names;
  for (const std::string& text : table.texts(key).value_or(std::vector<std::string>())) {
    names.push_back({text, table.location(key)});
  }
  return names;
}

RecordingKeys read_recording_keys(const JobTable& table) {
  if (table.has("observations") && table.has("images")) {
    throw Error(table.location("images"), "there are both `observations` and `images`",
                "Keep one of them.");
  }
  RecordingKeys keys{
      .observations = read_stated_names(table, "observations"),
      .images = read_stated_names(table, "images"),
      .y_from_bottom = table.choice<bool>("y_from", {{"top", false}, {"bottom", true}}),
      .first_pixel = table.integer("first_pixel", 0, 1)};
  const JobTable columns = table.table("columns");
  columns.allow_only({"frame", "camera", "marker", "x", "y", "confidence", "object"});
  for (const std::string& role : columns.keys()) keys.columns[role] = columns.text(role).value();
  return keys;
}

Eigen::Vector3d read_marker(const JobTable& markers, const std::string& name) {
  const std::vector<double> position = markers.numbers(name).value();
  if (position.size() == 3) return Eigen::Vector3d(position.data());
  throw Error(markers.location(name), fmt::format("marker \"{}\" is not a point", name),
              "Write [X, Y, Z].");
}

}  // namespace recto
