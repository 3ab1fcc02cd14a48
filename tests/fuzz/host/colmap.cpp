#include <algorithm>

#include "host/io/cameras/camera_file.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {

// The input is the file of lenses, a bar, and the file of images.
bool colmap(std::string_view bytes) {
  const std::size_t bar = std::min(bytes.find('|'), bytes.size());
  const bool is_binary = bytes.find('\0') != bytes.npos;
  const auto lenses = saved_as(is_binary ? "cameras.bin" : "cameras.txt", bytes.substr(0, bar));
  const auto images = saved_as(is_binary ? "images.bin" : "images.txt",
                               bytes.substr(std::min(bar + 1, bytes.size())));
  const bool is_read = accepts([&] { return read_cameras({&lenses, 1}); });
  for (const auto& file : {lenses, images}) std::filesystem::remove(file);
  return is_read;
}

}  // namespace recto::fuzz
