#include "tests/simulator/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "kernels/shared/scalar.hpp"
#include "tests/simulator/card_process.hpp"

namespace recto::simulator {
namespace {

// An allocation ends as near to its closed page as its alignment allows.
struct Placing {
  static constexpr std::size_t page_bytes = 4096, alignment = 512;

  explicit Placing(std::size_t bytes)
      : aligned(rounded_up(bytes, alignment)), paged(rounded_up(aligned, page_bytes)) {}

  std::size_t aligned, paged;
};

}  // namespace

std::uint8_t* Memory::arena() const { return card_ == pinned ? pinned_arena() : card_arena(card_); }

std::uint8_t* Memory::behind(const std::uint8_t* address) const {
  return (card_ == pinned ? arena() : back_door(card_)) + (address - arena());
}

void Memory::set_access(std::uint8_t* pages, std::size_t bytes, bool is_allowed) const {
  if (card_ != pinned) return set_access_of_kernels(card_, pages, bytes, is_allowed);
  if (!is_allowed) mprotect(pages, bytes, PROT_NONE);
}

void* Memory::allocate(std::size_t bytes) {
  const Placing placing(bytes);
  std::uint8_t* const pages = arena() + next_;
  next_ += placing.paged + Placing::page_bytes;
  set_access(pages, placing.paged, true);
  set_access(pages + placing.paged, Placing::page_bytes, false);
  std::fill_n(behind(pages), placing.paged, poison);
  used_bytes_ += bytes;
  std::uint8_t* const allocation = pages + placing.paged - placing.aligned;
  sizes_[allocation] = bytes;
  return allocation;
}

bool Memory::release(void* allocation) {
  auto* const first = static_cast<std::uint8_t*>(allocation);
  const auto found = sizes_.extract(first);
  if (!found) return false;
  const Placing placing(found.mapped());
  const bool is_intact =
      std::all_of(behind(first) + found.mapped(), behind(first) + placing.aligned,
                  [](std::uint8_t byte) { return byte == poison; });
  std::uint8_t* const pages = first + placing.aligned - placing.paged;
  madvise(behind(pages), placing.paged, MADV_REMOVE);
  set_access(pages, placing.paged, false);
  used_bytes_ -= found.mapped();
  return is_intact;
}

std::uint8_t* Memory::reach(const void* first, std::size_t bytes) const {
  const auto* const start = static_cast<const std::uint8_t*>(first);
  const auto after = sizes_.upper_bound(start);
  if (after == sizes_.begin()) return nullptr;
  const auto& [allocation, size] = *std::prev(after);
  return start + bytes <= allocation + size ? behind(start) : nullptr;
}

}  // namespace recto::simulator
