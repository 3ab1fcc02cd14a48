// Lays out text of any script and direction. Only this folder includes it.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/pdf/cairo_library.hpp"
#include "host/pdf/paper.hpp"

namespace recto {

using TextLayout = CairoOwned<PangoLayout, void>;

// For one thread at a time.
class Typesetter {
 public:
  // Of a layout. Fonts that were set in millimetres would be a few pixels high.
  static constexpr double pixels_per_mm = 10;

  Typesetter();

  // Wrapped if there is a width.
  [[nodiscard]] TextLayout set(const std::string& text, const Lettering& lettering,
                               std::optional<double> width_mm = {});

  // Wrapped, then made smaller, and as a last resort cut short. Empty if not one line has room.
  [[nodiscard]] TextLayout fit(const std::string& text, Lettering lettering,
                               const PaperPoint& room_mm);

  [[nodiscard]] PaperPoint size_of(const TextLayout& layout) const;

  // With its top left corner at the origin.
  void show(const TextLayout& layout, cairo_t* context) const;

  // The first letters of texts.
  std::set<std::string> cut_short, without_font;

 private:
  void show_as_seen(PangoGlyphItem& right_to_left, const char* text, cairo_t* context) const;

  const CairoLibrary& pango_ = CairoLibrary::get();
  CairoOwned<PangoContext, void> context_;
};

}  // namespace recto
