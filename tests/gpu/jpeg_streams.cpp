#include "tests/gpu/jpeg_streams.hpp"

#include <array>
#include <random>
#include <span>

#include "kernels/shared/scalar.hpp"
#include "tests/support/memory_jpeg.hpp"

namespace recto::test {
namespace {

// From flat to dense, and from the shortest values to the longest.
void fill_block(JBLOCK& block, int percent, int most_bits, std::mt19937& random) {
  for (int place = 0; place < 64; ++place) {
    if (int(random() % 100) >= (place == 0 ? 3 * percent : percent)) continue;
    const int limit = 1 << (1 + random() % most_bits);
    block[place] = JCOEF(int(random() % (2 * limit - 1)) - limit + 1);
  }
}

}  // namespace

std::vector<std::int16_t> libjpeg_coefficients(const std::string& file) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_read_header(&jpeg, TRUE);
  jvirt_barray_ptr* const planes = jpeg_read_coefficients(&jpeg);
  std::vector<std::int16_t> coefficients;
  for (unsigned unit = 0; unit < jpeg.MCUs_per_row * jpeg.MCU_rows_in_scan; ++unit) {
    for (int c = 0; c < jpeg.num_components; ++c) {
      const int across = jpeg.comp_info[c].MCU_width, down = jpeg.comp_info[c].MCU_height;
      for (int i = 0; i < across * down; ++i) {
        JBLOCKARRAY row =
            jpeg.mem->access_virt_barray(reinterpret_cast<j_common_ptr>(&jpeg), planes[c],
                                         unit / jpeg.MCUs_per_row * down + i / across, 1, FALSE);
        const JBLOCK& block = row[0][unit % jpeg.MCUs_per_row * across + i % across];
        coefficients.insert(coefficients.end(), block, block + 64);
      }
    }
  }
  jpeg_destroy_decompress(&jpeg);
  return coefficients;
}

std::string random_stream(unsigned seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  MemoryJpeg jpeg;
  const unsigned longest = one_of(std::array{20, 150, 150, 500});
  jpeg.image_width = 1 + random() % longest;
  jpeg.image_height = 1 + random() % longest;
  jpeg.input_components = random() % 5 == 0 ? 1 : 3;
  jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  jpeg_set_defaults(&jpeg);
  jpeg.optimize_coding = random() % 2;
  jpeg.restart_interval = one_of(std::array{0, 0, 0, 1, 3, 50});
  using Factors = std::array<int, 4>;  // Of luma, and of chroma.
  const Factors factors = one_of(std::array<Factors, 8>{{{1, 1, 1, 1},
                                                         {2, 1, 1, 1},
                                                         {2, 2, 1, 1},
                                                         {1, 2, 1, 1},
                                                         {4, 1, 1, 1},
                                                         {4, 2, 1, 1},
                                                         {2, 2, 1, 2},
                                                         {3, 1, 1, 1}}});
  // With one table for all, nothing in the codes tells the components apart.
  const bool shares_tables = random() % 6 == 0;

  auto* const common = reinterpret_cast<j_common_ptr>(&jpeg);
  std::array<jvirt_barray_ptr, 3> planes{};
  const unsigned across = parts_of(jpeg.image_width, 8L * factors[0]);
  const unsigned down = parts_of(jpeg.image_height, 8L * factors[1]);
  for (int c = 0; c < jpeg.num_components; ++c) {
    jpeg_component_info& plane = jpeg.comp_info[c];
    plane.h_samp_factor = factors[c == 0 ? 0 : 2];
    plane.v_samp_factor = factors[c == 0 ? 1 : 3];
    if (shares_tables) plane.dc_tbl_no = plane.ac_tbl_no = 0;
    planes[c] =
        jpeg.mem->request_virt_barray(common, JPOOL_IMAGE, TRUE, across * plane.h_samp_factor,
                                      down * plane.v_samp_factor, plane.v_samp_factor);
  }
  jpeg_write_coefficients(&jpeg, planes.data());
  const int percent = one_of(std::array{0, 1, 5, 30, 100}),
            most_bits = one_of(std::array{1, 4, 10});
  for (int c = 0; c < jpeg.num_components; ++c) {
    for (unsigned y = 0; y < down * jpeg.comp_info[c].v_samp_factor; ++y) {
      JBLOCKROW row = jpeg.mem->access_virt_barray(common, planes[c], y, 1, TRUE)[0];
      for (JBLOCK& block : std::span(row, across * jpeg.comp_info[c].h_samp_factor)) {
        fill_block(block, percent, most_bits, random);
      }
    }
  }
  return jpeg.finish();
}

}  // namespace recto::test
