#include "host/io/image/tiff_sample.hpp"

#include <cstring>
#include <vector>

#include "host/base/error.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/io/image/tiff_handle.hpp"

namespace recto {

std::optional<float> read_tiff_sample(const std::filesystem::path& path, int column, int row) {
  const File file = File::open(path);
  const TiffHandle tiff(file);
  const auto size = [&](ttag_t tag) { return std::int64_t(tiff.field<std::uint32_t>(tag)); };
  const int side = piece_step(ImageFormat::tiff).width;
  const bool is_float = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  const std::size_t sample_bytes = is_float ? sizeof(float) : 1;
  std::vector<std::uint8_t> tile(sample_bytes * side * side);
  if (size(TIFFTAG_TILEWIDTH) != side || size(TIFFTAG_TILELENGTH) != side ||
      TIFFTileSize(tiff.get()) != std::ssize(tile)) {
    throw Error({path}, "this is not a map as recto writes it", "Run the job again.");
  }
  if (column < 0 || row < 0 || column >= size(TIFFTAG_IMAGEWIDTH) ||
      row >= size(TIFFTAG_IMAGELENGTH))
    return std::nullopt;
  tiff.check(TIFFReadTile(tiff.get(), tile.data(), column, row, 0, 0) >= 0);
  const std::uint8_t* sample = &tile[(row % side * side + column % side) * sample_bytes];
  float value = *sample;
  if (is_float) std::memcpy(&value, sample, sizeof(value));
  return value;
}

}  // namespace recto
