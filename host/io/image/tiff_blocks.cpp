#include "host/io/image/tiff_blocks.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "host/io/image/file_reader.hpp"

namespace recto {
namespace {

constexpr const char* bad_deflate = "its deflate data is corrupt";

template <typename Sample>
void sum_differences(Sample* row, std::size_t count, int step) {
  // A channel at a time keeps the running sum in a register.
  for (int channel = 0; channel < step; ++channel) {
    Sample sum = 0;
    for (std::size_t at = channel; at < count; at += step) row[at] = sum += row[at];
  }
}

// What libtiff would do after decompressing: the byte order, then the predictor.
void restore_rows(const TiffLayout& layout, std::uint8_t* rows, int count) {
  const std::size_t bytes = layout.row_bytes();
  const int step = layout.samples.per_plane();
  for (std::uint8_t* row = rows; row < rows + count * bytes; row += bytes) {
    if (layout.samples.bits == 16) {
      auto* samples = reinterpret_cast<std::uint16_t*>(row);
      if (layout.swapped) TIFFSwabArrayOfShort(samples, bytes / 2);
      if (layout.differenced) sum_differences(samples, bytes / 2, step);
    } else if (layout.differenced) {
      sum_differences(row, bytes, step);
    }
  }
}

class InflatedPlaneRows final : public RowDecoder {
 public:
  InflatedPlaneRows(const File& file, const TiffHandle& directory, const TiffLayout& layout,
                    int plane)
      : file_(file), directory_(directory), layout_(layout), plane_(plane) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  InflatedPlaneRows(const InflatedPlaneRows&) = delete;
  InflatedPlaneRows& operator=(const InflatedPlaneRows&) = delete;
  ~InflatedPlaneRows() override { inflateEnd(&stream_); }

  void read_row(std::uint8_t* out) override {
    const int y = next_row_++;
    const int row_in_strip = y % layout_.block_height;
    if (row_in_strip == 0) {
      inflateReset(&stream_);
      stream_.avail_in = 0;
      offset_ = TIFFGetStrileOffset(directory_.get(), layout_.block_index(0, y, plane_));
    }
    if (fill(out, layout_.row_bytes()) && stream_.avail_out > 0) throw_damaged(file_, bad_deflate);
    restore_rows(layout_, out, 1);
    if (row_in_strip + 1 < layout_.stored_rows(y)) return;
    // The checksum stands at the end of the stream, after any rows that pad the last strip.
    std::array<std::uint8_t, 4096> padding;
    while (!fill(padding.data(), padding.size())) continue;
  }

 private:
  // Returns whether the stream ended.
  bool fill(std::uint8_t* out, std::size_t count) {
    stream_.next_out = out;
    stream_.avail_out = count;
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        stream_.next_in = input_.data();
        stream_.avail_in = file_.read_at(offset_, input_.data(), input_.size());
        offset_ += stream_.avail_in;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) return true;
      if (status != Z_OK) throw_damaged(file_, bad_deflate);
    }
    return false;
  }

  const File& file_;
  const TiffHandle& directory_;
  const TiffLayout& layout_;
  int plane_, next_row_ = 0;
  std::uint64_t offset_ = 0;
  std::array<std::uint8_t, 64 << 10> input_;
  z_stream stream_{};
};

class LibtiffPlaneRows final : public RowDecoder {
 public:
  LibtiffPlaneRows(const File& file, const TiffHandle& directory, const TiffLayout& layout,
                   int plane)
      : file_(file), tiff_(file, directory.directory_offset()), layout_(layout), plane_(plane) {
    ask_for_rgb(tiff_);
  }

  void read_row(std::uint8_t* out) override {
    const int y = next_row_++;
    tiff_.check(TIFFReadScanline(tiff_.get(), out, y, plane_) == 1);
    if (y % layout_.block_height + 1 < layout_.stored_rows(y)) return;
    check_for_lost_sector(file_, tiff_, layout_.block_index(0, y, plane_));
  }

 private:
  const File& file_;
  TiffHandle tiff_;
  const TiffLayout& layout_;
  int plane_, next_row_ = 0;
};

}  // namespace

TiffBlockDecoder::TiffBlockDecoder(const File& file, const TiffHandle& directory,
                                   const TiffLayout& layout)
    : file_(file),
      directory_(directory),
      layout_(layout),
      inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) throw std::bad_alloc();
}

void TiffBlockDecoder::decode(const Rect& area, int plane, std::uint8_t* out) {
  const int index = layout_.block_index(area.x, area.y, plane);
  const tmsize_t bytes = layout_.row_bytes() * area.height;
  switch (layout_.codec) {
    case TiffCodec::plain:
      read_stored(TIFFGetStrileOffset(directory_.get(), index) +
                      area.y % layout_.block_height * layout_.row_bytes(),
                  out, bytes);
      return restore_rows(layout_, out, area.height);
    case TiffCodec::deflate:
      inflate_block(index, out, bytes);
      return restore_rows(layout_, out, area.height);
    case TiffCodec::libtiff: {
      const auto read_block = layout_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      own_handle().check(read_block(own_handle().get(), index, out, bytes) == bytes);
      break;
    }
    case TiffCodec::converted:
      convert_block(area, out);
  }
  check_for_lost_sector(file_, own_handle(), index);
}

void TiffBlockDecoder::read_stored(std::uint64_t offset, std::uint8_t* out,
                                   std::size_t count) const {
  if (file_.read_at(offset, out, count) < count) throw_truncated(file_);
}

void TiffBlockDecoder::inflate_block(int index, std::uint8_t* out, std::size_t needed_bytes) {
  stored_.reserve(layout_.largest_stored_bytes);
  stored_.resize(TIFFGetStrileByteCount(directory_.get(), index));
  read_stored(TIFFGetStrileOffset(directory_.get(), index), stored_.data(), stored_.size());
  std::size_t inflated_bytes = 0;
  const libdeflate_result result =
      libdeflate_zlib_decompress(inflater_.get(), stored_.data(), stored_.size(), out,
                                 layout_.row_bytes() * layout_.block_height, &inflated_bytes);
  if (result != LIBDEFLATE_SUCCESS || inflated_bytes < needed_bytes) {
    throw_damaged(file_, bad_deflate);
  }
}

void TiffBlockDecoder::convert_block(const Rect& area, std::uint8_t* out) {
  static_assert(std::endian::native == std::endian::little, "libtiff packs red in the low byte");
  std::array<char, 1024> reason{};
  TIFFRGBAImage image{};
  if (TIFFRGBAImageBegin(&image, own_handle().get(), 1, reason.data()) == 0) {
    throw_unsupported(file_, "this kind of YCbCr TIFF");
  }
  image.req_orientation = image.orientation = ORIENTATION_TOPLEFT;
  image.col_offset = area.x;
  image.row_offset = area.y;
  // The rows come packed at the width asked for, which for the last tile is less than a tile's.
  const int width = std::min(area.width, layout_.width - area.x);
  const int height = std::min(area.height, layout_.height - area.y);
  auto* pixels = reinterpret_cast<std::uint32_t*>(out);
  const int status = TIFFRGBAImageGet(&image, pixels, width, height);
  TIFFRGBAImageEnd(&image);
  own_handle().check(status == 1);
  for (std::size_t y = height - 1; y > 0 && width < area.width; --y) {
    std::copy_backward(pixels + y * width, pixels + (y + 1) * width,
                       pixels + y * area.width + width);
  }
}

TiffHandle& TiffBlockDecoder::own_handle() {
  if (!own_handle_) ask_for_rgb(own_handle_.emplace(file_, directory_.directory_offset()));
  return *own_handle_;
}

std::unique_ptr<RowDecoder> start_tiff_plane(const File& file, const TiffHandle& directory,
                                             const TiffLayout& layout, int plane) {
  if (layout.codec == TiffCodec::deflate) {
    return std::make_unique<InflatedPlaneRows>(file, directory, layout, plane);
  }
  return std::make_unique<LibtiffPlaneRows>(file, directory, layout, plane);
}

}  // namespace recto
