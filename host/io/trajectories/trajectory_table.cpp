// Our own CSV: a row for each sample. It is read twice, first for its markers and its order.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "host/io/table/row_reader.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_formats.hpp"

namespace recto {
namespace {

enum SampleColumn {
  frame_column,
  marker_column,
  x_column,
  sigma_column = x_column + 3,
  views_column = sigma_column + 3,
  rms_column,
  filled_column
};

std::vector<WantedColumn> sample_columns() {
  return {{{"frame"}, true},
          {{"marker"}},
          {{"X"}, true},
          {{"Y"}, true},
          {{"Z"}, true},
          {{"sigma_x"}, true, false},
          {{"sigma_y"}, true, false},
          {{"sigma_z"}, true, false},
          {{"views"}, true, false},
          {{"rms_px"}, true, false},
          {{"filled"}, false, false}};
}

class SampleTable {
 public:
  SampleTable(std::string_view head, const TrajectoryReading& reading)
      : reading_(reading), layout_(find_layout(head, reading.file, sample_columns())) {}

  TrajectoryHeader read() {
    TrajectoryHeader header{.units = reading_.units_named(layout_.headings[place(x_column)].note),
                            .has_filling = layout_.columns[filled_column].has_value()};
    if (survey(header)) {
      for_each_row([&](const RowReader& row) {
        if (!held_.empty() && held_.back().sample.frame != frame_of(row)) hand_on();
        hold(row);
      });
      hand_on();
    } else {
      for (std::int64_t first = header.frames.first; first <= header.frames.last;) {
        first = read_earliest({first, header.frames.last}) + 1;
      }
    }
    return header;
  }

 private:
  struct Held {
    TrajectorySample sample;
    std::int64_t line;
  };

  std::size_t place(int column) const { return layout_.columns[column].value(); }

  template <typename Visit>
  void for_each_row(Visit visit) const {
    BlockReader blocks(layout_.file, layout_.body, 256 << 10);
    while (const std::optional<TextBlock> block = blocks.next()) {
      for (RowReader row(layout_, block->text, block->first_line); row.next();) visit(row);
    }
  }

  std::int64_t frame_of(const RowReader& row) const {
    const std::int64_t frame = row.whole_number(place(frame_column));
    if (frame <= largest_frame && frame >= -largest_frame) return frame;
    throw Error(row.where(), fmt::format("the frame number {} is too large", frame),
                "Number the frames from 0.");
  }

  // Returns whether the rows are in the order of frames. Markers are put in natural order.
  bool survey(TrajectoryHeader& header) {
    bool is_ordered = true;
    std::map<std::string, std::vector<std::string>, decltype(&natural_less)> cells(natural_less);
    for_each_row([&](const RowReader& row) {
      const std::int64_t frame = frame_of(row);
      is_ordered = is_ordered && frame >= header.frames.last;
      header.frames.include(frame);
      const std::string_view cell = row.text(place(marker_column));
      if (markers_.contains(cell)) return;
      if (markers_.size() == most_markers) {
        throw Error(row.where(), fmt::format("the file names more than {} markers", most_markers),
                    "Check that the marker column holds names, and remove stray tracks.");
      }
      markers_.emplace(cell, 0);
      cells[label_in_cell(row.name(place(marker_column)))].emplace_back(cell);
    });
    for (const auto& [label, spellings] : cells) {
      for (const std::string& cell : spellings) markers_[cell] = header.markers.size();
      header.markers.push_back(label);
    }
    return is_ordered;
  }

  // Of a table that was sorted otherwise, as many of the frames as memory allows. Returns the last.
  std::int64_t read_earliest(FrameRange frames) {
    std::size_t most_held = 1 << 21;
    for_each_row([&](const RowReader& row) {
      if (frames.contains(frame_of(row))) hold(row);
      if (held_.size() < most_held) return;
      const auto middle = held_.begin() + std::ssize(held_) / 2;
      std::ranges::nth_element(held_, middle, {}, [](const Held& one) { return one.sample.frame; });
      frames.last = middle->sample.frame;
      std::erase_if(held_, [&](const Held& one) { return one.sample.frame > frames.last; });
      most_held = std::max(most_held, held_.size() * 3 / 2);
    });
    hand_on();
    return frames.last;
  }

  Filling filling_of(const RowReader& row) const {
    if (!layout_.columns[filled_column]) return Filling::none;
    const std::string cell = folded(row.text(place(filled_column)));
    if (cell.empty() || cell == "no") return Filling::none;
    if (cell == "spline") return Filling::spline;
    if (cell == "body") return Filling::body;
    throw Error(row.where(), "column \"filled\" holds an unknown word",
                "Write no, spline or body.");
  }

  void hold(const RowReader& row) {
    const auto number = [&](int column) {
      return layout_.columns[column] ? row.number_or_missing(place(column)).value_or(NAN) : NAN;
    };
    const auto marker = markers_.find(row.text(place(marker_column)));
    if (marker == markers_.end()) {
      throw Error(row.where(), "the file changed while it was read", "Run the job again.");
    }
    const double views = number(views_column);
    const TrajectorySample sample{
        .frame = frame_of(row),
        .marker = std::uint32_t(marker->second),
        .views = views > 0 && views < 65536 ? int(views) : 0,
        .position = {number(x_column), number(x_column + 1), number(x_column + 2)},
        .sigma = {number(sigma_column), number(sigma_column + 1), number(sigma_column + 2)},
        .rms_px = number(rms_column),
        .filling = filling_of(row)};
    // A point that cameras saw can truly be at the origin.
    const bool is_seen_origin = sample.views > 0 && sample.position == std::array<double, 3>{};
    if (is_seen_origin || !stands_for_missing(sample.position))
      held_.push_back({sample, row.line()});
  }

  void hand_on() {
    std::ranges::sort(held_, {}, [](const Held& one) {
      return std::tuple(one.sample.frame, one.sample.marker, one.line);
    });
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const auto& [sample, line] = held_[i];
      if (i > 0 && held_[i - 1].sample.frame == sample.frame &&
          held_[i - 1].sample.marker == sample.marker) {
        throw Error({layout_.file, line},
                    fmt::format("line {} already has this marker in frame {}", held_[i - 1].line,
                                sample.frame),
                    "Remove one of the rows, or give its marker another name.");
      }
      reading_.samples.add(sample);
    }
    held_.clear();
  }

  const TrajectoryReading& reading_;
  TableLayout layout_;
  std::map<std::string, std::size_t, std::less<>> markers_;  // By their cells' bytes.
  std::vector<Held> held_;
};

}  // namespace

bool is_trajectory_table(std::string_view head) {
  return has_columns(head, sample_columns()) &&
         !has_columns(head, std::vector<WantedColumn>{{{"camera"}}, {{"frame"}, true}});
}

TrajectoryHeader read_trajectory_table(std::string_view head, const TrajectoryReading& reading) {
  return SampleTable(head, reading).read();
}

}  // namespace recto
