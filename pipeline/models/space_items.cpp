#include "pipeline/models/space_items.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>

#include "host/base/parallel.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/models/mark_errors.hpp"
#include "pipeline/models/orientation.hpp"
#include "pipeline/planes/photo_report.hpp"
#include "pipeline/planes/shared_verdicts.hpp"

namespace recto {
namespace {

constexpr std::size_t enough_marks = 6;
constexpr double useless_rms_share = 0.01;  // Of the photo's diagonal.

std::shared_ptr<const CameraResult> describe_camera(const Orientation& orientation,
                                                    const Camera& camera) {
  constexpr std::array methods{"marks", "known camera", "outline"};
  CameraResult result{
      methods[int(orientation.method)], coordinates(centre_of(camera)), {}, camera.lens};
  if (orientation.photo->block_error) result.oriented_by = "block";
  if (orientation.method == OrientedBy::marks) result.lens_model = to_string(orientation.fit.model);
  return std::make_shared<CameraResult>(std::move(result));
}

// One photo's item, and what the surface takes from it.
class SpaceItem {
 public:
  SpaceItem(const Orientation& orientation, const ModelSurface& surface,
            std::span<const ModelSurface> all, const PointRoles& members, const Survey& survey)
      : item(photo_item(*orientation.photo, surface.settings.name)),
        orientation_(orientation),
        photo_(*orientation.photo),
        surface_(surface),
        members_(members),
        survey_(survey) {
    auto& result = item.findings.result.edit<PhotoResult>();
    result.photo_size = {photo_.info.width, photo_.info.height};
    result.orientation = photo_.info.orientation;
    if (const std::optional<Camera>& camera = orientation.fit.camera) {
      errors = mark_errors(orientation, *camera, surface, all, survey);
      report();
      result.camera = describe_camera(orientation, *camera);
      judge();
    } else {
      item.failure = orientation.lens_failure.value_or(
          cannot_orient(orientation.fit.problem, orientation.fit.remedy));
    }
  }

  void add(const OrientationVerdict& verdict) {
    Findings& findings = item.findings;
    std::ranges::copy(verdict.warnings, std::back_inserter(findings.warnings));
    findings.result.edit<PhotoResult>().reliability = verdict.reliability;
    if (verdict.error_units > findings.error_units.value_or(0)) {
      findings.error_units = shortened(verdict.error_units);
    }
  }

  PlannedItem item;
  std::vector<MarkError> errors;

 private:
  std::string cannot_orient(const std::string& problem, const std::string& remedy) const {
    return Error(surface_.settings.place.location(),
                 fmt::format("{} cannot be oriented for \"{}\": {}", photo_.name,
                             surface_.settings.name, problem),
                 remedy)
        .what();
  }

  void report() {
    const std::vector<MarkResult> marks(errors.begin(), errors.end());
    RmsError control = rms_error(marks, &MarkResult::used);
    if (orientation_.method == OrientedBy::outline) control.px = orientation_.fit.rms_px;
    control_rms_px_ = control.px;
    checks_ = rms_error(marks, is_check);
    Findings& findings = item.findings;
    report_marks(marks, control, checks_, photo_, survey_, findings);
    const auto is_own_control = [&](const MarkResult& mark) {
      return mark.used && members_.contains(survey_.index_of.at(mark.id));
    };
    // The control points did not shape the geometry, so they test it too.
    const double error = std::fmax(std::fmax(checks_.units, rms_error(marks, is_own_control).units),
                                   photo_.block_error ? photo_.block_error->units : NAN);
    if (!std::isnan(error)) findings.error_units = shortened(error);
    const double telling_px = !std::isnan(checks_.px) ? checks_.px : control_rms_px_;
    findings.summary = photo_.block_error ? "tied" : "unchecked (no marks)";
    if (std::isnan(telling_px)) return;
    findings.error_px = telling_px;
    findings.summary =
        fmt::format("{} {:.2f} px", !std::isnan(checks_.px) ? "check" : "control", telling_px);
    if (std::isnan(checks_.units)) return;
    findings.summary += fmt::format(" ({})", survey_.length(checks_.units));
  }

  void warn_of(bool (*is_meant)(const MarkError&), const char* text) {
    std::vector<int> points;
    for (const MarkError& error : errors) {
      if (is_meant(error)) points.push_back(error.point);
    }
    if (points.empty()) return;
    item.findings.warnings.push_back(fmt::format(fmt::runtime(text), survey_.names(points)));
  }

  void judge() {
    const char* remedy = orientation_.method == OrientedBy::known_camera
                             ? "Check that the cameras and the points share one coordinate system."
                             : "Check the marks, their ids and the points' coordinates.";
    const double usual_px = usual_noise_px(photo_.info.width, photo_.info.height);
    const std::string misfit = fmt::format("its marks miss by {:.1f} px RMS", control_rms_px_);
    if (control_rms_px_ > useless_rms_share * std::hypot(photo_.info.width, photo_.info.height)) {
      item.failure = cannot_orient(misfit, remedy);
      return;
    }
    item.failure = tolerance_failure(surface_.settings, photo_.name, checks_.units, survey_);
    std::vector<std::string>& warnings = item.findings.warnings;
    if (orientation_.fit.fits_poorly || control_rms_px_ > 6 * usual_px) {
      warnings.push_back(fmt::format("{}. {}", misfit, remedy));
    } else if (checks_.px > std::max(4 * control_rms_px_, 6 * usual_px)) {
      warnings.push_back(
          fmt::format("its check points miss by {:.1f} px RMS. {}", checks_.px, remedy));
    }
    warn_of([](const MarkError& error) { return error.is_control && !error.used; },
            "the marks of {} are left out as blunders. Check them, and the points' coordinates.");
    warn_of([](const MarkError& error) { return std::isnan(error.dx_px + error.dy_px); },
            "by its camera, {} cannot be seen in it. Check their coordinates.");
    warnings.insert(warnings.end(), photo_.info.common().warnings.begin(),
                    photo_.info.common().warnings.end());
  }

  const Orientation& orientation_;
  const Photo& photo_;
  const ModelSurface& surface_;
  const PointRoles& members_;
  const Survey& survey_;
  RmsError checks_;
  double control_rms_px_ = NAN;
};

// The length that one pixel covers at a point, across the ray; nothing outside the photo.
std::optional<double> pixel_size_at(const SurfacePhoto& placed, const Eigen::Vector3d& point) {
  const Camera& camera = placed.projector.camera;
  const Eigen::Vector3d ray = point - centre_of(camera),
                        step = 1e-4 * ray.norm() * ray.unitOrthogonal();
  const auto here = pixel_of(camera, point), beside = pixel_of(camera, point + step);
  if (!here || !beside || !placed.photo->frame().contains(*here)) return std::nullopt;
  return step.norm() / (*beside - *here).norm();
}

// Where the marks of the surface's own points land.
struct Landings {
  int marks = 0, astray = 0, checks = 0, far_checks = 0;
  double furthest = 0;
  std::set<int> far_points, beside_points;  // Of the checks.

  void add(const MarkError& error, double far_off) {
    const bool is_far = error.residual_units > far_off;
    ++marks;
    astray += is_far || std::isnan(error.residual_units) ? 1 : 0;
    if (error.is_control) return;
    ++checks;
    if (std::isnan(error.residual_units)) beside_points.insert(error.point);
    if (!is_far) return;
    ++far_checks;
    far_points.insert(error.point);
    furthest = std::max(furthest, error.residual_units);
  }
};

// Marks that fit their cameras well say nothing of a mesh that lies somewhere else.
void judge_landings(const Landings& found, const ModelJob& model, ModelSurface& surface) {
  constexpr double most_far_share = 0.1;
  const auto names = [&](const std::set<int>& points) {
    return model.survey().names(std::vector(points.begin(), points.end()));
  };
  if (2 * found.astray > found.marks) {
    surface.warnings.push_back(fmt::format(
        "{} of its {} marks do not land on it near their points. Check that it is in the survey's "
        "coordinates, or give it a `group` of points that lie on it.",
        found.astray, found.marks));
  } else if (found.far_checks > most_far_share * found.checks) {
    surface.warnings.push_back(
        fmt::format("the check points {} land up to {} from their places, so its geometry lacks "
                    "something there.",
                    names(found.far_points), model.survey().length(found.furthest)));
  }
  if (found.beside_points.empty()) return;
  model.plan.notes.push_back(
      fmt::format("some photos see the check points {} past the edges of \"{}\". Those marks count "
                  "only in pixels.",
                  names(found.beside_points), surface.settings.name));
}

}  // namespace

void place_in_space(const ModelJob& model, std::span<const Orientation> orientations,
                    std::span<const ModelSurface> all, ModelSurface& surface,
                    ShortOfMarks& short_of_marks) {
  if (orientations.empty()) return;
  const PointRoles members = members_of(surface.settings, model.survey());
  std::vector<std::unique_ptr<SpaceItem>> items(orientations.size());
  for_each_in_parallel(int(items.size()), [&](int i) {
    items[i] = std::make_unique<SpaceItem>(orientations[i], surface, all, members, model.survey());
  });
  Landings landings;
  for (const auto& item : items) {
    for (const MarkError& error : item->errors) {
      if (!members.contains(error.point) || error.is_on_another) continue;
      landings.add(error, far_off_share * model.survey().object_size);
    }
  }
  judge_landings(landings, model, surface);
  const auto verdicts = judge_orientations(orientations, *surface.mesh, model.survey());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Orientation& orientation = orientations[i];
    SpaceItem& made = *items[i];
    made.add(verdicts[i]);
    if (!orientation.fit.camera && orientation.method == OrientedBy::marks &&
        orientation.control.size() < enough_marks) {
      short_of_marks.emplace(orientation.photo, std::move(made.item));
      continue;
    }
    if (!made.item.failure && orientation.fit.camera) {
      Camera camera = *orientation.fit.camera;
      camera.width_px = orientation.photo->info.width;
      camera.height_px = orientation.photo->info.height;
      surface.photos.push_back({orientation.photo,
                                {surface.number, camera, shows_mirrored(camera)},
                                model.plan.items.size()});
    }
    model.plan.items.push_back(std::move(made.item));
  }
}

double resolved_in_space(const ModelSurface& surface) {
  constexpr std::size_t most_points = 500;
  const Mesh& mesh = *surface.mesh;
  std::vector<double> of_photos;
  for (const SurfacePhoto& placed : surface.photos) {
    std::vector<double> sizes;
    for (std::size_t face = 0; face < mesh.faces.size();
         face += 1 + mesh.faces.size() / most_points) {
      const Eigen::Vector3d middle =
          (mesh.corner(face, 0) + mesh.corner(face, 1) + mesh.corner(face, 2)) / 3;
      if (const std::optional<double> size = pixel_size_at(placed, middle)) sizes.push_back(*size);
    }
    if (!sizes.empty()) of_photos.push_back(lower_median(sizes));
  }
  // Close-ups of a few large faces may show the middle of none.
  constexpr double pixels_across = 2048;
  return to_two_digits(of_photos.empty() ? std::sqrt(mesh.area()) / pixels_across
                                         : lower_median(of_photos));
}

}  // namespace recto
