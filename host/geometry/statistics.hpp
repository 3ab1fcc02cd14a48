// Small tools of robust fitting.
#pragma once

#include <span>
#include <vector>

namespace recto {

// Every choice of `size` indices below `count`, or, where there are more than `most`, a sample of
// them that is the same on every run and machine.
[[nodiscard]] std::vector<std::vector<int>> index_subsets(int count, int size, int most);

// The natural logarithm of "count choose size".
[[nodiscard]] double log_combinations(double count, int size);

// The lower median of one or more values.
[[nodiscard]] double lower_median(std::vector<double> values);

// The value that has this share of them below it. Reorders `values`, and is 0 if there are none.
[[nodiscard]] double quantile_of(std::span<double> values, double share);

// The logarithm of the chance that noise alone lets a fit's sum of squares fall from `before` to
// `after` when it gains 2 * `pairs` unknowns and keeps `redundancy`: the tail of Fisher's F test.
[[nodiscard]] double log_chance_of_gain(double before, double after, double redundancy, int pairs);

}  // namespace recto
