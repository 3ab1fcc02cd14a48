// Decoding a TIFF's tiles and strips to samples in the machine's byte order.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "host/io/image/file_reader.hpp"
#include "host/io/image/tiff_layout.hpp"

struct libdeflate_decompressor;

namespace recto {

// For one thread. Several may share `directory`, of which they only read the table of blocks.
class TiffBlockDecoder {
 public:
  TiffBlockDecoder(const File& file, const TiffHandle& directory, const TiffLayout& layout);

  // `area` is a whole block, or for plain data any rows of one. `out` has room for
  // `area.height` rows, and for a whole block's if the data is compressed.
  void decode(const Rect& area, int plane, std::uint8_t* out);

 private:
  void read_stored(std::uint64_t offset, std::uint8_t* out, std::size_t count) const;
  void inflate_block(int index, std::uint8_t* out, std::size_t needed_bytes);
  void convert_block(const Rect& area, std::uint8_t* out);
  TiffHandle& own_handle();

  const File& file_;
  const TiffHandle& directory_;
  const TiffLayout& layout_;
  std::optional<TiffHandle> own_handle_;
  std::vector<std::uint8_t> stored_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

// The rows of one plane from the top, for compressed strips too tall to hold in memory.
[[nodiscard]] std::unique_ptr<RowDecoder> start_tiff_plane(const File& file,
                                                           const TiffHandle& directory,
                                                           const TiffLayout& layout, int plane);

// For a block that libtiff has decoded with this handle. It stops as soon as it has enough pixels,
// and its codecs have no checksum. Throws if zeros stand in place of the block's data.
void check_for_lost_sector(const File& file, const TiffHandle& tiff, std::uint32_t block);

}  // namespace recto
