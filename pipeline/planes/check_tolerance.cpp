#include "pipeline/planes/check_tolerance.hpp"

#include <fmt/core.h>

#include <cmath>

namespace recto {

std::optional<std::string> tolerance_failure(const SurfaceSettings& surface,
                                             const std::string& photo, double check_rms_units,
                                             const Survey& survey) {
  if (!surface.tolerance && !surface.tolerance_share) return std::nullopt;
  const double limit =
      surface.tolerance.value_or(surface.tolerance_share.value_or(0) * survey.object_size);
  if (check_rms_units <= limit) return std::nullopt;
  const Location where = surface.place.location("tolerance");
  if (std::isnan(check_rms_units)) {
    return Error(where,
                 fmt::format("no check point shows that {} keeps the tolerance of \"{}\"", photo,
                             surface.name),
                 "Mark check points in it, or remove the tolerance.")
        .what();
  }
  return Error(
             where,
             fmt::format("the check points of {} are {} RMS from their surveyed places on \"{}\", "
                         "which is {:.2g}% of the object and above the tolerance of {}",
                         photo, survey.length(check_rms_units), surface.name,
                         100 * check_rms_units / survey.object_size, survey.length(limit)),
             "The report lists each point's error. Mend the marks or the geometry, or allow more.")
      .what();
}

}  // namespace recto
