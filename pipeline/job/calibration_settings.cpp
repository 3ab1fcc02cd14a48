#include "pipeline/job/calibration_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/text.hpp"
#include "host/detect/aruco.hpp"
#include "host/geometry/pose.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto::calibration {
namespace {

// `meaning` is such as "[width, height]".
std::array<int, 2> read_pair(const JobTable& table, std::string_view key, int lowest, int highest,
                             std::string_view meaning) {
  const std::vector<double> pair = table.numbers(key).value_or(std::vector<double>());
  const auto is_fit = [&](double n) { return n >= lowest && n <= highest && n == std::floor(n); };
  if (pair.size() == 2 && std::ranges::all_of(pair, is_fit)) return {int(pair[0]), int(pair[1])};
  throw Error(table.location(key),
              fmt::format("`{}` must be two whole numbers from {} to {}", key, lowest, highest),
              fmt::format("Write {}.", meaning));
}

ImageSize read_image_size(const JobTable& table, const std::string& key) {
  return read_pair(table, key, 16, 1'000'000, "[width, height]");
}

TargetSettings read_wand(const JobTable& table) {
  table.allow_only(
      {"observations", "positions", "labels", "background", "columns", "y_from", "first_pixel"});
  table.require("observations", "\"wand.csv\"");
  table.require("positions", "[0, 0.055, 0.157]");
  const std::vector<double> positions = table.numbers("positions").value();
  if (positions.size() < 2 ||
      std::set(positions.begin(), positions.end()).size() < positions.size()) {
    throw Error(table.location("positions"), "`positions` must hold two or more different numbers",
                "List where each marker is along the wand, such as [0, 0.5].");
  }
  const auto labels = table.texts("labels").value_or(std::vector<std::string>());
  const std::set distinct(labels.begin(), labels.end());
  if (!labels.empty() &&
      (distinct.size() != positions.size() || labels.size() != positions.size())) {
    throw Error(table.location("labels"),
                fmt::format("`labels` must hold {} different names", positions.size()),
                "Name each marker, in the order of `positions`.");
  }
  return {read_recording_keys(table), make_wand(positions), labels};
}

BoardPattern read_pattern(const JobTable& table, int columns, int rows, double square_size) {
  if (!table.has("dictionary") && !table.has("marker_size")) return Chessboard{columns, rows};
  table.require("dictionary", "\"4X4_50\"");
  CharucoBoard board{columns, rows, 0.75, table.text("dictionary").value()};
  if (const auto size = table.positive("marker_size")) board.marker_share = *size / square_size;
  if (board.marker_share >= 1) {
    throw Error(table.location("marker_size"), "the markers are as large as their squares",
                "Give `marker_size` and `square_size` in the job's units.");
  }
  try {
    check_aruco_dictionary(board.dictionary);
  } catch (const Error& error) {
    throw Error(table.location("dictionary"), error.problem(), error.remedy());
  }
  return board;
}

// `usual` is the board that is meant where the table describes none.
TargetSettings read_board(const JobTable& table, const TargetSettings* usual = nullptr) {
  table.allow_only({"images", "observations", "squares", "square_size", "marker_size", "dictionary",
                    "columns", "y_from", "first_pixel"});
  if (!table.has("observations")) table.require("images", "\"board-photos\"");
  const auto has = [&](const char* key) { return table.has(key); };
  if (usual && std::ranges::none_of(
                   std::array{"squares", "square_size", "marker_size", "dictionary"}, has)) {
    return {read_recording_keys(table), usual->target, {}, usual->pattern};
  }
  table.require("squares", "[8, 11]");
  table.require("square_size", "0.024");
  const auto [columns, rows] = read_pair(table, "squares", 3, 200, "[columns, rows]");
  const double square_size = table.positive("square_size").value();
  return {read_recording_keys(table),
          make_board(columns, rows, square_size, table.has("dictionary")),
          {},
          read_pattern(table, columns, rows, square_size)};
}

// Its markers are filled in when the points are read.
TargetSettings read_scene_table(const JobTable& table) {
  table.allow_only({"points", "marks", "observations", "columns", "y_from", "first_pixel"});
  if (table.has("marks") && table.has("observations")) {
    throw Error(table.location("marks"), "there are both `observations` and `marks`",
                "Keep one of them.");
  }
  if (!table.has("observations")) table.require("marks", "\"Image_points.json\"");
  return {read_recording_keys(table), {.shape = Target::Shape::scene}};
}

TargetSettings loose_points(const RecordingKeys& keys) {
  return {keys, {.shape = Target::Shape::frame}};
}

Target read_floor_frame(const JobTable& markers) {
  Target frame{.shape = Target::Shape::frame};
  for (const std::string& label : markers.keys())
    frame.markers.push_back(read_marker(markers, label));
  for (const Eigen::Vector3d& one : frame.markers) {
    for (const Eigen::Vector3d& other : frame.markers) {
      const Eigen::Vector3d a = one - frame.markers[0], b = other - frame.markers[0];
      if ((cross_matrix(a) * b).norm() > 0.1 * a.norm() * b.norm()) return frame;
    }
  }
  throw Error(markers.location(), "`markers` needs three that are not in line",
              "Write markers = { corner = [0, 0, 0], long = [0.4, 0, 0], short = [0, 0.25, 0] }.");
}

void refuse_keys(const JobTable& table, std::initializer_list<const char*> keys,
                 std::string_view reason) {
  for (const char* key : keys) {
    if (table.has(key))
      throw Error(table.location(key), fmt::format("`{}` {}", key, reason), "Remove it.");
  }
}

OriginSettings read_origin(const JobTable& table, const TargetSettings& main) {
  table.allow_only({"observations", "images", "frames", "markers", "height", "columns", "y_from",
                    "first_pixel", "object", "rate"});
  OriginSettings origin{
      .recording = {read_recording_keys(table), main.target, main.labels, main.pattern},
      .frames = table.numbers("frames").value_or(std::vector<double>()),
      .height = table.number("height").value_or(0),
      .kind = table
                  .choice<OriginKind>("object", {{"plumb-line", OriginKind::plumb_line},
                                                 {"thrown", OriginKind::thrown}})
                  .value_or(OriginKind::floor),
      .rate_hz = table.positive("rate")};
  if (origin.kind != OriginKind::thrown) refuse_keys(table, {"rate"}, "is for object = \"thrown\"");
  if (origin.kind != OriginKind::floor) {
    refuse_keys(table, {"images", "markers"}, "is for something that lies on the floor");
    table.require("observations", "\"axis-points.csv\"");
    origin.recording = loose_points(origin.recording);
  }
  const bool is_frame = table.has("markers");
  if (is_frame && table.has("height")) {
    throw Error(table.location("height"), "`height` is for a wand or a board",
                "Put the height of a frame's markers in their coordinates.");
  }
  if (table.has("images") && (is_frame || main.target.shape != Target::Shape::board)) {
    throw Error(table.location("images"), "`images` is for a board", "Use `observations`.");
  }
  if (is_frame || (origin.frames.empty() && !table.has("images"))) {
    table.require("observations", "\"floor.csv\"");
  }
  TargetSettings& own = origin.recording;
  if (is_frame) {
    own.target = read_floor_frame(table.table("markers"));
    own.labels = table.table("markers").keys();
  }
  if (!own.y_from_bottom) own.y_from_bottom = main.y_from_bottom;
  if (!own.first_pixel) own.first_pixel = main.first_pixel;
  return origin;
}

// Which of `known` are listed under `key`; all of `usual` where it is absent.
std::vector<std::string> read_choices(const JobTable& table, const char* key,
                                      const std::vector<std::string>& known,
                                      const std::vector<std::string>& usual) {
  std::vector<std::string> chosen = table.texts(key).value_or(usual);
  for (std::string& name : chosen) {
    name = folded(name);
    if (std::ranges::count(known, name) > 0) continue;
    throw Error(table.location(key), fmt::format("`{}` cannot hold \"{}\"", key, name),
                fmt::format("Choose from {}.", list_in_words(known)));
  }
  return chosen;
}

LensTerms read_lens_terms(const JobTable& table) {
  std::vector<std::string> names;
  names.reserve(lens_term_groups.size());
  for (const LensTermGroup& group : lens_term_groups) names.emplace_back(group.name);
  const std::vector<std::string> chosen = read_choices(table, "lens_terms", names, names);
  LensTerms terms;
  for (const LensTermGroup& group : lens_term_groups) {
    if (std::ranges::count(chosen, std::string(group.name)) > 0) terms |= group.terms;
  }
  return terms;
}

void require_one_source_of_lenses(const JobTable& table, const CalibrationTables& read) {
  if (table.has("intrinsics") && read.lens_recording) {
    throw Error(table.location("intrinsics"),
                "there are both `intrinsics` and [calibration.lenses]", "Keep one of them.");
  }
  if (!table.has("intrinsics")) {
    if (!read.lens_recording) refuse_keys(table, {"refine_lenses"}, "is for lenses that are given");
    if (table.has("image_size") || table.has("image_sizes") || !read.recording.images.empty() ||
        (read.lens_recording && !read.lens_recording->images.empty())) {
      return;
    }
    throw Error(table.location(), "a calibration needs the lenses or the image size",
                "Add intrinsics = \"lenses.toml\", or image_size = [1280, 1024].");
  }
  for (const std::string_view key : {"lens_model", "lens_terms"}) {
    if (!table.has(key) || (key == "lens_terms" && read.refines_lenses)) continue;
    throw Error(table.location(key), fmt::format("`{}` is for lenses that are to be solved", key),
                "Remove it, or give image_size = [width, height] in place of `intrinsics`.");
  }
}

double read_frame_offset(const JobTable& offsets, const std::string& name) {
  const double frames = offsets.number(name).value();
  if (std::abs(frames) <= 1e9) return frames;
  throw Error(offsets.location(name), fmt::format("the offset of \"{}\" is too large", name),
              "Give the frames to add to its frame numbers, up to 1,000,000,000.");
}

void read_recordings(const JobTable& table, CalibrationTables& read) {
  if (table.has("wand")) {
    read.recording = read_wand(table.table("wand"));
    if (table.table("wand").has("background")) {
      read.background = loose_points(read.recording);
      read.background->observations = read_stated_names(table.table("wand"), "background");
    }
  } else if (table.has("board")) {
    read.recording = read_board(table.table("board"));
  } else if (table.has("scene")) {
    read.recording = read_scene_table(table.table("scene"));
    read.scene_points = read_stated_names(table.table("scene"), "points");
    read.scene_marks = read_stated_names(table.table("scene"), "marks");
  }
  if (table.has("lenses")) {
    read.lens_recording =
        read_board(table.table("lenses"), table.has("board") ? &read.recording : nullptr);
  }
  if (!table.has("wand") && !table.has("board")) {
    refuse_keys(table, {"origin", "sync", "frame_offsets"}, "needs a wand or a board");
    read.finds_poses = table.has("scene");
  }
  if (!read.finds_poses) {
    if (read.writes_dlt) refuse_keys(table, {"formats"}, "cannot hold \"dlt\" without poses");
    read.recording = read.lens_recording.value();
  }
  if (table.has("origin")) read.origin = read_origin(table.table("origin"), read.recording);
}

}  // namespace

CalibrationTables read_calibration_tables(const JobTable& table) {
  table.allow_only({"intrinsics", "refine_lenses", "image_size", "image_sizes", "names", "exclude",
                    "lens_model", "lens_terms", "formats", "sync", "frame_offsets", "wand", "board",
                    "scene", "lenses", "origin"});
  const int targets = table.has("wand") + table.has("board") + table.has("scene");
  if (targets > 1 || (targets == 0 && !table.has("lenses"))) {
    throw Error(table.location(), "a calibration needs either a wand, a board or a scene",
                "Write one of [calibration.wand], [calibration.board] and [calibration.scene], or "
                "[calibration.lenses] for the lenses alone.");
  }
  const std::vector<std::string> formats = read_choices(table, "formats", {"toml", "dlt"}, {});
  CalibrationTables read{
      .place = table.place(),
      .intrinsics = read_stated_names(table, "intrinsics"),
      .names = read_stated_names(table, "names"),
      .excluded = read_stated_names(table, "exclude"),
      .image_sizes = read_by_camera(table.table("image_sizes"), read_image_size),
      .allowed_terms = read_lens_terms(table),
      .is_fisheye = table.keyword("lens_model", {"polynomial", "fisheye"}) == "fisheye",
      .writes_dlt = std::ranges::count(formats, std::string("dlt")) > 0,
      .refines_lenses = table.flag("refine_lenses").value_or(table.has("lenses")),
      .syncs = table.keyword("sync", {"auto", "off"}) != "off",
      .frame_offsets = read_by_camera(table.table("frame_offsets"), read_frame_offset)};
  if (table.has("image_size")) read.image_size = read_image_size(table, "image_size");
  read_recordings(table, read);
  require_one_source_of_lenses(table, read);
  return read;
}

}  // namespace recto::calibration
