#include "host/markers/timing/moment_costs.hpp"

#include <algorithm>

namespace recto {

MomentCosts::MomentCosts(CameraFilm& film, std::vector<CameraFilm*> witnesses)
    : film_(&film), witnesses_(std::move(witnesses)), noise_px_(film.noise_px()) {
  for (const CameraFilm* witness : witnesses_) {
    fundamentals_.push_back(film.fundamental_to(*witness));
    noise_px_ = std::max(noise_px_, witness->noise_px());
  }
}

MomentCosts::Probe MomentCosts::probe(std::int64_t frame) const {
  constexpr std::size_t followed_dots = 64;
  return {frame, fastest_of(film_->some_rays_at(film_->clock().tick_of(frame), followed_dots)),
          std::vector<Probe::OfWitness>(witnesses_.size())};
}

MomentCosts::Probe::Cells MomentCosts::cells_at(const Probe& probe, std::size_t witness,
                                                std::int64_t tick, float aside_px) const {
  using Row = Eigen::Array<float, cells_per_tick, 1>;
  // A little more than half a cell, so that speed costs nothing in the right one.
  constexpr float slack_ticks = 0.7F / cells_per_tick;
  const float farthest_px = is_labelled() ? 500 : 20;
  const Row parts = Row::LinSpaced(0, cells_per_tick - 1) / cells_per_tick - 0.5F;
  const std::vector<MovingRay>& rays = witnesses_[witness]->rays_at(tick);
  std::array<Row, most_fastest_rays> logs;
  const auto floor_px = float(std::max(noise_px_ / 2, 0.1));
  int count = 0;
  for (const MovingRay& seed : probe.seeds) {
    const std::span<const MovingRay> namesakes = namesakes_of(seed, rays);
    if (namesakes.empty()) continue;
    const LineOfRay line(fundamentals_[witness], seed, namesakes[0].pixel_area);
    Row least_px = Row::Constant(farthest_px);
    for (const MovingRay& ray : namesakes) {
      const float miss_px = line.miss_px(ray) - aside_px, slope_px = line.normal.dot(ray.velocity);
      if (std::abs(miss_px) > farthest_px + std::abs(slope_px)) continue;
      const Row misses_px =
          miss_px + parts * (slope_px + parts * (line.normal.dot(ray.acceleration) / 2));
      least_px = least_px.min(misses_px.abs() - slack_ticks * std::abs(slope_px));
    }
    logs[count++] = (least_px.max(0.F) + floor_px).log();
  }
  // A wrong view counts as no more than e times the mean.
  Row mean = Row::Constant(HUGE_VALF);
  for (int round = 0; round < 3 && count > 0; ++round) {
    Row sum = Row::Zero();
    for (const Row& own : std::span(logs).first(count)) sum += own.min(mean + 1);
    mean = sum / float(count);
  }
  Probe::Cells cells;
  Row::Map(cells.data()) = count > 0 ? mean : Row::Constant(NAN).eval();
  return cells;
}

double MomentCosts::cost(Probe& probe, double time) const {
  double sum = 0, count = 0;
  for (std::size_t witness = 0; witness < witnesses_.size(); ++witness) {
    const CameraClock& clock = witnesses_[witness]->clock();
    const double place = clock.tick_at(time) + 0.5 + 0.5 / cells_per_tick,
                 whole = std::floor(place);
    const auto tick = std::int64_t(whole);
    Probe::OfWitness& known = probe.witnesses[witness];
    if (tick != known.last_tick) {
      if (!clock.frame_of(tick)) continue;
      const auto [entry, is_new] = known.by_tick.try_emplace(tick);
      if (is_new) entry->second = cells_at(probe, witness, tick, 0);
      known.last_tick = tick, known.last = entry->second;
    }
    const float own =
        known.last[std::min(int((place - whole) * cells_per_tick), cells_per_tick - 1)];
    if (!std::isnan(own)) sum += own, ++count;
  }
  return count > 0 ? sum / count : NAN;
}

double MomentCosts::chance_cost(const Probe& probe, double time) const {
  if (is_labelled()) return 0;
  double sum = 0, count = 0;
  for (std::size_t witness = 0; witness < witnesses_.size(); ++witness) {
    const std::int64_t tick = std::llround(witnesses_[witness]->clock().tick_at(time));
    for (const float aside_px : {-12.F, -7.F, 7.F, 12.F}) {
      for (const float own : cells_at(probe, witness, tick, aside_px)) {
        if (!std::isnan(own)) sum += own, ++count;
      }
    }
  }
  return count > 0 ? sum / count : NAN;
}

double MomentCosts::briskness(const Probe& probe) const {
  if (probe.seeds.empty()) return 0;
  const double speed_px = std::sqrt(probe.seeds[probe.seeds.size() / 2].squared_speed_px());
  return std::clamp(speed_px / noise_px_ - 0.4, 0.1, 1.0);
}

double MomentCosts::scatter(double seeds) const {
  // Witnesses share the seeds' noise.
  return (is_labelled() ? 0.55 : 0.7) /
         std::sqrt(std::max(seeds, 1.0) * (1 + double(witnesses_.size())) / 2);
}

}  // namespace recto
