// Tiles are compressed here, in parallel, and libtiff only places them and writes the directory.
#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "host/base/newer_instructions.hpp"
#include "host/io/deflate.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/io/image/residual_deflate.hpp"
#include "host/io/image/tiff_metadata.hpp"
#include "host/io/in_order.hpp"

namespace recto {
namespace {

int tile_side_px() { return piece_step(ImageFormat::tiff).width; }

std::size_t tile_bytes(PixelFormat format) {
  return std::size_t(tile_side_px()) * tile_side_px() * format.pixel_bytes();
}

bool could_pass_4_gb(const WriteOptions& options) {
  const double tiles =
      double(parts_of(options.width, tile_side_px())) * parts_of(options.height, tile_side_px());
  // What is left to 2^32 is room for the tags, and for tiles that deflate makes larger.
  return tiles * tile_bytes(options.format) + options.icc_profile.size() > 4.2e9;
}

// TIFF's horizontal predictor.
template <typename Sample>
RECTO_WITH_NEWER_INSTRUCTIONS void store_differences(const std::uint8_t* row, int samples, int step,
                                                     char* out) {
  const auto* source = reinterpret_cast<const Sample*>(row);
  auto* differences = reinterpret_cast<Sample*>(out);
  std::copy_n(source, step, differences);
  for (int at = step; at < samples; ++at) differences[at] = source[at] - source[at - step];
}

// A whole tile, with zeros where it overhangs the image. It lasts until the thread's next.
std::string_view packed_tile(ImageView part, bool differenced) {
  thread_local std::string tile;
  if (part.width < tile_side_px() || part.height < tile_side_px()) tile.clear();
  tile.resize(tile_bytes(part.format));
  const std::size_t row_bytes = tile.size() / tile_side_px();
  const int channels = part.format.channels;
  for (int y = 0; y < part.height; ++y) {
    char* out = &tile[y * row_bytes];
    // The hardware cannot foresee a walk down the rows.
    const std::uint8_t* const ahead = part.row(std::min(y + 4, part.height - 1));
    for (std::size_t i = 0; i < part.row_bytes(); i += 64) __builtin_prefetch(ahead + i);
    if (!differenced) {
      std::memcpy(out, part.row(y), part.row_bytes());
    } else if (part.format.sample_bytes == 1) {
      store_differences<std::uint8_t>(part.row(y), part.width * channels, channels, out);
    } else {
      store_differences<std::uint16_t>(part.row(y), part.width * channels, channels, out);
    }
  }
  return tile;
}

std::string deflated_tile(std::string_view tile, PixelFormat format) {
  std::string packed(zlib_start);
  deflate_residuals(tile, {tile.size(), format.pixel_bytes()}, packed);
  packed += zlib_end(libdeflate_adler32(1, tile.data(), tile.size()));
  return packed;
}

class TiffWriter final : public ImageWriter {
 public:
  TiffWriter(const std::filesystem::path& path, const WriteOptions& wanted)
      : ImageWriter(path, wanted), tiff_(file(), could_pass_4_gb(wanted)) {
    write_tiff_capture(tiff_, options().capture);
    describe_pixels();
    tiff_.set(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    set_bytes(TIFFTAG_ICCPROFILE, options().icc_profile);
    set_bytes(TIFFTAG_XMLPACKET, options().xmp);
    set_bytes(TIFFTAG_RICHTIFFIPTC, options().iptc);
    if (wanted.pixels_per_metre) {
      tiff_.set(TIFFTAG_XRESOLUTION, *wanted.pixels_per_metre / 100);
      tiff_.set(TIFFTAG_YRESOLUTION, *wanted.pixels_per_metre / 100);
      tiff_.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    }
    if (wanted.georeference) write_geotiff_tags(tiff_, *wanted.georeference);
  }

 private:
  void set_bytes(ttag_t tag, const std::string& bytes) {
    if (!bytes.empty()) tiff_.set(tag, std::uint32_t(bytes.size()), bytes.data());
  }

  bool has_floats() const { return options().format == float_map_format; }
  bool is_differenced() const { return options().compress && !has_floats(); }

  void describe_floats() {
    static char name[] = "GDALNoData";
    const TIFFFieldInfo field{
        TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name};
    tiff_.check(TIFFMergeFieldInfo(tiff_.get(), &field, 1) == 0);
    tiff_.set(TIFFTAG_GDAL_NODATA, "nan");
    tiff_.set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  }

  void describe_pixels() {
    const PixelFormat format = options().format;
    tiff_.set(TIFFTAG_IMAGEWIDTH, options().width);
    tiff_.set(TIFFTAG_IMAGELENGTH, options().height);
    tiff_.set(TIFFTAG_TILEWIDTH, tile_side_px());
    tiff_.set(TIFFTAG_TILELENGTH, tile_side_px());
    tiff_.set(TIFFTAG_BITSPERSAMPLE, 8 * format.sample_bytes);
    tiff_.set(TIFFTAG_SAMPLESPERPIXEL, format.channels);
    tiff_.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tiff_.set(TIFFTAG_PHOTOMETRIC,
              format.colours() == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (format.has_alpha()) tiff_.set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    tiff_.set(TIFFTAG_COMPRESSION,
              options().compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (is_differenced()) tiff_.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    if (has_floats()) describe_floats();
  }

  void encode(ImageView piece, const Rect& /*place*/) override {
    const int side = tile_side_px();
    const int across = parts_of(piece.width, side);
    const auto encode_tile = [&](int index) {
      const int x = index % across * side, y = index / across * side;
      const Rect part{x, y, std::min(side, piece.width - x), std::min(side, piece.height - y)};
      const std::string_view tile = packed_tile(piece.crop(part), is_differenced());
      if (!options().compress) return std::string(tile);
      // Few readers undo the predictor for floats, so those are deflated as they are.
      return has_floats() ? deflated(tile) : deflated_tile(tile, piece.format);
    };
    const auto store_tile = [&](const std::string& tile) {
      tiff_.check(TIFFWriteRawTile(tiff_.get(), next_tile_++, const_cast<char*>(tile.data()),
                                   tile.size()) >= 0);
    };
    encode_in_order(across * parts_of(piece.height, side), encode_tile, store_tile);
  }

  void write_end() override { tiff_.check(TIFFWriteDirectory(tiff_.get()) == 1); }

  TiffHandle tiff_;
  std::uint32_t next_tile_ = 0;
};

}  // namespace

std::unique_ptr<ImageWriter> create_tiff(const std::filesystem::path& file,
                                         const WriteOptions& options) {
  return std::make_unique<TiffWriter>(file, options);
}

}  // namespace recto
