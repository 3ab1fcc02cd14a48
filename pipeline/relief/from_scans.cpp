#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/relief/scan_fit.hpp"
#include "host/relief/scan_relief.hpp"
#include "pipeline/relief/relief_request.hpp"

namespace recto {
namespace {

// So many metres in the job's units, but within these shares of the surface's size, which alone
// counts where the units are unknown.
double length_for_scan(const ReliefRequest& request, double metres, double least_share,
                       double most_share) {
  const double size = size_for_scan(request.grid);
  const std::optional<double> unit = metres_per_unit(request.survey.units);
  return unit ? std::clamp(metres / *unit, least_share * size, most_share * size)
              : most_share / 2 * size;
}

// How far a surveyed point may be from a scan that is in its frame.
double scan_tolerance(const ReliefRequest& request, std::span<const int> points, double noise) {
  double tolerance = std::max({length_for_scan(request, 0.015, 4e-4, 5e-3),
                               request.grid.unreduced().cell_size(), 2 * noise});
  for (const int point : points) {
    const auto stated = request.survey.sigmas.find(point);
    if (stated != request.survey.sigmas.end() && stated->second.allFinite())
      tolerance = std::max(tolerance, 3 * stated->second.maxCoeff());
  }
  return tolerance;
}

std::string scan_offset_in_words(const ScanMisfit& misfit, const Survey& survey) {
  const double metres = metres_per_unit(survey.units).value_or(1);
  const int digits = std::clamp(int(std::lround(3 + std::log10(metres))), 1, 6);
  const double scale = std::pow(10, digits);
  const Eigen::Array3d shown = (misfit.offset.array() * scale).round() / scale + 0.0;
  return fmt::format("{0} (X {1:+.{4}f}, Y {2:+.{4}f}, Z {3:+.{4}f} {5})",
                     survey.length(misfit.offset.norm()), shown.x(), shown.y(), shown.z(), digits,
                     survey.units);
}

Error scan_misfit_error(const ReliefRequest& request, const ScanMisfit& misfit, HeightRange range,
                        double rms) {
  const Survey& survey = request.survey;
  const Location where = request.settings.place.location("relief");
  const std::string scan = fmt::format("the scan of surface \"{}\"", request.settings.name);
  const std::string offset = scan_offset_in_words(misfit, survey);
  const std::string remedy = "Register the scan to the surveyed points, and export it again.";
  switch (misfit.found_by) {
    case ScanMisfit::Offset::at_points:
      return {
          where,
          fmt::format(
              "{} is not in the frame of its points: it misses them by {} RMS, and is offset by {}",
              scan, survey.length(rms), offset),
          remedy + " If scaffolding hides them, leave it out with relief_range."};
    case ScanMisfit::Offset::along_surface:
      return {
          where,
          fmt::format(
              "{} is not in the frame of its points: it is offset along the surface by at least {}",
              scan, offset),
          remedy};
    case ScanMisfit::Offset::of_middles:
      return {
          where,
          fmt::format(
              "{} has next to no points on it between the heights {:.3g} and {:.3g}: its middle is "
              "offset from the surface's by {}, and it is {} across, where the surface is {}",
              scan, range.lowest, range.highest, offset, survey.length(misfit.scan_size),
              survey.length(size_for_scan(request.grid))),
          remedy + " Check its units, any global shift, and relief_range."};
    case ScanMisfit::Offset::none:
      break;
  }
  if (misfit.units.empty()) {
    return {where,
            fmt::format("{} is not in the frame of its points: it has {}", scan, misfit.axes),
            "Export it with the axes of the surveyed points."};
  }
  return {where,
          fmt::format("{} seems to be in {}{}: it fits the points, which are in {}, when it is "
                      "multiplied by {:.7g}",
                      scan, misfit.units, misfit.axes.empty() ? "" : ", with " + misfit.axes,
                      survey.units, misfit.factor),
          fmt::format("Scale it by that factor, or export it in {}. If its units are right, crop "
                      "it to the surface.",
                      survey.units)};
}

// Throws if the scan is in another frame.
void hold_scan_to_points(const ReliefRequest& request, std::span<const int> points,
                         const ScanEvidence& evidence, ScanResult& result,
                         std::vector<std::string>& warnings) {
  const ScanFit fit = fit_scan(evidence);
  std::vector<int> missed;
  double squares = 0, covered = 0, worst = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::optional<double> miss = fit.misses[i];
    if (!miss) continue;
    squares += *miss * *miss, ++covered, worst = std::max(worst, std::abs(*miss));
    if (std::abs(*miss) > evidence.tolerance) missed.push_back(points[i]);
  }
  const double rms = std::sqrt(squares / std::max(covered, 1.0));
  if (fit.misfit) throw scan_misfit_error(request, *fit.misfit, evidence.range, rms);
  if (covered == 0) {
    warnings.emplace_back(
        "the scan covers none of the surface's points, so its frame could not be checked. Survey a "
        "few points in the part that it covers.");
    return;
  }
  result.control_rms_units = rms;
  if (missed.empty()) return;
  warnings.push_back(fmt::format(
      "the scan misses {} by up to {}. Unless something stands before them, check that it is "
      "registered to the surveyed points.",
      request.survey.names(missed), request.survey.length(worst)));
}

}  // namespace

FoundRelief relief_from_scans(const ReliefRequest& request) {
  const ReliefSettings settings = request.settings.relief.value_or(ReliefSettings{});
  std::vector<int> points;
  std::vector<Eigen::Vector3d> positions;
  HeightRange known;
  for (const int point : request.own_points) {
    if (!request.survey.has_position(point)) continue;
    points.push_back(point);
    const double height =
        request.grid.locate(positions.emplace_back(request.survey.positions[point])).z();
    known = {std::min(known.lowest, height), std::max(known.highest, height)};
  }

  ScanStore store(request.grid, settings.range
                                    ? HeightRange{(*settings.range)[0], (*settings.range)[1]}
                                    : widest_scan_range(request.grid, known));
  for (const std::filesystem::path& file : settings.scans) {
    request.planning.show("reading " + file.filename().string());
    read_cloud(file, store.digest());
  }
  const HeightRange range = settings.range ? store.range() : usual_scan_range(store, known);
  ScanRelief made = make_scan_relief(store, range, length_for_scan(request, 0.05, 1e-3, 1e-2));

  ScanResult scan{store.points_read(), made.used, made.outside_range, made.strays};
  std::vector<std::string> warnings;
  hold_scan_to_points(request, points,
                      {made.relief, range, store.sample(), positions, request.survey.units,
                       scan_tolerance(request, points, made.noise)},
                      scan, warnings);
  return {std::move(made.relief),
          {.is_from_photos = false, .range = {range.lowest, range.highest}, .scan = scan},
          std::move(warnings)};
}

}  // namespace recto
