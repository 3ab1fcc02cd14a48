// What is wrong with a view's marks, in words that name photo, points and remedy.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/planes/surface_layout.hpp"
#include "pipeline/planes/view_accuracy.hpp"

namespace recto {

// The whole message of a failed view.
[[nodiscard]] std::string cannot_fit(const SurfaceView& view, const std::string& explanation);

// Set for degenerate marks, for marks in another grid, and for a fit too bad to be of any use.
[[nodiscard]] std::optional<std::string> fit_failure(const SurfaceView& view, const Survey& survey);

// Blunders, a poor or unchecked fit, and check points that disagree.
[[nodiscard]] std::vector<std::string> fit_warnings(const SurfaceView& view,
                                                    const ViewAccuracy& accuracy,
                                                    const Survey& survey);

// A point that is a blunder in each of several photos is wrong in the survey, not in the marks.
// So are axes that every photo finds mirrored.
void warn_of_survey_blunders(std::span<const KeptView> views, const Survey& survey, Plan& plan);

// Set where the job's own perimeter crosses the photo's horizon.
[[nodiscard]] std::optional<std::string> horizon_failure(const SurfaceView& view,
                                                         const SurfaceLayout& layout,
                                                         const Survey& survey);

// Extrapolation, grazing views, and a photo that seems mirrored or turned.
[[nodiscard]] std::vector<std::string> coverage_warnings(const SurfaceView& view,
                                                         const SurfaceLayout& layout);

}  // namespace recto
