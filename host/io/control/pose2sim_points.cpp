#include "host/io/control/pose2sim_points.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "host/base/limits.hpp"
#include "host/base/text.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

constexpr const char* click_again = "Click the scene's points again in Pose2Sim.";

void add_clicked_photo(const nlohmann::json& entry, const std::filesystem::path& file,
                       std::set<std::string>& ids, ClickedScene& scene) {
  const std::string photo = composed(entry.at("cam_name").get<std::string>());
  const nlohmann::json &pixels = entry.at("image_points_2d"),
                       &places = entry.at("object_points_3d");
  if (3 * pixels.size() != 2 * places.size()) {
    throw Error({file},
                fmt::format("\"{}\" has {} numbers for its pixels and {} for its points", photo,
                            pixels.size(), places.size()),
                click_again);
  }
  for (std::size_t index = 0; index < pixels.size() / 2; ++index) {
    if (pixels.at(2 * index).is_null()) continue;
    std::array<double, 3> position{};
    for (int axis = 0; axis < 3; ++axis) position[axis] = places.at(3 * index + axis);
    const std::string id = fmt::format("({}, {}, {})", position[0], position[1], position[2]);
    if (ids.insert(id).second) scene.points.points.push_back({id, position});
    scene.marks.marks.push_back({photo, id, pixels.at(2 * index), pixels.at(2 * index + 1)});
  }
}

}  // namespace

std::optional<ClickedScene> read_pose2sim_points(const std::filesystem::path& file) {
  const std::string head = read_head(file);
  if (!without_byte_order_mark(head).starts_with('{') || head.find("trinsics\"") == head.npos)
    return std::nullopt;
  const std::string text = read_text(file);
  refuse_deep_nesting(text, file);
  ClickedScene scene{{.units = "m"}};
  try {
    const nlohmann::json document = nlohmann::json::parse(text);
    std::set<std::string> ids;
    for (const nlohmann::json& entry : document.at("extrinsics"))
      add_clicked_photo(entry, file, ids, scene);
  } catch (const nlohmann::json::parse_error& error) {
    throw Error({file, 1 + count_line_ends(std::string_view(text).substr(0, error.byte - 1))},
                "the file is not valid JSON, and may be cut short", click_again);
  } catch (const nlohmann::json::exception&) {
    throw Error({file},
                R"(the file has no "extrinsics" with "image_points_2d" and "object_points_3d")",
                click_again);
  }
  return scene;
}

}  // namespace recto
