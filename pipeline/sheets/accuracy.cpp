#include "pipeline/sheets/accuracy.hpp"

#include <fmt/core.h>

#include "host/base/length_text.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"

namespace recto {

SheetAccuracy accuracy_of(const SheetTask& task, const PrintSubject& subject, const Findings& found,
                          double scale) {
  const auto in_words = [&](double mm) {
    return length_in_words(mm / (1000 * metres_per_unit(task.units).value()),
                           unit_symbol(task.units));
  };
  const double pixel_mm = subject.pixel_mm.maxCoeff();
  SheetAccuracy accuracy{.is_checked =
                             subject.error_mm > 0 && !found.summary.starts_with("unchecked")};
  std::string text = "No error can be stated.";
  if (subject.error_mm > 0) {
    text = fmt::format("Stated error {} (RMS), or {} on paper.", in_words(subject.error_mm),
                       length_in_words(subject.error_mm / scale, "mm"));
  }
  text += subject.check_mm > 0
              ? fmt::format("\nCheck points are {} off (RMS).", in_words(subject.check_mm))
              : "\nIt has no check points.";
  text +=
      fmt::format("\nA pixel is {}, from {}", in_words(pixel_mm), counted(subject.photos, "photo"));
  if (subject.resolved_mm > 1.2 * pixel_mm)
    text += fmt::format(" with a resolution of {}", in_words(subject.resolved_mm));
  accuracy.notes.push_back({"ACCURACY", text + '.'});

  std::vector<std::string> cautions;
  if (!accuracy.is_checked)
    cautions.emplace_back(
        "Unchecked: nothing has tested this image, so its true error is unknown.");
  if (!found.warnings.empty()) {
    cautions.push_back(
        fmt::format("The image has {} in its report, so its true error may be larger.",
                    counted(found.warnings.size(), "warning")));
    accuracy.warnings.push_back(
        fmt::format("its image \"{}\" has warnings, and the sheet says so.", task.image));
  }
  if (subject.finest_scale() > scale * (1 + 1e-9)) {
    const std::string finding =
        fmt::format("{} is finer than the {} supports. The image is fit for {}.", scale_text(scale),
                    subject.error_mm > subject.resolved_mm ? "stated error" : "resolution",
                    scale_text(usual_scale(subject.finest_scale(), subject.is_imperial)));
    cautions.push_back("The scale " + finding);
    accuracy.warnings.push_back("the scale " + finding);
  }
  if (!cautions.empty()) accuracy.notes.push_back({"CAUTION", lines_of(cautions), true});
  return accuracy;
}

}  // namespace recto
