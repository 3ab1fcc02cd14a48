// TRC: a row of keys over a row of their values, "Frame#", "Time" and the labels, a row of axes,
// and a row for each frame. Separators differ, even within a file, and the counts are often wrong.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/text.hpp"
#include "host/io/table/row_reader.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_formats.hpp"

namespace recto {
namespace {

constexpr std::array trc_separators{'\t', ';', ',', '|', runs_of_spaces};
constexpr std::size_t first_marker_column = 2;

// A splitter at the header's row that starts with `key`, with the separator that this row has.
std::optional<RowSplitter> trc_row(std::string_view head, std::string_view key) {
  for (const char separator : trc_separators) {
    RowSplitter rows(head, separator);
    for (int count = 0; count < 12 && rows.next(); ++count) {
      const bool is_it = rows.cells().size() > 1 && parse_heading(rows.cells()[0]).key == key;
      if (is_it) return rows;
    }
  }
  return std::nullopt;
}

class TrcValues {
 public:
  explicit TrcValues(std::string_view head) {
    std::optional<RowSplitter> rows = trc_row(head, "datarate");
    if (!rows) return;
    std::vector<std::string> keys;
    for (const std::string_view cell : rows->cells()) {
      if (!cell.empty()) keys.push_back(folded(cell));
    }
    if (!rows->next()) return;
    // Scripts pad these values with spaces where the keys have tabs.
    RowSplitter spaced(rows->source(), runs_of_spaces);
    const auto cells = rows->cells().size() < keys.size() && spaced.next() &&
                               spaced.cells().size() > rows->cells().size()
                           ? spaced.cells()
                           : rows->cells();
    for (std::size_t i = 0; i < std::min(keys.size(), cells.size()); ++i) {
      values_[keys[i]] = cells[i];
    }
  }

  std::string text(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? "" : found->second;
  }

  double number(const std::string& key) const {
    const std::string cell = text(key);
    const double value =
        parse_number(cell).value_or(parse_number(cell, DecimalMark::comma).value_or(0));
    return std::max(value, 0.0);
  }

 private:
  std::map<std::string, std::string> values_;
};

// A label stands over its X column, unless a script wrote them all in a run or over every axis.
std::vector<std::string> trc_labels(std::span<const std::string_view> cells, double stated_count) {
  std::vector<std::string> placed, run;
  bool are_placed = true;
  for (std::size_t i = first_marker_column; i < cells.size(); ++i) {
    const bool is_over_x = (i - first_marker_column) % 3 == 0;
    if (is_over_x) placed.push_back(label_in_cell(cells[i]));
    if (cells[i].empty()) continue;
    run.push_back(label_in_cell(cells[i]));
    are_placed = are_placed && is_over_x;
  }
  if (!are_placed && double(run.size()) != 3 * stated_count) return run;
  while (!placed.empty() && placed.back().empty()) placed.pop_back();
  return placed;
}

// Of the rows after the labels and the axes.
TableLayout trc_layout(std::string_view head, const RowSplitter& labels,
                       const std::filesystem::path& file) {
  TextPosition body{head.size() - labels.rest().size(), labels.next_line()};
  RowSplitter rows(labels.rest(), runs_of_spaces, labels.next_line());
  while (rows.next()) {
    const std::size_t first = rows.source().find_first_not_of(" \t;,|\"");
    if (first != std::string_view::npos && (rows.source()[first] | 0x20) != 'x') break;
    body = {head.size() - rows.rest().size(), rows.next_line()};
  }
  TableLayout layout = find_raw_layout(head.substr(body.offset), file);
  layout.body = body;
  return layout;
}

class TrcRows {
 public:
  TrcRows(const TrajectoryReading& reading, TrajectoryHeader& header, char separator)
      : reading_(reading), header_(header), has_blanks_(separator != runs_of_spaces) {}

  void read(const RowReader& row) {
    const std::int64_t number = row.whole_number(0);
    const double time_s = row.number_or_missing(1).value_or(NAN);
    if (count_++ == 0) {
      // Some programs count from 0. Our own frame -1 has that number too, but a time below 0.
      first_number_ = number == 0 && !(time_s < 0) ? 0 : 1;
      first_time_s_ = time_s;
    } else if (number <= last_number_) {
      throw Error(row.where(), fmt::format("frame {} follows frame {}", number, last_number_),
                  "Sort the rows by frame, and remove those that repeat one.");
    }
    if (number > largest_frame || number < -largest_frame) {
      throw Error(row.where(), fmt::format("the frame number {} is too large", number),
                  "Number the frames from 1.");
    }
    last_number_ = number, last_time_s_ = time_s, last_line_ = row.line();
    header_.frames.include(number - first_number_);
    read_markers(row);
  }

  void finish(double stated_count, bool ends_in_mid_line) {
    if (double(count_) < stated_count) {
      if (ends_in_mid_line || count_ == 0) {
        throw Error({reading_.file, last_line_},
                    fmt::format("it is cut short in frame {}, and should have {} frames",
                                last_number_, stated_count),
                    "Copy or export the file again.");
      }
      reading_.warn(fmt::format("its header states {} frames, but it holds {}; it may be cut short",
                                stated_count, count_));
    }
    check_rate();
  }

 private:
  void read_markers(const RowReader& row) {
    const std::size_t cells = std::max(row.width(), first_marker_column) - first_marker_column;
    const std::size_t markers = (cells + 2) / 3;
    // Between spaces a gap leaves no trace, so a short row would give positions to wrong markers.
    if (cells % 3 != 0 || (!has_blanks_ && markers < header_.markers.size())) {
      throw Error(row.where(),
                  fmt::format("frame {} has {} coordinates for {}", last_number_, cells,
                              counted(header_.markers.size(), "marker")),
                  "Give each marker three cells. If this is the last row, the file is cut short.");
    }
    // Tracks without a label follow the others.
    if (markers > header_.markers.size()) header_.markers.resize(markers);
    for (std::size_t marker = 0; marker < markers; ++marker) {
      std::array<double, 3> position{};
      int blanks = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t column = first_marker_column + 3 * marker + axis;
        position[axis] = row.number_or_missing(column).value_or(NAN);
        blanks += row.text(column).empty() ? 1 : 0;
      }
      if (blanks % 3 != 0) {
        throw Error(
            row.where(),
            fmt::format("marker {} lacks a coordinate in frame {}", marker + 1, last_number_),
            "Give each marker three numbers or three empty cells.");
      }
      if (stands_for_missing(position)) continue;
      reading_.samples.add(bare_sample(last_number_ - first_number_, marker, position));
    }
  }

  // OpenSim goes by the times, so a script can leave any rate in the header unnoticed.
  void check_rate() {
    const double seconds = last_time_s_ - first_time_s_, rounding_s = 0.011;
    if (!(seconds > 0) || header_.rate_hz == 0) return;
    const auto steps = double(header_.frames.count() - 1);
    if (std::abs(steps / header_.rate_hz - seconds) <= rounding_s + 0.02 * seconds) return;
    reading_.warn(fmt::format("its header states {:g} frames a second, but its times give {:g}",
                              header_.rate_hz, steps / seconds));
  }

  const TrajectoryReading& reading_;
  TrajectoryHeader& header_;
  bool has_blanks_;
  std::int64_t count_ = 0, first_number_ = 1, last_number_ = 1, last_line_ = 0;
  double first_time_s_ = 0, last_time_s_ = 0;
};

}  // namespace

bool is_trc(std::string_view head) {
  return trc_row(head, "datarate") || folded(head.substr(0, 32)).find("pathfiletype") != head.npos;
}

TrajectoryHeader read_trc(std::string_view head, const TrajectoryReading& reading) {
  const std::optional<RowSplitter> labels = trc_row(head, "frame");
  if (!labels) {
    throw Error({reading.file}, "its TRC header lacks the row that starts with \"Frame#\"",
                "Copy or export the file again.");
  }
  const TrcValues values(head);
  TrajectoryHeader header{.markers = trc_labels(labels->cells(), values.number("nummarkers")),
                          .rate_hz = values.number("datarate"),
                          .units = reading.units_named(values.text("units"))};
  const TableLayout layout = trc_layout(head, *labels, reading.file);
  TrcRows rows(reading, header, layout.separator);
  bool ends_in_mid_line = false;
  BlockReader blocks(reading.file, layout.body, 256 << 10);
  while (const std::optional<TextBlock> block = blocks.next()) {
    for (RowReader row(layout, block->text, block->first_line); row.next();) rows.read(row);
    ends_in_mid_line = !block->text.ends_with('\n') && !block->text.ends_with('\r');
  }
  rows.finish(values.number("numframes"), ends_in_mid_line);
  return header;
}

}  // namespace recto
