#include "host/io/mesh/drawing_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/units.hpp"

namespace recto {
namespace {

constexpr std::pair<int, const char*> dxf_units[] = {
    {1, "in"}, {2, "ft"},  {4, "mm"},  {5, "cm"},  {6, "m"},
    {7, "km"}, {10, "yd"}, {13, "um"}, {14, "dm"}, {21, "us-ft"},
};

const char* unit_of_code(int code, const DrawingSite& site) {
  // The survey foot got its own code only in 2017, and most drawings in it still say feet.
  const bool is_us_survey =
      site.units == "us-ft" || (site.survey_units == "us-ft" && site.units != "ft");
  if (code == 2 && is_us_survey) return "us-ft";
  const auto* found = std::ranges::find(dxf_units, code, &std::pair<int, const char*>::first);
  return found == std::end(dxf_units) ? "" : found->second;
}

// Whether it comes near the site, and is within a factor of twenty of its size.
bool belongs_to(const Bounds& site, const Bounds& drawn, double scale) {
  constexpr double most_ratio = 20;
  const double size = site.diagonal(), ratio = scale * drawn.diagonal() / size;
  const Eigen::Vector3d gap =
      (scale * drawn.low - site.high).cwiseMax(site.low - scale * drawn.high);
  return gap.maxCoeff() < size && ratio > 1 / most_ratio && ratio < most_ratio;
}

bool lies_within(const Bounds& site, const Bounds& drawn) {
  return (site.low - drawn.low).cwiseMax(drawn.high - site.high).maxCoeff() < site.diagonal();
}

}  // namespace

int dxf_unit_code(std::string_view unit) {
  if (unit == "us-ft") unit = "ft";  // Its own code is younger than the files that are written.
  const auto* found = std::ranges::find(dxf_units, unit, &std::pair<int, const char*>::second);
  return found == std::end(dxf_units) ? 0 : found->first;
}

double drawing_scale(int code, const Bounds& drawn, const DrawingSite& site,
                     const std::filesystem::path& file, Remarks& remarks) {
  const char* unit = unit_of_code(code, site);
  const std::optional<double> from = metres_per_unit(unit), to = metres_per_unit(site.units);
  if (!from || !to || *from == *to) return 1;
  const double scale = *from / *to;
  const std::string name = file.filename();
  // A drawing keeps the unit of the template that it began as, whatever is then drawn in it.
  if (site.bounds.low.allFinite() && lies_within(site.bounds, drawn) &&
      !belongs_to(site.bounds, drawn, scale)) {
    remarks.warnings.push_back(
        fmt::format("{} says that it is in {}, but meets the survey only in {}, and is read so. "
                    "Correct its $INSUNITS.",
                    name, unit, site.units));
    return 1;
  }
  remarks.notes.push_back(
      fmt::format("{} is in {}, and is converted to the job's {}.", name, unit, site.units));
  return scale;
}

}  // namespace recto
