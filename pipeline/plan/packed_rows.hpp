// Many rows that are much alike, such as those of an archive's items, in a fraction of their size.
//
// Rows lie in pages. Of each field, a row keeps only the bytes between those that it shares with
// the start and the end of the same field in its page's first row.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// Values are taken in the order in which they were put. Each is a number, a text, or an optional or
// a vector of those. What varies in its count goes last, so that the other fields keep their
// places.
class PackedRow {
 public:
  template <typename... Values>
  PackedRow& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }
  template <typename... Values>
  void take(Values&... values) {
    (take_one(values), ...);
  }

 private:
  friend class PackedRows;

  template <typename Value>
  void put_one(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      add_field({reinterpret_cast<const char*>(&value), sizeof value});
    } else if constexpr (std::is_same_v<Value, std::string>) {
      add_field(value);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value(), value.value_or(typename Value::value_type()));
    } else {
      put_one(value.size());
      for (const auto& entry : value) put_one(entry);
    }
  }

  template <typename Value>
  void take_one(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      field(taken_++).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      value = field(taken_++);
    } else if constexpr (requires { value.has_value(); }) {
      bool has_value = false;
      take(has_value, value.emplace());
      if (!has_value) value.reset();
    } else {
      std::size_t count = 0;
      take_one(count);
      value.resize(count);
      for (auto& entry : value) take_one(entry);
    }
  }

  void add_field(std::string_view bytes);
  // Empty beyond the last.
  std::string_view field(std::size_t index) const;

  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::size_t taken_ = 0;
};

// Any number of threads may read while none adds.
class PackedRows {
 public:
  std::size_t size() const { return size_; }
  void add(const PackedRow& row);
  [[nodiscard]] PackedRow operator[](std::size_t index) const;

 private:
  static constexpr std::size_t rows_in_page = 256;

  struct Page {
    PackedRow model;
    std::string bytes;
    std::vector<std::uint32_t> ends;
  };

  std::vector<Page> pages_;
  std::size_t size_ = 0;
};

class PackedTexts {
 public:
  std::size_t size() const { return rows_.size(); }
  void push_back(const std::string& text) { rows_.add(PackedRow().put(text)); }
  [[nodiscard]] std::string operator[](std::size_t index) const;

 private:
  PackedRows rows_;
};

}  // namespace recto
