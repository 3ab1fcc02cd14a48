// Renders an image piece by piece into its file. One piece is encoded while the next is rendered.
#pragma once

#include <cstdint>
#include <span>

#include "host/io/image/image_writer.hpp"
#include "pipeline/preview/thumbnail.hpp"
#include "pipeline/render/layer.hpp"

namespace recto {

// Two pieces are alive at once, and the writer takes twice another.
inline constexpr int pieces_of_memory = 4;

// The largest piece within `bytes` that the format takes, or else its smallest.
[[nodiscard]] Rect piece_size(const WriteOptions& image, std::uint64_t bytes);

// Fills each layer's samples for an area of the image, on the thread that called stream_image().
using RenderPiece = std::function<void(const Rect& area, std::span<const MutableImageView> pixels)>;

// `layers` is one layer of all channels, or Y, Cb and Cr.
Thumbnail stream_image(const std::filesystem::path& file, const WriteOptions& image,
                       std::span<const Layer> layers, std::uint64_t piece_bytes,
                       WorkContext& context, const RenderPiece& render);

}  // namespace recto
