#include "host/pdf/canvas.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/fingerprint.hpp"
#include "host/pdf/pdf_update.hpp"
#include "host/pdf/typesetter.hpp"

namespace recto {
namespace {

constexpr double points_per_mm = 72 / 25.4;

using CairoSurface = CairoOwned<cairo_surface_t>;

}  // namespace

struct Canvas::State {
  const CairoLibrary& cairo = CairoLibrary::get();
  Typesetter typesetter;
  std::optional<File> file;
  std::exception_ptr failed_write;  // It cannot be thrown through Cairo.
  CairoSurface surface{nullptr, cairo.surface_destroy};
  CairoOwned<cairo_t> context{nullptr, cairo.destroy};

  static cairo_status_t write(void* closure, const unsigned char* bytes, unsigned count) {
    State& state = *static_cast<State*>(closure);
    try {
      state.file->write(bytes, count);
      return CAIRO_STATUS_SUCCESS;
    } catch (...) {
      state.failed_write = std::current_exception();
      return CAIRO_STATUS_WRITE_ERROR;
    }
  }

  void check(cairo_status_t status) const {
    if (failed_write) std::rethrow_exception(failed_write);
    if (status == CAIRO_STATUS_NO_MEMORY) throw std::bad_alloc();
    if (status == CAIRO_STATUS_SUCCESS) return;
    throw Error(fmt::format("Cairo cannot draw the sheet: {}", cairo.status_to_string(status)),
                "See that the machine's fonts are sound, and report this if they are.");
  }

  void start(double units_per_mm) {
    context.reset(cairo.create(surface.get()));
    check(cairo.status(context.get()));
    cairo.scale(context.get(), units_per_mm, units_per_mm);
    cairo.set_fill_rule(context.get(), CAIRO_FILL_RULE_EVEN_ODD);
    cairo.set_line_join(context.get(), CAIRO_LINE_JOIN_ROUND);
  }

  CairoSurface new_image(int width, int height) const {
    CairoSurface image(cairo.image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                       cairo.surface_destroy);
    check(cairo.surface_status(image.get()));
    return image;
  }

  std::uint32_t* row_of(const CairoSurface& image, int y) const {
    return reinterpret_cast<std::uint32_t*>(cairo.image_surface_get_data(image.get()) +
                                            std::size_t(y) *
                                                cairo.image_surface_get_stride(image.get()));
  }

  void attach(const CairoSurface& image, const char* type, std::string bytes) const {
    auto kept = std::make_unique<std::string>(std::move(bytes));
    check(cairo.surface_set_mime_data(
        image.get(), type, reinterpret_cast<const unsigned char*>(kept->data()), kept->size(),
        [](void* ended) { delete static_cast<std::string*>(ended); }, kept.get()));
    std::ignore = kept.release();
  }

  void paint(const CairoSurface& image, const PaperBox& box) const {
    cairo.save(context.get());
    cairo.translate(context.get(), box.x, box.y);
    cairo.scale(context.get(), box.width / cairo.image_surface_get_width(image.get()),
                box.height / cairo.image_surface_get_height(image.get()));
    cairo.set_source_surface(context.get(), image.get(), 0, 0);
    cairo.paint(context.get());
    cairo.restore(context.get());
  }

  void trace(const PaperLine& line) const {
    cairo.new_sub_path(context.get());
    for (const PaperPoint& point : line) cairo.line_to(context.get(), point.x(), point.y());
  }

  void dip(const Ink& ink) const {
    cairo.set_source_rgba(context.get(), ink.srgb[0] / 255.0, ink.srgb[1] / 255.0,
                          ink.srgb[2] / 255.0, ink.opacity);
  }

  void stroke(const Pen& pen) const {
    const double dashes[] = {pen.dash_mm, pen.dash_mm / 2};
    dip(pen.ink);
    cairo.set_line_width(context.get(), pen.width_mm);
    cairo.set_dash(context.get(), dashes, pen.dash_mm > 0 ? 2 : 0, 0);
    cairo.stroke(context.get());
  }

  void show(const TextLayout& layout, const PaperPoint& point, const Lettering& lettering,
            const PaperPoint& anchor) const {
    const PaperPoint back = typesetter.size_of(layout).cwiseProduct(anchor);
    cairo.save(context.get());
    cairo.translate(context.get(), point.x(), point.y());
    if (lettering.runs_up) cairo.rotate(context.get(), -std::numbers::pi / 2);
    cairo.translate(context.get(), -back.x(), -back.y());
    cairo.scale(context.get(), 1 / Typesetter::pixels_per_mm, 1 / Typesetter::pixels_per_mm);
    dip(lettering.ink);
    typesetter.show(layout, context.get());
    cairo.restore(context.get());
  }
};

void require_lettering() { std::ignore = installed_fonts(); }

Canvas::Canvas(const std::filesystem::path& pdf, const PaperPoint& size_mm)
    : state_(std::make_unique<State>()) {
  const CairoLibrary& cairo = state_->cairo;
  state_->file = File::create(pdf);
  state_->surface.reset(cairo.pdf_surface_create_for_stream(
      State::write, state_.get(), size_mm.x() * points_per_mm, size_mm.y() * points_per_mm));
  // Only PDF 1.5 has the text of letters that share a glyph, as in Indic scripts. But in that, a
  // later Cairo packs the objects that update_pdf() looks for.
  const bool packs = cairo.version() >= CAIRO_VERSION_ENCODE(1, 17, 0);
  cairo.pdf_surface_restrict_to_version(state_->surface.get(),
                                        packs ? CAIRO_PDF_VERSION_1_4 : CAIRO_PDF_VERSION_1_5);
  cairo.pdf_surface_set_metadata(state_->surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "");
  state_->start(points_per_mm);
}

Canvas::Canvas(double pixels_per_mm, const PaperPoint& size_mm)
    : state_(std::make_unique<State>()) {
  state_->surface = state_->new_image(int(std::lround(size_mm.x() * pixels_per_mm)),
                                      int(std::lround(size_mm.y() * pixels_per_mm)));
  state_->start(pixels_per_mm);
  state_->dip(white_ink);
  state_->cairo.paint(state_->context.get());
}

Canvas::~Canvas() = default;

void Canvas::stroke(const PaperLine& line, const Pen& pen) {
  state_->trace(line);
  state_->stroke(pen);
}

void Canvas::stroke_around(const PaperLine& ring, const Pen& pen) {
  state_->trace(ring);
  state_->cairo.close_path(state_->context.get());
  state_->stroke(pen);
}

void Canvas::fill_rings(std::span<const PaperLine> rings, const Ink& ink) {
  for (const PaperLine& ring : rings) state_->trace(ring);
  state_->dip(ink);
  state_->cairo.fill(state_->context.get());
}

void Canvas::within(const PaperBox& box, const std::function<void()>& draw) {
  state_->cairo.save(state_->context.get());
  state_->trace(box.outline());
  state_->cairo.clip(state_->context.get());
  draw();
  state_->cairo.restore(state_->context.get());
}

void Canvas::picture(ImageView rgb, const PaperBox& box) {
  const CairoSurface image = state_->new_image(rgb.width, rgb.height);
  Fingerprint content;
  for (int y = 0; y < rgb.height; ++y) {
    const std::uint8_t* from = rgb.row(y);
    content.add({reinterpret_cast<const char*>(from), rgb.row_bytes()});
    std::uint32_t* row = state_->row_of(image, y);
    for (int x = 0; x < rgb.width; ++x, from += 3) row[x] = from[0] << 16 | from[1] << 8 | from[2];
  }
  state_->cairo.surface_mark_dirty(image.get());
  state_->attach(image, CAIRO_MIME_TYPE_UNIQUE_ID, std::to_string(content.value()));
  state_->paint(image, box);
}

void Canvas::jpeg(std::string bytes, const PaperBox& box) {
  // Cairo takes the size from the file, and never looks at these pixels.
  const CairoSurface stand_in = state_->new_image(64, 64);
  state_->attach(stand_in, CAIRO_MIME_TYPE_JPEG, std::move(bytes));
  state_->paint(stand_in, box);
}

PaperPoint Canvas::text_size(const std::string& text, const Lettering& lettering,
                             std::optional<double> wrapped_at_mm) {
  return state_->typesetter.size_of(state_->typesetter.set(text, lettering, wrapped_at_mm));
}

void Canvas::text_at(const PaperPoint& point, const std::string& text, const Lettering& lettering,
                     const PaperPoint& anchor) {
  state_->show(state_->typesetter.set(text, lettering), point, lettering, anchor);
}

double Canvas::text_in(const PaperBox& box, const std::string& text, const Lettering& lettering,
                       double anchor_down) {
  if (text.empty()) return 0;
  const TextLayout layout = state_->typesetter.fit(text, lettering, box.size());
  state_->show(layout, box.at(0, anchor_down), lettering, {0, anchor_down});
  return state_->typesetter.size_of(layout).y();
}

TextFlaws Canvas::text_flaws() const {
  const Typesetter& setter = state_->typesetter;
  return {{setter.cut_short.begin(), setter.cut_short.end()},
          {setter.without_font.begin(), setter.without_font.end()}};
}

void Canvas::end_page() {
  state_->cairo.show_page(state_->context.get());
  state_->check(state_->cairo.status(state_->context.get()));
}

void Canvas::finish(const PdfProperties& properties) {
  state_->cairo.surface_finish(state_->surface.get());
  state_->check(state_->cairo.surface_status(state_->surface.get()));
  update_pdf(state_->file.value(), properties);
  state_->file->close();
}

Image Canvas::pixels() const {
  const CairoLibrary& cairo = state_->cairo;
  const CairoSurface& surface = state_->surface;
  state_->check(cairo.status(state_->context.get()));
  cairo.surface_flush(surface.get());
  Image image(cairo.image_surface_get_width(surface.get()),
              cairo.image_surface_get_height(surface.get()), {3, 1});
  for (int y = 0; y < image.height(); ++y) {
    std::uint8_t* to = image.view().row(y);
    for (const std::uint32_t pixel : std::span(state_->row_of(surface, y), image.width())) {
      for (const int shift : {16, 8, 0}) *to++ = std::uint8_t(pixel >> shift);
    }
  }
  return image;
}

}  // namespace recto
