#include "host/io/image/tiff_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "host/io/image/file_reader.hpp"

namespace recto {
namespace {

constexpr int max_samples_per_pixel = 64;

bool is_ycbcr(const TiffHandle& tiff) {
  return tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
}

bool is_jpeg_ycbcr(const TiffHandle& tiff) {
  return is_ycbcr(tiff) && tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
         tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
}

TiffColour colour_of(const File& file, const TiffHandle& tiff, int per_pixel) {
  const std::uint16_t usual = per_pixel >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  const std::uint16_t photometric = tiff.field(TIFFTAG_PHOTOMETRIC, usual);
  switch (photometric) {
    case PHOTOMETRIC_MINISBLACK:
      return TiffColour::grey;
    case PHOTOMETRIC_MINISWHITE:
      return TiffColour::inverted_grey;
    case PHOTOMETRIC_PALETTE:
      return TiffColour::palette;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
      return TiffColour::rgb;
    case PHOTOMETRIC_SEPARATED:
      if (tiff.field<std::uint16_t>(TIFFTAG_INKSET) == INKSET_CMYK) return TiffColour::cmyk;
      break;
    default:
      break;
  }
  throw_unsupported(file, fmt::format("TIFFs in Lab, sensor or other such colours (photometric "
                                      "interpretation {})",
                                      photometric));
}

std::vector<std::uint16_t> palette_of(const TiffHandle& tiff, int bits) {
  std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  tiff.check(TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 1);
  std::vector<std::uint16_t> palette;
  for (int index = 0; index < 1 << bits; ++index) {
    palette.insert(palette.end(), {red[index], green[index], blue[index]});
  }
  // Writers widen 8-bit colours by 257, by 256, or wrongly not at all.
  const int shift = std::ranges::max(palette) > 255 ? 8 : 0;
  for (std::uint16_t& value : palette) value = (value >> shift) * 257;
  return palette;
}

void find_alpha(const TiffHandle& tiff, TiffSamples& samples) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  const bool declared = TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) == 1;
  if (!declared) TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  for (int extra = 0; extra < count && samples.alpha == TiffAlpha::none; ++extra) {
    samples.alpha_index = samples.per_pixel - count + extra;
    if (samples.alpha_index < samples.colours()) continue;
    if (kinds[extra] == EXTRASAMPLE_ASSOCALPHA) samples.alpha = TiffAlpha::premultiplied;
    // OpenCV writes RGBA without declaring the fourth sample.
    if (kinds[extra] == EXTRASAMPLE_UNASSALPHA || (count == 1 && !declared)) {
      samples.alpha = TiffAlpha::straight;
    }
  }
}

TiffSamples samples_of(const File& file, const TiffHandle& tiff) {
  TiffSamples samples;
  samples.bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  samples.per_pixel = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  samples.planar = samples.per_pixel > 1 &&
                   tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const auto number_kind = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (samples.bits > 16 || (number_kind != SAMPLEFORMAT_UINT && number_kind != SAMPLEFORMAT_VOID)) {
    throw_unsupported(file, "TIFFs with floating-point, signed or 32-bit samples");
  }
  samples.colour = colour_of(file, tiff, samples.per_pixel);
  if (samples.bits == 0 || samples.per_pixel < samples.colours() ||
      samples.per_pixel > max_samples_per_pixel) {
    throw_damaged(file,
                  fmt::format("{} samples of {} bits a pixel", samples.per_pixel, samples.bits));
  }
  if (samples.colour == TiffColour::palette) samples.palette = palette_of(tiff, samples.bits);
  find_alpha(tiff, samples);
  return samples;
}

TiffCodec codec_of(const File& file, const TiffHandle& tiff, int bits) {
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (!TIFFIsCODECConfigured(compression)) {
    throw_unsupported(file, fmt::format("TIFFs with compression scheme {}", compression));
  }
  if (is_ycbcr(tiff) && !is_jpeg_ycbcr(tiff)) return TiffCodec::converted;
  if (tiff.field<std::uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_MSB2LSB) return TiffCodec::libtiff;
  if (compression == COMPRESSION_NONE) return TiffCodec::plain;
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) {
    return TiffCodec::libtiff;
  }
  const auto predictor = tiff.field<std::uint16_t>(TIFFTAG_PREDICTOR);
  const bool is_simple =
      predictor == PREDICTOR_NONE || (predictor == PREDICTOR_HORIZONTAL && bits % 8 == 0);
  return is_simple ? TiffCodec::deflate : TiffCodec::libtiff;
}

void read_block_size(const File& file, const TiffHandle& tiff, const ReadOptions& options,
                     TiffLayout& layout) {
  layout.tiled = TIFFIsTiled(tiff.get()) != 0;
  std::uint32_t width = layout.width;
  std::uint32_t height =
      std::min<std::uint32_t>(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), layout.height);
  if (layout.tiled) {
    width = tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
    height = tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH);
  }
  // A tile may overhang a small picture, but by no more than any writer's tiles do.
  constexpr std::uint64_t usual_tile_px = 4096 * 4096;
  if (std::uint64_t{width} * height > usual_tile_px)
    check_pixel_limit(file, width, height, options);
  if (width == 0 || height == 0 || std::max(width, height) > std::numeric_limits<int>::max() ||
      tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw_damaged(file, "its tiles or strips have an impossible size");
  }
  layout.block_width = width;
  layout.block_height = height;
}

// The most bytes that one stored byte can stand for; 0 where the codec sets no useful limit.
std::uint64_t most_ratio(const TiffHandle& tiff, const TiffLayout& layout) {
  if (layout.codec == TiffCodec::deflate) return most_deflate_ratio;
  if (layout.codec != TiffCodec::libtiff) return 0;
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  // LZW's codes have over 8 bits, and its table 4096 strings. PackBits' runs take two bytes.
  if (compression == COMPRESSION_LZW) return 4096;
  return compression == COMPRESSION_PACKBITS ? 64 : 0;
}

// Returns the size of the largest block.
std::uint64_t check_blocks_exist(const File& file, const TiffHandle& tiff,
                                 const TiffLayout& layout) {
  const std::uint64_t file_bytes = file.size();
  const std::uint32_t count =
      layout.tiled ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  const int down = parts_of(layout.height, layout.block_height);
  const std::uint64_t ratio = most_ratio(tiff, layout);
  std::uint64_t largest = 0;
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), index);
    std::uint64_t bytes = TIFFGetStrileByteCount(tiff.get(), index);
    if (offset == 0 || bytes == 0) throw_damaged(file, "a tile or strip was never written");
    const std::uint64_t decoded_bytes =
        layout.row_bytes() * layout.stored_rows(int(index % down) * layout.block_height);
    if (layout.codec == TiffCodec::plain) bytes = decoded_bytes;
    if (offset > file_bytes || bytes > file_bytes - offset) throw_truncated(file);
    if (ratio > 0 && bytes < decoded_bytes / ratio) {
      throw_damaged(file, fmt::format("a tile or strip of {} bytes cannot hold the {} x {} pixels "
                                      "that it claims",
                                      bytes, layout.block_width, layout.block_height));
    }
    largest = std::max(largest, bytes);
  }
  return largest;
}

}  // namespace

int TiffSamples::colours() const {
  if (colour == TiffColour::cmyk) return 4;
  return colour == TiffColour::rgb ? 3 : 1;
}

PixelFormat TiffSamples::pixel_format() const {
  const bool is_grey = colour == TiffColour::grey || colour == TiffColour::inverted_grey;
  return {(is_grey ? 1 : 3) + (alpha == TiffAlpha::none ? 0 : 1), bits > 8 ? 2 : 1};
}

int TiffLayout::block_index(int x, int y, int plane) const {
  const int row = plane * parts_of(height, block_height) + y / block_height;
  return row * parts_of(width, block_width) + x / block_width;
}

int TiffLayout::stored_rows(int y) const {
  return tiled ? block_height : std::min(block_height, height - (y - y % block_height));
}

TiffLayout read_tiff_layout(const File& file, const TiffHandle& tiff, const ReadOptions& options) {
  TiffLayout layout;
  layout.width = tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  layout.height = tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  layout.samples = samples_of(file, tiff);
  layout.codec = codec_of(file, tiff, layout.samples.bits);
  if (layout.codec == TiffCodec::converted) {
    layout.samples = {.colour = TiffColour::rgb, .per_pixel = 4};
  }
  layout.swapped = TIFFIsByteSwapped(tiff.get()) != 0;
  layout.differenced = layout.codec == TiffCodec::deflate &&
                       tiff.field<std::uint16_t>(TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL;
  read_block_size(file, tiff, options, layout);
  layout.largest_stored_bytes = check_blocks_exist(file, tiff, layout);
  return layout;
}

void ask_for_rgb(const TiffHandle& tiff) {
  if (is_jpeg_ycbcr(tiff)) TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

}  // namespace recto
