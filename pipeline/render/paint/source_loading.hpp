// Decoding a source's pixels, with its mask as their alpha, and drawing its depth map.
#pragma once

#include "host/io/image/paged_image.hpp"
#include "host/radiometry/black_border.hpp"
#include "host/radiometry/markings.hpp"
#include "host/surface/depth_map.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/render/sources.hpp"

namespace recto {

struct LoadedSource {
  PagedImage pixels;  // In the photo's stored grid, and in the task's colour profile.
  BlackBorder border;
  Markings markings;  // Of a coloured-in copy.
  std::optional<DepthFrame> depth_frame;
  PagedImage depth_map;
  CodecCounts codecs;
};

using LoadedSources = std::vector<std::shared_ptr<LoadedSource>>;

struct SourceBytes {
  std::uint64_t held;     // For as long as it stays in memory.
  std::uint64_t loading;  // Beside that.
};
[[nodiscard]] SourceBytes bytes_of(const RenderSource& source);

// From the top, in the photo's stored grid and its own colours, with any mask as their alpha.
using VisitBand = std::function<void(int top, ImageView rows)>;
void read_masked_bands(const RenderSource& source, const std::filesystem::path& scratch_folder,
                       const VisitBand& visit);

// With `pages`, the result waits there and not in memory.
[[nodiscard]] LoadedSource load_source(const RenderSource& source, const RenderTask& task,
                                       const SourceHeaders& headers, const WorkContext& context,
                                       PageFile* pages);

// Of all that load_source() reads. It means something only while the task exists.
[[nodiscard]] std::uint64_t loading_key(const RenderSource& source, const RenderTask& task,
                                        const SourceHeaders& headers);

}  // namespace recto
