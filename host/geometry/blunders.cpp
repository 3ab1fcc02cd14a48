#include "host/geometry/blunders.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <set>

#include "host/geometry/consensus.hpp"

namespace recto {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double prior_redundancy = 2;  // The weight of the usual noise, as that of one more mark.
constexpr double least_blunder = 4;     // Times the usual noise.
constexpr double least_blunder_ratio = 6;  // Times the others' noise: relief has long tails.
// A wildly mistyped coordinate lies so far out that, to first order, any mark would suit it.
constexpr double most_error_growth = 30;
constexpr double false_alarm_chance = 1e-3;
constexpr double decisive_odds = 10;
constexpr int most_marks_for_exchanges = 7;  // With more, the search finds both marks by itself.
// Beyond it a third of the rest come in at each fit, or the time would grow with the marks' square.
constexpr int most_marks_one_by_one = 16;
constexpr int most_samples = 250;
constexpr int most_marks_searched = 200;  // Of more, a sample says where to begin.

// One explanation of the marks: these are wrong, and the rest fit so well.
struct Hypothesis {
  std::vector<int> wrong;
  double redundancy = 0;
  double cost_px2 = unbounded;
  std::shared_ptr<const Fit> fit;

  double noise_px() const { return std::sqrt(cost_px2 / redundancy); }
  bool is_rivalled_by(const Hypothesis& other) const {
    return other.wrong.size() == wrong.size() &&
           redundancy / 2 * std::log(other.cost_px2 / cost_px2) < std::log(decisive_odds);
  }
};

// The marks that agree best with some camera: just enough of them to outvote the rest.
struct Majority {
  double within_px = 0;
  std::vector<int> outside;
};

class BlunderSearch {
 public:
  BlunderSearch(PhotoModel::Marks matches, const PhotoModel& model)
      : matches_(matches), count_(static_cast<int>(matches.size())), model_(model) {}

  Blunders run();

 private:
  Hypothesis fit(PhotoModel::Marks kept, std::vector<int> wrong) const;
  Hypothesis fit_without(const std::vector<int>& wrong) const;
  double misfit_px(const Hypothesis& hypothesis, int mark, bool is_in_fit) const;
  bool is_clean(const Hypothesis& whole) const;
  // The fewest marks that check each other.
  int fewest_checked() const { return std::max(model_.fewest_marks, model_.unknowns / 2 + 1); }
  int majority_size() const { return std::max(fewest_checked(), count_ / 2 + 2); }
  Majority nearest_majority(const Camera& camera) const;
  std::vector<int> concentrate(std::vector<int> outside) const;
  double limit_px(const Hypothesis& hypothesis) const;
  std::vector<int> seed_from_sample() const;
  std::vector<std::vector<int>> seeds() const;
  void grow(std::vector<int> outside);
  Hypothesis choose(Hypothesis whole);
  std::vector<Hypothesis> convincing_exchanges(const Hypothesis& whole) const;

  PhotoModel::Marks matches_;
  int count_;
  const PhotoModel& model_;
  std::set<std::vector<int>> visited_;
  std::vector<Hypothesis> candidates_;  // Each leaves out only marks that are far off.
};

Hypothesis BlunderSearch::fit(PhotoModel::Marks kept, std::vector<int> wrong) const {
  Hypothesis hypothesis{std::move(wrong), 2.0 * kept.size() - model_.unknowns + prior_redundancy};
  if (std::optional<Fit> found = model_.fit(kept)) {
    hypothesis.fit = std::make_shared<const Fit>(std::move(*found));
    hypothesis.cost_px2 =
        hypothesis.fit->cost_px2 + prior_redundancy * std::pow(model_.usual_noise_px, 2);
  }
  return hypothesis;
}

Hypothesis BlunderSearch::fit_without(const std::vector<int>& wrong) const {
  return fit(matches_without(matches_, wrong), wrong);
}

// The root of what the mark adds to the cost: its residual, scaled by how well the others place it.
double BlunderSearch::misfit_px(const Hypothesis& hypothesis, int mark, bool is_in_fit) const {
  const Prediction at = hypothesis.fit->cameras[0].predict(matches_[mark].in_world);
  if (!at.point.in_front) return unbounded;
  Eigen::Matrix2d leverage = at.cofactor;
  for (int term = 0; term < lens_term_count; ++term) {
    const auto column = LensVector::Map(&hypothesis.fit->cofactor(0, term));
    if (column[term] == 0) continue;
    const Eigen::Vector2d weighted = at.px_by_lens.lazyProduct(column);
    leverage += weighted * at.px_by_lens.col(term).transpose();
  }
  const Eigen::Matrix2d spread =
      (1 + 1e-9) * Eigen::Matrix2d::Identity() + (is_in_fit ? -1 : 1) * leverage;
  const Eigen::Vector2d residual = at.point.px - matches_[mark].in_photo;
  const double misfit = std::sqrt(residual.dot(spread.inverse() * residual));
  return std::isnan(misfit) ? unbounded : std::max(misfit, residual.norm() / most_error_growth);
}

bool BlunderSearch::is_clean(const Hypothesis& whole) const {
  if (!whole.fit) return false;
  // A lens bent far beyond the usual may be hiding a mistake.
  const double far_px = least_blunder * model_.usual_noise_px;
  if (whole.fit->cost_px2 - whole.fit->squared_error_px2 > far_px * far_px) return false;
  for (int mark = 0; mark < count_; ++mark) {
    if (misfit_px(whole, mark, true) > far_px) return false;
  }
  return true;
}

Majority BlunderSearch::nearest_majority(const Camera& camera) const {
  std::vector<std::pair<double, int>> errors;
  for (int i = 0; i < count_; ++i) {
    errors.emplace_back(residual_px(camera, matches_[i].in_world, matches_[i].in_photo).norm(), i);
  }
  const auto last = errors.begin() + majority_size() - 1;
  std::nth_element(errors.begin(), last, errors.end());
  Majority majority{last->first};
  for (auto error = last + 1; error != errors.end(); ++error)
    majority.outside.push_back(error->second);
  std::ranges::sort(majority.outside);
  return majority;
}

// A sample knows nothing of the lens, so its majority may hold mistakes as small as the
// distortion. Refitting drives those out (Rousseeuw's concentration step).
std::vector<int> BlunderSearch::concentrate(std::vector<int> outside) const {
  for (int step = 0; step < 4; ++step) {
    const Hypothesis hypothesis = fit_without(outside);
    if (!hypothesis.fit) break;
    std::vector<int> next = nearest_majority(hypothesis.fit->cameras[0].camera).outside;
    if (next == outside) break;
    outside = std::move(next);
  }
  return outside;
}

double BlunderSearch::limit_px(const Hypothesis& hypothesis) const {
  return std::max(least_blunder * model_.usual_noise_px,
                  least_blunder_ratio * hypothesis.noise_px());
}

// The marks that are not plainly good by the fit of a sample.
std::vector<int> BlunderSearch::seed_from_sample() const {
  const auto sample = picked(matches_, index_subsets(count_, most_marks_searched, 1)[0]);
  const Hypothesis sampled =
      fit(matches_without(sample, find_blunders(sample, model_).left_out), {});
  std::vector<int> outside;
  for (int mark = 0; sampled.fit && mark < count_; ++mark) {
    if (misfit_px(sampled, mark, false) > limit_px(sampled) / 2) outside.push_back(mark);
  }
  return outside;
}

// Majorities to grow from, each given by the marks that it lacks.
std::vector<std::vector<int>> BlunderSearch::seeds() const {
  if (count_ <= majority_size()) return {};
  if (count_ > most_marks_searched) {
    if (std::vector<int> seed = seed_from_sample(); !seed.empty()) return {std::move(seed)};
  }
  if (count_ <= 8) return index_subsets(count_, count_ - majority_size(), 100);

  std::set<std::vector<int>> tried;
  const auto ranked = consensus<Majority>(
      {count_, model_.sample_size, most_samples, most_samples},
      [&](const std::vector<int>& sample) {
        std::vector<Majority> majorities;
        for (const Camera& camera : model_.solve(picked(matches_, sample)))
          majorities.push_back(nearest_majority(camera));
        return majorities;
      },
      [](const Majority& majority) { return majority.within_px; });
  std::vector<std::vector<int>> best;
  for (const auto& [majority, within_px] : ranked) {
    if (!tried.insert(majority.outside).second) continue;
    best.push_back(concentrate(majority.outside));
    if (best.size() == 16) break;
  }
  return best;
}

void BlunderSearch::grow(std::vector<int> outside) {
  while (!outside.empty() && visited_.insert(outside).second) {
    Hypothesis hypothesis = fit_without(outside);
    if (!hypothesis.fit) return;
    std::vector<double> misfits(count_, unbounded);
    for (const int mark : outside) misfits[mark] = misfit_px(hypothesis, mark, false);
    const double far_px = limit_px(hypothesis);
    std::vector<double> rising = misfits;
    std::ranges::sort(rising);
    const double next_px = rising[std::max(0, int(outside.size()) - most_marks_one_by_one) / 3];
    const bool all_are_far = rising[0] > far_px;
    if (all_are_far) candidates_.push_back(std::move(hypothesis));
    if (all_are_far && count_ > most_marks_searched) return;  // So many do not agree by luck.
    // Plainly good marks come in together. No step passes over the hypothesis that has all the
    // rest.
    const double admitted_px = all_are_far ? next_px : std::clamp(next_px, far_px / 2, far_px);
    std::erase_if(outside, [&](int mark) { return misfits[mark] <= admitted_px; });
  }
}

// Each step to fewer marks has to earn its place against the hypothesis before it.
Hypothesis BlunderSearch::choose(Hypothesis whole) {
  std::ranges::stable_sort(candidates_, {}, [](const Hypothesis& candidate) {
    return std::pair(candidate.wrong.size(), candidate.cost_px2);
  });
  Hypothesis chosen = std::move(whole);
  for (const Hypothesis& candidate : candidates_) {
    const int before = static_cast<int>(chosen.wrong.size());
    const int more = static_cast<int>(candidate.wrong.size()) - before;
    if (more == 0) continue;
    const double log_chance =
        log_chance_of_gain(chosen.cost_px2, candidate.cost_px2, candidate.redundancy, more) +
        log_combinations(count_ - before, more);
    if (log_chance < std::log(false_alarm_chance)) chosen = candidate;
  }
  return chosen;
}

// Leaving out two of five or six marks leaves no check, but exchanging them keeps it. Best first.
std::vector<Hypothesis> BlunderSearch::convincing_exchanges(const Hypothesis& whole) const {
  std::vector<Hypothesis> exchanges;
  if (count_ > most_marks_for_exchanges) return exchanges;
  for (const std::vector<int>& pair : index_subsets(count_, 2, 100)) {
    std::vector<SpaceMatch> exchanged(matches_.begin(), matches_.end());
    std::swap(exchanged[pair[0]].in_photo, exchanged[pair[1]].in_photo);
    Hypothesis hypothesis = fit(exchanged, pair);
    if (hypothesis.noise_px() < least_blunder * model_.usual_noise_px &&
        least_blunder_ratio * hypothesis.noise_px() < whole.noise_px()) {
      exchanges.push_back(std::move(hypothesis));
    }
  }
  std::ranges::stable_sort(exchanges, {}, &Hypothesis::cost_px2);
  return exchanges;
}

Blunders BlunderSearch::run() {
  if (count_ < fewest_checked()) return {.noise_px = model_.usual_noise_px};
  const Hypothesis whole = fit_without({});
  if (is_clean(whole)) return {.noise_px = whole.noise_px()};
  for (std::vector<int>& seed : seeds()) grow(std::move(seed));
  Hypothesis chosen = choose(whole);

  const std::vector<Hypothesis> exchanges = convincing_exchanges(whole);
  const bool exchanged = !exchanges.empty() && exchanges[0].noise_px() < 2 * chosen.noise_px();
  if (exchanged) chosen = exchanges[0];

  std::set<int> named(chosen.wrong.begin(), chosen.wrong.end());
  for (const Hypothesis& rival : exchanged ? exchanges : candidates_) {
    if (chosen.is_rivalled_by(rival)) named.insert(rival.wrong.begin(), rival.wrong.end());
  }
  // Where hypotheses differ, all that they name is left out if the rest can still be checked.
  const std::vector<int> all_named(named.begin(), named.end());
  const int needed = all_named == chosen.wrong ? model_.fewest_marks : fewest_checked();
  if (count_ - std::ssize(all_named) >= needed &&
      (all_named.empty() || fit_without(all_named).fit)) {
    return {.left_out = all_named, .exchanged = exchanged, .noise_px = chosen.noise_px()};
  }
  return {.suspects = all_named, .exchanged = exchanged, .noise_px = whole.noise_px()};
}

}  // namespace

double usual_noise_px(int width_px, int height_px) {
  return std::max(0.8, std::hypot(width_px, height_px) / 5000);
}

Blunders find_blunders(std::span<const SpaceMatch> matches, const PhotoModel& model) {
  return BlunderSearch(matches, model).run();
}

}  // namespace recto
