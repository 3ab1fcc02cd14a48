// MP4, MOV, AVI and MKV files, as the program ffprobe describes them without decoding them.
//
// Pixels are in the grid that a player shows: the file's rotation is applied. Pixels that are not
// square stay as they are.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/io/image/photo_reader.hpp"

namespace recto {

// docs/video.md states it.
inline constexpr std::size_t most_video_frames = 10'000'000;

struct VideoFrame {
  double time_s = 0;       // Since the first frame.
  std::int64_t stamp = 0;  // What ffmpeg knows it by.
  bool is_key = false;     // It can be decoded alone.
};

struct Video {
  std::filesystem::path file;
  int width = 0, height = 0;
  int bits = 8;
  bool is_lossless = false;  // By the kind of its codec.
  double rate_hz = 0;
  bool is_steady = true;           // Every frame's time is a whole number of periods.
  std::vector<VideoFrame> frames;  // In the order shown. There is at least one.
  std::size_t frame_count = 0;     // Of the whole file. By its duration if only its start was read.
  // The unit of the stamps. It is 0 where they merely count the frames, and cannot be sought.
  double stamp_s = 0;
  int library_version = 0;  // The major one of libavformat.
  std::vector<std::string> warnings;

  // The size and format of its frames, and the memory of their decoder.
  [[nodiscard]] PhotoInfo info() const;
  // By its time, so that a dropped frame leaves a gap.
  [[nodiscard]] std::int64_t number_of(std::size_t index) const;
};

// Lists every frame. Throws Error, with the frame, if the file is cut short.
[[nodiscard]] Video open_video(const std::filesystem::path& file);

// For planning. It lists only the first few hundred frames, and overlooks damage.
[[nodiscard]] Video glance_at_video(const std::filesystem::path& file);

// By its extension, in any letter case.
[[nodiscard]] bool is_video_file(const std::filesystem::path& file);

// The indices of at most so many frames, evenly spread. They are key frames if it has that many.
[[nodiscard]] std::vector<std::size_t> spread_frames(const Video& video, std::size_t count);

// Such as "5.1.6". Throws Error unless ffmpeg and ffprobe both run.
[[nodiscard]] std::string ffmpeg_version();

}  // namespace recto
