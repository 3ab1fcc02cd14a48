// Renders an image piece by piece into its file. One piece is encoded while the next is rendered.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "host/io/image/image_writer.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/preview/thumbnail.hpp"

namespace recto {

// Two pieces are alive at once, and the writer takes twice another.
inline constexpr int pieces_of_memory = 4;

// The largest piece within `bytes` that the format takes, or else its smallest.
[[nodiscard]] Rect piece_size(const WriteOptions& image, std::uint64_t bytes);

// The samples of a plane with this step that stand for these pixels.
[[nodiscard]] Rect in_samples(const Rect& pixels, ChromaStep step);

struct ImageStream {
  std::filesystem::path file;
  const WriteOptions& image;
  Rect piece;                            // The size of the largest.
  bool has_planes = false;               // Y, Cb and Cr, in place of one plane of all channels.
  std::array<double, 2> progress{0, 1};  // The item's, before and after.
};

// Fills each plane's samples for an area of the image, on the thread that called stream_image().
// The areas come in reading order.
using RenderPiece = std::function<void(const Rect& area, std::span<const MutableImageView> pixels)>;

// The thumbnail gets every piece.
void stream_image(const ImageStream& stream, WorkContext& context, Thumbnail& thumbnail,
                  const RenderPiece& render);

}  // namespace recto
