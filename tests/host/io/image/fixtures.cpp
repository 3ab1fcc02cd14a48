#include "tests/host/io/image/fixtures.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "host/io/image/jpeg_units.hpp"
#include "tests/support/memory_jpeg.hpp"

namespace recto::test {
namespace {

// Samples packed from the high bit down, as PNG has them and TIFF those that are not 16 bits.
std::vector<std::uint8_t> packed_row(int count, int bits, const std::function<int(int)>& value) {
  std::vector<std::uint8_t> row((count * bits + 7) / 8);
  for (int index = 0, at = 0; index < count; ++index) {
    const int sample = value(index);
    for (int bit = bits - 1; bit >= 0; --bit, ++at)
      row[at / 8] |= (sample >> bit & 1) << (7 - at % 8);
  }
  return row;
}

void describe_tiff(TIFF* tiff, const TiffKind& kind) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, kind.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, kind.height);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, kind.photometric);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, kind.samples);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, kind.bits);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, kind.compression);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
               kind.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  if (kind.predictor) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  if (kind.tile_side > 0) {
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, kind.tile_side);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, kind.tile_side);
  } else {
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, kind.strip_rows);
  }
  if (kind.add_tags) kind.add_tags(tiff);
}

std::vector<std::uint8_t> tiff_block(const TiffKind& kind, const SampleAt& sample, const Rect& area,
                                     int plane) {
  const int step = kind.planar ? 1 : kind.samples;
  std::vector<std::uint8_t> block;
  for (int y = area.y; y < area.bottom(); ++y) {
    const auto row = packed_row(area.width * step, kind.bits, [&](int at) {
      return sample(area.x + at / step, y, plane + at % step);
    });
    block.insert(block.end(), row.begin(), row.end());
  }
  if (kind.bits == 16) {
    TIFFSwabArrayOfShort(reinterpret_cast<std::uint16_t*>(block.data()), block.size() / 2);
  }
  return block;
}

void write_tiff_blocks(TIFF* tiff, const TiffKind& kind, const SampleAt& sample) {
  const bool tiled = kind.tile_side > 0;
  const int width = tiled ? kind.tile_side : kind.width;
  const int height = tiled ? kind.tile_side : kind.strip_rows;
  for (int plane = 0, index = 0; plane < (kind.planar ? kind.samples : 1); ++plane) {
    for (int y = 0; y < kind.height; y += height) {
      for (int x = 0; x < kind.width; x += width) {
        const int rows = tiled ? height : std::min(height, kind.height - y);
        auto block = tiff_block(kind, sample, {x, y, width, rows}, plane);
        (tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, index++, block.data(),
                                                               block.size());
      }
    }
  }
}

}  // namespace

std::string jpeg_bytes(const JpegKind& kind, const SampleAt& sample) {
  MemoryJpeg jpeg;
  const bool is_cmyk = kind.stored == JCS_CMYK || kind.stored == JCS_YCCK;
  const bool is_grey = kind.stored == JCS_GRAYSCALE;
  jpeg.image_width = kind.width;
  jpeg.image_height = kind.height;
  jpeg.input_components = is_cmyk ? 4 : is_grey ? 1 : 3;
  jpeg.in_color_space = is_cmyk ? JCS_CMYK : is_grey ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, kind.stored);
  jpeg_set_quality(&jpeg, kind.quality, TRUE);
  if (kind.stored == JCS_YCbCr) {
    jpeg.comp_info[0].h_samp_factor = kind.chroma.x;
    jpeg.comp_info[0].v_samp_factor = kind.chroma.y;
  }
  for (int c = 0; kind.shares_tables && c < jpeg.num_components; ++c) {
    jpeg.comp_info[c].dc_tbl_no = jpeg.comp_info[c].ac_tbl_no = 0;
  }
  if (kind.progressive) jpeg_simple_progression(&jpeg);
  jpeg.optimize_coding = kind.optimised ? TRUE : FALSE;
  jpeg.restart_in_rows = kind.restart_rows;
  jpeg_start_compress(&jpeg, TRUE);
  if (!kind.exif.empty()) {
    const std::string segment = std::string("Exif\0\0", 6) + kind.exif;
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(segment.data()),
                      segment.size());
  }
  if (!kind.profile.empty()) {
    jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(kind.profile.data()),
                           kind.profile.size());
  }
  Image image = paint({jpeg.input_components, 1}, sample, kind.width, kind.height);
  for (int y = 0; y < kind.height; ++y) {
    JSAMPROW row = image.view().row(y);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  return jpeg.finish();
}

std::string jpeg_of_zeros() {
  std::string bytes = jpeg_bytes({.stored = JCS_GRAYSCALE, .width = 64, .height = 32});
  const std::size_t scan = bytes.find("\xFF\xDA") + 10;
  // With the standard tables, zeros spell blocks of 191 bits whose every coefficient is -1.
  return bytes.replace(scan, bytes.size() - scan - 2, 32 * 191 / 8, '\0');
}

bool has_flawless_scan(const std::filesystem::path& file) try {
  const std::unique_ptr<JpegScan> scan = JpegScan::read(File::open(file));
  if (scan) UnitReader(*scan, 0, 0).skip_to(scan->unit_rows() * scan->units_per_row());
  return scan != nullptr;
} catch (const FlawedScan&) {
  return false;
}

std::string png_bytes(const PngKind& kind, const SampleAt& sample) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(bytes, bytes + count);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, picture_width, picture_height, kind.bits, kind.type, kind.interlaced, 0,
               0);
  if (kind.add_chunks) kind.add_chunks(png, info);
  png_write_info(png, info);
  const int channels = png_get_channels(png, info);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (int y = 0; y < picture_height; ++y) {
      const auto value = [&](int at) { return sample(at / channels, y, at % channels); };
      png_write_row(png, packed_row(picture_width * channels, kind.bits, value).data());
    }
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

void write_tiff(const std::filesystem::path& file, const TiffKind& kind, const SampleAt& sample) {
  TIFF* tiff = TIFFOpen(file.c_str(), kind.mode);
  for (int page = 0; page < kind.pages; ++page) {
    describe_tiff(tiff, kind);
    write_tiff_blocks(tiff, kind, page == 0 ? sample : scrambled(1));
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

}  // namespace recto::test
