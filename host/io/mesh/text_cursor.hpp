// Walking through the lines and words of a mesh file, of which only a small part is in memory.
//
// Only keywords and numbers are read, so names and comments may be in any encoding.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/base/error.hpp"
#include "host/base/file.hpp"

namespace recto {

inline constexpr std::size_t longest_mesh_line = 1 << 20;

class TextCursor {
 public:
  explicit TextCursor(const std::filesystem::path& file);

  // Goes to the next line; false at the end of the file. Earlier words are then no longer valid.
  bool next_line();
  bool is_line_blank() const { return line_.find_first_not_of(" \t") == line_.npos; }

  // Empty at the end of the line.
  std::string_view word();
  std::string_view rest_of_line();

  [[nodiscard]] double number(std::string_view word) const;
  [[nodiscard]] std::int64_t integer(std::string_view word) const;

  // The next bytes after this line, as they are. They are fewer only at the end of the file.
  std::string_view peek(std::size_t count) {
    while (unread_.size() < count && read_more()) {
    }
    return unread_.substr(0, count);
  }
  void skip(std::size_t peeked) { unread_.remove_prefix(peeked); }

  std::uint64_t bytes_left() const { return size_ - offset_ + unread_.size(); }
  double share_read() const { return double(offset_) / double(size_); }
  Location where() const { return {file_.path(), line_number_}; }
  std::int64_t line_number() const { return line_number_; }

 private:
  // False at the end of the file.
  bool read_more();

  File file_;
  std::uint64_t size_, offset_ = 0;
  std::string buffer_;
  std::string_view unread_, line_;  // In the buffer.
  std::int64_t line_number_ = 0;
};

[[noreturn]] void throw_damaged_mesh(const Location& where, const std::string& problem);

// A file's own bytes, made short and safe for a message.
[[nodiscard]] std::string quoted_word(std::string_view word);

}  // namespace recto
