#include "studio/takes/played_take.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/io/table/row_reader.hpp"
#include "pipeline/json/writer.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t window_points = 1 << 16, most_window_frames = 4096;

// The frames of a take's CSV, in the form of kept tracks. Adds the markers that it comes across.
File kept_frames_of(const std::filesystem::path& csv, std::vector<std::string>& markers) {
  const std::vector<WantedColumn> wanted{{{"frame"}, true}, {{"marker"}},  {{"X"}, true},
                                         {{"Y"}, true},     {{"Z"}, true}, {{"rms_px"}, true}};
  const TableLayout layout = find_layout(read_head(csv), csv, wanted);
  const auto column = [&](int index) { return layout.columns[index].value_or(0); };
  std::unordered_map<std::string, std::uint32_t> places;
  for (const std::string& marker : markers) places.emplace(marker, &marker - markers.data());

  File kept = File::scratch(std::filesystem::temp_directory_path());
  std::vector<TrajectorySample> samples;
  BlockReader blocks(csv, layout.body, 1 << 20);
  while (const auto block = blocks.next()) {
    for (RowReader row(layout, block->text, block->first_line); row.next();) {
      const std::int64_t frame = row.whole_number(column(0));
      if (samples.size() >= window_points && frame != samples.back().frame) {
        append_kept_frames(kept, samples);
        samples.clear();
      }
      const auto [marker, is_new] = places.try_emplace(
          without_formula_guard(std::string(row.text(column(1)))), markers.size());
      if (is_new) markers.push_back(marker->first);
      samples.push_back(
          {.frame = frame,
           .marker = marker->second,
           .views = 1,
           .position = {row.number(column(2)), row.number(column(3)), row.number(column(4))},
           .rms_px = row.number_or_missing(column(5)).value_or(NAN)});
    }
  }
  append_kept_frames(kept, samples);
  return kept;
}

[[noreturn]] void refuse_to_play(const std::string& problem) {
  throw HttpError(404, problem, "Run the job. If the take is up to date, use `recto run --force`.");
}

}  // namespace

std::uint64_t TakeResultFiles::version() const {
  Fingerprint stamp;
  for (const auto& file : {kept, csv}) {
    if (file) stamp.add(file->native()).add(file_stamp(*file).value);
  }
  return stamp.value();
}

PlayedTake::PlayedTake(const TakeResultFiles& files)
    : version_(files.version()), is_editable_(files.kept.has_value()) {
  std::uint64_t offset = 0;
  if (files.kept) {
    file_ = File::open(*files.kept);
    header_ = read_kept_header(*file_, offset);
  }
  if (header_.is_in_csv) {
    if (!files.csv) refuse_to_play("the take's tracks are not among the job's results");
    file_ = kept_frames_of(*files.csv, header_.markers);
    offset = 0;
  }
  index_frames(offset);
  if (places_.empty()) refuse_to_play("the take has no points");
}

void PlayedTake::index_frames(std::uint64_t offset) {
  stretches_.resize(header_.markers.size());
  std::size_t points = 0;
  for (const std::uint64_t end = file_->size(); offset < end;) {
    const std::uint64_t start = offset;
    const auto samples = read_kept_frame(*file_, offset, header_.markers.size());
    const std::int64_t frame = samples[0].frame;
    if (!places_.empty() && frame <= places_.back().frame) {
      refuse_to_play("the take's frames are not in the order in which they were written");
    }
    places_.push_back({frame, start});
    for (const TrajectorySample& at : samples) extend_stretches(stretches_[at.marker], frame);
    if (windows_.empty() || points >= window_points) windows_.emplace_back(), points = 0;
    windows_.back().include(frame);
    points += std::max(samples.size(), window_points / most_window_frames);
  }
}

std::vector<TrajectorySample> PlayedTake::read(FramePlace place) const {
  return read_kept_frame(*file_, place.offset, header_.markers.size());
}

SamplesOfFrame PlayedTake::samples_of() const {
  return [this](std::int64_t frame) {
    const auto found = std::ranges::equal_range(places_, frame, {}, &FramePlace::frame);
    return found.empty() ? std::vector<TrajectorySample>() : read(found.front());
  };
}

Reply PlayedTake::frames_reply(const FrameRange& frames, std::size_t most) const {
  const auto first = std::ranges::lower_bound(places_, frames.first, {}, &FramePlace::frame);
  const auto past = std::ranges::upper_bound(first, places_.end(), frames.last, {},  //
                                             &FramePlace::frame);
  const std::span<const FramePlace> places(first, past);
  most = std::clamp<std::size_t>(most, 1, most_window_frames);
  const std::array<double, 3> offset = read(places_[0])[0].position;
  std::vector<std::int64_t> numbers, counts;
  std::vector<float> points;
  for (std::size_t index = 0; index < places.size(); index += (places.size() - 1) / most + 1) {
    const std::vector<TrajectorySample> samples = read(places[index]);
    numbers.push_back(places[index].frame);
    counts.push_back(std::ssize(samples));
    for (const TrajectorySample& at : samples) {
      const auto along = [&](int axis) { return float(at.position[axis] - offset[axis]); };
      points.insert(points.end(),
                    {float(at.marker), along(0), along(1), along(2), float(at.rms_px)});
    }
  }
  JsonObject header;
  header.add("frames", numbers).add("counts", counts).add("offset", offset);
  return packed_reply(header.text(), points);
}

}  // namespace recto::studio
