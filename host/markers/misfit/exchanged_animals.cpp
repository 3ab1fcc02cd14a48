#include "host/markers/misfit/exchanged_animals.hpp"

#include <algorithm>

namespace recto {
namespace {

// One animal's rays, numbered by their parts.
RayView animal_in(const RayView& view, std::uint32_t animal, std::uint32_t parts) {
  RayView rays;
  for (const ViewRay& ray : view) {
    if (ray.marker / parts == animal) rays.emplace_back(ray).marker %= parts;
  }
  return rays;
}

// The runs of anchors in which `crossed` is clearly less than `given`, by a cumulative sum.
AnimalExchange gather_exchange(const ViewPair& pair, const LogResiduals& given,
                               const LogResiduals& crossed) {
  constexpr double least_gain = 3, most_evidence = 2, enough_evidence = 5;
  const std::vector<std::int64_t>& frames = pair.footage().anchors;
  const double plausible = std::log(pair.plausible_px());
  AnimalExchange exchange;
  LogResiduals before, after;
  double sum = 0, peak = 0, seen = 0;
  std::size_t first = 0, last = 0;
  const auto close_run = [&] {
    if (peak >= enough_evidence) {
      exchange.stretches.push_back({frames[first], frames[last]});
      for (std::size_t at = first; at <= last; ++at) {
        if (std::isnan(given[at] + crossed[at])) continue;
        before.push_back(given[at]), after.push_back(crossed[at]);
      }
    }
    sum = peak = 0;
  };
  for (std::size_t at = 0; at < frames.size(); ++at) {
    if (std::isnan(given[at] + crossed[at])) continue;
    ++seen;
    const double least =
        std::max(crossed[at] + std::log(least_gain), std::log(harmless_residual_px));
    const double evidence = crossed[at] < plausible ? given[at] - least : -most_evidence;
    if (sum == 0) first = at;
    sum += std::clamp(evidence, -most_evidence, most_evidence);
    if (sum > peak) peak = sum, last = at;
    if (sum <= 0 || sum < peak - 2 * enough_evidence) close_run();
  }
  close_run();
  exchange.share = double(before.size()) / std::max(seen, 1.0);
  exchange.given_px = typical_px(before), exchange.mended_px = typical_px(after);
  return exchange;
}

}  // namespace

std::optional<AnimalExchange> find_exchanged_animals(const ViewPair& pair) {
  const Footage& footage = pair.footage();
  const int animals = int(footage.animals.size());
  std::vector<std::vector<LogResiduals>> residuals(animals, std::vector<LogResiduals>(animals));
  for (std::size_t anchor = 0; anchor < pair.anchor_count() && animals > 1; ++anchor) {
    std::vector<RayView> in_second;
    for (int other = 0; other < animals; ++other) {
      in_second.push_back(animal_in(pair.second.at_anchor(anchor), other, footage.parts));
    }
    for (int one = 0; one < animals; ++one) {
      const RayView in_first = animal_in(pair.first.at_anchor(anchor), one, footage.parts);
      for (int other = 0; other < animals; ++other) {
        residuals[one][other].push_back(pair.log_residual(in_first, in_second[other]));
      }
    }
  }
  std::optional<AnimalExchange> longest;
  for (int one = 0; one < animals; ++one) {
    for (int other = 0; other < animals; ++other) {
      if (other == one) continue;
      AnimalExchange exchange = gather_exchange(pair, residuals[one][one], residuals[one][other]);
      exchange.in_first = one, exchange.in_second = other;
      if (exchange.share > (longest ? longest->share : 0)) longest = std::move(exchange);
    }
  }
  return longest;
}

}  // namespace recto
