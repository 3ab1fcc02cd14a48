#include "host/io/image/jpeg_walk.hpp"

#include <endian.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "host/base/newer_instructions.hpp"
#include "kernels/shared/jpeg_header.hpp"

namespace recto {
namespace {

[[gnu::always_inline]] inline std::uint64_t window_at(const std::uint8_t* data, std::uint64_t bit) {
  std::uint64_t word = 0;
  std::memcpy(&word, data + bit / 8, sizeof word);
  return be64toh(word) << bit % 8;
}

}  // namespace

UnitCode::UnitCode(JpegDecoder& jpeg)
    : components_(jpeg->MCU_membership, jpeg->MCU_membership + jpeg->blocks_in_MCU) {
  const auto state_at = [&](std::size_t block, int done, int ones = 0) {
    const jpeg_component_info& plane = *jpeg->cur_comp_info[components_[block]];
    const JHUFF_TBL* const stored = done == 0 ? jpeg->dc_huff_tbl_ptrs[plane.dc_tbl_no]
                                              : jpeg->ac_huff_tbl_ptrs[plane.ac_tbl_no];
    const std::uint64_t sum = done == 0 ? components_[block] : MAX_COMPS_IN_SCAN;
    return (block * block_landings + done) |
           table_of(stored, done == 0, ones) * table_steps << Walk::table_shift |
           sum << Walk::sum_shift;
  };
  state_at(0, 0);
  jumps_.fill(Walk::flaw);
  // A step without a value writes its zero to the last place, which has not been reached.
  places_.fill(DCTSIZE2 - 1);
  for (std::size_t block = 0; block < components_.size(); ++block) {
    std::uint64_t* const jumps = &jumps_[block * block_landings];
    jumps[DCTSIZE2] =
        state_at((block + 1) % components_.size(), 0) + (std::uint64_t{1} << Walk::block_shift);
    for (int done = 1; done < DCTSIZE2; ++done) {
      places_[block * block_landings + done] = block_places[done - 1];
      jumps[done] = state_at(block, done);
      jumps[done + HuffmanStep::long_code] = state_at(block, done, HuffmanTable::long_code_ones);
      jumps[done + HuffmanStep::end_of_block] = jumps[DCTSIZE2];
    }
  }
}

std::uint64_t UnitCode::table_of(const JHUFF_TBL* stored, bool is_dc, int ones) {
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    if (tables_[i].stored == stored && tables_[i].ones == ones) return i;
  }
  const auto steps = std::span(steps_).subspan(tables_.size() * table_steps).first<table_steps>();
  tables_.push_back({stored, ones, {std::span(stored->bits).last<16>(), stored->huffval, is_dc}});
  tables_.back().code.tabulate(steps, ones);
  return tables_.size() - 1;
}

[[gnu::always_inline]] inline std::uint64_t UnitCode::after(std::uint64_t state,
                                                            const HuffmanStep& step) const {
  return (state >> Walk::block_shift << Walk::block_shift) +
         jumps_[std::size_t{std::uint16_t(state)} + step.advance];
}

template <bool Stores>
[[gnu::always_inline]] inline void UnitCode::keep(Walk& walk, const HuffmanStep& step,
                                                  std::uint64_t window, JBLOCKROW blocks) const {
  if constexpr (Stores) {
    const std::size_t here = std::uint16_t(walk.state_);
    const std::size_t first = places_[here + step.first_advance],
                      last = places_[here + step.advance];
    const auto last_value = JCOEF(step.last(window));
    JCOEF* const block = blocks[walk.state_ >> Walk::block_shift];
    block[first] = step.first;
    block[last] = last_value;
  } else {
    walk.sums_[std::uint8_t(walk.state_ >> Walk::sum_shift)] += step.last(window);
  }
}

// It stops near a walk's end, and before a step that seems to leave its block.
template <bool Stores, int... Each>
RECTO_WITH_NEWER_INSTRUCTIONS Walk& UnitCode::until_one_stops(const std::uint8_t* data,
                                                              Walk* const* walks,
                                                              JBLOCKROW blocks) const {
  Walk held[sizeof...(Each)];
  std::uint64_t windows[sizeof...(Each)];
  const HuffmanStep* steps[sizeof...(Each)];
  const auto look_up = [&](int i) __attribute__((always_inline)) {
    windows[i] = window_at(data, held[i].bit_);
    const std::size_t table = std::uint32_t(held[i].state_) >> Walk::table_shift;
    steps[i] = &steps_[table + (windows[i] >> (64 - HuffmanTable::lookup_bits))];
  };
  int stopped = 0;
  const auto take_step = [&](int i) __attribute__((always_inline)) {
    const std::uint64_t state = after(held[i].state_, *steps[i]), bits = steps[i]->bits;
    if (state >= held[i].end_ || held[i].bit_ >= held[i].end_bit_) [[unlikely]] {
      stopped = i;
      return false;
    }
    keep<Stores>(held[i], *steps[i], windows[i], blocks);
    held[i].state_ = state;
    held[i].bit_ += bits;
    return true;
  };
  ((held[Each] = *walks[Each]), ...);
  do (look_up(Each), ...);
  while ((take_step(Each) && ...));
  ((*walks[Each] = held[Each]), ...);
  return *walks[stopped];
}

// One code at a time. A full block has no end code, so a step's second may be the next block's.
template <bool Stores>
void UnitCode::finish_block(const std::uint8_t* data, Walk& walk, JBLOCKROW blocks) const {
  const std::uint64_t block = walk.state_ >> Walk::block_shift;
  while (walk.state_ >> Walk::block_shift == block) {
    const Table& table = tables_[(std::uint32_t(walk.state_) >> Walk::table_shift) / table_steps];
    walk.bit_ -= table.ones;
    const std::uint64_t window = window_at(data, walk.bit_);
    const HuffmanStep step = table.code.single_step(window);
    keep<Stores>(walk, step, window, blocks);
    walk.state_ = after(walk.state_, step);
    walk.bit_ += step.bits;
  }
}

template <bool Stores>
void UnitCode::walk(const std::uint8_t* data, std::span<Walk> walks, JBLOCKROW blocks) const {
  std::array<Walk*, walks_at_once> going{};
  std::size_t count = 0, begun = 0;
  for (;;) {
    count = std::remove_if(going.begin(), going.begin() + count, std::mem_fn(&Walk::has_ended)) -
            going.begin();
    for (; count < going.size() && begun < walks.size(); ++begun) {
      if (!walks[begun].has_ended()) going[count++] = &walks[begun];
    }
    if (count == 0) return;
    Walk& stopped = count == 1   ? until_one_stops<Stores, 0>(data, going.data(), blocks)
                    : count == 2 ? until_one_stops<Stores, 0, 1>(data, going.data(), blocks)
                    : count == 3 ? until_one_stops<Stores, 0, 1, 2>(data, going.data(), blocks)
                                 : until_one_stops<Stores, 0, 1, 2, 3>(data, going.data(), blocks);
    if (!stopped.has_ended()) finish_block<Stores>(data, stopped, blocks);
    if (stopped.is_guess_ && stopped.is_flawed()) stopped.state_ = 0;
  }
}

void UnitCode::pass_over(const std::uint8_t* data, std::span<Walk> walks) const {
  walk<false>(data, walks, nullptr);
}

void UnitCode::decode(const std::uint8_t* data, std::span<Walk> walks, JBLOCKROW blocks) const {
  walk<true>(data, walks, blocks);
}

}  // namespace recto
