// One run of ffmpeg or ffprobe on a local video, read through pipes. No shell is involved.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// The arguments that open this file as MP4, MOV, AVI or MKV. Neither its name nor its content can
// lead the program to any other file or address.
[[nodiscard]] std::vector<std::string> ffmpeg_input(const std::filesystem::path& file);

// A line that the program logs with `-loglevel level`.
struct FfmpegMessage {
  std::string_view source, level, text;

  bool is_error() const { return level == "error" || level == "fatal" || level == "panic"; }
};

class FfmpegProgram {
 public:
  using Listener = std::function<void(const FfmpegMessage&)>;

  // The program is looked for on the PATH. Throws Error, with how to install it, if it is missing.
  FfmpegProgram(const std::vector<std::string>& command, Listener listener);
  FfmpegProgram(const FfmpegProgram&) = delete;
  FfmpegProgram& operator=(const FfmpegProgram&) = delete;
  ~FfmpegProgram();  // Ends it.

  // Returns fewer bytes than asked only at the end of its output. By then the listener has heard
  // all that was logged before those bytes. It answers a stop.
  std::size_t read(void* bytes, std::size_t count);
  void read_lines(const std::function<void(std::string_view)>& take);

  // Once its output has ended.
  [[nodiscard]] bool has_succeeded();

 private:
  struct Pipe {
    Pipe();
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();

    int ours = -1, theirs = -1;
  };

  void hear_messages();

  Listener listener_;
  Pipe output_, messages_;
  std::string unfinished_message_;
  pid_t id_ = 0;
};

}  // namespace recto
