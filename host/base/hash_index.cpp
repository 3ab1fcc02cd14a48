#include "host/base/hash_index.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr std::uint64_t number_bits = 0xFFFF'FFFF;

std::uint64_t hash_bits_of(std::string_view key) {
  return std::hash<std::string_view>()(key) & ~number_bits;
}

}  // namespace

void HashIndex::add(std::string_view key, std::size_t number) {
  entries_.push_back(hash_bits_of(key) | number);
}

void HashIndex::sort() {
  std::ranges::sort(entries_);
  entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
}

std::vector<std::size_t> HashIndex::candidates(std::string_view key) const {
  const std::uint64_t hash = hash_bits_of(key);
  std::vector<std::size_t> numbers;
  for (auto entry = std::ranges::lower_bound(entries_, hash);
       entry != entries_.end() && (*entry & ~number_bits) == hash; ++entry) {
    numbers.push_back(*entry & number_bits);
  }
  return numbers;
}

void HashIndex::for_each_shared(
    const std::function<void(const std::vector<std::size_t>&)>& visit) const {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    numbers.push_back(entries_[i] & number_bits);
    if (i + 1 < entries_.size() && (entries_[i] ^ entries_[i + 1]) <= number_bits) continue;
    if (numbers.size() > 1) visit(numbers);
    numbers.clear();
  }
}

std::vector<std::uint32_t> first_alike(std::size_t count,
                                       const std::function<std::string(std::size_t)>& key_of) {
  HashIndex index;
  for (std::size_t i = 0; i < count; ++i) {
    throw_if_stopped();
    index.add(key_of(i), i);
  }
  index.sort();
  std::vector<std::uint32_t> first(count);
  std::iota(first.begin(), first.end(), 0);
  index.for_each_shared([&](const std::vector<std::size_t>& numbers) {
    std::unordered_map<std::string, std::size_t> seen;
    for (const std::size_t i : numbers) first[i] = seen.try_emplace(key_of(i), i).first->second;
  });
  return first;
}

}  // namespace recto
