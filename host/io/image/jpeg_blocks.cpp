// How libjpeg comes to transform blocks that our own Huffman decoders have read.
//
// In its buffered-image mode, its input side stores blocks in arrays, and its output side fetches
// them from there. Both go through its memory manager, whose methods a program may replace. So we
// fill the arrays, and tell the input side that its work is done. For a file of one scan they hold
// a single row of units, which is decoded when it is fetched and so stays in the cache.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "host/io/image/jpeg_decoder.hpp"

namespace recto {

void JpegDecoder::take_blocks_from(std::function<void(JBLOCKROW*)> decode_unit) {
  decode_unit_ = std::move(decode_unit);
  holds_one_row_ = !jpeg_has_multiple_scans(&state_);
  library_memory_ = *state_.mem;
  state_.mem->request_virt_barray = [](j_common_ptr state, int pool, boolean is_zeroed,
                                       JDIMENSION width, JDIMENSION rows, JDIMENSION at_once) {
    JpegDecoder& self = of(state->client_data);
    return self.arrays_.emplace_back(self.library_memory_.request_virt_barray(
        state, pool, is_zeroed, width, self.holds_one_row_ ? at_once : rows, at_once));
  };
  state_.buffered_image = TRUE;
  complete_tables();
  holds_one_row_ ? decode_when_fetched() : decode_all_scans();
  state_.input_iMCU_row = state_.total_iMCU_rows;
  jpeg_start_output(&state_, state_.input_scan_number);
}

void JpegDecoder::decode_when_fetched() {
  state_.mem->access_virt_barray = [](j_common_ptr state, jvirt_barray_ptr array, JDIMENSION first,
                                      JDIMENSION rows, boolean) {
    JpegDecoder& self = of(state->client_data);
    const JDIMENSION end = (first + rows) / (self->comps_in_scan == 1 ? 1 : rows);
    while (self.unit_row_ < std::min(end, self->MCU_rows_in_scan)) self.decode_unit_row();
    return self.library_memory_.access_virt_barray(state, array, 0, rows, TRUE);
  };
}

void JpegDecoder::decode_all_scans() {
  do {
    for (unit_row_ = 0; unit_row_ < state_.MCU_rows_in_scan; follow_progress()) decode_unit_row();
    // A last row without units ends the scan, and the next call reads the headers that follow.
    state_.MCUs_per_row = 0;
    state_.input_iMCU_row = state_.total_iMCU_rows - 1;
    jpeg_consume_input(&state_);
  } while (jpeg_consume_input(&state_) == JPEG_REACHED_SOS);
}

void JpegDecoder::decode_unit_row() {
  std::array<JBLOCKROW, D_MAX_BLOCKS_IN_MCU> blocks{};
  std::array<int, D_MAX_BLOCKS_IN_MCU> steps{};
  int count = 0;
  for (const jpeg_component_info* plane : std::span(state_.cur_comp_info, state_.comps_in_scan)) {
    const JDIMENSION first = unit_row_ * plane->MCU_height;
    JBLOCKARRAY rows = library_memory_.access_virt_barray(
        reinterpret_cast<j_common_ptr>(&state_), arrays_[plane->component_index],
        holds_one_row_ ? first % plane->v_samp_factor : first, plane->MCU_height, TRUE);
    for (JBLOCKROW row : std::span(rows, plane->MCU_height)) {
      for (int x = 0; x < plane->MCU_width; ++x, ++count) {
        blocks[count] = row + x;
        steps[count] = plane->MCU_width;
      }
    }
  }
  for (JDIMENSION unit = 0; unit < state_.MCUs_per_row; ++unit) {
    decode_unit_(blocks.data());
    for (int i = 0; i < count; ++i) blocks[i] += steps[i];
  }
  ++unit_row_;
}

}  // namespace recto
