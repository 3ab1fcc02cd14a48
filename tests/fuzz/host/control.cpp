#include "host/io/control/control.hpp"

#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {

bool control(std::string_view bytes) {
  const auto file = saved_as("control", bytes);
  static_cast<void>(guess_control_content(file));
  const bool has_points = accepts([&] { return read_points(file); });
  const bool has_marks = accepts([&] { return read_marks(file); });
  const bool has_groups = accepts([&] { return read_groups(file); });
  return has_points || has_marks || has_groups;
}

}  // namespace recto::fuzz
