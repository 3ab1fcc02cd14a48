#include "host/geometry/plane_fitting.hpp"

#include "host/geometry/plane_screening.hpp"

namespace recto {

PlaneFit fit_with_known_lens(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                             double usual_noise_px) {
  return fit_screened(matches, find_blunders(matches, lens, {.noise_px = usual_noise_px}), lens);
}

std::vector<PlaneFit> fit_with_unknown_lens(const LensGroup& group, LensPolicy policy,
                                            const std::unordered_set<int>& withheld_points) {
  const auto marks_of = [&](std::size_t i) {
    return std::vector(group.views[i].begin(), group.views[i].end());
  };
  const std::vector<ScreenedView> views = screen_with_unknown_lens(
      {group.views.size(), marks_of, group.width_px, group.height_px}, policy, withheld_points);
  std::vector<PlaneFit> fits(views.size());
  for (std::size_t i = 0; i < fits.size(); ++i)
    fits[i] = fit_screened(group.views[i], views[i].blunders, *views[i].lens);
  return fits;
}

}  // namespace recto
