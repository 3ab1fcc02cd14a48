#include "pipeline/render/paint/texture_maps.hpp"

#include <cstring>

#include "host/io/image/parallel.hpp"

namespace recto {
namespace {

// From good to bad, in colours that also differ in lightness.
constexpr std::array<Rgb, 4> verdicts{
    {{43, 131, 186}, {171, 221, 164}, {253, 174, 97}, {215, 25, 28}}};

}  // namespace

Image map_of_probes(const TextureTask& task, const SiteSurvey& survey, int page,
                    const std::function<Rgb(std::size_t)>& colour_of) {
  const Rect& size = task.chart.pages[page];
  Image map(parts_needed(size.width, survey.stride), parts_needed(size.height, survey.stride),
            {4, 1});
  std::memset(map.view().data, 0, map.view().stride * map.height());
  for (std::size_t i = 0; i < survey.probes.size(); ++i) {
    const Texel& probe = survey.probes[i];
    if (probe.page != page) continue;
    std::uint8_t* pixel = map.view().at(probe.column / survey.stride, probe.row / survey.stride);
    std::ranges::copy(colour_of(i), pixel);
    pixel[3] = UINT8_MAX;
  }
  return map;
}

Rgb source_colour(int photo) {
  // An odd factor keeps all numbers apart, and this one sets the first few far apart.
  const std::uint32_t mixed = std::uint32_t(photo + 1) * 0x3C9EE3U;
  return {std::uint8_t(mixed >> 16), std::uint8_t(mixed >> 8), std::uint8_t(mixed)};
}

Rgb coverage_colour(int photos_seeing) { return verdicts[3 - std::min(photos_seeing, 3)]; }

Rgb resolution_colour(const Paint& paint, double texel_size) {
  if (paint.photo < 0) return source_colour(-1);
  const double texels = paint.resolution / texel_size;
  return verdicts[(texels > 1.5) + (texels > 3) + (texels > 6)];
}

Image coverage_map(const TextureTask& task, const SiteSurvey& survey, int page) {
  return map_of_probes(task, survey, page, [&](std::size_t probe) {
    return coverage_colour(survey.photos_seeing[probe]);
  });
}

Image resolution_map(const TextureTask& task, const SiteSurvey& survey,
                     std::span<const Paint> paints, int page) {
  return map_of_probes(task, survey, page, [&](std::size_t probe) {
    return resolution_colour(paints[probe], task.chart.texel_size);
  });
}

}  // namespace recto
