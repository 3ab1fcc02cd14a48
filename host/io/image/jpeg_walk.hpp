// Walks through a baseline JPEG's coded data, several at a time.
//
// One walk leaves most of a core idle: each code must be read before the next can be found, and the
// end of a block cannot be foreseen. So four walks take their steps in turn, and a table in place
// of a branch takes each from one block to the next.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/io/image/huffman_table.hpp"
#include "host/io/image/jpeg_decoder.hpp"

namespace recto {

inline constexpr int walks_at_once = 4;
// So many bytes of 0xFF must follow the data. They are no code, so every walk ends there.
inline constexpr std::size_t walk_padding_bytes = 64;

using DcValues = std::array<std::uint16_t, MAX_COMPS_IN_SCAN>;

// A unit is the blocks of all components that cover one patch of the picture. A walk begins at one,
// and ends at a flaw, or at the first unit that begins at or after `end_bit` or `end_block`.
struct WalkPlan {
  std::uint64_t bit = 0, end_bit = UINT64_MAX;
  int block = 0, end_block = 1 << 22;
  bool is_guess = false;  // Then a flaw only makes it begin anew.
};

class Walk {
 public:
  explicit Walk(const WalkPlan& plan = {})
      : bit_(plan.bit),
        end_bit_(plan.end_bit),
        state_(std::uint64_t(plan.block) << block_shift),
        end_(std::uint64_t(plan.end_block) << block_shift),
        is_guess_(plan.is_guess) {}

  std::uint64_t bit() const { return bit_; }
  int block() const { return int((state_ & ~flaw) >> block_shift); }
  bool is_flawed() const { return state_ >= flaw; }
  // The sums of the differences that it has passed over.
  DcValues dc() const { return {sums_[0], sums_[1], sums_[2], sums_[3]}; }

 private:
  friend class UnitCode;
  // From its lowest bit, a state holds its landing (16 bits), the start of the next code's table
  // (16), the sum that takes that code's value (8), the blocks done (23) and a flaw.
  static constexpr int table_shift = 16, sum_shift = 32, block_shift = 40;
  static constexpr std::uint64_t flaw = std::uint64_t{1} << 63;

  bool has_ended() const {
    return state_ >= end_ || (bit_ >= end_bit_ && std::uint16_t(state_) == 0);
  }

  std::uint64_t bit_, end_bit_, state_, end_;
  std::array<std::uint16_t, MAX_COMPS_IN_SCAN + 1> sums_{};  // The last takes the AC values.
  bool is_guess_;
};

// The codes of a unit's blocks.
class UnitCode {
 public:
  // The decoder's tables must be complete.
  explicit UnitCode(JpegDecoder& jpeg);

  // The component of each block.
  std::span<const int> components() const { return components_; }

  void pass_over(const std::uint8_t* data, std::span<Walk> walks) const;
  // Fills the walks' blocks, which must be zero. Each DC coefficient is left as a difference.
  void decode(const std::uint8_t* data, std::span<Walk> walks, JBLOCKROW blocks) const;

 private:
  static constexpr int table_steps = 1 << HuffmanTable::lookup_bits;
  // A landing is this many for each block of the unit before, plus the coefficients done, plus a
  // step's advance.
  static constexpr int block_landings = 280, landing_count = D_MAX_BLOCKS_IN_MCU * block_landings;

  std::uint64_t table_of(const JHUFF_TBL* stored, bool is_dc, int ones);
  std::uint64_t after(std::uint64_t state, const HuffmanStep& step) const;
  template <bool Stores>
  void keep(Walk& walk, const HuffmanStep& step, std::uint64_t window, JBLOCKROW blocks) const;
  template <bool Stores>
  void finish_block(const std::uint8_t* data, Walk& walk, JBLOCKROW blocks) const;
  template <bool Stores>
  void walk(const std::uint8_t* data, std::span<Walk> walks, JBLOCKROW blocks) const;
  template <bool Stores, int... Each>
  Walk& until_one_stops(const std::uint8_t* data, Walk* const* walks, JBLOCKROW blocks) const;

  struct Table {
    const JHUFF_TBL* stored;  // It only tells tables apart.
    int ones;
    HuffmanTable code;
  };

  std::vector<int> components_;
  std::vector<Table> tables_;  // The first is that of the first DC coefficient.
  std::array<HuffmanStep, std::size_t{3} * NUM_HUFF_TBLS * table_steps> steps_;
  // For each landing: the next state with the blocks to add, and a place in the block's rows.
  std::array<std::uint64_t, landing_count> jumps_;
  std::array<std::uint8_t, landing_count> places_;
};

}  // namespace recto
