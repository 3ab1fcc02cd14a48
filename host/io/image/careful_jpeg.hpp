// A slow Huffman decoder (ITU-T T.81, annexes F and G) that takes the place of libjpeg's for a file
// with long runs of zeros or without an end marker. It judges what the zeros decode to, and where
// exactly each scan ends.
#pragma once

#include <array>
#include <cstdint>

#include "host/io/image/zero_run_judge.hpp"

namespace recto {

class CarefulJpeg {
 public:
  explicit CarefulJpeg(JpegDecoder& jpeg) : jpeg_(jpeg) {}

  // Adds the next unit of the current scan to its blocks.
  void decode(JBLOCKROW* blocks);

 private:
  BlockNews read_block(int component, JCOEF* block);
  void read_dc(int component, int shift, JCOEF* block);
  BlockNews read_band(const JHUFF_TBL& code, int first, int last, int shift, JCOEF* block);
  BlockNews refine_band(const JHUFF_TBL& code, JCOEF* block);
  int refine_up_to_zero(int place, int zeros, JCOEF* block);
  void start_empty_run(int size, bool is_whole_band, BlockNews& news);
  void end_segment(bool ends_scan);
  void require(bool is_sound) const;

  JpegDecoder& jpeg_;
  JpegBits bits_{jpeg_};
  ZeroRunJudge judge_{bits_};
  std::uint64_t unit_ = 0;  // In the scan.
  std::array<JCOEF, MAX_COMPS_IN_SCAN> dc_{};
  int empty_blocks_ = 0;  // Still to come.
};

}  // namespace recto
