#include "host/io/trajectories/trajectory_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/table/heading.hpp"
#include "host/io/table/text_file.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_formats.hpp"

namespace recto {
namespace {

// Unlike read_head(), it lets a TRC file's labels be in another encoding.
std::string first_lines_of(const std::filesystem::path& file) {
  return BlockReader(file, {}, 256 << 10).next().value_or(TextBlock{}).text;
}

TrajectoryHeader read_by_content(const TrajectoryReading& reading) {
  if (is_c3d(reading.file)) return read_c3d(reading);
  const std::string head = first_lines_of(reading.file);
  if (is_trc(head)) return read_trc(head, reading);
  const bool is_utf16 = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (head.empty() || is_utf16 || is_trajectory_table(head)) {
    return read_trajectory_table(read_head(reading.file), reading);
  }
  throw Error(
      {reading.file}, "this is no C3D or TRC file, and no table of 3D trajectories",
      "Export the trial as C3D or TRC. A table needs the columns frame, marker, X, Y and Z.");
}

}  // namespace

void SampleBatches::add(const TrajectorySample& sample) {
  constexpr std::size_t samples_per_batch = 8192;
  if (samples_.size() >= samples_per_batch && samples_.back().frame != sample.frame) flush();
  samples_.push_back(sample);
}

void SampleBatches::flush() {
  if (!samples_.empty()) sink_(samples_);
  samples_.clear();
}

std::string TrajectoryReading::units_named(std::string_view text) const {
  const std::string word = label_text(text);
  std::string unit = unit_named(word).value_or("");
  if (word.empty()) return "";
  if (metres_per_unit(unit)) return unit;
  // It is what we write for a job without a scale.
  if (word != "units") warn(fmt::format("its unit \"{}\" is no known length", word));
  return "";
}

TrajectorySample bare_sample(std::int64_t frame, std::size_t marker,
                             const std::array<double, 3>& position) {
  return {frame, std::uint32_t(marker), 0, position, {NAN, NAN, NAN}, NAN};
}

bool stands_for_missing(const std::array<double, 3>& position) {
  const auto [x, y, z] = position;
  if (std::isnan(x) || std::isnan(y) || std::isnan(z)) return true;
  // Motion Analysis writes 9999999, and Northern Digital -3.697314e28.
  return x == y && y == z && (x == 0 || x == 9999999 || x < -3e28);
}

TrajectoryHeader read_trajectories(const std::filesystem::path& file, const TrajectorySink& sink,
                                   std::vector<std::string>& warnings) {
  SampleBatches samples(sink);
  const TrajectoryReading reading{file, samples, warnings};
  TrajectoryHeader header = read_by_content(reading);
  samples.flush();
  header.name = file.filename();
  const std::vector<std::string> repeated = make_labels_distinct(header.markers);
  if (!repeated.empty()) {
    reading.warn(
        fmt::format("several markers share the label {}; the later ones end in _2, _3 and "
                    "so on",
                    list_in_words(repeated, "or", 4)));
  }
  return header;
}

bool looks_like_trajectories(const std::filesystem::path& file) {
  try {
    if (is_c3d(file)) return true;
    const std::string head = first_lines_of(file);
    return is_trc(head) || is_trajectory_table(head);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace recto
