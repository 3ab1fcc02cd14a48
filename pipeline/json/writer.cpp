#include "pipeline/json/writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "pipeline/json/json.hpp"

namespace recto {

void JsonObject::put_key(std::string_view key) {
  const bool is_spaced = style_ == JsonStyle::key_per_line && depth_ == 0;
  if (text_.back() != '{') text_ += ',';
  if (is_spaced) text_ += "\n ";
  put_text(key);
  text_ += is_spaced ? ": " : ":";
}

void JsonObject::put_number(double number) {
  if (!std::isfinite(number)) return put_raw("null");
  if (style_ == JsonStyle::for_hashing) {
    text_.append(reinterpret_cast<const char*>(&number), sizeof number).append(1, '#');
    return;
  }
  const std::size_t start = text_.size();
  fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{}"), number);
  // Readers that tell whole numbers from others should always get the same type.
  if (text_.find_first_of(".e", start) == std::string::npos) text_ += ".0";
}

void JsonObject::put_text(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return letter >= ' ' && letter < 0x7F && letter != '"' && letter != '\\';
  };
  if (!std::ranges::all_of(text, is_plain)) return put_raw(to_text(text));
  text_.append(1, '"').append(text).append(1, '"');
}

JsonObject& JsonObject::merge(const StoredJson& object) {
  if (object.text.size() <= 2) return *this;
  if (text_.back() != '{') text_ += ',';
  text_.append(object.text, 1, object.text.size() - 2);
  return *this;
}

std::string JsonObject::text() const {
  return text_ + (style_ == JsonStyle::key_per_line ? "\n}\n" : "}");
}

}  // namespace recto
