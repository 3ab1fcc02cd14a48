// Which cameras a calibration has, and what is known of them beforehand.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto::calibration {

// From `intrinsics`, which may hold a single lens for all cameras. Empty without that key.
[[nodiscard]] std::vector<Camera> read_given_lenses(const JobTable& table, const DotSource& source,
                                                    Plan& plan);

// Those of the tables or photos, in natural order. Throws if a table cannot be read.
[[nodiscard]] std::vector<std::string> camera_names_in(const DotSource& source);

// Fills in the job's cameras: the given lenses, or else one for each of the names.
void choose_cameras(const JobTable& table, std::vector<Camera> lenses,
                    std::vector<std::string> names, CalibrationJob& job);

// Two whole numbers within these bounds. `meaning` is such as "[width, height]".
[[nodiscard]] std::array<int, 2> read_pair(const JobTable& table, std::string_view key, int lowest,
                                           int highest, std::string_view meaning);

}  // namespace recto::calibration
