// Choosing a sheet's paper and scale, and splitting its image over pages.
#pragma once

#include "pipeline/sheets/content_map.hpp"
#include "pipeline/sheets/page_frame.hpp"

namespace recto {

inline constexpr int most_sheet_pages = 200;

// What a careful reader can scale off a print. A scale is too fine if the error or a pixel is more.
inline constexpr double legible_mm = 0.3;

struct SheetPage {
  int row = 0, column = 0;
  PixelBox area;  // What it shows, which may reach beyond the image.
  PaperBox box;   // Where.

  // Of a place that is counted from the image's corner.
  [[nodiscard]] PaperPoint on_paper(const Eigen::Vector2d& px) const {
    return box.at(0, 0) + (px - area.min()).cwiseQuotient(area.sizes()).cwiseProduct(box.size());
  }
  [[nodiscard]] PaperBox on_paper(const PixelBox& px) const {
    return PaperBox::between(on_paper(px.min()), on_paper(px.max()));
  }
};

struct Pagination {
  PageFrame frame;
  double scale = 0;
  double overlap_mm = 0;
  std::vector<SheetPage> pages;  // In reading order.

  // From 1, or 0 if there is none.
  [[nodiscard]] int number_at(int row, int column) const;
};

// Its lengths are at full size.
struct PrintSubject {
  Eigen::Vector2d pixel_mm;
  double resolved_mm = 0;             // A pixel, or what the photos resolve if that is more.
  double error_mm = 0, check_mm = 0;  // Stated, and at check points. 0 if there is none.
  std::size_t photos = 0;
  bool is_imperial = false;

  // 50 if it supports 1:50, and nothing finer.
  double finest_scale() const { return std::max(error_mm, resolved_mm) / legible_mm; }
};

// Throws if that takes too many pages.
[[nodiscard]] Pagination paginate(const SheetSettings& sheet, const PrintSubject& subject,
                                  const ContentMap& content);

// The first of the scales that drawings use which is at least this.
[[nodiscard]] double usual_scale(double least, bool is_imperial);

// "1:50", "2:1".
[[nodiscard]] std::string scale_text(double scale);

// The first of 1, 2, 5, 10 and so on, also below 1, which is at least this.
[[nodiscard]] double round_step(double least);

}  // namespace recto
