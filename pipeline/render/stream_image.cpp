#include "pipeline/render/stream_image.hpp"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>

#include "pipeline/plan/trace.hpp"

namespace recto {
namespace {

class Piece {
 public:
  Piece(std::span<const Layer> layers, const Rect& largest, PixelFormat format) : layers_(layers) {
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const Rect size = in_samples(largest, layers[i].step);
      buffers_[i] = Image(size.width, size.height, layers.size() == 1 ? format : PixelFormat{1, 1});
    }
  }

  void fill(const Rect& area, const RenderPiece& render) {
    const TraceSpan span("warp");
    area_ = area;
    std::array<MutableImageView, 3> pixels;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const Rect tile = in_samples(area, layers_[i].step);
      rendered_[i] = pixels[i] = buffers_[i].view().crop({0, 0, tile.width, tile.height});
    }
    render(area, std::span(pixels).first(layers_.size()));
  }

  void write_to(ImageWriter& writer, Thumbnail& thumbnail) const {
    const TraceSpan span("encode");
    if (layers_.size() == 1) {
      thumbnail.add(rendered_[0], area_.x, area_.y);
      writer.write(rendered_[0]);
    } else {
      thumbnail.add_planes(rendered_, layers_[1].step, area_.x, area_.y);
      writer.write_planes(rendered_);
    }
  }

 private:
  std::span<const Layer> layers_;
  std::array<Image, 3> buffers_;
  std::array<ImageView, 3> rendered_;
  Rect area_;
};

// An exception must leave neither step unfinished: cancelling one would cut its inner loops short
// without a word. `here` stays on this thread, which may then sleep on a GPU.
void run_together(const std::function<void()>& here, const std::function<void()>& anywhere) {
  std::exception_ptr failures[2];
  const auto guarded = [](const std::function<void()>& step, std::exception_ptr& failure) {
    try {
      step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  tbb::this_task_arena::isolate([&] {
    tbb::task_group group;
    group.run([&] { guarded(anywhere, failures[0]); });
    guarded(here, failures[1]);
    group.wait();
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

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

Thumbnail stream_image(const std::filesystem::path& file, const WriteOptions& image,
                       std::span<const Layer> layers, std::uint64_t piece_bytes,
                       WorkContext& context, const RenderPiece& render) {
  const std::unique_ptr<ImageWriter> writer = create_image(file, image);
  const Rect size = piece_size(image, piece_bytes);
  Thumbnail thumbnail({0, 0, image.width, image.height});
  Piece current(layers, size, image.format);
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
      if (!previous) previous.emplace(layers, size, image.format);
      std::swap(current, *previous);
      run_together(fill, [&] { previous->write_to(*writer, thumbnail); });
    }
    context.set_progress(double(y) / image.height);
  }
  current.write_to(*writer, thumbnail);
  writer->finish();
  ++context.codecs().encoded_by_cpu;
  return thumbnail;
}

}  // namespace recto
