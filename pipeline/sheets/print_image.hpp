// An image of any size as paper takes it: 8-bit sRGB on white, in means of square blocks of pixels.
#pragma once

#include <filesystem>

#include "host/io/image/colour_converter.hpp"

namespace recto {

// A block that the image's edge cuts still gives a whole pixel.
[[nodiscard]] inline int blocks_in(int pixels, int factor) {
  return (pixels + factor - 1) / factor;
}

// Of pixels in any format. A block with the least ink in it is not pure white.
[[nodiscard]] Image block_means(ImageView pixels, int factor);

class PrintImage {
 public:
  PrintImage(const std::filesystem::path& file, const std::filesystem::path& scratch_folder);

  bool has_alpha() const { return image_->info().format.has_alpha(); }
  // Its photos' copyright notices, or else their creators.
  const std::string& credit() const { return credit_; }

  [[nodiscard]] Image reduced(const Rect& area, int factor);
  // The same, of which only a band is held at a time.
  [[nodiscard]] std::string jpeg(const Rect& area, int factor);

 private:
  PrintImage(std::unique_ptr<PhotoReader> image, std::filesystem::path scratch_folder);

  // `top` is a row of the reduced area.
  void read_band(const Rect& area, int factor, int top, const MutableImageView& band);

  std::filesystem::path scratch_folder_;
  std::string credit_;
  ColourConverter to_srgb_;
  std::unique_ptr<PhotoReader> image_;
};

}  // namespace recto
