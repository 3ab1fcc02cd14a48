#include "host/geometry/lens_support.hpp"

#include <cmath>
#include <ranges>

namespace recto {

void SolvedTerms::add(const LensVector& terms, const LensPrior& prior) {
  for (int term = 0; term < lens_term_count; ++term) {
    offsets.push_back(terms[term] - prior.mean[term]);
    prior_sigmas.push_back(prior.sigma[term]);
  }
}

LensTerms supported_terms(SolvedTerms solved, Eigen::MatrixXd covariance, LensTerms always_kept,
                          double least_gain) {
  std::vector<double>&offsets = solved.offsets, &prior_sigmas = solved.prior_sigmas;
  const int count = int(offsets.size());
  LensTerms supported = always_kept;
  for (const LensTermGroup& group : lens_term_groups | std::views::drop(1) | std::views::reverse) {
    std::vector<int> tested;
    double determined = 0;  // How many of them the dots fix, rather than the prior.
    for (int index = 0; index < count; ++index) {
      if (!group.terms[index % lens_term_count] || prior_sigmas[index] == 0) continue;
      tested.push_back(index);
      determined += 1 - covariance(index, index) / std::pow(prior_sigmas[index], 2);
    }
    if (tested.empty() || (group.terms & always_kept).any()) continue;
    // Setting each to zero in turn adds up their Mahalanobis distance. The other terms take over
    // what these explained, and may be needed all the more.
    std::vector<double> rest = offsets;
    Eigen::MatrixXd narrowed = covariance.topLeftCorner(count, count);
    double distance2 = 0;
    for (const int index : tested) {
      const Eigen::VectorXd coupling = narrowed.col(index);
      const double variance = coupling[index], value = rest[index];
      distance2 += variance > 0 ? value * value / variance : INFINITY;
      for (int other = 0; other < count; ++other) {
        rest[other] -= coupling[other] * value / variance;
        narrowed.col(other) -= coupling[other] / variance * coupling;
      }
    }
    const bool is_below_kept_term =
        (group.terms & (k1_term | k2_term)).any() && (supported & (k2_term | k3_term)).any();
    if (is_below_kept_term || distance2 > least_gain * determined) {
      supported |= group.terms;
    } else {
      offsets = std::move(rest), covariance = std::move(narrowed);
    }
  }
  return supported;
}

}  // namespace recto
