#include "host/radiometry/gains.hpp"

#include <cmath>
#include <map>

#include "host/geometry/statistics.hpp"
#include "host/radiometry/conjugate_gradients.hpp"

namespace recto {
namespace {

// Darker values are mostly noise, and brighter ones are partly clipped.
constexpr float darkest_useful = 0.03F, brightest_useful = 0.94F;
// The prior that every gain is 1 weighs as much as this many sites.
constexpr double prior_sites = 0.01;

using LogRatios = std::map<std::pair<int, int>, std::vector<double>>;

LogRatios ratios_in_overlaps(std::span<const Site> sites, int colour) {
  const auto is_useful = [&](const SiteView& view) {
    return view.is_whole && view.colour[colour] > darkest_useful &&
           view.colour[colour] < brightest_useful;
  };
  LogRatios ratios;
  for (const Site& site : sites) {
    throw_if_stopped();
    for (const SiteView& a : site.views()) {
      for (const SiteView& b : site.views()) {
        if (a.photo >= b.photo || !is_useful(a) || !is_useful(b)) continue;
        ratios[{a.photo, b.photo}].push_back(std::log(b.colour[colour] / a.colour[colour]));
      }
    }
  }
  return ratios;
}

struct Overlap {
  int a, b;
  double weight;
};

// The median of each pair ignores passers-by and moving shadows. The equations are never formed as
// a matrix, which would grow with the square of the photos.
Eigen::ArrayXd log_gains(const LogRatios& ratios, int photo_count, std::optional<int> reference) {
  Eigen::ArrayXd diagonal = Eigen::ArrayXd::Constant(photo_count, prior_sites);
  Eigen::ArrayXd right = Eigen::ArrayXd::Zero(photo_count);
  std::vector<Overlap> overlaps;
  for (const auto& [pair, values] : ratios) {
    const auto [a, b] = pair;
    const double weight = double(values.size()), weighted_ratio = weight * lower_median(values);
    overlaps.push_back({a, b, weight});
    diagonal[a] += weight;
    diagonal[b] += weight;
    right[a] += weighted_ratio;
    right[b] -= weighted_ratio;
  }
  if (reference) diagonal[*reference] += 1e9;
  // Scaled to a diagonal of ones, they take few steps.
  const Eigen::ArrayXd scale = diagonal.sqrt().inverse();
  for (auto& [a, b, weight] : overlaps) weight *= scale[a] * scale[b];
  const auto times = [&](const Eigen::ArrayXd& logs) {
    Eigen::ArrayXd product = logs;
    for (const auto& [a, b, weight] : overlaps) {
      product[a] -= weight * logs[b];
      product[b] -= weight * logs[a];
    }
    return product;
  };
  return scale *
         conjugate_gradients<Eigen::ArrayXd>(times, scale * right, 1e-28, 100 + 10 * photo_count);
}

}  // namespace

std::vector<Eigen::Array3f> solve_gains(std::span<const Site> sites, int photo_count,
                                        std::optional<int> reference) {
  std::vector<Eigen::Array3f> gains(photo_count);
  for (int colour = 0; colour < 3 && photo_count > 0; ++colour) {
    const Eigen::ArrayXd logs =
        log_gains(ratios_in_overlaps(sites, colour), photo_count, reference);
    for (int photo = 0; photo < photo_count; ++photo) {
      gains[photo][colour] = float(std::exp(logs[photo]));
    }
  }
  return gains;
}

}  // namespace recto
