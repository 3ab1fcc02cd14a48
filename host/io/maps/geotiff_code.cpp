#include "host/io/maps/geotiff_code.hpp"

#include "host/io/image/tiff_handle.hpp"

namespace recto {

std::uint16_t geotiff_code(const std::filesystem::path& path) {
  constexpr ttag_t key_directory = 34735;
  constexpr std::uint16_t projected_system = 3072;
  const File file = File::open(path);
  const TiffHandle tiff(file);
  // libtiff counts the values of a tag that it does not know in 32 bits.
  std::uint32_t count = 0;
  const std::uint16_t* keys = nullptr;
  if (TIFFGetField(tiff.get(), key_directory, &count, &keys) != 1) return 0;
  for (std::uint32_t i = 4; i + 3 < count; i += 4) {
    if (keys[i] == projected_system) return keys[i + 3];
  }
  return 0;
}

}  // namespace recto
