#include "host/markers/timing/clock_adjustment.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace recto {
namespace {

// What a reading's lag gains from each unknown that it depends on.
struct LagGradient {
  std::array<std::pair<int, double>, 2 * clock_term_count> all;
  std::size_t count = 0;

  auto begin() const { return all.begin(); }
  auto end() const { return all.begin() + count; }
};

}  // namespace

ClockCorrections adjust_clocks(std::span<const CameraFilm> films,
                               std::span<const PairReadings> pairs,
                               std::span<const int> free_terms) {
  constexpr int stretches = 12;
  // What a clock of which nothing is known may be off by.
  constexpr double prior_frames = 100;
  // Robust weights overstate what a reading knows by about this much.
  constexpr double overstatement = 1.3;
  std::vector<int> starts{0};
  for (const int terms : free_terms) starts.push_back(starts.back() + terms);
  const int size = starts.back();
  const auto gradient_of = [&](const PairReadings& pair, const LagReading& reading) {
    LagGradient gradient;
    for (const auto& [film, sign] : {std::pair(pair.first, -1), {pair.second, 1}}) {
      const CameraClock& clock = films[film].clock();
      const ClockTerms basis = clock.basis(clock.tick_at(reading.time));
      for (int term = 0; term < free_terms[film]; ++term) {
        gradient.all[gradient.count++] = {starts[film] + term, sign * basis[term]};
      }
    }
    return gradient;
  };

  const Eigen::MatrixXd prior =
      Eigen::MatrixXd::Identity(size, size) / (prior_frames * prior_frames);
  Eigen::MatrixXd normal = prior, scatter = prior, doubts = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd scores = Eigen::VectorXd::Zero(size);
  std::vector<double> times;
  for (const PairReadings& pair : pairs) {
    double weights = 0;
    for (const LagReading& reading : pair.readings) weights += reading.weight;
    const double doubt = pair.doubt_frames * pair.doubt_frames * weights;
    for (const LagReading& reading : pair.readings) {
      times.push_back(reading.time);
      const LagGradient gradient = gradient_of(pair, reading);
      for (const auto& [row, by_row] : gradient) {
        scores[row] += by_row * reading.score;
        for (const auto& [column, by_column] : gradient) {
          normal(row, column) += by_row * by_column * reading.weight;
          scatter(row, column) += by_row * by_column * reading.variance;
          doubts(row, column) += by_row * by_column * reading.weight * doubt;
        }
      }
    }
  }
  const Eigen::MatrixXd inverse = normal.ldlt().solve(Eigen::MatrixXd::Identity(size, size));
  const Eigen::VectorXd changes = inverse * scores;

  std::ranges::sort(times);
  Eigen::MatrixXd by_stretch = Eigen::MatrixXd::Zero(size, stretches);
  for (const PairReadings& pair : pairs) {
    for (const LagReading& reading : pair.readings) {
      const LagGradient gradient = gradient_of(pair, reading);
      double left = reading.score;
      for (const auto& [row, by_row] : gradient) left -= reading.weight * by_row * changes[row];
      const auto stretch = (std::ranges::lower_bound(times, reading.time) - times.begin()) *
                           stretches / std::ssize(times);
      for (const auto& [row, by_row] : gradient) by_stretch(row, stretch) += by_row * left;
    }
  }

  ClockCorrections found{std::vector<ClockTerms>(films.size()),
                         std::vector<ClockTerms>(films.size())};
  for (std::size_t film = 0; film < films.size(); ++film) {
    for (int term = 0; term < free_terms[film]; ++term) {
      const Eigen::VectorXd effect = inverse.col(starts[film] + term);
      const double variance =
          std::max(effect.dot(scatter * effect), (by_stretch.transpose() * effect).squaredNorm());
      found.changes[film][term] = changes[starts[film] + term];
      found.sigmas[film][term] =
          std::sqrt(overstatement * overstatement * variance + effect.dot(doubts * effect));
    }
  }
  return found;
}

}  // namespace recto
