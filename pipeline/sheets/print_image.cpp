#include "pipeline/sheets/print_image.hpp"

#include <algorithm>
#include <vector>

#include "host/base/file.hpp"
#include "host/base/parallel.hpp"
#include "host/base/scratch_folder.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/carried_metadata.hpp"
#include "host/io/image/colour.hpp"

namespace recto {
namespace {

constexpr PixelFormat print_format{3, 1};
constexpr int piece_width_px = 4096, piece_height_px = 512;

// Adds how far each colour is from white to the sums of its block.
template <typename Sample>
void add_ink(const Sample* pixel, int width, PixelFormat format, int factor, std::uint64_t* sums) {
  const auto level = [](Sample sample) -> unsigned {
    return sizeof(Sample) == 1 ? sample : to_8_bits(sample);
  };
  const int colours = format.colours(), step = colours == 3 ? 1 : 0;
  for (int x = 0; x < width; sums += 3) {
    for (const int end = std::min(x + factor, width); x < end; ++x, pixel += format.channels) {
      const unsigned alpha = format.has_alpha() ? level(pixel[colours]) : 255;
      for (int c = 0; c < 3; ++c) sums[c] += alpha * (255 - level(pixel[c * step]));
    }
  }
}

void write_block_means(ImageView pixels, int factor, const MutableImageView& means) {
  for_each_in_parallel(means.height, [&](int row) {
    std::vector<std::uint64_t> sums(3 * means.width);
    const int top = row * factor, rows = std::min(factor, pixels.height - top);
    for (int y = top; y < top + rows; ++y) {
      if (pixels.format.sample_bytes == 1) {
        add_ink(pixels.row(y), pixels.width, pixels.format, factor, sums.data());
      } else {
        add_ink(reinterpret_cast<const std::uint16_t*>(pixels.row(y)), pixels.width, pixels.format,
                factor, sums.data());
      }
    }
    for (int x = 0; x < means.width; ++x) {
      const double per_sum = 1 / (255.0 * rows * std::min(factor, pixels.width - x * factor));
      for (int i = 3 * x; i < 3 * x + 3; ++i) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
        const int ink = int(double(std::int64_t(sums[i])) * per_sum + 0.5);
        means.row(row)[i] = std::uint8_t(255 - std::max(ink, sums[i] > 0 ? 1 : 0));
      }
    }
  });
}

std::string credit_of(const PhotoReader& image) {
  CarriedMetadata carried({});
  std::ignore = carried.add(image.metadata());
  return carried.credit();
}

}  // namespace

Image block_means(ImageView pixels, int factor) {
  Image means(blocks_in(pixels.width, factor), blocks_in(pixels.height, factor), print_format);
  write_block_means(pixels, factor, means.view());
  return means;
}

PrintImage::PrintImage(const std::filesystem::path& file,
                       const std::filesystem::path& scratch_folder)
    : PrintImage(open_photo(file, {UINT64_MAX, scratch_folder}), scratch_folder) {}

PrintImage::PrintImage(std::unique_ptr<PhotoReader> image, std::filesystem::path scratch_folder)
    : scratch_folder_(std::move(scratch_folder)),
      credit_(credit_of(*image)),
      to_srgb_(image->icc_profile(), image->info().format.colours(), ""),
      image_(to_srgb_.applied_to(std::move(image))) {}

void PrintImage::read_band(const Rect& area, int factor, int top, const MutableImageView& band) {
  const int columns = blocks_in(piece_width_px, factor), rows = blocks_in(piece_height_px, factor);
  for (int y = 0; y < band.height; y += rows) {
    for (int x = 0; x < band.width; x += columns) {
      throw_if_stopped();
      const Rect to{x, y, std::min(columns, band.width - x), std::min(rows, band.height - y)};
      Rect from{area.x + x * factor, area.y + (top + y) * factor};
      from.width = std::min(to.width * factor, area.right() - from.x);
      from.height = std::min(to.height * factor, area.bottom() - from.y);
      const Image piece = image_->read(from);
      write_block_means(piece.view(), factor, band.crop(to));
    }
  }
}

Image PrintImage::reduced(const Rect& area, int factor) {
  Image image(blocks_in(area.width, factor), blocks_in(area.height, factor), print_format);
  read_band(area, factor, 0, image.view());
  return image;
}

std::string PrintImage::jpeg(const Rect& area, int factor) {
  const ScratchFolder folder(scratch_folder_);
  const std::filesystem::path file = folder.path() / "page.jpg";
  const int width = blocks_in(area.width, factor), height = blocks_in(area.height, factor);
  // An overlay's thin red lines would bleed with coarser chroma.
  const auto writer =
      create_image(file, {ImageFormat::jpeg, width, height, print_format, 92, {1, 1}});
  const int step = piece_step(ImageFormat::jpeg).height;
  const int rows = step * blocks_in(blocks_in(piece_height_px, factor), step);
  for (int top = 0; top < height; top += rows) {
    Image band(width, std::min(rows, height - top), print_format);
    read_band(area, factor, top, band.view());
    writer->write(band.view());
  }
  writer->finish();
  return read_file(file);
}

}  // namespace recto
