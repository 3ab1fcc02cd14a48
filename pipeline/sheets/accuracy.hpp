// What a sheet says of how far it can be trusted.
#pragma once

#include "pipeline/results/findings.hpp"
#include "pipeline/sheets/drawing.hpp"

namespace recto {

struct SheetAccuracy {
  std::vector<NoteSection> notes;
  std::vector<std::string> warnings;  // For the sheet's item.
  bool is_checked = false;
};

// `found` is what the run found of the image.
[[nodiscard]] SheetAccuracy accuracy_of(const SheetTask& task, const PrintSubject& subject,
                                        const Findings& found, double scale);

}  // namespace recto
