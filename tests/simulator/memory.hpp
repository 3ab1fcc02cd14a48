// A card's memory, or the host's pinned memory. New memory is poisoned, a closed page follows each
// allocation, and no address is given out twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace recto::simulator {

class Memory {
 public:
  static constexpr int pinned = -1;  // In place of a card's number.

  explicit Memory(int card) : card_(card) {}

  void* allocate(std::size_t bytes);
  // False if this is no allocation, or if something was written past its end.
  bool release(void* allocation);

  // Where the simulator itself may touch these bytes. Null unless one allocation holds them all.
  std::uint8_t* reach(const void* first, std::size_t bytes) const;

  std::uint64_t used_bytes() const { return used_bytes_; }
  std::size_t allocations() const { return sizes_.size(); }

 private:
  std::uint8_t* arena() const;
  std::uint8_t* behind(const std::uint8_t* address) const;
  void set_access(std::uint8_t* pages, std::size_t bytes, bool is_allowed) const;

  int card_;
  std::size_t next_ = 0;
  std::uint64_t used_bytes_ = 0;
  std::map<const std::uint8_t*, std::size_t> sizes_;
};

}  // namespace recto::simulator
