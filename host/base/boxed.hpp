// An optional that takes only a pointer while it is empty, for what few of an archive's photos
// have.
#pragma once

#include <concepts>
#include <memory>
#include <optional>

namespace recto {

template <typename T>
class Boxed {
 public:
  Boxed() = default;
  template <std::convertible_to<T> Given>
  Boxed(Given&& value) : value_(std::make_unique<T>(std::forward<Given>(value))) {}
  Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;

  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  Boxed& operator=(std::same_as<std::optional<T>> auto other) {
    value_ = other ? std::make_unique<T>(std::move(*other)) : nullptr;
    return *this;
  }
  void reset() { value_.reset(); }

  explicit operator bool() const { return value_ != nullptr; }
  operator std::optional<T>() const { return value_ ? std::optional(*value_) : std::nullopt; }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace recto
