#include "pipeline/job/motion_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/job/job_table.hpp"
#include "pipeline/job/recording_keys.hpp"

namespace recto {
namespace {

double shortest_distance(std::span<const Eigen::Vector3d> markers) {
  double shortest = HUGE_VAL;
  for (std::size_t one = 0; one < markers.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      shortest = std::min(shortest, (markers[one] - markers[other]).norm());
    }
  }
  return shortest;
}

BodyTemplate read_body(const JobTable& table) {
  constexpr const char* example = "{ a = [0, 0, 0], b = [0.12, 0, 0], c = [0.03, 0.08, 0] }";
  table.allow_only({"name", "markers", "tolerance", "min_markers"});
  table.require("name", "\"racket\"");
  table.require("markers", example);
  const JobTable markers = table.table("markers");
  BodyTemplate body{table.text("name").value(), markers.keys()};
  std::ranges::sort(body.marker_names, natural_less);
  for (const std::string& name : body.marker_names)
    body.markers.push_back(read_marker(markers, name));
  const double shortest = shortest_distance(body.markers);
  if (shortest == 0 || !fit_body(body.markers, {body.markers.begin(), body.markers.end()})) {
    throw Error(table.location("markers"),
                "a body needs three or more markers, in different places and not in line",
                fmt::format("Write markers = {}.", example));
  }
  const int count = int(body.markers.size());
  body.tolerance = table.positive("tolerance").value_or(shortest / 20);
  body.min_markers = table.integer("min_markers", 3, count).value_or(std::min(count, 4));
  return body;
}

std::vector<BodyTemplate> choose_bodies(const JobTable& take, std::vector<BodyTemplate> bodies) {
  const std::optional<std::vector<std::string>> chosen = take.texts("bodies");
  if (!chosen) return bodies;
  for (const std::string& name : *chosen) {
    if (std::ranges::count(bodies, name, &BodyTemplate::name) > 0) continue;
    throw Error(take.location("bodies"), fmt::format("there is no body \"{}\"", name),
                "Describe it in a [[body]] of that name.");
  }
  std::erase_if(bodies,
                [&](const auto& body) { return std::ranges::count(*chosen, body.name) == 0; });
  return bodies;
}

void read_filling(const JobTable& take, MotionSettings& settings) {
  constexpr int usual_spline_frames = 10;
  const std::optional<int> longest = take.integer("max_spline_frames", 1, 1000);
  for (const std::string& way : take.texts("fill").value_or(std::vector<std::string>())) {
    if (folded(way) == "spline") {
      settings.max_spline_frames = longest.value_or(usual_spline_frames);
    } else if (folded(way) == "body") {
      settings.fills_from_bodies = true;
    } else {
      throw Error(take.location("fill"), fmt::format("`fill` cannot hold \"{}\"", way),
                  R"(Write fill = ["body", "spline"], or one of the two.)");
    }
  }
  if (settings.fills_from_bodies && settings.bodies.empty()) {
    throw Error(take.location("fill"), "the take has no body to fill gaps from",
                "Describe one in a [[body]].");
  }
  if (longest && settings.max_spline_frames == 0) {
    throw Error(take.location("max_spline_frames"), "`max_spline_frames` has no spline to limit",
                "Add fill = [\"spline\"].");
  }
}

}  // namespace

std::vector<BodyTemplate> read_bodies(const JobTable& root) {
  std::vector<BodyTemplate> bodies;
  for (const JobTable& table : root.tables("body")) {
    BodyTemplate body = read_body(table);
    if (std::ranges::count(bodies, body.name, &BodyTemplate::name) > 0) {
      throw Error(table.location("name"), "this body's name is empty, or that of another",
                  "Give each body a name of its own.");
    }
    bodies.push_back(std::move(body));
  }
  return bodies;
}

MotionSettings read_motion_settings(const JobTable& take, const std::vector<BodyTemplate>& bodies) {
  constexpr double usual_rate_hz = 100, occlusion_seconds = 0.25, shortest_occlusion_frames = 5;
  const double occlusion_frames =
      std::clamp(occlusion_seconds * take.positive("rate").value_or(usual_rate_hz),
                 shortest_occlusion_frames, 250.0);
  MotionSettings settings{
      .match_tolerance_px = take.positive("match_tolerance_px"),
      .max_step = take.positive("max_step"),
      .max_occlusion_frames =
          take.integer("max_occlusion_frames", 0, 1000).value_or(int(occlusion_frames)),
      .min_track_frames = take.integer("min_track_frames", 1, 1000).value_or(1),
      .bodies = choose_bodies(take, bodies),
      .lowpass_hz = take.positive("lowpass_hz")};
  read_filling(take, settings);
  return settings;
}

}  // namespace recto
