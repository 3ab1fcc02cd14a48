// Messages on standard error.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace recto {

// A control character in a user's text is shown as `?`, so that it cannot steer the terminal.
void say(std::string_view line);
void say_warning(std::string_view text);
void say_error(std::string_view text);

// On a terminal: a last line that each call replaces, and that say() clears.
void show_status(std::string_view line);
[[nodiscard]] bool is_terminal();

// "0.4 s", "12 min", "3 h 05 min".
[[nodiscard]] std::string in_time(double seconds);

}  // namespace recto
