// Videos that ffmpeg makes of generated frames.
#pragma once

#include <cmath>
#include <functional>
#include <sstream>
#include <stdexcept>

#include "tests/support/process.hpp"

namespace recto::test {

struct GreyFrames {
  int width = 0, height = 0;
  std::string rate = "30";
  std::string pixels;  // Grey, frame after frame.

  void add(const std::function<double(int x, int y)>& grey) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) pixels += char(std::lround(grey(x, y)));
    }
  }
};

// `options` are ffmpeg's, with spaces between them.
inline std::filesystem::path run_ffmpeg(std::vector<std::string> input, const std::string& options,
                                        const std::filesystem::path& file) {
  input.insert(input.begin(), {"ffmpeg", "-nostdin", "-y", "-v", "error"});
  std::istringstream words(options);
  for (std::string word; words >> word;) input.push_back(word);
  input.push_back("file:" + file.string());
  create_directories(file.parent_path());
  const Ended ended = Process(input).wait();
  if (ended.status != 0) throw std::runtime_error(ended.messages);
  return file;
}

inline std::filesystem::path write_video(const std::filesystem::path& file,
                                         const GreyFrames& footage, const std::string& options) {
  const TempFolder scratch;
  return run_ffmpeg({"-f", "rawvideo", "-pix_fmt", "gray", "-s",
                     std::to_string(footage.width) + "x" + std::to_string(footage.height), "-r",
                     footage.rate, "-i", scratch.write("frames", footage.pixels)},
                    "-threads 1 -pix_fmt yuv420p " + options, file);
}

}  // namespace recto::test
