// Limits that hold for every kind of file. docs/inputs.md states them.
#pragma once

#include <filesystem>
#include <string_view>

#include "host/base/error.hpp"

namespace recto {

// Parsers recurse, and no real file comes near this depth.
inline constexpr int max_nesting = 100;

[[noreturn]] void throw_too_deep(const Location& where);

// Throws if the brackets and braces of JSON text, outside its strings, nest more deeply.
void refuse_deep_nesting(std::string_view text, const std::filesystem::path& file);

}  // namespace recto
