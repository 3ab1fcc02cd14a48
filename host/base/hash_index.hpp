// Finds numbered things by a key, in eight bytes each, since it holds no keys.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// Other keys may share a hash, so the caller compares those of what it is given.
class HashIndex {
 public:
  void add(std::string_view key, std::size_t number);
  // Comes between add() and the rest.
  void sort();

  // Each once, in ascending order.
  [[nodiscard]] std::vector<std::size_t> candidates(std::string_view key) const;
  // The numbers of each hash that was added several times, in ascending order.
  void for_each_shared(const std::function<void(const std::vector<std::size_t>&)>& visit) const;

 private:
  std::vector<std::uint64_t> entries_;  // The hash in the upper half, and the number in the lower.
};

// For each of `count` keys, the first that equals it, which may be itself.
[[nodiscard]] std::vector<std::uint32_t> first_alike(
    std::size_t count, const std::function<std::string(std::size_t)>& key_of);

}  // namespace recto
