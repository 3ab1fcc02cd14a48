#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace recto {
namespace {

bool status_is_shown = false;

// A closed terminal or a full log must not stop a night's run, so failures are ignored.
void put(const std::string& text) {
  if (status_is_shown) std::fputs("\r\033[K", stderr);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void say(std::string_view line) {
  std::string text(line);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == 127; },
      '?');
  put(text + '\n');
  status_is_shown = false;
}

void say_warning(std::string_view text) { say(fmt::format("warning: {}", text)); }

void say_error(std::string_view text) { say(fmt::format("error: {}", text)); }

void show_status(std::string_view line) {
  put(std::string(line));
  status_is_shown = !line.empty();
}

bool is_terminal() { return isatty(STDERR_FILENO) == 1; }

std::string in_time(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (seconds < 119.5) return fmt::format("{:.0f} s", seconds);
  const long minutes = std::lround(seconds / 60);
  if (minutes < 100) return fmt::format("{} min", minutes);
  return fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

}  // namespace recto
