#include "host/io/video/video.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/text.hpp"
#include "host/io/video/ffmpeg_program.hpp"
#include "host/io/video/frame_times.hpp"

namespace recto {
namespace {

constexpr int glanced_frames = 300;

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const bool is_read = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

// What ffprobe prints, a `key=value` on each line.
class Probe {
 public:
  Probe(const std::filesystem::path& file, bool is_glance) : file_(file) {
    constexpr const char* entries =
        "packet=pts,dts,flags:stream=codec_name,width,height,pix_fmt,field_order,time_base,"
        "r_frame_rate,avg_frame_rate,nb_frames:stream_side_data_list:format=duration,format_name:"
        "library_version=name,major";
    std::vector<std::string> command{"ffprobe",         "-loglevel",     "level+warning",
                                     "-select_streams", "V:0",           "-of",
                                     "default=nw=1",    "-show_entries", entries};
    if (is_glance)
      command.insert(command.end(), {"-read_intervals", fmt::format("%+#{}", glanced_frames)});
    std::ranges::move(ffmpeg_input(file), std::back_inserter(command));
    FfmpegProgram program(command, [&](const FfmpegMessage& message) { hear(message); });
    program.read_lines([&](std::string_view line) { take(line); });
    has_succeeded = program.has_succeeded();
  }

  std::string text(const std::string& key) const {
    return facts_.contains(key) ? facts_.at(key) : "";
  }

  // A ratio too. It is 0 if it is not stated.
  double number(const std::string& key) const {
    const std::string stated = text(key);
    double above = 0, below = 1;
    const char* end = stated.data() + stated.size();
    const char* next = std::from_chars(stated.data(), end, above).ptr;
    if (next != end && *next == '/') std::from_chars(next + 1, end, below);
    return std::isfinite(above / below) ? above / below : 0;
  }

  // In the order of the file, without those that an edit list hides.
  std::vector<VideoFrame> by_pts, by_dts;
  std::size_t packets = 0;
  bool has_succeeded = false;
  std::string first_error, damage;

 private:
  void hear(const FfmpegMessage& message) {
    if (message.is_error() && first_error.empty()) first_error = message.text;
    // Only the container is judged here. Its sound is not, and its frames are when they are read.
    const bool is_of_container = message.source.starts_with("mov,") ||
                                 message.source.starts_with("matroska,") ||
                                 message.source.starts_with("avi ");
    const auto says = [&](std::string_view words) {
      return message.text.find(words) != std::string_view::npos;
    };
    if (is_of_container && damage.empty() &&
        (says("partial file") || says("ended prematurely") || says("EBML number") ||
         says("exceeds containing master") || says("Packet corrupt"))) {
      damage = message.text;
    }
  }

  void take(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (equals == line.npos) return;
    const std::string_view key = line.substr(0, equals), value = line.substr(equals + 1);
    if (key == "pts" || key == "dts") {
      (key == "pts" ? pts_ : dts_) = whole_number(value);
    } else if (key == "flags") {
      if (value.find('D') == value.npos) add_packet(value.starts_with('K'));
    } else {
      facts_[key == "major" ? text("name") : std::string(key)] = value;
    }
  }

  void add_packet(bool is_key) {
    if (++packets > most_video_frames) {
      throw Error({file_}, fmt::format("the video has over {} frames", most_video_frames),
                  "Cut it into shorter ones.");
    }
    if (pts_) by_pts.push_back({0, *pts_, is_key});
    if (dts_) by_dts.push_back({0, *dts_, is_key});
  }

  std::filesystem::path file_;
  std::map<std::string, std::string> facts_;
  std::optional<std::int64_t> pts_, dts_;
};

// From names such as yuv420p10le, gray16be and rgb48le.
int bits_of(std::string_view format) {
  for (const auto& [ending, bits] : {std::pair{"9", 9},
                                     {"10", 10},
                                     {"12", 12},
                                     {"14", 14},
                                     {"16", 16},
                                     {"32", 16},
                                     {"48", 16},
                                     {"64", 16}}) {
    if (format.ends_with(std::string(ending) + "le") ||
        format.ends_with(std::string(ending) + "be"))
      return bits;
  }
  return 8;
}

// ffprobe says nothing of an AVI that ends between two frames, but its chunks state their sizes.
bool is_cut_avi(const File& file) {
  std::array<char, 8> head{};
  for (std::uint64_t at = 0; file.read_at(at, head.data(), head.size()) == head.size();) {
    std::uint32_t size = 0;
    std::memcpy(&size, head.data() + 4, sizeof size);
    const bool is_streamed = size == 0 || size == UINT32_MAX;
    if (std::string_view(head.data(), 4) != "RIFF" || is_streamed) break;
    at += head.size() + size;
    if (at > file.size()) return true;
    at += size % 2;
  }
  return false;
}

void set_frames(Probe& probe, bool is_glance, Video& video) {
  // An AVI with reordered frames has stamps only for their decoding, at the same steps.
  const bool has_pts = probe.by_pts.size() == probe.packets;
  std::vector<VideoFrame>& frames = video.frames = std::move(has_pts ? probe.by_pts : probe.by_dts);
  const double unit_s = probe.number("time_base");
  if (frames.size() < probe.packets || !(unit_s > 0)) {
    throw Error({video.file}, "the video's frames have no time stamps", "Export it again as MP4.");
  }
  std::ranges::stable_sort(frames, {}, &VideoFrame::stamp);
  // Reordered frames may be missing from the end of a glance.
  const bool is_part = is_glance && frames.size() > glanced_frames / 2;
  if (is_part) frames.resize(frames.size() - 16);
  for (VideoFrame& frame : frames)
    frame.time_s = (double(frame.stamp) - double(frames[0].stamp)) * unit_s;
  if (has_pts && std::ranges::adjacent_find(frames, {}, &VideoFrame::stamp) == frames.end()) {
    video.stamp_s = unit_s;
  } else {
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].stamp = std::int64_t(i);
  }
  settle_frame_times(video, unit_s,
                     std::array{probe.number("r_frame_rate"), probe.number("avg_frame_rate")});
  const double stated = probe.number("nb_frames"),
               lasting = probe.number("duration") * video.rate_hz;
  const double count = std::abs(stated - lasting) < 0.2 * stated ? stated : lasting;
  video.frame_count = frames.size();
  if (is_part)
    video.frame_count = std::size_t(
        std::clamp<double>(std::round(count), double(frames.size()), most_video_frames));
}

void set_size(const Probe& probe, Video& video) {
  // From version 7.1, ffmpeg applies a container's cropping, and ffprobe states it.
  video.width = int(probe.number("width") - probe.number("crop_left") - probe.number("crop_right"));
  video.height =
      int(probe.number("height") - probe.number("crop_top") - probe.number("crop_bottom"));
  const double turn_deg = std::abs(std::remainder(probe.number("rotation"), 180));
  if (std::abs(turn_deg - 90) < 1) std::swap(video.width, video.height);
  video.bits = bits_of(probe.text("pix_fmt"));
  if (std::min(video.width, video.height) < 1 || std::max(video.width, video.height) > 16384) {
    throw Error({video.file},
                fmt::format("its frames have {} x {} pixels", video.width, video.height),
                "Export it again, with at most 16384 each way.");
  }
}

Video probe_video(const std::filesystem::path& path, bool is_glance) {
  const File file = File::open(path);
  Probe probe(path, is_glance);
  if (!probe.has_succeeded || probe.packets == 0) {
    throw Error({path},
                fmt::format("the video cannot be read, not even its frame 0: {}",
                            probe.first_error.empty() ? "it holds no picture" : probe.first_error),
                "Copy it again, or export it as MP4, MOV, AVI or MKV. A recording that was "
                "interrupted must first be repaired.");
  }
  Video video{.file = path, .library_version = int(probe.number("libavformat"))};
  const std::array lossless{"rawvideo", "ffv1",    "png",      "huffyuv",
                            "ffvhuff",  "utvideo", "magicyuv", "qtrle"};
  video.is_lossless = std::ranges::count(lossless, probe.text("codec_name")) > 0;
  set_size(probe, video);
  set_frames(probe, is_glance, video);
  if (const std::string order = probe.text("field_order"); order.size() == 2) {
    video.warnings.emplace_back("it is interlaced, so each frame mixes two moments");
  }
  if (is_glance || (probe.damage.empty() && !is_cut_avi(file))) return video;
  // ffprobe skips over damage, so it lies in the first gap, or else at the end.
  std::size_t last = 0;
  while (last + 1 < video.frames.size() && video.number_of(last + 1) <= video.number_of(last) + 1)
    ++last;
  throw Error(
      {path},
      fmt::format("the video is cut short or damaged after frame {}{}", video.number_of(last),
                  probe.damage.empty() ? "" : fmt::format(" ({})", probe.damage)),
      "Copy it again, or export the part that plays as a new file.");
}

}  // namespace

PhotoInfo Video::info() const {
  constexpr std::uint64_t program_bytes = 60'000'000, held_frames = 30;
  const int sample_bytes = bits > 8 ? 2 : 1;
  return {.width = width,
          .height = height,
          .format = {1, sample_bytes},
          .decoder_bytes = program_bytes + held_frames * width * height * sample_bytes,
          .warnings = warnings};
}

std::int64_t Video::number_of(std::size_t index) const {
  return std::llround(frames[index].time_s * rate_hz);
}

Video open_video(const std::filesystem::path& file) { return probe_video(file, false); }

Video glance_at_video(const std::filesystem::path& file) { return probe_video(file, true); }

bool is_video_file(const std::filesystem::path& file) {
  const std::string type = folded(file.extension().native());
  return type == ".mp4" || type == ".m4v" || type == ".mov" || type == ".avi" || type == ".mkv";
}

std::vector<std::size_t> spread_frames(const Video& video, std::size_t count) {
  std::vector<std::size_t> pool, chosen;
  const bool has_keys = std::ranges::count(video.frames, true, &VideoFrame::is_key) >= long(count);
  for (std::size_t index = 0; index < video.frames.size(); ++index) {
    if (video.frames[index].is_key || !has_keys) pool.push_back(index);
  }
  count = std::min(count, pool.size());
  for (std::size_t step = 0; step < count; ++step) {
    chosen.push_back(pool[step * (pool.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
  }
  return chosen;
}

std::string ffmpeg_version() {
  std::string version;
  for (const std::string name : {"ffprobe", "ffmpeg"}) {
    FfmpegProgram program({name, "-version"}, [](const FfmpegMessage&) {});
    const std::string start = name + " version ";
    program.read_lines([&](std::string_view line) {
      if (line.starts_with(start))
        version = line.substr(start.size(), line.find(' ', start.size()) - start.size());
    });
    if (!program.has_succeeded()) throw Error(name + " does not run", "Install FFmpeg again.");
  }
  return version;
}

}  // namespace recto
