#include "studio/takes/played_take.hpp"

#include <algorithm>
#include <map>

#include "host/io/trajectories/trajectory_reader.hpp"
#include "pipeline/json/writer.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t window_points = 1 << 16, most_window_frames = 4096;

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
    convert_csv(*files.csv);
    offset = 0;
  }
  index_frames(offset);
  if (places_.empty()) refuse_to_play("the take has no points");
}

void PlayedTake::convert_csv(const std::filesystem::path& csv) {
  file_ = File::scratch(std::filesystem::temp_directory_path());
  std::vector<std::string> warnings;
  const TrajectoryHeader found = read_trajectories(
      csv, [this](auto samples) { append_kept_frames(*file_, samples); }, warnings);
  std::map<std::string, std::uint32_t> sources;
  for (const std::string& marker : header_.markers) sources.emplace(marker, sources.size());
  for (const std::string& marker : found.markers) {
    const auto [source, is_new] = sources.emplace(marker, header_.markers.size());
    if (is_new) header_.markers.push_back(marker);
    sources_in_csv_.push_back(source->second);
  }
}

void PlayedTake::index_frames(std::uint64_t offset) {
  stretches_.resize(header_.markers.size());
  std::size_t points = 0;
  for (const std::uint64_t end = file_->size(); offset < end;) {
    const std::uint64_t start = offset;
    const auto samples = read(offset);
    const std::int64_t frame = samples[0].frame;
    places_.push_back({frame, start});
    for (const TrajectorySample& at : samples) {
      extend_stretches(stretches_[at.marker], frame);
      peaks_.add(at);
    }
    if (windows_.empty() || points >= window_points) windows_.emplace_back(), points = 0;
    windows_.back().include(frame);
    points += std::max(samples.size(), window_points / most_window_frames);
  }
}

std::vector<TrajectorySample> PlayedTake::read(std::uint64_t& offset) const {
  if (!header_.is_in_csv) return read_kept_frame(*file_, offset, header_.markers.size());
  std::vector<TrajectorySample> samples = read_kept_frame(*file_, offset, sources_in_csv_.size());
  for (TrajectorySample& sample : samples) sample.marker = sources_in_csv_[sample.marker];
  return samples;
}

SamplesOfFrame PlayedTake::samples_of() const {
  return [this](std::int64_t frame) {
    const auto found = std::ranges::equal_range(places_, frame, {}, &FramePlace::frame);
    return found.empty() ? std::vector<TrajectorySample>() : read(found.front());
  };
}

std::span<const PlayedTake::FramePlace> PlayedTake::places_in(const FrameRange& frames) const {
  const auto first = std::ranges::lower_bound(places_, frames.first, {}, &FramePlace::frame);
  const auto past = std::ranges::upper_bound(first, places_.end(), frames.last, {},  //
                                             &FramePlace::frame);
  return {first, past};
}

Reply PlayedTake::frames_reply(const FrameRange& frames, std::size_t most) const {
  const std::span<const FramePlace> places = places_in(frames);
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
      const float rms_px = at.filling == Filling::none ? float(at.rms_px) : -1;
      points.insert(points.end(), {float(at.marker), along(0), along(1), along(2), rms_px});
    }
  }
  JsonObject header;
  header.add("frames", numbers).add("counts", counts).add("offset", offset);
  return packed_reply(header.text(), points);
}

Reply PlayedTake::filled_reply(const FrameRange& frames) const {
  std::vector<std::tuple<std::int64_t, std::string, std::array<double, 3>>> points;
  for (const FramePlace& place : places_in(frames)) {
    for (const TrajectorySample& at : read(place)) {
      if (at.filling != Filling::none)
        points.emplace_back(at.frame, header_.markers[at.marker], at.position);
    }
  }
  return packed_reply(JsonObject().add("points", points).text(), {});
}

}  // namespace recto::studio
