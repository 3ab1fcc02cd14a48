// Points, marks and groups as plain tables, from spreadsheets and total stations.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/control/formats.hpp"
#include "host/io/table/table.hpp"

namespace recto {
namespace {

using Columns = std::vector<WantedColumn>;

// The last are the row counters of ArcGIS and QGIS.
WantedColumn id_column() {
  return {{"id",           "point id",    "object point id",
           "pt id",        "point",       "point name",
           "point number", "point no",    "pt",
           "gcp",          "gcp name",    "gcp label",
           "label",        "name",        "marker",
           "target",       "number",      "no",
           "nr",           "p",           "gcp id",
           "target id",    "marker id",   "pt name",
           "pt no",        "pnt",         "station",
           "punkt",        "punktnummer", "punktnr",
           "pktnr",        "objectid",    "oid",
           "fid"}};
}

WantedColumn role_column() { return {.names = {"role"}, .required = false}; }

Columns geographic_columns() {
  return {{{"latitude", "lat", "y latitude"}}, {{"longitude", "lon", "long", "x longitude"}}};
}

std::optional<PointRole> role_named(std::string_view text) {
  constexpr std::array control_words{"control", "controlpoint",  "gcp",
                                     "3dgcp",   "groundcontrol", "groundcontrolpoint"};
  constexpr std::array check_words{"check", "checkpoint", "chk"};
  const std::string word = parse_heading(text).key;
  if (std::ranges::count(control_words, word) > 0) return PointRole::control;
  if (std::ranges::count(check_words, word) > 0) return PointRole::check;
  return std::nullopt;
}

PointRole role_in(const RowReader& row, std::size_t column) {
  if (const std::optional<PointRole> role = role_named(row.name(column))) return *role;
  throw Error(row.where(), fmt::format("the role is \"{}\"", row.text(column)),
              "Write control or check.");
}

std::optional<std::size_t> column_called(const Table& table, std::string_view key) {
  const std::vector<Heading>& headings = table.layout().headings;
  const auto found = std::ranges::find(headings, key, &Heading::key);
  return found == headings.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - headings.begin());
}

// Metashape has a column "Enable", with 0 for a check point. A column "Type" may hold anything.
PointRole role_of_point(const RowReader& row, const Table& table) {
  if (table.has_column(4)) return role_in(row, table.column(4));
  for (const char* key : {"enable", "enabled", "type", "use", "usage"}) {
    const std::optional<std::size_t> column = column_called(table, key);
    if (!column) continue;
    const std::string word = folded(row.text(*column));
    const bool is_off = parse_number(word) == 0.0 || word == "false" || word == "no";
    if (std::string_view(key).starts_with("enable") ? is_off : role_named(word) == PointRole::check)
      return PointRole::check;
  }
  return PointRole::control;
}

// For each axis: "sigma X", "SD E" or "sx"; else "sigma XY"; else a plain "sigma" or "accuracy".
std::array<std::optional<std::size_t>, 3> sigma_columns(const Table& table) {
  const std::array<std::vector<std::string>, 3> axes{
      {{"x", "e", "east", "easting", "xy", "horizontal", "xyz", ""},
       {"y", "n", "north", "northing", "xy", "horizontal", "xyz", ""},
       {"z", "h", "height", "elevation", "vertical", "xyz", ""}}};
  std::array<std::optional<std::size_t>, 3> columns;
  for (std::size_t i = 0; i < 3; ++i) {
    for (const std::string& axis : axes[i]) {
      if (!columns[i] && axis.size() == 1) columns[i] = column_called(table, 's' + axis);
      for (const char* word : {"sigma", "sd", "std", "stddev", "stdev", "accuracy", "precision"}) {
        if (!columns[i]) columns[i] = column_called(table, word + axis);
        if (!columns[i]) columns[i] = column_called(table, axis + word);
      }
    }
  }
  return columns;
}

// Of the last point. An empty cell leaves it to the job.
void read_sigma(const RowReader& row, const Table& table, std::size_t column, int axis,
                PointFile& found) {
  if (is_missing_value(row.text(column))) return;
  const std::string& note = table.layout().headings[column].note;
  try {
    const double sigma = row.number(column);
    if (sigma < 0)
      throw Error(row.where(), "a sigma is below 0",
                  "Give a standard deviation, or leave it empty.");
    if (metres_per_unit(note) && found.sigma_units.value_or(note) != note)
      throw Error(row.where(), "the sigmas are in different units", "Convert them to one.");
    if (metres_per_unit(note)) found.sigma_units = note;
    found.points.back().sigma[axis] = sigma;
  } catch (const Error& error) {
    if (!found.sigma_fault) found.sigma_fault = error;
  }
}

std::vector<std::string> warnings_about(const Table& table) {
  std::vector<std::string> lines;
  for (const std::int64_t line : table.lines_commented_out()) lines.push_back(std::to_string(line));
  if (lines.empty()) return {};
  return {fmt::format("{}: left out as comments: line {}. Put a name that starts with # in quotes.",
                      table.layout().file.string(), list_in_words(lines))};
}

Location header_of(const Table& table) { return {table.layout().file, table.layout().header_line}; }

const std::string& note_on(const Table& table, std::size_t wanted) {
  return table.layout().headings[table.column(wanted)].note;
}

StatedFrame frame_of_points(const std::string& text, const Table& table) {
  StatedFrame frame = frame_in_title(text, header_of(table));
  for (const std::size_t axis : {0, 1, 2}) {
    const std::string& note = note_on(table, axis + 1);
    if (note == "degrees" || note.starts_with("lat") || note.starts_with("lon")) {
      refuse_geographic(header_of(table));
    }
    if (metres_per_unit(note)) frame.units[axis] = note;
  }
  return frame;
}

// From headings such as "X (north)". South and west together are right-handed, and stay.
void follow_directions(const Table& table, StatedFrame& frame, PointFile& found) {
  const auto points = [&](std::size_t wanted, std::string_view direction) {
    const Heading& heading = table.layout().headings[table.column(wanted)];
    return heading.note.starts_with(direction) || heading.key.find(direction) != std::string::npos;
  };
  const bool is_exchanged = note_on(table, 1).starts_with("north") || points(1, "south") ||
                            note_on(table, 2).starts_with("east") || points(2, "west");
  const bool has_west = points(1, "west") || points(2, "west");
  const bool has_south = points(1, "south") || points(2, "south");
  const bool has_depth = points(3, "down") || points(3, "depth");
  for (SurveyPoint& point : found.points) {
    auto& [x, y, z] = point.position;
    if (is_exchanged) std::swap(x, y);
    if (has_west != has_south) (has_west ? x : y) *= -1;
    if (has_depth) z = -z;
  }
  if (is_exchanged) std::swap(frame.units[0], frame.units[1]);
  const std::string& key = table.layout().headings[table.column(1)].key;
  found.names_axes = is_exchanged || has_west || has_south || points(1, "east") || key == "e" ||
                     key == "rechtswert" || key == "ost";
}

void refuse_summary_row(const SurveyPoint& last, const std::filesystem::path& file) {
  const std::string id = parse_heading(last.id).key;
  if (id == "total" || id == "totals" || id == "sum" || id == "average" || id == "mean") {
    throw Error({file, last.line}, fmt::format("the last row, \"{}\", is not a point", last.id),
                "Remove it, or rename it if it is one.");
  }
}

// Only id, X, Y, Z: with a fifth column, northing first is as common as easting first.
bool starts_with_bare_point(std::string_view head) {
  const TableLayout layout = find_raw_layout(head, {});
  for (RowSplitter row(head.substr(layout.body.offset), layout.separator); row.next();) {
    if (row.is_comment()) continue;
    const auto cells = row.cells();
    return cells.size() >= 4 && std::all_of(cells.begin() + 1, cells.begin() + 4, holds_number) &&
           std::all_of(cells.begin() + 4, cells.end(), [](auto cell) { return cell.empty(); });
  }
  return false;
}

PointFile read_bare_points(const std::string& text, const std::filesystem::path& file) {
  const Table table(text, file);
  PointFile found{.warnings = warnings_about(table)};
  for (RowReader row = table.rows(); row.next();) {
    if (row.width() != 4) {
      throw Error(row.where(),
                  fmt::format("this row has {} cells, not id, X, Y and Z", row.width()),
                  "Correct the row, or add a header that names the columns.");
    }
    found.points.push_back(
        {row.name(0), {row.number(1), row.number(2), row.number(3)}, row.line()});
  }
  found.warnings.push_back(fmt::format(
      "{} has no header and is read as id, X, Y, Z. If the northing comes first, add the header "
      "id,N,E,Z: otherwise the images are mirrored or wrongly placed.",
      file.string()));
  apply_frame(frame_in_title(text, {file, found.points[0].line}), file, found);
  return found;
}

// A shapefile has a field "Id" whether or not anyone fills it: then all are 0, or empty.
Columns without_unfilled_ids(const std::string& text, const std::filesystem::path& file,
                             Columns columns) {
  const Table table(text, file, columns);
  for (RowReader row = table.rows(); row.next();) {
    const std::string_view id = row.text(table.column(0));
    if (id != "0" && !is_missing_value(id)) return columns;
  }
  Columns others = columns;
  std::erase_if(others[0].names, [&](const std::string& name) {
    return parse_heading(name).key == table.layout().headings[table.column(0)].key;
  });
  if (others[0].names.empty() || !has_columns(text, others)) return columns;
  return without_unfilled_ids(text, file, others);
}

PointFile read_point_table(const std::string& text, const std::filesystem::path& file) {
  const Columns columns = point_columns();
  if (!has_columns(text, columns)) {
    if (has_columns(text, geographic_columns())) refuse_geographic({file});
    if (starts_with_bare_point(text)) return read_bare_points(text, file);
  }
  const Table table(text, file, without_unfilled_ids(text, file, columns));
  StatedFrame frame = frame_of_points(text, table);
  PointFile found{.warnings = warnings_about(table)};
  // Metashape also lists the markers that it has only estimated.
  const bool has_estimates = column_called(table, "xest").has_value();
  std::vector<std::string> unsurveyed;
  const auto sigmas = sigma_columns(table);
  for (RowReader row = table.rows(); row.next();) {
    const std::size_t x = table.column(1), y = table.column(2), z = table.column(3);
    if (has_estimates && row.text(x).empty() && row.text(y).empty()) {
      unsurveyed.push_back(row.name(table.column(0)));
      continue;
    }
    found.points.push_back({.id = row.name(table.column(0)),
                            .position = {row.number(x), row.number(y), row.number(z)},
                            .line = row.line(),
                            .role = role_of_point(row, table)});
    for (int axis = 0; const std::optional<std::size_t>& column : sigmas) {
      if (column) read_sigma(row, table, *column, axis, found);
      ++axis;
    }
  }
  warn_of_left_out(found.warnings, file, "for lack of coordinates", unsurveyed);
  if (!found.points.empty()) refuse_summary_row(found.points.back(), file);
  follow_directions(table, frame, found);
  apply_frame(frame, file, found);
  return found;
}

MarkFile read_table_of_marks(const std::string& text, const std::filesystem::path& file) {
  MarkFile found;
  found.warnings =
      read_mark_rows(text, file, [&](Mark mark) { found.marks.push_back(std::move(mark)); });
  return found;
}

bool is_table(std::string_view head) { return trimmed(head).find_first_of("<{") != 0; }

// A table without a header could be anything, so it is not guessed to hold points.
ControlContent content_of_table(std::string_view head) {
  return {.points = has_columns(head, point_columns()),
          .marks = has_columns(head, mark_columns()),
          .groups = has_columns(head, group_columns())};
}

}  // namespace

// Some national grids call the northing X. It is read as Y, which keeps the axes right-handed.
Columns point_columns() {
  return {
      id_column(),
      {.names = {"X", "easting", "east", "e", "x easting", "y easting", "x east", "y east",
                 "x coord", "x coordinate", "eastings", "grid easting", "local easting",
                 "rechtswert", "ost"},
       .numeric = true,
       .unspaced_names = {"point x", "position x", "coord x"}},
      {.names = {"Y", "northing", "north", "n", "y northing", "x northing", "y north", "x north",
                 "y coord", "y coordinate", "northings", "grid northing", "local northing",
                 "hochwert", "nord"},
       .numeric = true,
       .unspaced_names = {"point y", "position y", "coord y"}},
      {.names = {"Z", "height", "elevation", "elev", "h", "altitude", "alt", "level", "z altitude",
                 "z coord", "z coordinate", "ortho height", "orthometric height", "reduced level",
                 "rl", "höhe", "hoehe", "ellipsoid height", "ellipsoidal height"},
       .numeric = true,
       .unspaced_names = {"point z", "position z", "coord z"}},
      role_column()};
}

Columns mark_columns() {
  return {{{"photo", "photo name", "image", "image name", "file", "file name", "picture", "img"}},
          id_column(),
          {{"x", "u", "col", "column", "image x", "pixel x", "im x", "px"}, true},
          {{"y", "v", "row", "image y", "pixel y", "im y", "py"}, true}};
}

Columns group_columns() {
  return {{{"group", "group name", "surface", "plane"}},
          id_column(),
          {.names = {"role", "type", "use"}, .required = false}};
}

const ControlFormat table_control{is_table, content_of_table, read_point_table,
                                  read_table_of_marks};

std::vector<std::string> read_mark_rows(std::string text, const std::filesystem::path& file,
                                        const std::function<void(Mark)>& take) {
  const Table table(std::move(text), file, mark_columns());
  if (metres_per_unit(note_on(table, 2))) {
    throw Error(header_of(table), fmt::format("the marks are in {}", note_on(table, 2)),
                "Export them in pixels.");
  }
  for (RowReader row = table.rows(); row.next();) {
    take({row.name(table.column(0)), row.name(table.column(1)), row.number(table.column(2)),
          row.number(table.column(3)), row.line()});
  }
  return warnings_about(table);
}

std::vector<GroupMember> read_group_table(const std::string& text,
                                          const std::filesystem::path& file) {
  const Table table(text, file, group_columns());
  std::vector<GroupMember> members;
  for (RowReader row = table.rows(); row.next();) {
    const bool has_role = table.has_column(2);
    members.push_back({row.name(table.column(0)), row.name(table.column(1)),
                       has_role ? role_in(row, table.column(2)) : PointRole::control, row.line(),
                       has_role});
  }
  return members;
}

}  // namespace recto
