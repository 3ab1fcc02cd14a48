#include "pipeline/sheets/pagination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace recto {
namespace {

// Beyond this the pages are not even looked at to see which are empty.
constexpr double most_page_places = 50 * most_sheet_pages;

std::vector<PageFrame> frames_of(const Paper& paper, SheetOrientation orientation) {
  std::vector<PageFrame> frames;
  if (orientation != SheetOrientation::portrait) frames.emplace_back(paper, true);
  if (orientation != SheetOrientation::landscape) frames.emplace_back(paper, false);
  return frames;
}

class Paginator {
 public:
  Paginator(const SheetSettings& sheet, const PrintSubject& subject, const ContentMap& content)
      : sheet_(sheet), subject_(subject), content_(content), bounds_(content.bounds()) {}

  Pagination run() const {
    const Paper paper = sheet_.paper ? *sheet_.paper : usual_paper();
    const double scale = sheet_.scale ? *sheet_.scale : fitting_scale(paper);
    std::optional<Pagination> best;
    double fewest = INFINITY;
    for (const PageFrame& frame : frames_of(paper, sheet_.orientation)) {
      Pagination tried{frame, scale, sheet_.overlap_mm};
      double count = counts(frame, scale).prod();
      if (count <= most_page_places) count = double((tried.pages = pages(frame, scale)).size());
      if (count < fewest) fewest = count, best = std::move(tried);
    }
    if (fewest <= most_sheet_pages) return best.value();
    throw Error(sheet_.place.location("scale"),
                fmt::format("at {} on {}, sheet \"{}\" would take {:.0f} pages, and {} is the most",
                            scale_text(scale), paper.name, sheet_.name, fewest, most_sheet_pages),
                fmt::format("Choose a larger paper or a smaller scale: with scale = {:g} it fits "
                            "one page. See also that the job's `units` are right.",
                            usual_scale(least_scale(paper), subject_.is_imperial)));
  }

 private:
  Eigen::Array2d full_size_mm() const { return bounds_.sizes().cwiseProduct(subject_.pixel_mm); }

  // At which it fills one page.
  double least_scale(const Paper& paper) const {
    double least = INFINITY;
    for (const PageFrame& frame : frames_of(paper, sheet_.orientation))
      least = std::min(least, (full_size_mm() / frame.window.size().array()).maxCoeff());
    return least;
  }

  Paper usual_paper() const {
    if (!sheet_.scale) return iso_papers()[1];
    const auto papers = iso_papers();
    return *std::find_if(papers.begin(), papers.end() - 1,
                         [&](const Paper& paper) { return least_scale(paper) <= *sheet_.scale; });
  }

  // It gives up a step or two of size for a scale that the image supports.
  double fitting_scale(const Paper& paper) const {
    const double fitting = usual_scale(least_scale(paper), subject_.is_imperial);
    const double supported = usual_scale(subject_.finest_scale(), subject_.is_imperial);
    return supported <= 2.5 * fitting ? std::max(supported, fitting) : fitting;
  }

  // Of columns and rows.
  Eigen::Array2d counts(const PageFrame& frame, double scale) const {
    const double overlap = sheet_.overlap_mm;
    return ((full_size_mm() / scale - overlap) / (frame.window.size().array() - overlap) - 1e-9)
        .ceil()
        .max(1);
  }

  // All are equally large, and share exactly the overlap.
  std::vector<SheetPage> pages(const PageFrame& frame, double scale) const {
    const Eigen::Array2d count = counts(frame, scale), size = full_size_mm() / scale;
    const Eigen::Array2d window = frame.window.size(),
                         px_per_mm = scale / subject_.pixel_mm.array();
    const double overlap = sheet_.overlap_mm;
    // The grid runs on a little beyond the image, where there is room.
    const Eigen::Array2d room = count * (window - overlap) + overlap - size;
    const Eigen::Array2d margin = (room / 2).max(0).min(((40 - size) / 2).max(6 * frame.zoom));
    const Eigen::Array2d step = (size + 2 * margin - overlap) / count, shown = step + overlap;
    const PaperPoint corner = frame.window.at(0.5, 0.5) - shown.matrix() / 2;
    const auto in_image = [&](const Eigen::Array2d& mm) -> Eigen::Vector2d {
      return bounds_.min().array() + (mm - margin) * px_per_mm;
    };
    std::vector<SheetPage> found;
    for (int row = 0; row < count.y(); ++row) {
      for (int column = 0; column < count.x(); ++column) {
        const Eigen::Array2d place(column, row), first = place * step, last = first + shown;
        // Each page answers for its half of an overlap.
        const PixelBox own(in_image(first + place.min(1) * overlap / 2),
                           in_image(last - (count - 1 - place).min(1) * overlap / 2));
        if (!content_.has_any_in(own)) continue;
        found.push_back({row, column, PixelBox(in_image(first), in_image(last)),
                         PaperBox{corner.x(), corner.y(), shown.x(), shown.y()}});
      }
    }
    return found;
  }

  const SheetSettings& sheet_;
  const PrintSubject& subject_;
  const ContentMap& content_;
  PixelBox bounds_;
};

}  // namespace

int Pagination::number_at(int row, int column) const {
  const auto found = std::ranges::find_if(
      pages, [&](const SheetPage& page) { return page.row == row && page.column == column; });
  return found == pages.end() ? 0 : int(found - pages.begin()) + 1;
}

Pagination paginate(const SheetSettings& sheet, const PrintSubject& subject,
                    const ContentMap& content) {
  return Paginator(sheet, subject, content).run();
}

double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  for (const double step : {1, 2, 5}) {
    if (step * decade >= least * (1 - 1e-9)) return step * decade;
  }
  return 10 * decade;
}

double usual_scale(double least, bool is_imperial) {
  if (is_imperial && least > 1) {
    for (const double scale : {2, 4, 8, 12, 16, 24, 48, 96, 192, 240, 480, 600, 1200}) {
      if (scale >= least) return scale;
    }
  }
  const double quarter = 2.5 * std::pow(10, std::floor(std::log10(least)));  // 25, 250 and so on.
  return least > 10 && quarter >= least ? std::min(quarter, round_step(least)) : round_step(least);
}

std::string scale_text(double scale) {
  return scale < 1 ? fmt::format("{:.6g}:1", 1 / scale) : fmt::format("1:{:.8g}", scale);
}

}  // namespace recto
