// Text files that are too large to hold, and whose lines are read again by their places.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/base/file.hpp"

namespace recto {

struct LinePlace {
  std::uint64_t offset = 0;
  std::uint32_t file = 0, length = 0;
};

// Each line without its end, also a last one that has none.
void for_each_line(const File& file,
                   const std::function<void(std::string_view line, std::uint64_t offset)>& visit);

// Gathers short texts into large writes.
class LineWriter {
 public:
  explicit LineWriter(File& file) : file_(file) {}

  void add(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() > 1 << 20) flush();
  }
  void flush() { file_.write(std::exchange(buffer_, {})); }

 private:
  File& file_;
  std::string buffer_;
};

class LineFiles {
 public:
  // Reads the file through.
  void add(const std::filesystem::path& path,
           const std::function<void(std::string_view line, LinePlace)>& visit);

  const std::vector<std::filesystem::path>& paths() const { return paths_; }
  // Safe from several threads.
  [[nodiscard]] std::string line_at(LinePlace place) const;

 private:
  std::vector<std::filesystem::path> paths_;
  std::vector<File> open_;  // Only the first few, since there may be a file for each shard.
};

}  // namespace recto
