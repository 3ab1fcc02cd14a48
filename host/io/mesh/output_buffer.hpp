// A file that is written in many small parts, as text or as little-endian numbers.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <string>
#include <vector>

#include "host/base/file.hpp"
#include "host/base/stop.hpp"
#include "host/io/in_order.hpp"

namespace recto {

class OutputBuffer {
 public:
  explicit OutputBuffer(const std::filesystem::path& file) : file_(File::create(file)) {}

  void write(std::string_view bytes) {
    pending_ += bytes;
    flush_if_full();
  }

  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(pending_), format, std::forward<Values>(values)...);
    flush_if_full();
  }

  template <typename... Numbers>
  void put(Numbers... numbers) {
    static_assert(std::endian::native == std::endian::little);
    std::array<char, (sizeof numbers + ...)> bytes;
    char* end = bytes.data();
    ((std::memcpy(end, &numbers, sizeof numbers), end += sizeof numbers), ...);
    write({bytes.data(), bytes.size()});
  }

  // A line of at most six numbers for each element, printed in parallel. print_line(start, element)
  // returns the line's end.
  template <typename Element, typename PrintLine>
  void print_lines(const std::vector<Element>& elements, const PrintLine& print_line) {
    constexpr std::size_t lines_in_piece = 1024, longest_line = 256;
    const auto print_piece = [&](std::size_t piece) {
      std::string text;
      std::array<char, longest_line> line;
      const std::size_t end = std::min(elements.size(), (piece + 1) * lines_in_piece);
      for (std::size_t i = piece * lines_in_piece; i < end; ++i)
        text.append(line.data(), print_line(line.data(), elements[i]) - line.data());
      return text;
    };
    encode_in_order((elements.size() + lines_in_piece - 1) / lines_in_piece, print_piece,
                    [&](const std::string& text) { write(text); });
  }

  void close() {
    file_.write(pending_);
    file_.close();
  }

 private:
  void flush_if_full() {
    if (pending_.size() < 1 << 20) return;
    throw_if_stopped();
    file_.write(pending_);
    pending_.clear();
  }

  File file_;
  std::string pending_;
};

// Control characters become spaces, so that a name cannot end its line.
[[nodiscard]] inline std::string on_one_line(std::string text) {
  for (char& letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  return text;
}

}  // namespace recto
