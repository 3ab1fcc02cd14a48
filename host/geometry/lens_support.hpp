// Which of the lens terms that an adjustment has solved its observations really call for.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "host/geometry/lens_terms.hpp"

namespace recto {

// Of one or more lenses, one after the other.
struct SolvedTerms {
  std::vector<double> offsets;  // From the means of their priors.
  std::vector<double> prior_sigmas;

  void add(const LensVector& terms, const LensPrior& prior);
};

// A group is kept if holding it would raise the cost, in sigmas squared, by more than `least_gain`
// for each term that the observations fix. Akaike's criterion is 2.
[[nodiscard]] LensTerms supported_terms(SolvedTerms solved, Eigen::MatrixXd covariance,
                                        LensTerms always_kept, double least_gain);

}  // namespace recto
