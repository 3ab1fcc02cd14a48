#include "host/io/cameras/camera_file.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {

bool cameras(std::string_view bytes) {
  const auto file = saved_as("rig", bytes);
  static_cast<void>(looks_like_cameras(file));
  return accepts([&] { return read_cameras({&file, 1}); });
}

}  // namespace recto::fuzz
