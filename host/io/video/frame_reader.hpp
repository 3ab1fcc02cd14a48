// Decoding some or all frames of a video through the program ffmpeg, in bounded memory. Long
// stretches that are not wanted are not decoded.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "host/io/video/video.hpp"

namespace recto {

class FrameReader {
 public:
  // `wanted` are indices of the video's frames, rising. The video must outlive the reader.
  FrameReader(const Video& video, std::vector<std::size_t> wanted, int decoder_threads);
  ~FrameReader();

  // The pixels are grey, from 0 to the largest number of the video's bits.
  using Take = std::function<void(std::size_t index, ImageView pixels)>;

  // Hands over the next frames, up to `at_once` of them in parallel, and tells if there are more.
  // One that repeats the frame before it may be passed over. Throws Error, with the frame, where
  // the video is damaged.
  bool read(std::size_t count, int at_once, const Take& take);
  void read_all(int at_once, const Take& take) { read(wanted_.size(), at_once, take); }

 private:
  class Pass;

  std::optional<std::size_t> next(std::vector<std::uint8_t>& pixels);

  const Video& video_;
  std::vector<std::size_t> wanted_;
  int decoder_threads_;
  std::mutex mutex_;
  std::unique_ptr<Pass> pass_;
  std::size_t done_ = 0, passed_over_ = 0;  // Of `wanted_`.
  bool is_careful_ = false;                 // After a fault: from the start, and on one thread.
};

}  // namespace recto
