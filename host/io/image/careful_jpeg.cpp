#include "host/io/image/careful_jpeg.hpp"

#include <algorithm>
#include <cstdlib>

#include "host/io/image/file_reader.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "kernels/shared/jpeg_header.hpp"

namespace recto {

void CarefulJpeg::decode(JBLOCKROW* blocks) {
  for (int index = 0; index < jpeg_->blocks_in_MCU; ++index) {
    JCOEF* const block = *blocks[index];
    if (!jpeg_->progressive_mode) std::fill_n(block, DCTSIZE2, 0);
    const int component = jpeg_->MCU_membership[index];
    require(judge_.accepts_block(read_block(component, block), block, component));
  }
  const bool ends_scan = ++unit_ == std::uint64_t{jpeg_->MCUs_per_row} * jpeg_->MCU_rows_in_scan;
  const unsigned interval = jpeg_->restart_interval;
  if (ends_scan || (interval > 0 && unit_ % interval == 0)) end_segment(ends_scan);
}

BlockNews CarefulJpeg::read_block(int component, JCOEF* block) {
  const auto ac_code = [&]() -> const JHUFF_TBL& {
    return *jpeg_->ac_huff_tbl_ptrs[jpeg_->cur_comp_info[component]->ac_tbl_no];
  };
  if (!jpeg_->progressive_mode) {
    read_dc(component, 0, block);
    return read_band(ac_code(), 1, DCTSIZE2 - 1, 0, block);
  }
  const bool refines = jpeg_->Ah != 0;
  if (jpeg_->Ss > 0) {
    return refines ? refine_band(ac_code(), block)
                   : read_band(ac_code(), jpeg_->Ss, jpeg_->Se, jpeg_->Al, block);
  }
  if (!refines) {
    read_dc(component, jpeg_->Al, block);
    return {};
  }
  const int bit = bits_.bit();
  block[0] = JCOEF(block[0] | bit << jpeg_->Al);
  return {.refines_dc = true, .dc_bit = bit != 0};
}

void CarefulJpeg::read_dc(int component, int shift, JCOEF* block) {
  const jpeg_component_info& plane = *jpeg_->cur_comp_info[component];
  const int size = bits_.symbol(*jpeg_->dc_huff_tbl_ptrs[plane.dc_tbl_no]);
  dc_[component] = JCOEF(dc_[component] + bits_.signed_value(size));
  block[0] = JCOEF(dc_[component] << shift);
  if (!bits_.segment_had_long_run()) return;
  // Black and white are 1024 from the middle. Rounding adds a step, and some encoders overshoot.
  const std::int64_t step = std::int64_t{plane.quant_table->quantval[0]} << shift;
  require((std::abs(dc_[component]) - 1) * step <= 1280);
}

BlockNews CarefulJpeg::read_band(const JHUFF_TBL& code, int first, int last, int shift,
                                 JCOEF* block) {
  BlockNews news;
  for (int place = first; place <= last && empty_blocks_ == 0; ++place) {
    const int symbol = bits_.symbol(code), zeros = symbol >> 4, size = symbol & 15;
    if (size == 0 && zeros < 15) {
      start_empty_run(jpeg_->progressive_mode ? zeros : 0, place == first, news);
      break;
    }
    place += zeros;
    if (size == 0) continue;
    require(place <= last);
    block[block_places[place]] = JCOEF(bits_.signed_value(size) << shift);
    ++news.coefficients;
  }
  if (empty_blocks_ > 0) --empty_blocks_;
  return news;
}

BlockNews CarefulJpeg::refine_band(const JHUFF_TBL& code, JCOEF* block) {
  BlockNews news;
  int place = jpeg_->Ss;
  for (; place <= jpeg_->Se && empty_blocks_ == 0; ++place) {
    const int symbol = bits_.symbol(code), zeros = symbol >> 4, size = symbol & 15;
    if (size == 0 && zeros < 15) {
      start_empty_run(zeros, place == jpeg_->Ss, news);
      break;
    }
    const int value = bits_.signed_value(size) << jpeg_->Al;
    place = refine_up_to_zero(place, zeros, block);
    if (size == 0) continue;
    require(size == 1 && place <= jpeg_->Se);
    block[block_places[place]] = JCOEF(value);
    ++news.coefficients;
  }
  if (empty_blocks_ > 0) {
    refine_up_to_zero(place, DCTSIZE2, block);
    --empty_blocks_;
  }
  return news;
}

// Passes this many coefficients that are still zero, and returns the place of the next. Each of the
// others on the way gets one more bit.
int CarefulJpeg::refine_up_to_zero(int place, int zeros, JCOEF* block) {
  const int step = 1 << jpeg_->Al;
  for (; place <= jpeg_->Se; ++place) {
    JCOEF& known = block[block_places[place]];
    if (known == 0) {
      if (zeros-- == 0) break;
    } else if (bits_.bit() != 0) {
      known = JCOEF(known > 0 ? known + step : known - step);
    }
  }
  return place;
}

void CarefulJpeg::start_empty_run(int size, bool is_whole_band, BlockNews& news) {
  empty_blocks_ = (1 << size) + bits_.bits(size);
  if (is_whole_band) news.empty_run = empty_blocks_;
}

void CarefulJpeg::end_segment(bool ends_scan) {
  require(empty_blocks_ == 0 || !bits_.segment_had_long_run());
  empty_blocks_ = 0;
  dc_ = {};
  if (!ends_scan) {
    const int expected = JPEG_RST0 + int((unit_ / jpeg_->restart_interval - 1) % 8);
    if (bits_.end_segment() == expected) return;
    throw_damaged(jpeg_.file(), "a restart marker is missing");
  }
  unit_ = 0;
  require(judge_.accepts_scan());
  if (jpeg_.has_all_scans()) {
    bits_.end_picture();
    jpeg_->unread_marker = JPEG_EOI;
  } else {
    jpeg_->unread_marker = bits_.end_segment();
  }
}

void CarefulJpeg::require(bool is_sound) const {
  if (is_sound) return;
  throw_damaged(jpeg_.file(), bits_.segment_had_long_run() || bits_.zeros() > 1
                                  ? zeros_in_place_of_data
                                  : "a block holds too many coefficients");
}

}  // namespace recto
