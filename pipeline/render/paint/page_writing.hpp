// Paints a page strip by strip into its files.
#pragma once

#include <functional>

#include "host/io/image/image_writer.hpp"
#include "pipeline/render/paint/painter.hpp"
#include "pipeline/render/paint/texture_preview.hpp"

namespace recto {

// It holds the most colours and bits that any source has, as far as the format can.
[[nodiscard]] PixelFormat page_format(const TextureTask& task);

[[nodiscard]] WriteOptions page_options(const TextureTask& task, int page);

// For the strips and their writers, beside what the threads take.
[[nodiscard]] std::uint64_t page_writing_bytes(const WriteOptions& page);

struct PageFiles {
  WriteOptions options;
  std::filesystem::path image;
  std::optional<std::filesystem::path> source_map;  // A TIFF beside a TIFF, and otherwise a PNG.
  TexturePreview* preview = nullptr;
};

// `on_progress` gets the share of the page that is done.
void write_page(const Chart& chart, int page, const Painter& painter, const PageFiles& files,
                const std::function<void(double)>& on_progress);

}  // namespace recto
