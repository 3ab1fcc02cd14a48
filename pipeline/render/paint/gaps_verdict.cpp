#include "pipeline/render/paint/gaps_verdict.hpp"

#include <fmt/core.h>

#include "host/geometry/polygon.hpp"

namespace recto {
namespace {

// Shares of the picture's surfaces.
struct Gaps {
  double hidden = 0, unseen = 0, from_behind = 0;
};

// Coloured-in copies and drawings are meant to cover only a part.
bool is_thematic_source(const RenderSource& source) {
  return source.original ||
         (source.viewpoint && source.viewpoint->camera_from_world.row(2).head<3>().isZero(0));
}

bool lies_in_margin(const Texel& probe, const ChartShape& chart) {
  const auto known = chart.known_outlines.find(probe.surface);
  return known != chart.known_outlines.end() &&
         !polygon_contains(known->second, Eigen::Vector2d(probe.column, probe.row));
}

// Takes out the probes that any photo shows, and counts them.
double take_shown(const Painter& painter, bool may_be_hidden, std::vector<int>& probes) {
  if (probes.empty()) return 0;
  TexelSubset subset(painter.survey.probes, probes);
  subset.may_be_hidden = may_be_hidden;
  subset.will_be_sampled = false;
  std::vector<bool> is_shown(painter.survey.probes.size());
  for (int photo = 0; photo < painter.lookup.photo_count(); ++photo) {
    for (const Sight& sight : painter.lookup.project(photo, subset)) is_shown[sight.texel] = true;
  }
  return double(std::erase_if(probes, [&](int probe) { return bool(is_shown[probe]); }));
}

Gaps find_gaps(const Painter& painter, std::span<const Paint> paints) {
  constexpr std::size_t most_tried = 4000;
  const ChartShape& chart = painter.lookup.task().chart;
  const auto is_bare = [](const Paint& paint) { return paint.photo < 0; };
  const std::size_t stride = 1 + std::size_t(std::ranges::count_if(paints, is_bare)) / most_tried;
  const double share = double(stride) / double(paints.size());
  Gaps gaps;
  std::vector<int> bare;
  for (std::size_t i = 0, count = 0; i < paints.size(); ++i) {
    const Texel& probe = painter.survey.probes[i];
    if (!is_bare(paints[i]) || count++ % stride != 0 || lies_in_margin(probe, chart)) continue;
    if (chart.view_direction && !painter.lookup.sheet_sides[probe.sheet].front) {
      gaps.from_behind += share;
    } else {
      bare.push_back(int(i));
    }
  }
  take_shown(painter, true, bare);  // Only a mask can have kept these bare.
  gaps.hidden = share * take_shown(painter, false, bare);
  gaps.unseen = share * double(bare.size());
  return gaps;
}

}  // namespace

std::optional<std::string> gaps_warning(const Painter& painter, std::span<const Paint> paints) {
  // A texture also has the tops and undersides that no elevation shows.
  constexpr double most_in_view = 0.05, most_in_texture = 0.2, most_with_backs = 0.5;
  constexpr double least_named = 0.01;
  const RenderTask& task = painter.lookup.task();
  if (paints.empty() || std::ranges::any_of(task.sources, is_thematic_source)) return std::nullopt;
  const auto [hidden, unseen, from_behind] = find_gaps(painter, paints);
  const double bare = hidden + unseen + from_behind;
  if (hidden + unseen <= (task.chart.view_direction ? most_in_view : most_in_texture) &&
      bare <= most_with_backs) {
    return std::nullopt;
  }
  std::string text = fmt::format("{:.0f}% of it has no texture.", 100 * bare);
  const auto add = [&](double share, const char* cause) {
    if (share >= least_named) text += fmt::format(" {:.0f}% {}", 100 * share, cause);
  };
  add(hidden,
      "is hidden from the photos by the job's surfaces: remove a surface that is not really there, "
      "give a plane its `perimeter` and `hole`s, or add photos from another side.");
  add(unseen,
      "is in none of the photos that are placed on it, or only at a grazing angle: add photos of "
      "that part, or leave it out of the surface.");
  add(from_behind, "shows the back of a surface: check `direction`, `depth` and `surfaces`.");
  return text;
}

}  // namespace recto
