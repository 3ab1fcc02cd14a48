#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/io/mapping/mapping_file.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/results/sheet_result.hpp"
#include "pipeline/sheets/accuracy.hpp"
#include "pipeline/sheets/panel.hpp"
#include "pipeline/sheets/print_image.hpp"

namespace recto {
namespace {

constexpr int overview_px = 2048, key_picture_px = 400;
constexpr double mm_per_inch = 25.4, usual_grid_mm = 20, least_grid_mm = 3;
// Pixels that are larger on paper would show a JPEG's blocks, and are few enough to keep whole.
constexpr double least_jpeg_dpi = 100;
constexpr double most_factor = 512;  // A block is read at once.
constexpr std::int64_t most_lossless_px = 8'000'000;

// An image in blocks of `factor` pixels covers this.
PixelBox covered_by_blocks(const Rect& area, int factor) {
  const Eigen::Vector2d first(area.x, area.y);
  const Eigen::Vector2d blocks(blocks_in(area.width, factor), blocks_in(area.height, factor));
  return {first, first + factor * blocks};
}

std::string in_quotes(std::vector<std::string> texts) {
  for (std::string& text : texts) text = '"' + text + '"';
  return list_in_words(texts, "and", 3);
}

class SheetMaker {
 public:
  SheetMaker(const SheetTask& task, WorkContext& context)
      : task_(task),
        sheet_(task.settings),
        context_(context),
        element_(context.output_folder() / task.element),
        image_(element_, task.units, task.up),
        pixels_(image_.file, context.scratch_folder()),
        overview_(pixels_.reduced(whole_, overview_factor_)),
        key_picture_(block_means(overview_.view(), key_factor_)),
        drawing_(lay_out()) {}

  void write() {
    Canvas canvas(context_.stage(task_.output()), drawing_.layout.frame.size);
    const SheetPanel panel(canvas, drawing_);
    const int drawn = int(drawing_.layout.pages.size()), count = drawn + panel.legend_pages();
    int unlabelled = 0;
    for (int index = 0; index < count; ++index) {
      throw_if_stopped();
      if (index < drawn) {
        const SheetPage& page = drawing_.layout.pages[index];
        unlabelled += draw_page(canvas, page, [&] { print_image(canvas, page); });
      } else {
        panel.draw_legend_page(canvas, index - drawn);
      }
      panel.draw(canvas);
      draw_title_block(canvas, drawing_, index + 1, count);
      canvas.end_page();
      context_.set_progress((index + 1.0) / count);
    }
    const TitleFields& fields = drawing_.fields;
    canvas.finish(
        {fields.title, fields.author, fields.project, fmt::format("recto {}", version())});
    stage_preview(panel, count);
    warn_of_lettering(canvas.text_flaws(), unlabelled);
    report(count);
  }

 private:
  SheetDrawing lay_out() {
    ShownMapping mapping;
    if (task_.mapping)
      mapping = show_mapping(read_mapping(*task_.mapping, task_.units), image_, task_.image);
    ContentMap content(overview_.view(), overview_factor_, {image_.width, image_.height},
                       pixels_.has_alpha() ? std::nullopt : std::optional(task_.background));
    for (const ShownFeature& shown : mapping.features) content.add(shown);
    if (content.bounds().isEmpty()) {
      throw Error(sheet_.place.location("image"), fmt::format("\"{}\" is blank", task_.image),
                  "See in the report why no photo is painted on it.");
    }

    const double unit_mm = 1000 * metres_per_unit(task_.units).value();
    const PrintSubject subject{unit_mm * image_.pixel_size,
                               unit_mm * image_.error_units.value_or(0), image_.photos.size(),
                               task_.units == "in" || is_a_foot(unit_mm / 1000)};
    SheetDrawing drawing{
        .layout = paginate(sheet_, subject, content),
        .units = task_.units,
        .grid = grid_of_sheet(task_, element_, image_, content.bounds()),
        .mapping = std::move(mapping),
        .seam_px = image_.layout.kind == FlatLayout::Kind::unrolled ? image_.width : 0.0,
        .fields = sheet_.fields,
        .key_picture = key_picture_.view(),
        .key_area = covered_by_blocks(whole_, overview_factor_ * key_factor_)};
    drawing.mm_per_unit = unit_mm / drawing.layout.scale;
    drawing.grid_step = grid_step(drawing.mm_per_unit);
    if (drawing.fields.title.empty()) drawing.fields.title = valid_utf8(task_.image);
    if (drawing.fields.number.empty()) drawing.fields.number = valid_utf8(sheet_.name);
    if (drawing.fields.credit.empty()) drawing.fields.credit = valid_utf8(pixels_.credit());

    const auto found = context_.findings().result.get<SheetResult>()->of_image;
    accuracy_ = accuracy_of(task_, subject, found ? *found : Findings(), drawing.layout.scale);
    drawing.notes = accuracy_.notes;
    drawing.notes.push_back({"REFERENCE", lines_of(drawing.grid.notes)});
    if (drawing.layout.pages.size() > 1) {
      drawing.notes.back().text +=
          fmt::format("\nSheets overlap by {:g} mm. A dashed line marks the edge of the next.",
                      sheet_.overlap_mm);
    }
    if (!sheet_.fields.notes.empty()) drawing.notes.push_back({"NOTES", sheet_.fields.notes});
    return drawing;
  }

  double grid_step(double mm_per_unit) const {
    const double usual = round_step(usual_grid_mm / mm_per_unit);
    if (!sheet_.grid || *sheet_.grid * mm_per_unit >= least_grid_mm)
      return sheet_.grid.value_or(usual);
    throw Error(sheet_.place.location("grid"),
                fmt::format("the grid's lines would be {:.2g} mm apart on paper",
                            *sheet_.grid * mm_per_unit),
                fmt::format("Give its step in the job's unit. For example: grid = {:g}", usual));
  }

  // Returns the number of labels for which there was no room.
  int draw_page(Canvas& canvas, const SheetPage& page, const std::function<void()>& draw_image) {
    const PixelBox shown = page.area.intersection(covered_by_blocks(whole_, 1));
    canvas.within(page.on_paper(shown), draw_image);
    draw_grid(canvas, drawing_, page);
    draw_overlaps(canvas, drawing_, page);
    draw_caption(canvas, drawing_, page);
    return draw_features(canvas, drawing_, page);
  }

  double image_dpi() const {
    return mm_per_inch / (drawing_.mm_per_unit * image_.pixel_size.maxCoeff());
  }

  // A whole factor keeps every pixel in its place.
  int print_factor() const {
    const double most_dpi = mm_per_inch * (max_side_px(ImageFormat::jpeg) - 2) /
                            drawing_.layout.frame.window.size().maxCoeff();
    const double factor =
        std::max(std::floor(image_dpi() / sheet_.dpi + 0.25), std::ceil(image_dpi() / most_dpi));
    return int(std::min(factor, most_factor));
  }

  void print_image(Canvas& canvas, const SheetPage& page) {
    const int factor = print_factor();
    const PixelBox shown = page.area.intersection(covered_by_blocks(whole_, 1));
    // Neighbours get the same blocks where they overlap.
    const Eigen::Array2i first = (shown.min() / factor).cast<int>() * factor;
    const Eigen::Array2i end = ((shown.max() / factor).array().ceil().cast<int>() * factor)
                                   .min(Eigen::Array2i(image_.width, image_.height));
    const Rect area{first.x(), first.y(), end.x() - first.x(), end.y() - first.y()};
    if (area.empty()) return;
    const PaperBox box = page.on_paper(covered_by_blocks(area, factor));
    if (image_dpi() < least_jpeg_dpi && area.area() <= most_lossless_px) {
      const Image whole = pixels_.reduced(area, factor);
      canvas.picture(whole.view(), box);
    } else {
      canvas.jpeg(pixels_.jpeg(area, factor), box);
    }
  }

  // Of the first page.
  void stage_preview(const SheetPanel& panel, int pages) {
    const SheetPage& page = drawing_.layout.pages[0];
    const PaperPoint& size = drawing_.layout.frame.size;
    Canvas canvas(model_thumbnail_px / size.maxCoeff(), size);
    draw_page(canvas, page, [&] {
      canvas.picture(overview_.view(), page.on_paper(covered_by_blocks(whole_, overview_factor_)));
    });
    panel.draw(canvas);
    draw_title_block(canvas, drawing_, 1, pages);
    const Image picture = canvas.pixels();
    Thumbnail thumbnail({0, 0, picture.width(), picture.height()}, ThumbnailKind::model);
    thumbnail.add(picture.view());
    Preview().add("result", thumbnail).stage(context_, task_.output());
  }

  void warn_of_lettering(const TextFlaws& flaws, int unlabelled) {
    std::vector<std::string>& warnings = context_.findings().warnings;
    if (!flaws.without_font.empty()) {
      warnings.push_back(fmt::format(
          "no font of this machine has all the letters of {}. Install one that has, such as "
          "fonts-noto, and run again with --force.",
          in_quotes(flaws.without_font)));
    }
    if (!flaws.cut_short.empty()) {
      warnings.push_back(
          fmt::format("there is no room for all of {}. Shorten it, or choose a larger paper.",
                      in_quotes(flaws.cut_short)));
    }
    if (unlabelled > 0) {
      warnings.push_back(
          fmt::format("there is no room for {} of the mapping. Choose a larger scale.",
                      counted(unlabelled, "label")));
    }
  }

  void report(int pages) {
    const Pagination& layout = drawing_.layout;
    const PageFrame& frame = layout.frame;
    Findings& findings = context_.findings();
    findings.warnings.insert(findings.warnings.begin(), accuracy_.warnings.begin(),
                             accuracy_.warnings.end());
    if (image_.error_units) findings.error_units = shortened(*image_.error_units);
    findings.summary =
        fmt::format("{}{} on {}, {}", accuracy_.is_checked ? "" : "unchecked, ",
                    scale_text(layout.scale), frame.paper.name, counted(pages, "page"));
    SheetLayoutResult& result = findings.result.edit<SheetResult>().layout.emplace(
        SheetLayoutResult{layout.scale,
                          frame.paper.name,
                          frame.is_landscape ? "landscape" : "portrait",
                          {frame.size.x(), frame.size.y()},
                          shortened(drawing_.grid_step),
                          std::round(image_dpi() / print_factor()),
                          drawing_.mapping.features.size()});
    result.legend_pages = pages - layout.pages.size();
    for (const SheetPage& page : layout.pages) {
      const Eigen::Array2d first = page.area.min().array() - 0.5,
                           last = page.area.max().array() - 0.5;
      result.pages.push_back(
          {page.row + 1,
           page.column + 1,
           {shortened(first.x()), shortened(first.y()), shortened(last.x()), shortened(last.y())},
           {shortened(page.box.x), shortened(page.box.y)}});
    }
  }

  const SheetTask& task_;
  const SheetSettings& sheet_;
  WorkContext& context_;
  std::filesystem::path element_;
  FinishedImage image_;
  PrintImage pixels_;
  Rect whole_{0, 0, image_.width, image_.height};
  int overview_factor_ = blocks_in(std::max(image_.width, image_.height), overview_px);
  Image overview_;
  int key_factor_ = blocks_in(std::max(overview_.width(), overview_.height()), key_picture_px);
  Image key_picture_;
  SheetAccuracy accuracy_;
  SheetDrawing drawing_;
};

class SheetWork final : public Work {
 public:
  explicit SheetWork(SheetTask task) : task_(std::move(task)) {}

  // No kernel is involved, so this does not wait for a device.
  void prepare(WorkContext& context) override { SheetMaker(task_, context).write(); }

  void produce(WorkContext&, Backend&) override {}

  void check(WorkContext&, Backend&) override { require_lettering(); }

 private:
  SheetTask task_;
};

}  // namespace

std::unique_ptr<Work> start_sheet(SheetTask task) {
  return std::make_unique<SheetWork>(std::move(task));
}

}  // namespace recto
