// A sheet's image, as its pages, its key plan and its preview show it.
#pragma once

#include "host/pdf/canvas.hpp"
#include "pipeline/sheets/pagination.hpp"
#include "pipeline/sheets/print_image.hpp"

namespace recto {

class SheetPicture {
 public:
  // Reads the image through. On paper, a finer one is reduced to about `dpi`.
  SheetPicture(const FinishedImage& image, int dpi, const std::filesystem::path& scratch_folder);

  const std::string& credit() const { return pixels_.credit(); }
  // `background` counts as empty if the image has no transparency.
  [[nodiscard]] ContentMap content(const std::array<float, 3>& background) const;

  [[nodiscard]] double dpi_on(const SheetPage& page) const;
  void print(Canvas& pdf, const SheetPage& page);

  // These read nothing.
  void draw_overview(Canvas& canvas, const SheetPage& page) const;
  void draw_key(Canvas& canvas, const SheetPage& page) const;

 private:
  int factor_on(const SheetPage& page) const;
  void draw_reduced(Canvas& canvas, const SheetPage& page, const Image& image, int factor) const;

  PrintImage pixels_;
  Rect whole_;
  int dpi_, overview_factor_;
  Image overview_;
  int key_factor_;  // Of the overview.
  Image key_;
};

}  // namespace recto
