// Writes structs as JSON, straight into text and without a tree.
//
// A value is a number, a text, a range, a tuple, a function of a JsonObject, or a struct that has
// add_members(). A range of pairs whose first is a text becomes an object.
#pragma once

#include <concepts>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>

#include "host/base/fingerprint.hpp"
#include "pipeline/results/findings.hpp"

namespace recto {

enum class JsonStyle {
  one_line,
  key_per_line,  // Easy to read, where full indenting would put each coordinate on its own.
  for_hashing,   // Numbers are left as their bytes.
};

// An optional or a smart pointer.
template <typename T>
concept Optional = requires(T value) {
  value.reset();
  *value;
};

class JsonObject {
 public:
  explicit JsonObject(JsonStyle style = JsonStyle::one_line) : style_(style) {}

  // Leaves out an empty Optional.
  template <typename T>
  JsonObject& add(std::string_view key, const T& value) {
    if constexpr (Optional<T>) {
      if (!value) return *this;
    }
    return add_or_null(key, value);
  }

  template <typename T>
  JsonObject& add_or_null(std::string_view key, const T& value) {
    put_key(key);
    put(value);
    return *this;
  }

  template <typename Range>
  JsonObject& add_if_any(std::string_view key, const Range& values) {
    return values.empty() ? *this : add(key, values);
  }

  // The members of `part` become this object's own.
  template <typename T>
  JsonObject& merge(const T& part) {
    if constexpr (Optional<T>) {
      if (part) merge(*part);
    } else if constexpr (std::invocable<T, JsonObject&>) {
      part(*this);
    } else if constexpr (std::ranges::range<T>) {
      for (const auto& [key, value] : part) add(key, value);
    } else {
      add_members(*this, part);
    }
    return *this;
  }
  JsonObject& merge(const StoredJson& object);

  [[nodiscard]] std::string text() const;

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (Optional<T>) {
      value ? put(*value) : put_raw("null");
    } else if constexpr (std::same_as<T, StoredJson>) {
      put_raw(value.text);
    } else if constexpr (std::same_as<T, bool>) {
      put_raw(value ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      put_raw(std::to_string(value));
    } else if constexpr (std::floating_point<T>) {
      put_number(value);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      put_text(value);
    } else if constexpr (std::ranges::range<T> && !requires { value.begin()->first; }) {
      text_ += '[';
      for (const auto& entry : value) {
        if (text_.back() != '[') text_ += ',';
        put(entry);
      }
      text_ += ']';
    } else if constexpr (!std::ranges::range<T> && requires { std::tuple_size<T>::value; }) {
      text_ += '[';
      std::apply([this](const auto&... entry) { ((put(entry), text_ += ','), ...); }, value);
      text_.back() = ']';
    } else {
      text_ += '{';
      ++depth_;
      merge(value);
      --depth_;
      text_ += '}';
    }
  }
  void put_raw(std::string_view text) { text_ += text; }
  void put_key(std::string_view key);
  void put_number(double number);
  void put_text(std::string_view text);

  JsonStyle style_;
  std::string text_ = "{";
  int depth_ = 0;
};

template <typename T>
[[nodiscard]] std::string json_of(const T& object, JsonStyle style = JsonStyle::one_line) {
  return JsonObject(style).merge(object).text();
}

// Of all that the object's JSON says.
template <typename T>
Fingerprint& add_json_to(Fingerprint& hash, const T& object) {
  return hash.add(json_of(object, JsonStyle::for_hashing));
}

// Adds up to 16 members of `value` to `out`, each under its own name.
#define JSON_MEMBERS(out, value, ...) JSON_RESCAN(JSON_RESCAN(JSON_EACH(out, value, __VA_ARGS__)))

// Defines add_members() for a struct that needs no more than that.
#define JSON_STRUCT(Type, ...) \
  void add_members(JsonObject& out, const Type& value) { JSON_MEMBERS(out, value, __VA_ARGS__); }

// A macro cannot call itself, so each step leaves the next to a later scan.
#define JSON_EACH(out, value, member, ...) \
  (out).add(#member, (value).member) __VA_OPT__(; JSON_NEXT JSON_NOW(out, value, __VA_ARGS__))
#define JSON_NEXT() JSON_EACH
#define JSON_NOW ()
#define JSON_RESCAN(...) \
  JSON_SCAN(JSON_SCAN(JSON_SCAN(JSON_SCAN(JSON_SCAN(JSON_SCAN(JSON_SCAN(__VA_ARGS__)))))))
#define JSON_SCAN(...) __VA_ARGS__

}  // namespace recto
