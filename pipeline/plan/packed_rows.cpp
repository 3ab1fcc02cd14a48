#include "pipeline/plan/packed_rows.hpp"

#include <algorithm>

namespace recto {
namespace {

// Seven bits a byte, and the eighth says that more follow.
void append_count(std::string& bytes, std::size_t count) {
  for (; count >= 0x80; count >>= 7) bytes += char(count | 0x80);
  bytes += char(count);
}

std::size_t take_count(const char*& at) {
  std::size_t count = 0;
  for (int shift = 0;; shift += 7) {
    const unsigned char byte = *at++;
    count |= std::size_t(byte & 0x7F) << shift;
    if (byte < 0x80) return count;
  }
}

}  // namespace

void PackedRow::add_field(std::string_view bytes) {
  bytes_ += bytes;
  ends_.push_back(bytes_.size());
}

std::string_view PackedRow::field(std::size_t index) const {
  if (index >= ends_.size()) return {};
  const std::size_t start = index == 0 ? 0 : ends_[index - 1];
  return {bytes_.data() + start, ends_[index] - start};
}

// A field is 0 if it is the model's. Otherwise it is one more than the length of its own part, the
// lengths of the shared start and end, and its own part.
void PackedRows::add(const PackedRow& row) {
  if (size_++ % rows_in_page == 0) pages_.push_back({row});
  Page& page = pages_.back();
  for (std::size_t i = 0; i < row.ends_.size(); ++i) {
    std::string_view own = row.field(i), model = page.model.field(i);
    if (own == model) {
      append_count(page.bytes, 0);
      continue;
    }
    const std::size_t start = std::ranges::mismatch(own, model).in1 - own.begin();
    own.remove_prefix(start), model.remove_prefix(start);
    const std::size_t end =
        std::mismatch(own.rbegin(), own.rend(), model.rbegin(), model.rend()).first - own.rbegin();
    own.remove_suffix(end);
    for (const std::size_t count : {own.size() + 1, start, end}) append_count(page.bytes, count);
    page.bytes += own;
  }
  page.ends.push_back(page.bytes.size());
  if (page.ends.size() == rows_in_page) page.bytes.shrink_to_fit();
}

PackedRow PackedRows::operator[](std::size_t index) const {
  const Page& page = pages_.at(index / rows_in_page);
  const std::size_t place = index % rows_in_page;
  const char* const last = page.bytes.data() + page.ends.at(place);
  PackedRow row;
  row.bytes_.reserve(page.model.bytes_.size() * 9 / 8);
  row.ends_.reserve(page.model.ends_.size());
  for (const char* at = page.bytes.data() + (place == 0 ? 0 : page.ends[place - 1]); at != last;) {
    const std::string_view model = page.model.field(row.ends_.size());
    const std::size_t code = take_count(at);
    if (code == 0) {
      row.add_field(model);
      continue;
    }
    const std::size_t start = take_count(at), end = take_count(at);
    row.bytes_.append(model.substr(0, start)).append(at, code - 1);
    row.add_field(model.substr(model.size() - end));
    at += code - 1;
  }
  return row;
}

std::string PackedTexts::operator[](std::size_t index) const {
  std::string text;
  rows_[index].take(text);
  return text;
}

}  // namespace recto
