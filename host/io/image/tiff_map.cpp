#include "host/io/image/tiff_map.hpp"

#include <cmath>
#include <cstring>

#include "host/base/error.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/io/image/tiff_handle.hpp"

namespace recto {
namespace {

constexpr std::size_t most_kept_tiles = 128;

int map_tile_side() { return piece_step(ImageFormat::tiff).width; }

}  // namespace

TiffMap::TiffMap(const std::filesystem::path& path)
    : file_(File::open(path)), tiff_(std::make_unique<TiffHandle>(file_)) {
  const auto size = [&](ttag_t tag) { return int(tiff_->field<std::uint32_t>(tag)); };
  width_ = size(TIFFTAG_IMAGEWIDTH);
  height_ = size(TIFFTAG_IMAGELENGTH);
  if (tiff_->field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP)
    sample_bytes_ = sizeof(float);
  const int side = map_tile_side();
  if (size(TIFFTAG_TILEWIDTH) != side || size(TIFFTAG_TILELENGTH) != side ||
      std::size_t(TIFFTileSize(tiff_->get())) != sample_bytes_ * side * side) {
    throw Error({path}, "this is not a map as recto writes it", "Run the job again.");
  }
}

TiffMap::~TiffMap() = default;

float TiffMap::at(int column, int row) {
  if (column < 0 || row < 0 || column >= width_ || row >= height_) return NAN;
  const int side = map_tile_side();
  const std::pair key(row / side, column / side);
  auto tile = tiles_.find(key);
  if (tile == tiles_.end()) {
    if (tiles_.size() >= most_kept_tiles) tiles_.clear();
    std::vector<std::uint8_t> bytes(sample_bytes_ * side * side);
    tiff_->check(TIFFReadTile(tiff_->get(), bytes.data(), column, row, 0, 0) >= 0);
    tile = tiles_.emplace(key, std::move(bytes)).first;
  }
  const std::uint8_t* sample = &tile->second[(row % side * side + column % side) * sample_bytes_];
  float value = *sample;
  if (sample_bytes_ == sizeof(float)) std::memcpy(&value, sample, sizeof(value));
  return value;
}

}  // namespace recto
