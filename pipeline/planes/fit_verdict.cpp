#include "pipeline/planes/fit_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/geometry/linear_fits.hpp"
#include "pipeline/planes/attitude_verdict.hpp"
#include "pipeline/planes/shared_verdicts.hpp"

namespace recto {
namespace {

constexpr double poor_fit_ratio = 3;       // Times the usual noise.
constexpr double useless_fit_share = 0.1;  // Of the marks' RMS radius. A sketch is better.
constexpr std::size_t most_blunders_explained = 20;  // Each takes a search of all the marks.

std::string explain(const Degeneracy& found, const Survey& survey) {
  const std::string points = survey.names(found.points);
  switch (found.kind) {
    case Degeneracy::Kind::too_few:
      return fmt::format("Too few control points are marked in it: {}. Mark at least four.",
                         found.points.empty() ? "none" : "only " + points);
    case Degeneracy::Kind::coincident_points:
      return fmt::format(
          "Its control points {} are coincident, which leaves fewer than four places. Check their "
          "coordinates, or mark more points.",
          points);
    case Degeneracy::Kind::collinear_points:
      return fmt::format(
          "Its control points {} are collinear: they lie within {} of one line. Mark more points, "
          "so that at least two are well away from that line.",
          points, survey.length(found.within));
    case Degeneracy::Kind::coincident_marks:
      return fmt::format(
          "The marks of {} are coincident in the photo, although the points are apart. Check for "
          "copied rows, and that x and y are in pixels.",
          points);
    case Degeneracy::Kind::collinear_marks:
      return fmt::format(
          "The marks of {} are collinear in the photo, within {:.1f} px, although the points are "
          "not. Check those marks.",
          points, found.within);
    case Degeneracy::Kind::edge_on:
      return fmt::format(
          "The marks of {} lie within {:.1f} px of one line, so the photo sees the plane edge-on. "
          "Use a photo that faces it.",
          points, found.within);
    case Degeneracy::Kind::crossed:
      break;
  }
  return fmt::format(
      "No view of a plane shows {} in the order of their marks: the horizon would run between "
      "them. Check for swapped ids and mistyped coordinates.",
      points);
}

std::string explain_suspects(const SurfaceView& view, const Survey& survey) {
  const Blunders& blunders = view.fit.blunders;
  std::vector<int> points;
  for (const int mark : blunders.suspects) points.push_back(view.control[mark].point);
  if (blunders.exchanged && points.size() == 2) {
    return fmt::format("The marks of {} seem to be swapped: they fit in each other's place.",
                       survey.names(points));
  }
  if (view.fit.homography) {
    const Suspects others = assess_reliability(linear_fit(view)).suspects;
    for (const int point : others.points) {
      if (others.explain_all && std::ranges::count(points, point) == 0) points.push_back(point);
    }
  }
  return fmt::format(
      "There is a blunder among {}, but the marks are too few to tell which is wrong. Check them, "
      "or mark more points.",
      survey.names(points));
}

std::string explain_poor_fit(const SurfaceView& view, const Survey& survey) {
  if (!view.fit.blunders.suspects.empty()) return explain_suspects(view, survey);
  const Suspects suspects = assess_reliability(linear_fit(view)).suspects;
  const bool names_any = suspects.lens || !suspects.points.empty();
  if (suspects.explain_all && names_any) return name_suspects(suspects, survey);
  const double misfit = view.homography().rms_px() * resolved_size(view);
  if (view.surface->roughness > misfit / 2) {
    return fmt::format(
        "Its points lie {} RMS from their plane, which explains that. Give each flat part its own "
        "[[surface]], or use a mesh.",
        survey.length(view.surface->mean.rms));
  }
  if (suspects.lens && suspects.points.empty()) return name_suspects(suspects, survey);
  return "No single mark explains that, so several are off. The report lists each one's residual.";
}

// The other marked point, if any, that belongs where this mark lies.
std::optional<int> point_under(const SurfaceView& view, const PlaneMatch& mark, double within_px) {
  for (const auto* matches : {&view.control, &view.checks}) {
    for (const PlaneMatch& other : *matches) {
      if (view.residual_px({other.on_plane, mark.in_photo}).norm() < within_px) return other.point;
    }
  }
  return std::nullopt;
}

std::string likely_mistake(const SurfaceView& view, const PlaneMatch& mark, const Survey& survey) {
  const double error_px = view.residual_px(mark).norm();
  const double near_px =
      std::min(error_px / 4, 6 * std::max(view.usual_px(), view.homography().noise_px()));
  if (const std::optional<int> other = point_under(view, mark, near_px)) {
    return fmt::format("It lies where {} belongs: the ids may be swapped.", survey.ids[*other]);
  }
  const PhotoFrame frame = view.photo->frame();
  for (const Eigen::Vector2d& exchanged :
       {Eigen::Vector2d(mark.in_photo.reverse()),
        frame.stored_from_upright(frame.upright_from_stored(mark.in_photo).reverse())}) {
    if (view.residual_px({mark.on_plane, exchanged}).norm() < near_px) {
      return "It would fit with its x and y swapped.";
    }
  }
  return "Check the mark and the point's coordinates.";
}

void warn_of_blunders(const SurfaceView& view, const Survey& survey,
                      std::vector<std::string>& warnings) {
  const std::vector<int>& left_out = view.fit.blunders.left_out;
  if (left_out.size() > most_blunders_explained) {
    warnings.push_back(fmt::format(
        "{} of {} points are left out as blunders. The report lists them all; the first {} follow.",
        left_out.size(), view.control.size(), most_blunders_explained));
  }
  std::string rivals;
  if (left_out.size() == 1) {
    const LinearHomography linear{view.homography().view, view.photo->info.width,
                                  view.photo->info.height};
    rivals = name_rivals(
        rivals_of_blunder(linear_fit(view), linear.mark(view.control[left_out[0]])), survey);
  }
  for (const int index :
       std::span(left_out).first(std::min(left_out.size(), most_blunders_explained))) {
    const PlaneMatch& mark = view.control[index];
    warnings.push_back(
        fmt::format("point {} is left out as a blunder: its mark is {:.1f} px from where the "
                    "others put it. {}{}",
                    survey.ids[mark.point], view.residual_px(mark).norm(),
                    likely_mistake(view, mark, survey), rivals));
  }
}

// A photo that faces a bay shows it in place, so the marks alone would not tell.
void warn_of_checks_off_plane(const SurfaceView& view, const Survey& survey,
                              std::vector<std::string>& warnings) {
  std::vector<int> off;
  double furthest = 0;
  for (const PlaneMatch& check : view.checks) {
    if (std::abs(check.off_plane) > view.surface->mean.stray_limit()) off.push_back(check.point);
    furthest = std::max(furthest, std::abs(check.off_plane));
  }
  if (off.empty()) return;
  warnings.push_back(fmt::format(
      "{} of {} check points lie off the plane, by up to {}: {}. They count in the check error. "
      "Check their coordinates, or give that part its own [[surface]].",
      off.size(), view.checks.size(), survey.length(furthest), survey.names(off)));
}

void warn_of_check_points(const SurfaceView& view, const Survey& survey,
                          std::vector<std::string>& warnings) {
  const double limit_px = far_check_px(view.homography().noise_px(), view.usual_px());
  std::vector<int> far;
  double worst_px = 0;
  for (const PlaneMatch& check : view.checks) {
    if (std::abs(check.off_plane) > view.surface->mean.stray_limit()) continue;
    const double error_px = view.residual_px(check).norm();
    if (error_px > limit_px) far.push_back(check.point);
    worst_px = std::max(worst_px, error_px);
  }
  if (far.empty()) return;
  warnings.push_back(fmt::format(
      "the fit misses {} of {} check points by up to {:.1f} px: {}. They still count in the check "
      "error. Either their marks or coordinates are wrong, or the image is wrong around them.",
      far.size(), view.checks.size(), worst_px, survey.names(far)));
}

}  // namespace

std::string cannot_fit(const SurfaceView& view, const std::string& explanation) {
  const SurfaceSettings& settings = view.surface->settings;
  return Error(
             settings.place.location(),
             fmt::format("surface \"{}\" cannot be fitted to {}", settings.name, view.photo->name),
             explanation)
      .what();
}

std::optional<std::string> fit_failure(const SurfaceView& view, const Survey& survey) {
  if (view.fit.degeneracy) {
    return cannot_fit(view, view.fit.blunders.suspects.empty()
                                ? explain(*view.fit.degeneracy, survey)
                                : explain_suspects(view, survey));
  }
  if (const auto explanation = fallen_view_failure(view)) return cannot_fit(view, *explanation);
  const double radius_px = 1 / unit_similarity(view.used(), &PlaneMatch::in_photo)(0, 0);
  if (view.homography().noise_px() <= useless_fit_share * radius_px) return std::nullopt;
  return cannot_fit(view, fmt::format("The best fit misses its marks by {:.0f} px RMS. {}",
                                      view.homography().rms_px(), explain_poor_fit(view, survey)));
}

std::vector<std::string> fit_warnings(const SurfaceView& view, const ViewAccuracy& accuracy,
                                      const Survey& survey) {
  std::vector<std::string> warnings;
  if (view.taped) return warnings;
  const HomographyFit& fit = view.homography();
  const Blunders& blunders = view.fit.blunders;
  if (!blunders.suspects.empty() || fit.noise_px() > poor_fit_ratio * view.usual_px()) {
    warnings.push_back(fmt::format("the fit is poor: it misses its marks by {:.1f} px RMS. {}",
                                   fit.rms_px(), explain_poor_fit(view, survey)));
  } else if (fit.redundancy == 0 && view.checks.empty() && !view.posed_middle) {
    warnings.emplace_back(
        "the fit is unchecked: any four marks fit exactly. Mark more points to test them.");
  } else if (blunders.left_out.empty() || accuracy.reliability.suspects.matter) {
    // Mending a blunder comes first, and gives its neighbours their test back.
    if (auto warning = reliability_warning(accuracy.reliability, survey))
      warnings.push_back(std::move(*warning));
  }
  warn_of_blunders(view, survey, warnings);
  warn_of_checks_off_plane(view, survey, warnings);
  warn_of_check_points(view, survey, warnings);
  return warnings;
}

void warn_of_survey_blunders(std::span<const KeptView> views, const Survey& survey, Plan& plan) {
  warn_of_left_handed_survey(views, survey, plan);
  std::vector<int> tested(survey.ids.size()), left_out(survey.ids.size());
  for (const KeptView& kept : views) {
    if (kept.failure || kept.photo->marks.size() < 6) continue;
    const SurfaceView view = kept.whole(survey);
    if (view.control.size() < 6) continue;
    for (const PlaneMatch& match : view.control) ++tested[match.point];
    for (const int mark : view.fit.blunders.left_out) ++left_out[view.control[mark].point];
  }
  std::vector<int> points;
  for (int point = 0; point < std::ssize(tested); ++point) {
    if (tested[point] > 1 && left_out[point] == tested[point]) points.push_back(point);
  }
  if (points.empty()) return;
  plan.warnings.push_back(
      fmt::format("every photo disagrees with {}, so the mistake is likely to be in {}.",
                  survey.names(points), survey.file.filename().string()));
}

}  // namespace recto
