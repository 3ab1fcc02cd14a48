#include "host/io/video/frame_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <deque>
#include <span>

#include "host/base/error.hpp"
#include "host/base/parallel.hpp"
#include "host/io/video/ffmpeg_program.hpp"

namespace recto {
namespace {

using StampRange = std::pair<std::int64_t, std::int64_t>;

// A tree, so that a frame meets few comparisons.
std::string selection(std::span<const StampRange> ranges, std::string_view variable) {
  if (ranges.size() == 1) {
    return fmt::format("between({},{},{})", variable, ranges[0].first, ranges[0].second);
  }
  const std::size_t half = ranges.size() / 2;
  return fmt::format("if(lt({},{}),{},{})", variable, ranges[half].first,
                     selection(ranges.first(half), variable),
                     selection(ranges.subspan(half), variable));
}

std::size_t key_frame_of(const Video& video, std::size_t index) {
  while (index > 0 && !video.frames[index].is_key) --index;
  return index;
}

// Starting ffmpeg anew costs as much as decoding this many pixels.
bool is_worth_seeking(const Video& video, std::size_t from, std::size_t to) {
  constexpr double pixels_per_start = 1e8;
  const auto pixels_to = [&](std::size_t index) {
    return (double(index) - double(from)) * video.width * video.height;
  };
  return video.stamp_s > 0 && pixels_to(to) > pixels_per_start &&
         pixels_to(key_frame_of(video, to)) > pixels_per_start;
}

// Sound files of common cameras make the decoders complain of what lies beside the pictures. So do
// frames that refer to some before the place where decoding began.
bool tells_of_damage(const FfmpegMessage& message, bool may_lack_references) {
  const auto says = [&](std::string_view words) {
    return message.text.find(words) != std::string_view::npos;
  };
  if (says("APP fields") || says("SEI") || says("mmco:") || says("overread 8")) return false;
  if (may_lack_references && (says("eference picture") || says("find ref") || says("POCs")))
    return false;
  return message.is_error() || message.text.starts_with("concealing ") ||
         (message.level == "warning" && says("corrupt decoded frame"));
}

// The number that follows `label` and any spaces.
std::optional<std::int64_t> number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == text.npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(' ', at + label.size()), text.size()));
  std::int64_t number = 0;
  const bool is_read = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

}  // namespace

// One run of ffmpeg. It logs each frame that it decodes, which tells which ones are in the pipe.
class FrameReader::Pass {
 public:
  // Takes on as many of `wanted` as are best decoded in one go.
  Pass(const Video& video, std::span<const std::size_t> wanted, int threads, bool is_careful)
      : video_(video) {
    constexpr std::size_t most_ranges = 1000;  // They must fit one argument.
    const auto is_key = [&](std::size_t index) { return video.frames[index].is_key; };
    const bool takes_keys = !is_careful && video.stamp_s > 0 &&
                            std::ranges::all_of(wanted, is_key) &&
                            !std::ranges::all_of(video.frames, &VideoFrame::is_key);
    for (const std::size_t index : wanted) {
      const std::int64_t stamp = video.frames[index].stamp;
      if (ranges_.empty() || index != last + 1) {
        if (ranges_.size() == most_ranges) break;
        if (!ranges_.empty() && !is_careful && !takes_keys && is_worth_seeking(video, last, index))
          break;
        ranges_.emplace_back(stamp, stamp);
      }
      ranges_.back().second = stamp, last = index;
    }
    std::vector<std::string> command{"ffmpeg",
                                     "-nostdin",
                                     "-hide_banner",
                                     "-nostats",
                                     "-loglevel",
                                     "repeat+level+info",
                                     "-copyts",
                                     "-filter_threads",
                                     "1",
                                     "-threads",
                                     std::to_string(is_careful ? 1 : threads)};
    const auto add = [&](const std::vector<std::string>& more) {
      command.insert(command.end(), more.begin(), more.end());
    };
    if (takes_keys) add({"-skip_frame", "nokey"});
    if (!is_careful && is_worth_seeking(video, 0, wanted[0])) {
      add({"-noaccurate_seek", "-seek_timestamp", "1", "-ss",
           fmt::format("{:.6f}", seek_time_s(wanted[0]))});
    }
    add(ffmpeg_input(video.file));
    add({"-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-vf",
         fmt::format("showinfo=checksum=0,select='{}',setpts=N/TB",
                     selection(ranges_, video.stamp_s > 0 ? "pts" : "n")),
         video.library_version >= 60 ? "-fps_mode" : "-vsync", "passthrough", "-pix_fmt",
         video.bits > 8 ? fmt::format("gray{}le", video.bits) : "gray", "-threads", "1", "-f",
         "rawvideo", "pipe:1"});
    program_.emplace(command, [this](const FfmpegMessage& message) { hear(message); });
  }

  // The stamp of the frame that it read. Nothing at the end, or at a fault.
  std::optional<std::int64_t> next(std::vector<std::uint8_t>& pixels) {
    if (!fault.empty() && coming_.empty()) return std::nullopt;
    const bool is_whole = program_->read(pixels.data(), pixels.size()) == pixels.size();
    if (is_whole && !coming_.empty()) {
      const std::int64_t stamp = coming_.front();
      coming_.pop_front();
      return stamp;
    }
    if (fault.empty() && (is_whole || !program_->has_succeeded())) fault = last_error_;
    return std::nullopt;
  }

  std::size_t last = 0;                     // The index of the last frame that it takes on.
  std::string fault;                        // The first.
  std::optional<std::int64_t> sound_stamp;  // Of the last frame that was decoded before that.

 private:
  // Some containers are sought 0.13 s early, to allow for reordered frames.
  double seek_time_s(std::size_t index) const {
    const auto time_of = [&](std::size_t at) {
      return double(video_.frames[at].stamp) * video_.stamp_s;
    };
    return std::min(time_of(index), time_of(key_frame_of(video_, index)) + 0.15) + 1e-6;
  }

  void hear(const FfmpegMessage& message) {
    if (!fault.empty()) return;
    if (message.is_error()) last_error_ = message.text;
    // Before that, it probes all streams, and is loud about faults in the sound.
    has_begun_ |= message.text.starts_with("Stream mapping");
    if (!has_begun_) return;
    if (tells_of_damage(message, !sound_stamp)) fault = message.text;
    // "n: 3 pts: 100 pts_time:0.1 ... s:640x480 ", perhaps after the start of another thread's
    // line.
    const std::size_t start = message.text.rfind("n:", message.text.rfind(" pts:"));
    if (start == std::string_view::npos ||
        message.text.find(" pts_time:") == std::string_view::npos)
      return;
    const std::string_view shown = message.text.substr(start);
    const auto stamp = number_after(shown, video_.stamp_s > 0 ? " pts:" : "n:");
    if (shown.find(fmt::format(" s:{}x{} ", video_.width, video_.height)) == shown.npos) {
      fault =
          fmt::format("its frames are no longer of {} x {} pixels", video_.width, video_.height);
    } else if (stamp) {
      sound_stamp = stamp;
      const auto range = std::ranges::lower_bound(ranges_, *stamp, {}, &StampRange::second);
      if (range != ranges_.end() && range->first <= *stamp) coming_.push_back(*stamp);
    }
  }

  const Video& video_;
  std::vector<StampRange> ranges_;
  std::deque<std::int64_t> coming_;
  bool has_begun_ = false;
  std::string last_error_ = "ffmpeg ended early";
  std::optional<FfmpegProgram> program_;
};

FrameReader::FrameReader(const Video& video, std::vector<std::size_t> wanted, int decoder_threads)
    : video_(video), wanted_(std::move(wanted)), decoder_threads_(decoder_threads) {}

FrameReader::~FrameReader() = default;

std::optional<std::size_t> FrameReader::next(std::vector<std::uint8_t>& pixels) {
  while (done_ < wanted_.size()) {
    if (!pass_ || pass_->last < wanted_[done_]) {
      pass_.reset();
      pass_ = std::make_unique<Pass>(video_, std::span(wanted_).subspan(done_), decoder_threads_,
                                     is_careful_);
    }
    const auto wanted_stamp = [&] { return video_.frames[wanted_[done_]].stamp; };
    const std::optional<std::int64_t> stamp = pass_->next(pixels);
    // Seeking can upset a decoder, and its threads blur where a fault lies.
    if (!is_careful_ && (!stamp || *stamp > wanted_stamp())) {
      is_careful_ = true;
      pass_.reset();
      continue;
    }
    // A file may mark a frame as unchanged, and the decoder then gives none.
    while (done_ < wanted_.size() && wanted_[done_] <= pass_->last &&
           (stamp ? *stamp > wanted_stamp() : pass_->fault.empty())) {
      ++done_, ++passed_over_;
    }
    const bool lacks_most = passed_over_ > wanted_.size() / 2;
    if ((!stamp && !pass_->fault.empty()) || lacks_most) {
      const auto sound = std::ranges::upper_bound(
          video_.frames, pass_->sound_stamp.value_or(INT64_MIN), {}, &VideoFrame::stamp);
      const std::size_t index =
          std::min<std::size_t>(sound - video_.frames.begin(), video_.frames.size() - 1);
      throw Error({video_.file},
                  fmt::format("the video is damaged at or soon after frame {} ({})",
                              video_.number_of(index),
                              pass_->fault.empty() ? "most frames give no picture" : pass_->fault),
                  "Copy it again, or export the part that plays as a new file.");
    }
    if (done_ < wanted_.size() && stamp == wanted_stamp()) return wanted_[done_++];
  }
  pass_.reset();
  return std::nullopt;
}

bool FrameReader::read(std::size_t count, int at_once, const Take& take) {
  const PixelFormat format = video_.info().format;
  const std::ptrdiff_t stride = std::ptrdiff_t(video_.width) * format.sample_bytes;
  const std::size_t end = std::min(done_ + count, wanted_.size());
  std::atomic<bool> has_failed = false;
  for_each_in_parallel(at_once, at_once, [&](int) {
    std::vector<std::uint8_t> pixels;
    std::unique_lock lock(mutex_);
    try {
      while (done_ < end && !has_failed) {
        pixels.resize(std::size_t(stride) * video_.height);
        const std::optional<std::size_t> index = next(pixels);
        lock.unlock();
        if (index) take(*index, {pixels.data(), video_.width, video_.height, stride, format});
        lock.lock();
      }
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
  return done_ < wanted_.size();
}

}  // namespace recto
