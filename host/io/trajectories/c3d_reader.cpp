// The frames of a C3D file: four numbers for each point, then the analogue samples. The fourth
// number is negative for a missing sample, and 0 for one that was interpolated or modelled.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/stop.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/trajectories/c3d_parameters.hpp"
#include "host/io/trajectories/trajectory_formats.hpp"

namespace recto {
namespace {

constexpr std::int64_t word_range = 65536;
constexpr const char* export_again = "Copy or export the file again.";

struct C3dFrames {
  C3dProcessor processor;
  double scale = 0;  // Of whole numbers. It is negative where they are floats.
  std::uint64_t offset = 0, points = 0, analogue_values = 0;
  std::int64_t first = 0, count = 0;  // The first has the file's own number.

  std::uint64_t value_bytes() const { return scale < 0 ? 4 : 2; }
  std::uint64_t frame_bytes() const { return (4 * points + analogue_values) * value_bytes(); }

  std::array<double, 4> point(const char* frame, std::size_t place) const {
    const char* bytes = frame + 4 * place * value_bytes();
    std::array<double, 4> values{};
    for (std::size_t i = 0; i < 4; ++i) {
      values[i] = scale < 0 ? c3d_float(bytes + 4 * i, processor)
                            : std::int16_t(c3d_word(bytes + 2 * i, processor)) * scale;
    }
    return values;
  }
};

// 0 unless it is there and can be a count.
std::int64_t count_in(std::optional<double> number) {
  return number && *number > 0 && *number < 0x1p40 ? std::int64_t(*number) : 0;
}

// The header's words end at 65,535. Past that they stay there or wrap round, and the truth is in
// parameters that differ between makers. Editors leave those stale, so they count only then.
void find_frame_numbers(const C3dParameters& parameters, std::int64_t room, C3dFrames& frames) {
  const std::int64_t first = parameters.header_word(4), last = parameters.header_word(5);
  const std::int64_t start = count_in(parameters.long_number("TRIAL:ACTUAL_START_FIELD"));
  const std::int64_t end = count_in(parameters.long_number("TRIAL:ACTUAL_END_FIELD"));
  const std::int64_t stated = count_in(parameters.number("POINT:FRAMES"));
  const auto fits = [](std::int64_t number, std::int64_t word) {
    return number % word_range == word || (number > word && word == word_range - 1);
  };
  frames.first = first;
  frames.count = (last - first + 1 + word_range) % word_range;
  if (end >= start && end > 0 && fits(start, first) && fits(end, last)) {
    frames.first = start, frames.count = end - start + 1;
    if (end != word_range - 1) return;
  }
  for (const std::int64_t count : {count_in(parameters.number("POINT:LONG_FRAMES")), stated}) {
    if (count > frames.count && count != word_range - 1 && fits(first + count - 1, last)) {
      frames.count = count;
      return;
    }
  }
  const std::int64_t padding = std::int64_t(c3d_block_size / frames.frame_bytes());
  if (last == word_range - 1) {
    frames.count = std::max(frames.count, room);
  } else if (room > frames.count && (room - frames.count) % word_range <= padding) {
    frames.count += (room - frames.count) / word_range * word_range;
  } else if (stated > 0 && stated <= room && room - stated <= padding) {
    frames.count = stated;  // The file's size shows that the header is the one that is wrong.
  }
}

C3dFrames find_frames(const File& file, const C3dParameters& parameters) {
  C3dFrames frames{.processor = parameters.processor(),
                   .scale = parameters.number("POINT:SCALE").value_or(0),
                   .points = parameters.header_word(2),
                   .analogue_values = parameters.header_word(3)};
  if (frames.scale == 0) frames.scale = parameters.header_float(7);
  const std::uint64_t channels = count_in(parameters.number("ANALOG:USED")) % word_range;
  if (channels * parameters.header_word(10) % word_range == frames.analogue_values) {
    frames.analogue_values = channels * parameters.header_word(10);
  }
  std::int64_t block = parameters.header_word(9);
  if (block == 0) block = count_in(parameters.number("POINT:DATA_START"));
  frames.offset = (block - 1) * c3d_block_size;
  if (block < 3 || frames.offset > file.size() || !std::isnormal(frames.scale)) {
    throw Error({file.path()}, "its C3D header is damaged", export_again);
  }
  if (frames.points == 0) {
    throw Error({file.path()}, "it holds no markers", "Export it again with its 3D trajectories.");
  }
  const std::uint64_t bytes = file.size() - frames.offset;
  const auto room = std::int64_t(bytes / frames.frame_bytes());
  find_frame_numbers(parameters, room, frames);
  const std::uint64_t used = count_in(parameters.number("POINT:USED"));
  const bool fills_file =
      frames.count <= room && bytes - frames.count * frames.frame_bytes() <= c3d_block_size;
  if (used != 0 && used != frames.points && !fills_file) {
    throw Error({file.path()},
                fmt::format("its header has {} points, and its parameters {}", frames.points, used),
                export_again);
  }
  if (frames.count > room) {
    throw Error({file.path()},
                fmt::format("it is cut short in frame {}, and should reach frame {}",
                            frames.first + room, frames.first + frames.count - 1),
                export_again);
  }
  return frames;
}

// Calls `visit` with each frame's place and bytes, until it returns false.
template <typename Visit>
void for_each_c3d_frame(const File& file, const C3dFrames& frames, Visit visit) {
  const auto frame_bytes = std::int64_t(frames.frame_bytes());
  const std::int64_t per_read = (256 << 10) / frame_bytes + 1;
  std::string bytes;
  for (std::int64_t start = 0; start < frames.count; start += per_read) {
    throw_if_stopped();
    const std::int64_t count = std::min(per_read, frames.count - start);
    bytes.resize((count - 1) * frame_bytes + 4 * frames.points * frames.value_bytes());
    if (file.read_at(frames.offset + start * frame_bytes, bytes.data(), bytes.size()) <
        bytes.size()) {
      throw Error({file.path()}, "it grew shorter while it was read", export_again);
    }
    for (std::int64_t i = 0; i < count; ++i) {
      if (!visit(start + i, &bytes[i * frame_bytes])) return;
    }
  }
}

// Many programs write 0 for every sample, which then says nothing.
bool states_residuals(const File& file, const C3dFrames& frames,
                      std::span<const std::size_t> places) {
  bool found = false;
  for_each_c3d_frame(file, frames, [&](std::int64_t, const char* frame) {
    found = std::ranges::any_of(
        places, [&](std::size_t place) { return frames.point(frame, place)[3] > 0; });
    return !found;
  });
  return found;
}

// Gait models store their angles, forces and joint centres as points, and list them by kind.
std::set<std::string> model_outputs(const C3dParameters& parameters) {
  std::set<std::string> kinds{"ANGLES",  "FORCES",    "MOMENTS",         "POWERS",
                              "SCALARS", "REACTIONS", "MODELED_MARKERS", "VIRTUAL_MARKERS"};
  for (const std::string& kind : parameters.texts("POINT:TYPE_GROUPS")) {
    if (kind != "MARKERS" && kind != "LABELS") kinds.insert(kind);
  }
  std::set<std::string> labels;
  for (const std::string& kind : kinds) {
    for (const std::string& label : parameters.texts("POINT:" + kind)) labels.insert(label);
  }
  labels.erase("");
  return labels;
}

double c3d_rate(const C3dParameters& parameters) {
  double rate = parameters.number("POINT:RATE").value_or(0);
  if (rate <= 0) rate = parameters.header_float(11);
  // The float's shortest decimals, so that 59.94 stays 59.94.
  return rate > 0 ? parse_number(fmt::format("{}", float(rate))).value_or(0) : 0;
}

}  // namespace

TrajectoryHeader read_c3d(const TrajectoryReading& reading) {
  const File file = File::open(reading.file);
  const C3dParameters parameters(file);
  const C3dFrames frames = find_frames(file, parameters);
  const std::vector<std::string> units = parameters.texts("POINT:UNITS");
  TrajectoryHeader header{.rate_hz = c3d_rate(parameters),
                          .units = reading.units_named(units.empty() ? "" : units[0])};
  const std::int64_t first = std::max<std::int64_t>(frames.first, 1) - 1;
  if (frames.count > 0) header.frames = {first, first + frames.count - 1};

  std::vector<std::string> labels = parameters.texts("POINT:LABELS");
  labels.resize(frames.points);
  const std::set<std::string> outputs = model_outputs(parameters);
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < labels.size(); ++place) {
    if (outputs.contains(labels[place])) continue;
    places.push_back(place);
    header.markers.push_back(labels[place]);
  }

  const bool has_residuals = states_residuals(file, frames, places);
  for_each_c3d_frame(file, frames, [&](std::int64_t index, const char* frame) {
    for (std::size_t marker = 0; marker < places.size(); ++marker) {
      const auto [x, y, z, residual] = frames.point(frame, places[marker]);
      if (residual < 0 || stands_for_missing({x, y, z})) continue;
      if (std::abs(x) + std::abs(y) + std::abs(z) > 1e12) {
        throw Error({reading.file},
                    fmt::format("frame {} is damaged: it puts a marker at {:g}, {:g}, {:g}",
                                frames.first + index, x, y, z),
                    export_again);
      }
      TrajectorySample sample = bare_sample(first + index, marker, {x, y, z});
      if (has_residuals && residual == 0) {
        sample.filling = Filling::spline;
        header.has_filling = true;
      }
      reading.samples.add(sample);
    }
    return true;
  });
  return header;
}

}  // namespace recto
