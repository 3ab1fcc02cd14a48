#include "host/markers/timing/faint_drops.hpp"

#include <algorithm>

namespace recto {
namespace {

struct LagStep {
  double time = 0, frames = 0;
  double gain = 0;  // Of chi-squared.
};

// The lag's best step upwards, if it is proven and fits better than a drift.
LagStep step_of_film(int film, std::span<const PairReadings> pairs) {
  constexpr double least_frames = 0.3, least_standard_errors = 6, least_lead = 10;
  std::vector<LagReading> readings;
  double score = 0, weight = 0, doubts = 0, mean_time = 0;
  for (const PairReadings& pair : pairs) {
    if (pair.first != film && pair.second != film) continue;
    for (LagReading reading : pair.readings) {
      if (pair.first == film) reading.score = -reading.score;
      readings.push_back(reading);
      score += reading.score, weight += reading.weight, mean_time += reading.weight * reading.time;
      doubts += reading.weight * pair.doubt_frames;
    }
  }
  std::ranges::stable_sort(readings, {}, &LagReading::time);
  LagStep best;
  double early_score = 0, early_weight = 0, drift_score = 0, drift_weight = 0;
  for (std::size_t at = 0; at < readings.size(); ++at) {
    const LagReading& reading = readings[at];
    const double place = reading.time - mean_time / weight;
    drift_score += place * reading.score, drift_weight += place * place * reading.weight;
    early_score += reading.score, early_weight += reading.weight;
    const double late_weight = weight - early_weight;
    if (at + 1 == readings.size() || !(std::min(early_weight, late_weight) > 1)) continue;
    const double frames = (score - early_score) / late_weight - early_score / early_weight;
    const double gain = frames * frames * early_weight * late_weight / weight;
    if (gain > best.gain) best = {(reading.time + readings[at + 1].time) / 2, frames, gain};
  }
  if (best.frames < least_frames) return {};
  const double sigma = std::hypot(best.frames / std::sqrt(best.gain), 2 * doubts / weight);
  const bool is_proven = best.frames > least_standard_errors * sigma &&
                         best.gain > drift_score * drift_score / drift_weight + least_lead;
  return is_proven ? best : LagStep{};
}

}  // namespace

std::optional<FaintDrop> find_faint_drop(std::span<const CameraFilm> films,
                                         std::span<const PairReadings> pairs) {
  std::vector<LagStep> steps;
  for (int film = 0; film < std::ssize(films); ++film) steps.push_back(step_of_film(film, pairs));
  const auto clearest = std::ranges::max_element(steps, {}, &LagStep::gain);
  if (clearest->gain == 0) return std::nullopt;
  const int film = int(clearest - steps.begin());
  const CameraClock& clock = films[film].clock();
  const auto frame = clock.frame_of(std::int64_t(std::ceil(clock.tick_at(clearest->time))));
  if (!frame) return std::nullopt;
  const std::int64_t count = std::max(std::llround(clearest->frames / clock.period()), 1LL);
  return FaintDrop{film, *frame, count, clearest->time, clearest->frames};
}

double step_left_by(const FaintDrop& drop, std::span<const PairReadings> pairs) {
  std::array<double, 2> scores{}, weights{};
  for (const PairReadings& pair : pairs) {
    if (pair.first != drop.film && pair.second != drop.film) continue;
    for (const LagReading& reading : pair.readings) {
      const bool is_later = reading.time > drop.time;
      scores[is_later] += pair.first == drop.film ? -reading.score : reading.score;
      weights[is_later] += reading.weight;
    }
  }
  return scores[1] / weights[1] - scores[0] / weights[0];
}

}  // namespace recto
