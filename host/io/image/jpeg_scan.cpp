#include "host/io/image/jpeg_scan.hpp"

#include <endian.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "kernels/shared/jpeg_header.hpp"

// Shifts by a variable count are three times as fast with BMI2.
#if defined(__x86_64__) && !defined(__clang__)
#define RECTO_WITH_FAST_SHIFTS __attribute__((target_clones("bmi2", "default")))
#else
#define RECTO_WITH_FAST_SHIFTS
#endif

namespace recto {
namespace {

// More than the longest unit, so that a unit's end is checked only once it is read.
constexpr std::size_t scan_padding_bytes = 4096;
constexpr int units_between_starts = 256;

class BitWindow {
 public:
  BitWindow(const std::uint8_t* data, std::uint64_t bit) : next_(data + bit / 8) {
    refill();
    consume(bit % 8);
  }

  std::uint64_t bits() const { return bits_; }
  std::uint64_t position(const std::uint8_t* data) const { return 8 * (next_ - data) - count_; }

  // To 56 bits or more, without a branch.
  void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    bits_ |= be64toh(word) >> count_;
    next_ += (63 - count_) / 8;
    count_ |= 56;
  }

  void consume(unsigned count) {
    bits_ <<= count;
    count_ -= count;
  }

 private:
  const std::uint8_t* next_;
  std::uint64_t bits_ = 0, count_ = 0;
};

// A step takes at most 27 bits, so the next is looked up without waiting for the refill.
template <bool Stores>
[[gnu::always_inline]] inline bool read_block(BitWindow& window, const HuffmanTable& dc_table,
                                              const HuffmanTable& ac_table, std::uint32_t& dc,
                                              JCOEF* block) {
  window.refill();
  HuffmanStep difference = dc_table.quick_step(window.bits());
  if (difference.bits == 0) [[unlikely]]
    difference = dc_table.single_step(window.bits());
  window.consume(difference.first_bits);
  dc += difference.first;
  for (std::size_t place = 0;;) {
    const HuffmanStep* step = &ac_table.quick_step(window.bits());
    window.refill();
    HuffmanStep long_step;
    if (step->bits == 0) [[unlikely]] {
      long_step = ac_table.single_step(window.bits());
      step = &long_step;
    }
    const unsigned bits = step->bits, first_bits = step->first_bits;
    const std::size_t first_place = place + step->first_advance;
    place += step->advance;
    if constexpr (Stores) {
      block[block_places[first_place]] = step->first;
      block[block_places[place]] = step->second;
    }
    if (place < 63) {
      window.consume(bits);
      continue;
    }
    // A full block has no end code, so the step's second half may be the next block's.
    const bool ended_early = first_place >= 63;
    window.consume(ended_early ? first_bits : bits);
    place = ended_early ? first_place : place;
    if constexpr (Stores) block[0] = JCOEF(dc);
    return ((place == 63) | (place >= HuffmanTable::end_of_block)) &
           (difference.first_advance != HuffmanTable::bad_code);
  }
}

// Returns false at a code that cannot be right.
RECTO_WITH_FAST_SHIFTS bool read_blocks(const std::uint8_t* data, std::span<const BlockCode> codes,
                                        ScanPosition& at, JBLOCKROW* blocks) noexcept {
  BitWindow window(data, at.bit);
  bool is_right = true;
  if (blocks == nullptr) {
    for (const BlockCode& code : codes) {
      is_right &= read_block<false>(window, *code.dc, *code.ac, at.dc[code.component], nullptr);
    }
  } else {
    for (const BlockCode& code : codes) {
      is_right &= read_block<true>(window, *code.dc, *code.ac, at.dc[code.component], **blocks++);
    }
  }
  at.bit = window.position(data);
  ++at.unit;
  return is_right;
}

const HuffmanTable* built_table(std::unique_ptr<HuffmanTable>& table, const JHUFF_TBL& stored) {
  if (!table)
    table = std::make_unique<HuffmanTable>(std::span(stored.bits).last<16>(), stored.huffval);
  return table.get();
}

}  // namespace

std::unique_ptr<JpegScan> JpegScan::read(const File& file) {
  JpegDecoder jpeg(file);
  // A lone component's units are single blocks, whatever its sampling factors say.
  const bool is_odd_grey = jpeg->num_components == 1 && jpeg->max_v_samp_factor > 1;
  if (jpeg_has_multiple_scans(jpeg.get()) || jpeg->arith_code || is_odd_grey) return nullptr;
  jpeg.complete_tables();
  return std::unique_ptr<JpegScan>(new JpegScan(file, jpeg));
}

JpegScan::JpegScan(const File& file, JpegDecoder& jpeg)
    : units_per_row_(int(jpeg->MCUs_per_row)),
      unit_count_(int(jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan)),
      unit_height_(jpeg->max_v_samp_factor * DCTSIZE),
      restart_interval_(int(jpeg->restart_interval)) {
  for (const int component : std::span(jpeg->MCU_membership, jpeg->blocks_in_MCU)) {
    const int dc = jpeg->cur_comp_info[component]->dc_tbl_no;
    const int ac = jpeg->cur_comp_info[component]->ac_tbl_no;
    blocks_.push_back({built_table(dc_tables_[dc], *jpeg->dc_huff_tbl_ptrs[dc]),
                       built_table(ac_tables_[ac], *jpeg->ac_huff_tbl_ptrs[ac]), component});
    zeros_are_blank_ &= zeros_are_blank(jpeg->dc_huff_tbl_ptrs[dc]->huffval[0],
                                        jpeg->ac_huff_tbl_ptrs[ac]->huffval[0]);
  }
  read_segments(file, jpeg.offset());
}

void JpegScan::read_segments(const File& file, std::uint64_t offset) {
  const std::size_t size = std::max(file.size(), offset) - offset;
  memory_ = Image(scan_padding_bytes, int(size / scan_padding_bytes + 2), {1, 1});
  data_ = memory_.view().data;
  std::uint8_t* kept = data_;
  const std::uint8_t* next = kept;
  const std::uint8_t* const end = next + file.read_at(offset, kept, size);
  for (int marker = 0; marker != JPEG_EOI;) {
    const auto* flag = static_cast<const std::uint8_t*>(std::memchr(next, 0xFF, end - next));
    if (flag == nullptr) throw FlawedScan();
    std::memmove(kept, next, flag - next);
    kept += flag - next;
    next = std::find_if(flag, end, [](int byte) { return byte != 0xFF; });
    if (next == end) throw FlawedScan();
    marker = *next++;
    if (marker == 0 && next - flag == 2) {
      *kept++ = 0xFF;
    } else if (marker == JPEG_EOI || marker == JPEG_RST0 + int(segment_ends_.size() % 8)) {
      segment_ends_.push_back(8 * std::uint64_t(kept - data_));
    } else {
      throw FlawedScan();
    }
  }
  std::memset(kept, 0, scan_padding_bytes);
  const int segments = restart_interval_ > 0 ? parts_of(unit_count_, restart_interval_) : 1;
  if (std::ssize(segment_ends_) != segments) throw FlawedScan();
}

void JpegScan::decode(ScanPosition& at, JBLOCKROW* blocks) {
  // While there is nowhere else to start from, there is only one thread.
  if (!is_checked_ && restart_interval_ == 0 &&
      at.unit >= starts_.back().unit + units_between_starts) {
    starts_.push_back(at);
  }
  if (at.unit >= unit_count_ || !read_blocks(data_, blocks_, at, blocks) ||
      at.bit > segment_ends_[at.segment]) {
    throw FlawedScan();
  }
  if (at.unit == unit_count_ || at.unit == (at.segment + 1) * restart_interval_) end_segment(at);
}

void JpegScan::end_segment(ScanPosition& at) const {
  const std::uint8_t* const used = data_ + (at.bit + 7) / 8;
  const std::uint8_t* const end = data_ + segment_ends_[at.segment] / 8;
  if (at.unit == unit_count_ && !is_checked_ && !zeros_are_blank_) {
    const std::span<const std::uint8_t> picture(data_, used - data_);
    if (find_zeros(picture) < picture.size()) throw FlawedScan();
  }
  if (used != end) {
    // Cameras pad with zeros. Zeros that were decoded as picture stand where data was lost.
    const auto is_data = [](int byte) { return byte != 0 && byte != 0xFF; };
    if (at.unit != unit_count_ || at.bit < 64 || !std::any_of(used - 8, used, is_data) ||
        std::any_of(used, end, std::identity())) {
      throw FlawedScan();
    }
  }
  at = {segment_ends_[at.segment], at.unit, at.segment + 1};
}

void JpegScan::skip_to(ScanPosition& at, int unit) {
  while (at.unit < unit) {
    throw_if_stopped();
    decode(at, nullptr);
  }
}

ScanPosition JpegScan::seek(int unit) {
  ScanPosition at;
  if (restart_interval_ == 0) {
    at = *std::prev(std::ranges::upper_bound(starts_, unit, {}, &ScanPosition::unit));
  } else if (const int segment = unit / restart_interval_; segment > 0) {
    at = {segment_ends_[segment - 1], segment * restart_interval_, segment};
  }
  skip_to(at, unit);
  return at;
}

bool JpegScan::walk_to_bit(ScanPosition& at, std::uint64_t bit) const {
  bool is_right = true;
  while (at.bit < bit) is_right &= read_blocks(data_, blocks_, at, nullptr);
  return is_right;
}

// A Huffman decoder that starts at a wrong place soon falls into step. So each stretch is walked
// from a guess a little before it, and is believed if it begins where the one before it ends.
void JpegScan::index_in_parallel() {
  if (is_checked_ || restart_interval_ > 0) return;
  constexpr std::uint64_t stretch_bits = 8 << 17, run_up_bits = 8 << 12;
  struct Stretch {
    std::uint64_t first_bit;
    ScanPosition end;  // Its units and DC values are counted from the stretch's start.
    bool is_right;
  };
  const auto walk = [&](int index, std::uint64_t first_bit) {
    Stretch stretch{first_bit, {first_bit}};
    stretch.is_right = walk_to_bit(stretch.end, (index + 1) * stretch_bits);
    return stretch;
  };
  // The last is left out: only its count of units tells where it ends.
  std::vector<Stretch> stretches(std::max<std::uint64_t>(segment_ends_[0] / stretch_bits, 1) - 1);
  for_each_in_parallel(int(stretches.size()), [&](int index) {
    throw_if_stopped();
    ScanPosition guess{index == 0 ? 0 : index * stretch_bits - run_up_bits};
    walk_to_bit(guess, index * stretch_bits);
    stretches[index] = walk(index, guess.bit);
  });

  ScanPosition at;
  starts_ = {at};
  for (int index = 0; index < std::ssize(stretches); ++index) {
    throw_if_stopped();
    const Stretch stretch =
        stretches[index].first_bit == at.bit ? stretches[index] : walk(index, at.bit);
    if (!stretch.is_right || at.unit + stretch.end.unit >= unit_count_) break;
    at.bit = stretch.end.bit;
    at.unit += stretch.end.unit;
    std::ranges::transform(at.dc, stretch.end.dc, at.dc.begin(), std::plus());
    starts_.push_back(at);
  }
  skip_to(at, unit_count_);
  is_checked_ = true;
}

}  // namespace recto
