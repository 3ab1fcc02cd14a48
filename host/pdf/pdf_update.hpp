// What Cairo cannot put into a PDF, added as an incremental update (ISO 32000-1, 7.5.6).
#pragma once

#include "host/base/file.hpp"
#include "host/pdf/canvas.hpp"

namespace recto {

// Asks viewers not to scale it in print, and sets its properties, which Cairo 1.16 does not escape.
// The file is Cairo's, with one cross-reference table.
void update_pdf(File& pdf, const PdfProperties& properties);

}  // namespace recto
