#include "host/io/image/jpeg_scan.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/lost_sectors.hpp"

namespace recto {

std::unique_ptr<JpegScan> JpegScan::read(const File& file) {
  JpegDecoder jpeg(file);
  // A lone component's units are single blocks, whatever its sampling factors say.
  const bool is_odd_grey = jpeg->num_components == 1 && jpeg->max_v_samp_factor > 1;
  if (jpeg_has_multiple_scans(jpeg.get()) || jpeg->arith_code || is_odd_grey) return nullptr;
  jpeg.complete_tables();
  return std::unique_ptr<JpegScan>(new JpegScan(file, jpeg));
}

JpegScan::JpegScan(const File& file, JpegDecoder& jpeg)
    : code_(jpeg),
      units_per_row_(int(jpeg->MCUs_per_row)),
      unit_count_(int(jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan)),
      unit_height_(jpeg->max_v_samp_factor * DCTSIZE),
      segment_units_(jpeg->restart_interval > 0 ? int(jpeg->restart_interval) : unit_count_) {
  for (const jpeg_component_info* plane : std::span(jpeg->cur_comp_info, jpeg->comps_in_scan)) {
    zeros_are_blank_ &= zeros_are_blank(jpeg->dc_huff_tbl_ptrs[plane->dc_tbl_no]->huffval[0],
                                        jpeg->ac_huff_tbl_ptrs[plane->ac_tbl_no]->huffval[0]);
  }
  read_segments(file, jpeg.offset());
}

void JpegScan::read_segments(const File& file, std::uint64_t offset) {
  const std::size_t size = std::max(file.size(), offset) - offset;
  constexpr int row_bytes = 4096;
  memory_ = Image(row_bytes, int((size + walk_padding_bytes) / row_bytes + 1), {1, 1});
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
  std::memset(kept, 0xFF, walk_padding_bytes);
  if (std::ssize(segment_ends_) != parts_of(unit_count_, segment_units_)) throw FlawedScan();
}

void JpegScan::check_segment_end(std::uint64_t bit, int segment) const {
  if (bit > segment_ends_[segment]) throw FlawedScan();
  const std::uint8_t* const used = data_ + (bit + 7) / 8;
  const std::uint8_t* const end = data_ + segment_ends_[segment] / 8;
  const bool is_last = segment + 1 == std::ssize(segment_ends_);
  if (is_last && !is_checked_ && !zeros_are_blank_) {
    const std::span<const std::uint8_t> picture(data_, used - data_);
    if (find_zeros(picture) < picture.size()) throw FlawedScan();
  }
  if (used == end) return;
  // Cameras pad with zeros. Zeros that were decoded as picture stand where data was lost.
  const auto is_data = [](int byte) { return byte != 0 && byte != 0xFF; };
  if (!is_last || bit < 64 || !std::any_of(used - 8, used, is_data) ||
      std::any_of(used, end, std::identity())) {
    throw FlawedScan();
  }
}

ScanPosition JpegScan::start_before(int unit) const {
  const int segment = std::min(unit, unit_count_ - 1) / segment_units_;
  if (segment > 0) return {segment_ends_[segment - 1], segment * segment_units_};
  return *std::prev(std::ranges::upper_bound(starts_, unit, {}, &ScanPosition::unit));
}

ScanPosition JpegScan::after(const ScanPosition& at, const Walk& walk, int first_block) const {
  ScanPosition end{walk.bit(), at.unit + (walk.block() - first_block) / unit_blocks()};
  std::ranges::transform(at.dc, walk.dc(), end.dc.begin(), std::plus());
  return end;
}

// A Huffman decoder that starts at a wrong place soon falls into step.
JpegScan::Stretches JpegScan::guess_stretches(std::uint64_t bit, std::uint64_t length,
                                              std::uint64_t run_up, bool is_first_known) const {
  std::array<Walk, walks_at_once> walks;
  for (std::size_t i = 0; i < walks.size(); ++i) {
    const std::uint64_t wanted = bit + i * length;
    walks[i] = Walk({.bit = wanted - (i == 0 && is_first_known ? 0 : run_up),
                     .end_bit = wanted,
                     .is_guess = true});
  }
  code_.pass_over(data_, walks);
  Stretches stretches;
  for (std::size_t i = 0; i < walks.size(); ++i)
    stretches[i] = {walks[i].bit(), bit + (i + 1) * length};
  return stretches;
}

// A stretch is believed if it begins where the one before it ends.
void JpegScan::index_in_parallel() {
  if (is_checked_ || has_restarts() || std::exchange(is_indexed_, true)) return;
  constexpr std::uint64_t length = 8 << 15, run_up = 8 << 11, group_bits = walks_at_once * length;
  struct Group {
    Stretches plans;
    std::array<Walk, walks_at_once> walks;
  };
  std::vector<Group> groups(segment_ends_[0] / group_bits);
  for_each_in_parallel(int(groups.size()), [&](int index) {
    throw_if_stopped();
    auto& [plans, walks] = groups[index];
    plans = guess_stretches(index * group_bits, length, run_up, index == 0);
    for (int i = 0; i < walks_at_once; ++i) walks[i] = Walk(plans[i]);
    code_.pass_over(data_, walks);
  });

  for (auto& [plans, walks] : groups) {
    throw_if_stopped();
    for (int i = 0; i < walks_at_once; ++i) {
      if (plans[i].bit != starts_.back().bit) {
        walks[i] = Walk({starts_.back().bit, plans[i].end_bit});
        code_.pass_over(data_, {&walks[i], 1});
      }
      const ScanPosition end = after(starts_.back(), walks[i], 0);
      // Only the count of units tells where the data ends.
      if (walks[i].is_flawed() || end.unit >= unit_count_) return;
      starts_.push_back(end);
    }
  }
}

}  // namespace recto
