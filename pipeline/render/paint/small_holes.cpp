#include "pipeline/render/paint/small_holes.hpp"

namespace recto {
namespace {

constexpr double hole_reach_share = 0.03;  // Of the view's longer side.
constexpr float lid_shift_in_reaches = 2, roughness_in_reaches = 0.5F;
constexpr int ways_out[][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                               {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
constexpr int least_rim_probes = 4;  // The other ways may end at the model's outline.

}  // namespace

SmallHoles::SmallHoles(const SiteSurvey& survey, const ChartShape& chart)
    : survey_(survey),
      direction_(chart.view_direction.value().cast<float>()),
      reach_(int(std::ceil(hole_reach_share *
                           double(std::max(survey.probe_grid.rows(), survey.probe_grid.cols()))))),
      reach_length_(float(chart.texel_size * reach_ * survey.stride)) {}

float SmallHoles::roughness() const { return roughness_in_reaches * reach_length_; }

std::optional<Texel> SmallHoles::lid_over(const Texel& texel, RimDepth depth) const {
  const Eigen::ArrayXXi& grid = survey_.probe_grid;
  const Eigen::Array2i start = Eigen::Array2i(texel.column, texel.row) / survey_.stride;
  const auto probe_at = [&](const int* way, int steps) {
    const Eigen::Array2i at = start + steps * Eigen::Array2i(way);
    return (at >= 0).all() && at.x() < grid.rows() && at.y() < grid.cols() ? grid(at.x(), at.y())
                                                                           : -1;
  };
  const auto is_unseen = [&](int probe) { return probe >= 0 && survey_.photos_seeing[probe] == 0; };
  const auto is_own = [&](int probe) { return survey_.probes[probe].surface == texel.surface; };
  std::array<const Texel*, std::size(ways_out)> found{};
  int count = 0;
  for (const auto& way : ways_out) {
    int steps = 1;
    while (steps <= reach_ && is_unseen(probe_at(way, steps))) ++steps;
    const int first = probe_at(way, steps);
    if (steps > reach_ || (first >= 0 && !is_own(first))) return std::nullopt;
    if (first < 0) continue;
    // Photos see a little way into a pit, so its mouth lies further out.
    const int beyond = probe_at(way, 2 * steps + 2);
    found[count++] =
        &survey_.probes[beyond >= 0 && !is_unseen(beyond) && is_own(beyond) ? beyond : first];
  }
  if (count < least_rim_probes) return std::nullopt;

  const std::span<const Texel*> rim(found.data(), count);
  const auto depth_of = [&](const Texel* probe) {
    return direction_.dot(probe->position - texel.position);
  };
  std::ranges::stable_sort(rim, {}, depth_of);
  const Texel* rest = rim[depth == RimDepth::median ? count / 2 : 0];
  if (std::abs(depth_of(rest)) > lid_shift_in_reaches * reach_length_) return std::nullopt;

  Texel lid = texel;
  lid.sheet = rest->sheet;
  // A flat surface is its own lid, and a homography holds only there.
  const Eigen::Vector3f normal = texel.across.cross(texel.down).normalized();
  const auto is_in_plane = [&](const Texel* probe) {
    return std::abs(normal.dot(probe->position - texel.position)) < 1e-3F * reach_length_;
  };
  if (std::ranges::all_of(rim, is_in_plane)) return lid;
  lid.position += depth_of(rest) * direction_;
  const float size = reach_length_ / float(reach_ * survey_.stride);
  for (Eigen::Vector3f* step : {&lid.across, &lid.down})
    *step = (*step - direction_ * direction_.dot(*step)).normalized() * size;
  return lid;
}

}  // namespace recto
