#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "host/io/image/file_reader.hpp"
#include "host/io/image/jpeg_decoder.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "host/io/image/tiff_blocks.hpp"

namespace recto {
namespace {

enum class StoredZeros { none, at_the_end, inside };

StoredZeros find_stored_zeros(const File& file, std::uint64_t offset, std::uint64_t count) {
  // PackBits may store 128 bytes as they are, and LZW never more than a few zeros.
  constexpr std::size_t piece_bytes = 256;
  std::array<std::uint8_t, 128 * piece_bytes> buffer;
  bool has_zeros = false;
  for (std::uint64_t done = 0; done < count; done += buffer.size()) {
    const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), count - done);
    const std::span bytes(buffer.data(), file.read_at(offset + done, buffer.data(), wanted));
    const auto rest = bytes.subspan(has_zeros ? 0 : find_zeros(bytes, piece_bytes));
    if (std::ranges::any_of(rest, std::identity())) return StoredZeros::inside;
    has_zeros |= !rest.empty();
  }
  return has_zeros ? StoredZeros::at_the_end : StoredZeros::none;
}

void read_through_jpeg(const File& file, const TiffHandle& tiff, std::uint64_t offset) {
  std::uint32_t table_bytes = 0;
  const JOCTET* tables = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_JPEGTABLES, &table_bytes, &tables);
  JpegDecoder jpeg(file, offset, {tables, table_bytes});
  jpeg->out_color_space = jpeg->jpeg_color_space;
  jpeg->scale_denom = DCTSIZE;
  jpeg.start();
  std::vector<JSAMPLE> samples(std::size_t{jpeg->output_width} * jpeg->output_components);
  JSAMPROW row = samples.data();
  while (jpeg->output_scanline < jpeg->output_height) jpeg_read_scanlines(jpeg.get(), &row, 1);
}

}  // namespace

void check_for_lost_sector(const File& file, const TiffHandle& tiff, std::uint32_t block) {
  const auto codec = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (codec != COMPRESSION_LZW && codec != COMPRESSION_PACKBITS && codec != COMPRESSION_JPEG)
    return;
  const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), block);
  const StoredZeros zeros =
      find_stored_zeros(file, offset, TIFFGetStrileByteCount(tiff.get(), block));
  if (codec == COMPRESSION_JPEG) {
    if (zeros != StoredZeros::none) read_through_jpeg(file, tiff, offset);
  } else if (zeros == StoredZeros::inside) {
    throw_damaged(file, zeros_in_place_of_data);
  }
}

}  // namespace recto
