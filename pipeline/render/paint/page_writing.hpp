// Paints a page strip by strip into its files.
#pragma once

#include "pipeline/render/paint/texture_preview.hpp"

namespace recto {

// For the strips and their writers, beside what the threads take.
[[nodiscard]] std::uint64_t page_writing_bytes(const WriteOptions& page);

// With its maps, if the task has them.
void write_page(const Chart& chart, int page, const WriteOptions& options, const Painter& painter,
                TexturePreview& preview, WorkContext& context);

}  // namespace recto
