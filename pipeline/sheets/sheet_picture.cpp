#include "pipeline/sheets/sheet_picture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/io/image/image_writer.hpp"

namespace recto {
namespace {

constexpr int overview_px = 2048, key_picture_px = 400;
constexpr double most_factor = 512;  // A block is read at once.
// Pixels that are larger on paper would show a JPEG's blocks, and are few enough to keep whole.
constexpr double least_jpeg_dpi = 100;
constexpr std::int64_t most_lossless_px = 8'000'000;

// An area's blocks of `factor` pixels cover this.
PixelBox covered_by_blocks(const Rect& area, int factor) {
  const Eigen::Vector2d first(area.x, area.y);
  const Eigen::Vector2d blocks(blocks_in(area.width, factor), blocks_in(area.height, factor));
  return {first, first + factor * blocks};
}

double unreduced_dpi(const SheetPage& page) {
  return 25.4 * page.area.sizes().cwiseQuotient(page.box.size()).minCoeff();
}

}  // namespace

SheetPicture::SheetPicture(const FinishedImage& image, int dpi,
                           const std::filesystem::path& scratch_folder)
    : pixels_(image.file, scratch_folder),
      whole_{0, 0, image.width, image.height},
      dpi_(dpi),
      overview_factor_(blocks_in(std::max(image.width, image.height), overview_px)),
      overview_(pixels_.reduced(whole_, overview_factor_)),
      key_factor_(blocks_in(std::max(overview_.width(), overview_.height()), key_picture_px)),
      key_(block_means(std::as_const(overview_).view(), key_factor_)) {}

ContentMap SheetPicture::content(const std::array<float, 3>& background) const {
  return {overview_.view(),
          overview_factor_,
          {whole_.width, whole_.height},
          pixels_.has_alpha() ? std::nullopt : std::optional(background)};
}

// A whole factor keeps every pixel in its place.
int SheetPicture::factor_on(const SheetPage& page) const {
  const double for_jpeg =
      std::ceil(page.area.sizes().maxCoeff() / (max_side_px(ImageFormat::jpeg) - 2));
  return int(
      std::min(std::max(std::floor(unreduced_dpi(page) / dpi_ + 0.25), for_jpeg), most_factor));
}

double SheetPicture::dpi_on(const SheetPage& page) const {
  return unreduced_dpi(page) / factor_on(page);
}

void SheetPicture::print(Canvas& pdf, const SheetPage& page) {
  const int factor = factor_on(page);
  const PixelBox shown = page.area.intersection(covered_by_blocks(whole_, 1));
  // Neighbours get the same blocks where they overlap.
  const Eigen::Array2i first = (shown.min() / factor).cast<int>() * factor;
  const Eigen::Array2i end = ((shown.max() / factor).array().ceil().cast<int>() * factor)
                                 .min(Eigen::Array2i(whole_.width, whole_.height));
  const Rect area{first.x(), first.y(), end.x() - first.x(), end.y() - first.y()};
  if (area.empty()) return;
  const PaperBox box = page.on_paper(covered_by_blocks(area, factor));
  pdf.within(page.on_paper(shown), [&] {
    if (unreduced_dpi(page) >= least_jpeg_dpi || area.area() > most_lossless_px)
      return pdf.jpeg(pixels_.jpeg(area, factor), box);
    const Image lossless = pixels_.reduced(area, factor);
    pdf.picture(lossless.view(), box);
  });
}

void SheetPicture::draw_reduced(Canvas& canvas, const SheetPage& page, const Image& image,
                                int factor) const {
  canvas.within(page.box, [&] {
    canvas.picture(image.view(), page.on_paper(covered_by_blocks(whole_, factor)));
  });
}

void SheetPicture::draw_overview(Canvas& canvas, const SheetPage& page) const {
  draw_reduced(canvas, page, overview_, overview_factor_);
}

void SheetPicture::draw_key(Canvas& canvas, const SheetPage& page) const {
  draw_reduced(canvas, page, key_, overview_factor_ * key_factor_);
}

}  // namespace recto
