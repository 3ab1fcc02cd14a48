#include "pipeline/job/placing_settings.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/detect/aruco.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

AlignSettings read_align(const JobTable& table) {
  table.allow_only({"reference", "track"});
  return {table.place(), composed(table.required_text("reference", "0001.jpg")),
          table.flag("track").value_or(true)};
}

std::string read_dictionary(const JobTable& table) {
  std::string name = table.required_text("dictionary", "4X4_50");
  try {
    check_aruco_dictionary(name);
  } catch (const Error& error) {
    throw Error(table.location("dictionary"), error.problem(), error.remedy());
  }
  return name;
}

double required_length(const JobTable& table, const char* key) {
  table.require(key, "0.025");
  return table.positive(key).value_or(0);
}

TargetSettings read_board(const JobTable& table, TargetSettings::Kind kind) {
  TargetSettings board{table.place(), kind};
  if (kind == TargetSettings::Kind::chessboard) {
    table.allow_only({"kind", "squares", "square_size"});
  } else {
    table.allow_only({"kind", "squares", "square_size", "marker_size", "dictionary"});
    board.dictionary = read_dictionary(table);
    board.marker_size = required_length(table, "marker_size");
  }
  table.require("squares", "[10, 7]");
  const std::vector<double> squares = table.numbers("squares").value_or(std::vector<double>());
  const auto is_count = [](double n) { return n == std::floor(n) && n >= 3 && n <= 200; };
  if (squares.size() != 2 || !std::ranges::all_of(squares, is_count)) {
    throw Error(table.location("squares"), "`squares` must be two whole numbers from 3 to 200",
                "Count the squares across and down, not the corners: squares = [10, 7]");
  }
  board.columns = int(squares[0]);
  board.rows = int(squares[1]);
  board.square_size = required_length(table, "square_size");
  if (board.marker_size >= board.square_size) {
    throw Error(table.location("marker_size"), "a marker cannot be as large as its square",
                "Give both sizes in the job's units.");
  }
  return board;
}

ShapeSettings read_rectangle(const JobTable& table) {
  table.allow_only({"kind", "width", "height"});
  if (!table.has("height")) table.require("width", "0.21");
  ShapeSettings shape{
      table.place(), {{"TL", "TR"}, {"BL", "BR"}}, {{"TL", "BL"}, {"TR", "BR"}}, {}, true};
  if (const auto width = table.positive("width")) shape.distances.push_back({"TL", "TR", *width});
  if (const auto height = table.positive("height"))
    shape.distances.push_back({"TL", "BL", *height});
  return shape;
}

std::vector<std::string> read_ids(const JobTable& table, std::size_t most) {
  table.require("points", R"(["A", "B"])");
  std::vector<std::string> ids = table.listed("points").names;
  std::ranges::transform(ids, ids.begin(), [](const std::string& id) { return composed(id); });
  if (ids.size() < 2 || ids.size() > most || ids[0] == ids[1]) {
    throw Error(table.location("points"),
                most == 2 ? "a distance is between two points" : "a line needs two or more points",
                R"(List the ids of their marks: points = ["A", "B"])");
  }
  return ids;
}

}  // namespace

ShapeSettings read_lines_and_distances(const JobTable& control) {
  ShapeSettings shape{control.place()};
  for (const JobTable& line : control.tables("line")) {
    line.allow_only({"direction", "points"});
    line.require("direction", "\"vertical\"");
    const bool is_vertical = line.keyword("direction", {"vertical", "horizontal"}) == "vertical";
    (is_vertical ? shape.vertical : shape.horizontal).push_back(read_ids(line, SIZE_MAX));
  }
  for (const JobTable& distance : control.tables("distance")) {
    distance.allow_only({"points", "length"});
    const std::vector<std::string> ids = read_ids(distance, 2);
    shape.distances.push_back({ids[0], ids[1], required_length(distance, "length")});
  }
  return shape;
}

PlacingSettings read_placing_settings(const JobTable& root) {
  using Kind = TargetSettings::Kind;
  PlacingSettings placing;
  const JobTable control = root.table("control"), target = root.table("target");
  const bool has_lines = control.has("line") || control.has("distance");
  const bool starts_at_foot = control.keyword("origin", {"corner", "foot"}) == "foot";
  if (has_lines && !root.has("block")) {
    placing.shape = read_lines_and_distances(control);
    placing.shape->starts_at_foot = starts_at_foot;
  }
  if (root.has("align")) placing.align = read_align(root.table("align"));
  if (target.exists()) {
    target.require("kind", "\"aruco\"");
    const auto kind = target.keyword("kind", {"aruco", "charuco", "chessboard", "rectangle"});
    if (kind == "rectangle") {
      placing.shape = read_rectangle(target);
    } else if (kind == "aruco") {
      target.allow_only({"kind", "dictionary"});
      placing.target = {target.place(), Kind::aruco, read_dictionary(target)};
    } else {
      placing.target = read_board(target, kind == "charuco" ? Kind::charuco : Kind::chessboard);
    }
  }
  if (target.exists() && (has_lines || (placing.target && placing.align))) {
    throw Error(target.location(), "[target] and another table both say how to place the photos",
                has_lines ? "Remove it, or the lines and distances." : "Remove it, or [align].");
  }
  const bool has_survey = control.has("points") || control.has("groups");
  if (placing.shape && (has_survey || root.table("photos").has("cameras"))) {
    throw Error(placing.shape->place.location(),
                "a rectangle, lines or distances stand in for a survey, and this job has one",
                "Remove them, or else `points`, `groups` and `cameras`.");
  }
  return placing;
}

}  // namespace recto
