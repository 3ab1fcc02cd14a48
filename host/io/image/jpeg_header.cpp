#include <algorithm>
#include <numeric>
#include <span>

#include "host/io/image/jpeg_decoder.hpp"
#include "host/io/image/other_codec.hpp"

namespace recto {
namespace {

HuffmanCode code_of(const JHUFF_TBL& stored) {
  HuffmanCode code{};
  std::ranges::copy(std::span(stored.bits).last<16>(), code.counts.begin());
  std::copy_n(stored.huffval, std::accumulate(code.counts.begin(), code.counts.end(), 0),
              code.symbols.begin());
  return code;
}

}  // namespace

bool JpegDecoder::suits_gpu() {
  if (jpeg_has_multiple_scans(&state_) || state_.arith_code || file_.size() > most_gpu_jpeg_bytes) {
    return false;
  }
  if (state_.jpeg_color_space != JCS_YCbCr) return state_.jpeg_color_space == JCS_GRAYSCALE;
  const jpeg_component_info &luma = *state_.cur_comp_info[0], &blue = *state_.cur_comp_info[1],
                            &red = *state_.cur_comp_info[2];
  return luma.component_index == 0 && blue.component_index == 1 &&
         blue.h_samp_factor == red.h_samp_factor && blue.v_samp_factor == red.v_samp_factor &&
         luma.h_samp_factor % blue.h_samp_factor == 0 &&
         luma.v_samp_factor % blue.v_samp_factor == 0;
}

std::optional<JpegHeader> read_jpeg_header(const File& file) {
  JpegDecoder jpeg(file);
  if (!jpeg.suits_gpu()) return std::nullopt;
  jpeg.complete_tables();
  JpegHeader header{int(jpeg->image_width),
                    int(jpeg->image_height),
                    {},
                    int(jpeg->restart_interval),
                    jpeg.offset()};
  for (const jpeg_component_info& stored : std::span(jpeg->comp_info, jpeg->num_components)) {
    JpegComponent& component = header.components.emplace_back(
        JpegComponent{stored.MCU_width,
                      stored.MCU_height,
                      {},
                      code_of(*jpeg->dc_huff_tbl_ptrs[stored.dc_tbl_no]),
                      code_of(*jpeg->ac_huff_tbl_ptrs[stored.ac_tbl_no])});
    std::ranges::copy(stored.quant_table->quantval, component.quantisers.begin());
  }
  return header;
}

Image read_jpeg_top_row(const std::filesystem::path& path) {
  const File file = File::open(path);
  JpegDecoder jpeg(file);
  jpeg.start();
  Image row(int(jpeg->output_width), 1, {jpeg->output_components, 1});
  std::uint8_t* pixels = row.view().data;
  jpeg_read_scanlines(jpeg.get(), &pixels, 1);
  return row;
}

}  // namespace recto
