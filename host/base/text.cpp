#include "host/base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

namespace recto {
namespace {

// File names need not be UTF-8; such a name is compared byte for byte.
std::string mapped(std::string_view text, int options) {
  if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) {
    std::string ascii(text);
    for (char& letter : ascii) {
      if (options == UTF8PROC_CASEFOLD && letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return ascii;
  }
  utf8proc_uint8_t* bytes = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string composed(std::string_view text) { return mapped(text, 0); }

std::string folded(std::string_view text) { return mapped(text, UTF8PROC_CASEFOLD); }

std::string to_utf8(std::u32string_view letters) {
  std::vector<utf8proc_int32_t> codes(letters.begin(), letters.end());
  codes.push_back(0);  // They are encoded in place, with a NUL after them.
  const auto length = utf8proc_reencode(codes.data(), std::ssize(letters), UTF8PROC_STABLE);
  return {reinterpret_cast<const char*>(codes.data()), std::size_t(length)};
}

std::string utf8_from_latin1(std::string_view text) {
  const auto* letters = reinterpret_cast<const unsigned char*>(text.data());
  return to_utf8(std::u32string(letters, letters + text.size()));
}

std::optional<std::string> nearest_name(std::string_view typed,
                                        std::span<const std::string> candidates) {
  const std::string wanted = folded(typed);
  std::optional<std::string> nearest;
  std::size_t fewest = std::string::npos;
  for (const std::string& candidate : candidates) {
    const std::size_t edits = edit_distance(wanted, folded(candidate));
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string list_in_words(std::span<const std::string> names, std::string_view conjunction,
                          std::size_t most) {
  const std::size_t shown = std::min(names.size(), most);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == names.size() ? fmt::format(" {} ", conjunction) : ", ";
    text += names[i];
  }
  if (shown < names.size()) text += fmt::format(" {} {} more", conjunction, names.size() - shown);
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace recto
