#include "pipeline/render/stream_image.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/run_together.hpp"
#include "pipeline/plan/trace.hpp"

namespace recto {
namespace {

class Piece {
 public:
  explicit Piece(const ImageStream& stream)
      : planes_(stream.has_planes ? 3 : 1), chroma_(stream.image.chroma) {
    for (std::size_t i = 0; i < planes_; ++i) {
      const Rect size = size_in_plane(stream.piece, i);
      buffers_[i] =
          Image(size.width, size.height, planes_ == 1 ? stream.image.format : PixelFormat{1, 1});
    }
  }

  void fill(const Rect& area, const RenderPiece& render) {
    const TraceSpan span("warp");
    area_ = area;
    std::array<MutableImageView, 3> pixels;
    for (std::size_t i = 0; i < planes_; ++i) {
      rendered_[i] = pixels[i] = buffers_[i].view().crop(size_in_plane(area, i));
    }
    render(area, std::span(pixels).first(planes_));
  }

  void write_to(ImageWriter& writer, Thumbnail& thumbnail) const {
    const TraceSpan span("encode");
    if (planes_ == 1) {
      thumbnail.add(rendered_[0], area_.x, area_.y);
      writer.write(rendered_[0]);
    } else {
      thumbnail.add_planes(rendered_, chroma_, area_.x, area_.y);
      writer.write_planes(rendered_);
    }
  }

 private:
  Rect size_in_plane(const Rect& area, std::size_t plane) const {
    return in_samples({0, 0, area.width, area.height}, plane == 0 ? ChromaStep() : chroma_);
  }

  std::size_t planes_;
  ChromaStep chroma_;
  std::array<Image, 3> buffers_;
  std::array<ImageView, 3> rendered_;
  Rect area_;
};

}  // namespace

Rect piece_size(const WriteOptions& image, std::uint64_t bytes) {
  const PieceStep step = piece_step(image.file_format);
  const auto pixels = std::int64_t(bytes / image.format.pixel_bytes());
  const auto whole_steps = [](std::int64_t fitting, int unit, int most) {
    return int(std::min<std::int64_t>(std::max<std::int64_t>(fitting / unit, 1) * unit, most));
  };
  const int height = whole_steps(pixels / image.width, step.height, image.height);
  if (step.width == 0 || pixels / image.width >= height) return {0, 0, image.width, height};
  return {0, 0, whole_steps(pixels / height, step.width, image.width), height};
}

Rect in_samples(const Rect& pixels, ChromaStep step) {
  return {pixels.x / step.x, pixels.y / step.y, (pixels.width + step.x - 1) / step.x,
          (pixels.height + step.y - 1) / step.y};
}

void stream_image(const ImageStream& stream, WorkContext& context, Thumbnail& thumbnail,
                  const RenderPiece& render) {
  const auto& [file, image, size, has_planes, progress] = stream;
  const std::unique_ptr<ImageWriter> writer = create_image(file, image);
  Piece current(stream);
  std::optional<Piece> previous;
  for (int y = 0; y < image.height; y += size.height) {
    for (int x = 0; x < image.width; x += size.width) {
      const Rect area{x, y, std::min(size.width, image.width - x),
                      std::min(size.height, image.height - y)};
      const auto fill = [&] { current.fill(area, render); };
      if (x == 0 && y == 0) {
        fill();
        continue;
      }
      if (!previous) previous.emplace(stream);
      std::swap(current, *previous);
      run_together(fill, [&] { previous->write_to(*writer, thumbnail); });
    }
    context.set_progress(std::lerp(progress[0], progress[1], double(y) / image.height));
  }
  current.write_to(*writer, thumbnail);
  writer->finish();
  ++context.codecs().encoded_by_cpu;
}

}  // namespace recto
