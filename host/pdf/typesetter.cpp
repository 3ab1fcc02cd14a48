#include "host/pdf/typesetter.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <utility>

namespace recto {
namespace {

constexpr double units_per_mm = Typesetter::pixels_per_mm * PANGO_SCALE;
constexpr double least_size_mm = 1.6;
constexpr std::size_t most_text_bytes = 8000;  // No box holds more, and shaping takes time.

std::string start_of(const std::string& text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes) + "…";
}

// Pango would draw a box for each control character.
std::string printable(const std::string& text) {
  std::string letters = start_of(text, most_text_bytes);
  std::erase(letters, '\r');
  std::ranges::replace_if(
      letters, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 127; }, ' ');
  letters.erase(letters.find_last_not_of(" \n") + 1);
  return letters;
}

}  // namespace

Typesetter::Typesetter() : context_(nullptr, pango_.object_unref) {
  FcConfig* const fonts = installed_fonts();
  const CairoOwned<PangoFontMap, void> map(
      pango_.cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT), pango_.object_unref);
  if (!map) throw std::bad_alloc();
  pango_.fc_font_map_set_config(reinterpret_cast<PangoFcFontMap*>(map.get()), fonts);
  context_.reset(pango_.font_map_create_context(map.get()));
  // Neither the user's language nor the screen's settings may move a letter.
  pango_.context_set_language(context_.get(), pango_.language_from_string("en"));
  pango_.context_set_round_glyph_positions(context_.get(), FALSE);
  const CairoOwned<cairo_font_options_t> options(pango_.font_options_create(),
                                                 pango_.font_options_destroy);
  pango_.font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  pango_.font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
  pango_.font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
  pango_.cairo_context_set_font_options(context_.get(), options.get());
}

TextLayout Typesetter::set(const std::string& text, const Lettering& lettering,
                           std::optional<double> width_mm) {
  TextLayout layout(pango_.layout_new(context_.get()), pango_.object_unref);
  const CairoOwned<PangoFontDescription> font(
      pango_.font_description_from_string(lettering.is_bold
                                              ? "Inter, Noto Sans, DejaVu Sans, Semi-Bold"
                                              : "Inter, Noto Sans, DejaVu Sans,"),
      pango_.font_description_free);
  pango_.font_description_set_absolute_size(font.get(), lettering.size_mm * units_per_mm);
  pango_.layout_set_font_description(layout.get(), font.get());

  // What is searched for must be what was typed: no arrow for "->", and no hyphen in a long name.
  const CairoOwned<PangoAttrList> attributes(pango_.attr_list_new(), pango_.attr_list_unref);
  pango_.attr_list_insert(attributes.get(), pango_.attr_font_features_new("calt=0,liga=0"));
  pango_.attr_list_insert(attributes.get(), pango_.attr_insert_hyphens_new(FALSE));
  pango_.layout_set_attributes(layout.get(), attributes.get());
  if (width_mm) {
    pango_.layout_set_wrap(layout.get(), PANGO_WRAP_WORD_CHAR);
    pango_.layout_set_width(layout.get(), int(std::max(*width_mm, 1.0) * units_per_mm));
  }
  pango_.layout_set_text(layout.get(), printable(text).c_str(), -1);
  if (pango_.layout_get_unknown_glyphs_count(layout.get()) > 0)
    without_font.insert(printable(start_of(text, 40)));
  return layout;
}

TextLayout Typesetter::fit(const std::string& text, Lettering lettering,
                           const PaperPoint& room_mm) {
  const auto fits = [&](const TextLayout& layout) {
    return size_of(layout).y() <= room_mm.y() + 0.01;
  };
  TextLayout layout = set(text, lettering, room_mm.x());
  while (!fits(layout) && lettering.size_mm > least_size_mm) {
    lettering.size_mm = std::max(0.92 * lettering.size_mm, least_size_mm);
    layout = set(text, lettering, room_mm.x());
  }
  if (fits(layout) && text.size() <= most_text_bytes) return layout;

  cut_short.insert(printable(start_of(text, 40)));
  // Pango keeps a line of every paragraph, whatever the height.
  std::string paragraph = text;
  std::ranges::replace(paragraph, '\n', ' ');
  layout = set(paragraph, lettering, room_mm.x());
  pango_.layout_set_height(layout.get(), int(std::max(room_mm.y(), 0.0) * units_per_mm));
  pango_.layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  return size_of(layout).y() <= room_mm.y() + least_size_mm ? std::move(layout)
                                                            : set("", lettering);
}

void Typesetter::show(const TextLayout& layout, cairo_t* context) const {
  const char* text = pango_.layout_get_text(layout.get());
  const CairoOwned<PangoLayoutIter> place(pango_.layout_get_iter(layout.get()),
                                          pango_.layout_iter_free);
  do {
    PangoGlyphItem* run = pango_.layout_iter_get_run(place.get());
    if (run == nullptr) continue;  // A line's end.
    PangoRectangle box;
    pango_.layout_iter_get_run_extents(place.get(), nullptr, &box);
    pango_.move_to(context, double(box.x) / PANGO_SCALE,
                   double(pango_.layout_iter_get_baseline(place.get())) / PANGO_SCALE);
    if (run->item->analysis.level % 2 == 0) {
      pango_.cairo_show_glyph_item(context, text, run);
    } else {
      show_as_seen(*run, text, context);
    }
  } while (pango_.layout_iter_next_run(place.get()));
  pango_.new_path(context);
}

// Cairo would write such letters in their reading order, and PDF readers would then take each for a
// word.
void Typesetter::show_as_seen(PangoGlyphItem& right_to_left, const char* text,
                              cairo_t* context) const {
  const CairoOwned<PangoGlyphItem> seen(pango_.glyph_item_copy(&right_to_left),
                                        pango_.glyph_item_free);
  PangoItem& item = *seen->item;
  const CairoOwned<char, void> reversed(pango_.utf8_strreverse(text + item.offset, item.length),
                                        pango_.free);
  item.offset = item.analysis.level = 0;
  int start = item.length, end = item.length;  // Of a glyph's letters, in the bytes as typed.
  for (int& cluster : std::span(seen->glyphs->log_clusters, seen->glyphs->num_glyphs)) {
    if (cluster != start) end = std::exchange(start, cluster);
    cluster = item.length - end;
  }
  pango_.cairo_show_glyph_item(context, reversed.get(), seen.get());
}

PaperPoint Typesetter::size_of(const TextLayout& layout) const {
  int width = 0, height = 0;
  pango_.layout_get_size(layout.get(), &width, &height);
  return PaperPoint(width, height) / units_per_mm;
}

}  // namespace recto
