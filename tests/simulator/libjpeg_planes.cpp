#include "tests/simulator/libjpeg_planes.hpp"

#include <algorithm>
#include <stdexcept>

#include "tests/support/memory_jpeg.hpp"

namespace recto::simulator {
namespace {

struct LenientReader {
  explicit LenientReader(std::span<const std::uint8_t> file) {
    jpeg.err = jpeg_std_error(&errors);
    errors.emit_message = [](j_common_ptr, int) {};
    errors.error_exit = [](j_common_ptr) { throw std::runtime_error("not a JPEG"); };
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file.data(), file.size());
  }
  ~LenientReader() { jpeg_destroy_decompress(&jpeg); }

  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
};

// One row of units of each plane, as libjpeg passes them.
struct UnitRows {
  explicit UnitRows(std::span<const jpeg_component_info> components) {
    for (std::size_t i = 0; i < components.size(); ++i) {
      widths[i] = int(components[i].width_in_blocks + 4) * DCTSIZE;
      heights[i] = components[i].v_samp_factor * DCTSIZE;
      samples[i].resize(std::size_t(widths[i]) * heights[i]);
      for (int y = 0; y < heights[i]; ++y) rows[i][y] = &samples[i][std::size_t(y) * widths[i]];
    }
  }

  int widths[3] = {}, heights[3] = {};
  std::vector<JSAMPLE> samples[3];
  JSAMPROW rows[3][4 * DCTSIZE] = {};
  JSAMPARRAY planes[3] = {rows[0], rows[1], rows[2]};
};

}  // namespace

std::optional<std::vector<MutableImageView>> hardware_planes(std::span<const std::uint8_t> file) {
  LenientReader reader(file);
  try {
    jpeg_read_header(&reader.jpeg, TRUE);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  const jpeg_decompress_struct& jpeg = reader.jpeg;
  if (jpeg.progressive_mode || std::max(jpeg.max_h_samp_factor, jpeg.max_v_samp_factor) > 2) {
    return std::nullopt;
  }
  std::vector<MutableImageView> planes;
  for (const jpeg_component_info& plane : std::span(jpeg.comp_info, jpeg.num_components)) {
    planes.push_back(
        {nullptr, int(plane.downsampled_width), int(plane.downsampled_height), 0, {1, 1}});
  }
  return planes;
}

void decode_planes(std::span<const std::uint8_t> file, bool is_exact,
                   std::span<const MutableImageView> planes) {
  LenientReader reader(file);
  jpeg_decompress_struct& jpeg = reader.jpeg;
  jpeg_read_header(&jpeg, TRUE);
  jpeg.raw_data_out = TRUE;
  jpeg.dct_method = is_exact ? JDCT_ISLOW : JDCT_FLOAT;
  jpeg_start_decompress(&jpeg);
  UnitRows unit({jpeg.comp_info, planes.size()});
  for (int row = 0; jpeg.output_scanline < jpeg.output_height; ++row) {
    jpeg_read_raw_data(&jpeg, unit.planes, unit.heights[0]);
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const int top = row * unit.heights[i];
      for (int y = top; y < std::min(top + unit.heights[i], planes[i].height); ++y) {
        std::copy_n(unit.rows[i][y - top], planes[i].width, planes[i].row(y));
      }
    }
  }
}

std::string encode_planes(std::span<const MutableImageView> planes, ChromaStep step, int quality) {
  test::MemoryJpeg jpeg;
  jpeg.image_width = planes[0].width;
  jpeg.image_height = planes[0].height;
  jpeg.input_components = int(planes.size());
  jpeg.in_color_space = planes.size() == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = step.x;
  jpeg.comp_info[0].v_samp_factor = step.y;
  jpeg.raw_data_in = TRUE;
  jpeg_start_compress(&jpeg, TRUE);
  UnitRows unit({jpeg.comp_info, planes.size()});
  for (int row = 0; jpeg.next_scanline < jpeg.image_height; ++row) {
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const MutableImageView& plane = planes[i];
      for (int y = 0; y < unit.heights[i]; ++y) {
        const std::uint8_t* from = plane.row(std::min(row * unit.heights[i] + y, plane.height - 1));
        std::fill_n(std::copy_n(from, plane.width, unit.rows[i][y]), unit.widths[i] - plane.width,
                    from[plane.width - 1]);
      }
    }
    jpeg_write_raw_data(&jpeg, unit.planes, unit.heights[0]);
  }
  return jpeg.finish();
}

}  // namespace recto::simulator
