// The two ways to a task's pixels. Each keeps within the item's memory, reads its sources through
// sources.hpp, and writes its pages with stream_image().
#pragma once

#include <memory>

#include "pipeline/preview/preview.hpp"
#include "pipeline/render/sources.hpp"

namespace recto {

struct Rendered {
  Preview preview;
  std::shared_ptr<const TextureResult> texture;  // Null where nothing was chosen.
  bool may_have_blank_parts = true;
};

// Its steps are called as those of a Work are.
class Renderer {
 public:
  virtual ~Renderer() = default;

  // It has the headers read, and decodes what no GPU will.
  virtual void prepare(WorkContext& context) = 0;
  virtual Rendered render(WorkContext& context, Backend& backend) = 0;
};

// For a task with a placement: one pass from the photo to the page.
[[nodiscard]] std::unique_ptr<Renderer> make_warp_renderer(const RenderTask& task,
                                                           SourceHeaders& headers);
void add_warp_cost(const RenderTask& task, Cost& cost);
void refuse_what_cannot_be_warped(const RenderTask& task);

// For any chart: surveys the sources, chooses between them, and paints texel by texel.
[[nodiscard]] std::unique_ptr<Renderer> make_paint_renderer(const RenderTask& task,
                                                            SourceHeaders& headers);
void add_paint_cost(const RenderTask& task, Cost& cost);

}  // namespace recto
