// bench_lossless PHOTO FOLDER: recto's TIFF and PNG writers against libtiff, on one thread.
#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <functional>
#include <vector>

#include "bench/workloads/measurement.hpp"
#include "host/io/image/image_writer.hpp"

namespace recto {
namespace {

// The same tiles and predictor as recto's. libtiff compresses them with libdeflate.
void write_with_libtiff(const std::filesystem::path& file, ImageView image, int level) {
  const int side = piece_step(ImageFormat::tiff).width;
  TIFF* tiff = TIFFOpen(file.c_str(), "w");
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.height);
  TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
  TIFFSetField(tiff, TIFFTAG_TILELENGTH, side);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * image.format.sample_bytes);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.format.channels);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, level);
  for (int y = 0; y < image.height; y += side) {
    for (int x = 0; x < image.width; x += side) {
      const ImageView part =
          image.crop({x, y, std::min(side, image.width - x), std::min(side, image.height - y)});
      std::vector<char> tile(TIFFTileSize(tiff));
      for (int row = 0; row < part.height; ++row) {
        std::memcpy(&tile[row * tile.size() / side], part.row(row), part.row_bytes());
      }
      TIFFWriteTile(tiff, tile.data(), x, y, 0, 0);
    }
  }
  TIFFClose(tiff);
}

void compare_writers(const std::filesystem::path& photo, const std::filesystem::path& file) {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const auto reader = open_photo(photo);
  const Image image = reader->read({0, 0, reader->info().width, reader->info().height});
  const auto report = [&](const char* writer, const std::function<void()>& write) {
    const Measurement row = measure({}, 1, 3, [&] {
      const std::clock_t start = std::clock();
      write();
      return double(std::clock() - start) / CLOCKS_PER_SEC;
    });
    fmt::print("{:<20}{:8.3f} s{:8.2f} MB\n", writer, 1 / row.rate,
               std::filesystem::file_size(file) / 1e6);
  };
  report("recto, TIFF", [&] { write_image(file, image.view(), {ImageFormat::tiff}); });
  report("recto, PNG", [&] { write_image(file, image.view(), {ImageFormat::png}); });
  report("libtiff, level 1", [&] { write_with_libtiff(file, image.view(), 1); });
  report("libtiff, level 6", [&] { write_with_libtiff(file, image.view(), 6); });
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace recto

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: bench_lossless PHOTO FOLDER");
  recto::compare_writers(arguments[1], std::filesystem::path(arguments[2]) / "bench_lossless.tmp");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
