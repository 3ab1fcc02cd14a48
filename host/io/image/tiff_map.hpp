// Single values out of the maps that recto writes, which may be too large to load.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "host/base/file.hpp"

namespace recto {

class TiffHandle;

// A tiled TIFF with one channel of bytes or of floats. It keeps some of the tiles that it has read.
class TiffMap {
 public:
  explicit TiffMap(const std::filesystem::path& path);
  ~TiffMap();

  // Not a number for a pixel beyond the map.
  [[nodiscard]] float at(int column, int row);

 private:
  File file_;
  std::unique_ptr<TiffHandle> tiff_;
  int width_ = 0, height_ = 0;
  std::size_t sample_bytes_ = 1;
  std::map<std::pair<int, int>, std::vector<std::uint8_t>> tiles_;
};

}  // namespace recto
