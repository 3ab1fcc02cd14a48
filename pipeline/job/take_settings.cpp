#include "pipeline/job/take_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

constexpr TrajectoryFormat known_formats[] = {
    {"csv", open_trajectory_csv, false}, {"trc", open_trc, true}, {"c3d", open_c3d, true}};

std::vector<TrajectoryFormat> read_formats(const JobTable& table) {
  std::set<std::string> wanted;
  for (const std::string& name : table.texts("formats").value_or(std::vector<std::string>{"csv"})) {
    wanted.insert(folded(name));
  }
  std::vector<TrajectoryFormat> formats;
  for (const TrajectoryFormat& format : known_formats) {
    if (wanted.erase(format.extension) > 0) formats.push_back(format);
  }
  if (!wanted.empty()) {
    throw Error(table.location("formats"),
                fmt::format("there is no format \"{}\"", *wanted.begin()),
                R"(Choose from "csv", "trc" and "c3d".)");
  }
  return formats;
}

void read_axes(const JobTable& table, OutputFrame& frame) {
  const std::optional<std::vector<std::string>> names = table.texts("axes");
  if (!names) return;
  const char* remedy =
      R"(Name the world axis that becomes X, Y and Z, such as axes = ["X", "Z", "-Y"].)";
  std::set<int> named;
  for (std::size_t axis = 0; axis < 3 && names->size() == 3; ++axis) {
    std::string name = folded((*names)[axis]);
    frame.signs[axis] = name.starts_with('-') ? -1 : 1;
    if (name.find_first_of("+-") == 0) name.erase(0, 1);
    if (name != "x" && name != "y" && name != "z") continue;
    named.insert(frame.axes[axis] = name[0] - 'x');
  }
  if (named.size() != 3) {
    throw Error(table.location("axes"), "`axes` must name X, Y and Z once each", remedy);
  }
  const double order = frame.axes[1] == (frame.axes[0] + 1) % 3 ? 1 : -1;
  if (order * frame.signs[0] * frame.signs[1] * frame.signs[2] < 0) {
    throw Error(table.location("axes"), "these `axes` would mirror the motion, left for right",
                "Change the sign of one of them.");
  }
}

OutputFrame read_output_frame(const JobTable& table, const JobHeader& job) {
  OutputFrame frame{.units = read_units(table, "output_units").value_or(job.units)};
  if (frame.units != job.units) {
    const std::optional<double> from = metres_per_unit(job.units);
    const std::optional<double> to = metres_per_unit(frame.units);
    if (!from || !to) {
      throw Error(table.location("output_units"),
                  fmt::format(R"("{}" cannot be converted to "{}")", job.units, frame.units),
                  "State the job's `units`, or remove `output_units`.");
    }
    frame.scale = *from / *to;
  }
  if (const std::optional<std::vector<double>> origin = table.numbers("origin")) {
    if (origin->size() != 3) {
      throw Error(table.location("origin"), "`origin` must have three numbers",
                  "Write origin = [X, Y, Z].");
    }
    std::ranges::copy(*origin, frame.origin.begin());
  }
  read_axes(table, frame);
  for (int axis = 0; axis < 3; ++axis)
    frame.up[axis] = frame.signs[axis] * job.up[frame.axes[axis]];
  return frame;
}

std::vector<std::string> read_marker_names(const JobTable& table) {
  std::vector<std::string> names = table.texts("marker_names").value_or(std::vector<std::string>());
  const std::set<std::string> distinct(names.begin(), names.end());
  if (distinct.size() < names.size()) {
    throw Error(table.location("marker_names"), "`marker_names` holds an empty or a repeated name",
                "Give each marker a name of its own.");
  }
  return names;
}

double read_between(const JobTable& table, const char* key, double usual, double low, double high) {
  const double value = table.number(key).value_or(usual);
  if (value >= low && value <= high) return value;
  throw Error(table.location(key), fmt::format("`{}` is {}", key, value),
              fmt::format("Write a number from {} to {}.", low, high));
}

std::vector<double> read_crop(const JobTable& crops, const std::string& name) {
  std::vector<double> box = crops.numbers(name).value();
  if (box.size() == 2 || (box.size() == 4 && box[2] >= 1 && box[3] >= 1)) return box;
  throw Error(crops.location(name), fmt::format("the crop of camera \"{}\" is not a box", name),
              "Write [x, y] or [x, y, width, height], in the pixels of the calibrated image.");
}

int read_quarter_turns(const JobTable& turns, const std::string& name) {
  const int degrees = turns.integer(name, -270, 270).value();
  if (degrees % 90 == 0) return (degrees / 90 + 4) % 4;
  throw Error(turns.location(name), fmt::format("the turn of \"{}\" is {}", name, degrees),
              "Write 90, 180 or 270: the degrees by which the video was turned clockwise.");
}

VideoKeys read_video_keys(const JobTable& take) {
  const auto owner = [](const JobTable& table, const std::string& key) { return *table.text(key); };
  const auto scale = [](const JobTable& table, const std::string& key) {
    return *table.positive(key);
  };
  const auto offset = [](const JobTable& table, const std::string& key) {
    return *table.integer(key, -1'000'000'000, 1'000'000'000);
  };
  return {.true_cameras = read_by_camera(take.table("true_cameras"), owner),
          .crops = read_by_camera(take.table("crop"), read_crop),
          .quarter_turns = read_by_camera(take.table("turn"), read_quarter_turns),
          .frame_offsets = read_by_camera(take.table("frame_offsets"), offset),
          .mirrored = read_stated_names(take, "mirror"),
          .pixel_scales = read_by_camera(take.table("pixel_scales"), scale),
          .pixel_scale = take.positive("pixel_scale").value_or(1)};
}

TakeSettings read_take(const JobTable& table, const JobHeader& job,
                       const std::vector<BodyTemplate>& bodies) {
  using enum TriangulationMethod;
  const TakeSettings usual;
  const double min_ray_angle_deg = read_between(table, "min_ray_angle_deg", 1, 0.01, 45);
  TakeSettings take{
      .place = table.place(),
      .name = table.text("name"),
      .recording = read_recording_keys(table),
      .marker_names = read_marker_names(table),
      .tracks = read_stated_names(table, "tracks"),
      .videos = read_video_keys(table),
      .syncs = table.keyword("sync", {"auto", "off"}) != "off",
      .min_confidence = read_between(table, "min_confidence", usual.min_confidence, 0, 100),
      .method = table
                    .choice<TriangulationMethod>(
                        "method", {{"robust", robust}, {"refined", refined}, {"dlt", dlt}})
                    .value_or(usual.method),
      .least_ray_sine = std::sin(min_ray_angle_deg * std::numbers::pi / 180),
      .formats = read_formats(table),
      .output = read_output_frame(table, job),
      .motion = read_motion_settings(table, bodies),
      .individuals = read_individual_settings(table),
      .naming = read_naming_settings(table)};
  // Videos and tracks in space state their rate.
  if (table.has("lowpass_hz") && table.has("observations")) table.require("rate", "120");
  if (const std::optional<double> rate_hz = table.positive("rate")) set_rate(take, *rate_hz);
  if (table.has("tracks") && take.recording.names_files()) {
    throw Error(table.location("tracks"), "the take has both `tracks` and a recording",
                "Keep one of `tracks`, `observations` and `images`.");
  }
  if (table.has("images")) table.require("name", "\"walk\"");
  if (!table.has("images") && !table.has("tracks")) table.require("observations", "\"walk.csv\"");
  return take;
}

DotSettings read_dots_table(const JobTable& dots) {
  dots.allow_only({"images", "threshold", "min_diameter_px", "max_diameter_px", "min_roundness",
                   "background", "mask_fixed"});
  const DotLimits usual;
  const DotLimits limits{dots.positive("threshold"),
                         dots.number("min_diameter_px").value_or(usual.min_diameter_px),
                         dots.positive("max_diameter_px").value_or(usual.max_diameter_px),
                         dots.number("min_roundness").value_or(usual.min_roundness)};
  if (limits.min_diameter_px >= limits.max_diameter_px || limits.max_diameter_px > 1000) {
    throw Error(dots.location("max_diameter_px"),
                fmt::format("dots would be {} to {} pixels wide", limits.min_diameter_px,
                            limits.max_diameter_px),
                "Set `max_diameter_px` above `min_diameter_px`, and to 1000 at most.");
  }
  if (limits.min_roundness < 0 || limits.min_roundness >= 1) {
    throw Error(dots.location("min_roundness"), "`min_roundness` must be from 0 to below 1",
                "It is a dot's width over its length, such as 0.6.");
  }
  DotSettings settings{.where = dots.location(),
                       .images = read_stated_names(dots, "images"),
                       .limits = limits,
                       .masks_fixed = dots.flag("mask_fixed").value_or(true)};
  if (const auto folder = dots.path("background"))
    settings.background = {*folder, dots.location("background")};
  return settings;
}

}  // namespace

void OutputFrame::place(std::array<double, 3>& position, std::array<double, 3>& sigma) const {
  const std::array<double, 3> in_world = position, sigma_in_world = sigma;
  for (int axis = 0; axis < 3; ++axis) {
    position[axis] = signs[axis] * scale * (in_world[axes[axis]] - origin[axes[axis]]);
    sigma[axis] = scale * sigma_in_world[axes[axis]];
  }
}

void set_rate(TakeSettings& take, double rate_hz) {
  constexpr double lowest = 0.0005, highest = 0.45;
  take.rate_hz = rate_hz;
  const std::optional<double> cutoff_hz = take.motion.lowpass_hz;
  if (!cutoff_hz) return;
  if (*cutoff_hz < lowest * rate_hz || *cutoff_hz > highest * rate_hz) {
    throw Error(take.place.location("lowpass_hz"), fmt::format("`lowpass_hz` is {}", *cutoff_hz),
                fmt::format("At {} frames a second, write a number from {:g} to {:g}.", rate_hz,
                            lowest * rate_hz, highest * rate_hz));
  }
  take.motion.cutoff = *cutoff_hz / rate_hz;
}

void require_rate(const TakeSettings& take) {
  if (take.rate_hz) return;
  if (take.motion.lowpass_hz) throw take.place.missing("rate", "120");
  if (std::ranges::none_of(take.formats, &TrajectoryFormat::is_timed)) return;
  throw Error(take.place.location("formats"),
              "TRC and C3D state a rate, and the take has no `rate`",
              "Add the frames a second that were recorded, such as rate = 120.");
}

TakeTables read_take_tables(const JobTable& root, const JobHeader& job) {
  TakeTables tables{.dots = read_dots_table(root.table("dots"))};
  const JobTable cameras = root.table("cameras");
  if (cameras.exists()) tables.cameras = read_cameras_table(cameras);
  const std::vector<BodyTemplate> bodies = read_bodies(root);
  for (const JobTable& table : root.tables("take")) {
    // clang-format off
    table.allow_only({"name", "observations", "columns", "marker_names", "y_from", "pixel_scale",
                      "first_pixel", "pixel_scales", "crop", "turn", "mirror", "true_cameras",
                      "min_confidence", "method", "min_ray_angle_deg", "rate", "formats",
                      "output_units", "origin", "axes", "images", "frame_offsets",
                      "match_tolerance_px", "max_step", "max_occlusion_frames", "min_track_frames",
                      "bodies", "fill", "max_spline_frames", "lowpass_hz", "sync", "skeleton",
                      "individuals", "tracks", "label_from", "volume", "drop_still"});
    // clang-format on
    if (!tables.cameras && !root.has("calibration") && !table.has("tracks")) {
      throw Error(
          table.location(), "a take needs cameras",
          "Add [cameras] with file = \"calibration.toml\", or solve them with [calibration].");
    }
    tables.takes.push_back(read_take(table, job, bodies));
    tables.takes.back().first_pixel_of_cameras = cameras.integer("first_pixel", 0, 1);
  }
  return tables;
}

}  // namespace recto
