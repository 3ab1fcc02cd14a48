#include "examples/plain_jpeg.hpp"

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "host/base/file.hpp"

namespace recto {
namespace {

// All input is generated and in memory, so libjpeg's own handler, which exits, is enough.
std::string encode_plainly(int width, int height, int quality,
                           const std::function<const JSAMPLE*(int y)>& row_at) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&encoder);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &bytes, &size);
  encoder.image_width = width;
  encoder.image_height = height;
  encoder.input_components = 3;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (int y = 0; y < height; ++y) {
    auto* row = const_cast<JSAMPROW>(row_at(y));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  std::string jpeg(reinterpret_cast<const char*>(bytes), size);
  std::free(bytes);
  return jpeg;
}

}  // namespace

void write_plain_jpeg(const std::filesystem::path& file, ImageView image) {
  write_file(file,
             encode_plainly(image.width, image.height, 95, [&](int y) { return image.row(y); }));
}

std::string transcode_plainly(std::string_view jpeg, int quality) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size());
  jpeg_read_header(&decoder, TRUE);
  decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  std::vector<JSAMPLE> samples(std::size_t{3} * decoder.output_width);
  std::string result =
      encode_plainly(int(decoder.output_width), int(decoder.output_height), quality, [&](int) {
        JSAMPROW row = samples.data();
        jpeg_read_scanlines(&decoder, &row, 1);
        return row;
      });
  jpeg_destroy_decompress(&decoder);
  return result;
}

}  // namespace recto
