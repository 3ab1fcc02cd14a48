#include "pipeline/planes/shapes.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/photos/photo_names.hpp"
#include "pipeline/planes/marked_shape.hpp"
#include "pipeline/planes/outline_choice.hpp"
#include "pipeline/planes/tape_verdict.hpp"
#include "pipeline/planes/view_accuracy.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

using Eigen::Vector2d;
using Proportions = LineRectification::Proportions;

constexpr double most_proportion_error = 0.05;
constexpr double most_contradiction = 0.08;
constexpr double film_diagonal_mm = 43.27;

// Stored pixels to and from the upright, undistorted, centred ones that the lines are solved in.
class IdealPixels {
 public:
  IdealPixels(const Photo& photo, const KnownLenses* lenses) : frame_(photo.frame()) {
    const double middle_x = (frame_.width_px - 1) / 2.0, middle_y = (frame_.height_px - 1) / 2.0;
    lens_ =
        lenses != nullptr
            ? lenses->for_photo(photo).lens
            : Lens<double>{.fy = photo.info.common().pixel_aspect, .cx = middle_x, .cy = middle_y};
    const Vector2d origin = frame_.upright_from_stored({0, 0});
    turn_ << frame_.upright_from_stored({1, 0}) - origin,
        frame_.upright_from_stored({0, 1}) - origin;
    diagonal = std::hypot(frame_.width_px / lens_.fx, frame_.height_px / lens_.fy);
    const double film_focal_mm = photo.info.common().capture.focal_length_35mm;
    if (film_focal_mm > 0) focal = diagonal * film_focal_mm / film_diagonal_mm;
    if (lenses != nullptr) focal = 1;
  }

  Vector2d from_stored(const Vector2d& px) const {
    const auto ideal = from_pixel(lens_, px.x(), px.y());
    return turn_ * Vector2d(ideal.u, ideal.v);
  }
  // `terms` are those that were taken out of `ideal`. Nothing beyond the lens's reach.
  std::optional<Vector2d> to_stored(const Vector2d& ideal, const Vector2d& terms) const {
    const Vector2d unturned = turn_.transpose() * ideal / (terms.isZero() ? 1 : diagonal / 2);
    const auto px = to_pixel(terms.isZero() ? lens_ : lens_with(terms), unturned.x(), unturned.y());
    return px.valid ? std::optional(Vector2d(px.x, px.y)) : std::nullopt;
  }

  // The nominal lens with this k1 and k2, for a photo that has no known one.
  Lens<double> lens_with(const Vector2d& terms) const {
    Lens<double> lens = lens_;
    lens.fx *= diagonal / 2;
    lens.fy *= diagonal / 2;
    lens.k1 = terms[0];
    lens.k2 = terms[1];
    return with_fold_limit(lens);
  }

  double diagonal;
  std::optional<double> focal;

 private:
  PhotoFrame frame_;
  Lens<double> lens_;
  Eigen::Matrix2d turn_;
};

const ShapeSettings& shape_of(const OrientedPhotos& job) {
  return job.settings.placing.shape.value();
}

[[noreturn]] void refuse(const Photo& photo, const OrientedPhotos& job,
                         const std::string& explanation) {
  throw Error(shape_of(job).place.location(),
              fmt::format("{} cannot be brought to scale", photo.name), explanation);
}

LineEvidence evidence_of(const Photo& photo, const OrientedPhotos& job, const IdealPixels& ideal) {
  if (const auto lacking = marks_lacking(photo, job)) refuse(photo, job, *lacking);
  LineEvidence evidence = MarkedShape(photo, job).evidence;
  for (Vector2d& point : evidence.points) point = ideal.from_stored(point);
  evidence.focal = ideal.focal, evidence.diagonal = ideal.diagonal;
  return evidence;
}

LineRectification solve_shape(const Photo& photo, const OrientedPhotos& job,
                              const LineEvidence& evidence) {
  const std::optional<LineRectification> solved = rectify_by_lines(evidence);
  if (!solved) {
    refuse(photo, job, "Its marks coincide, cross over or lie on one line. Check their ids.");
  }
  const bool is_given = solved->proportions == Proportions::distances;
  if (!is_given && solved->proportion_error > most_proportion_error) {
    refuse(photo, job,
           fmt::format("From this viewpoint its proportions could be {:.0f}% off. Give both a "
                       "horizontal and a vertical length, or the lens in a file.",
                       100 * solved->proportion_error));
  }
  return *solved;
}

// Also adds to the warnings what the result rests on.
PlacingResult describe(const LineRectification& solved, const LineEvidence& evidence, double noise,
                       const OrientedPhotos& job, Photo& photo) {
  const char* const sources[] = {"square_on", "distances", "focal_length", "perspective"};
  if (solved.proportions == Proportions::square_on) {
    photo.warnings.emplace_back("it is only scaled, which is right if it was taken square-on.");
  } else if (solved.proportions != Proportions::distances) {
    photo.warnings.push_back(fmt::format(
        "its proportions come from the perspective, to about {:.1f}% if the photo is not cropped. "
        "A length in the other direction would fix them.",
        100 * solved.proportion_error));
  } else if (solved.contradiction > most_contradiction) {
    photo.warnings.push_back(fmt::format(
        "the given lengths stretch it {:.0f}% more than the perspective explains. Check that they "
        "are not exchanged, and the marks' ids.",
        100 * std::expm1(solved.contradiction)));
  }
  const std::vector<std::size_t> marked = MarkedShape(photo, job).distances;
  std::vector<double> residuals(shape_of(job).distances.size(), NAN);
  std::vector<TapedDistanceResult> distances;
  for (std::size_t i = 0; i < marked.size(); ++i) {
    const auto& [from, to, length] = shape_of(job).distances[marked[i]];
    residuals[marked[i]] = solved.distance_residuals[i];
    distances.push_back({{from, to}, length, solved.distance_residuals[i]});
    const KnownDistance& ends = evidence.distances[i];
    const double by_marks =
        4 * noise / (evidence.points[ends.to] - evidence.points[ends.from]).norm();
    if (std::abs(solved.distance_residuals[i]) <= std::clamp(by_marks, 0.002, 0.01) * length)
      continue;
    photo.warnings.push_back(
        fmt::format("the distances disagree: {} to {} comes out as {:.4g}, not {:g}.", from, to,
                    length + solved.distance_residuals[i], length));
  }
  return {shape_of(job).is_rectangle ? PlacedBy::rectangle : PlacedBy::lines, nullptr,
          std::make_shared<ProportionsResult>(
              ProportionsResult{sources[int(solved.proportions)], solved.proportion_error,
                                std::move(residuals), std::move(distances)})};
}

std::shared_ptr<const LensEstimate> estimate_of(const LineLens& found, const IdealPixels& ideal,
                                                LensPolicy policy) {
  // The lines reach as far as the image, whose error says what the lens adds to it.
  LensEstimate estimate{.policy = policy, .reach = INFINITY, .from_lines = true};
  if (found.redundancy > 0) estimate.trials.push_back({LensModel::none, found.rms_before});
  if (!found.terms.isZero()) {
    estimate.model = LensModel::k1_k2;
    estimate.lens = ideal.lens_with(found.terms);
    estimate.trials.push_back({estimate.model, found.rms});
  }
  return std::make_shared<const LensEstimate>(std::move(estimate));
}

// Each photo has a plane of its own, on which what is drawn in another has no place.
SurfaceSettings plane_of_photo(Photo& photo, const OrientedPhotos& job) {
  SurfaceSettings settings = job.planes[0].settings;
  std::vector<OutlineSettings>& outlines = settings.outlines;
  const auto is_foreign = [&](const OutlineSettings& outline) {
    if (!outline.drawn) return false;
    const std::string name = composed(outline.drawn->photo);
    if (!PhotoIndex(std::span(&photo, 1)).find(name).empty()) return false;
    static_cast<void>(photo_named(job.photos, name, outline.drawn->place.location("photo")));
    return true;
  };
  if (is_foreign(outlines[0])) outlines[0].drawn.reset();
  if (std::erase_if(outlines, is_foreign) > 0 && outlines.size() == 1)
    photo.warnings.emplace_back("it has no holes, since those are drawn in other photos.");
  return settings;
}

Photo with_outline_marks(Photo photo, const OrientedPhotos& job) {
  const auto mark = [&](const OutlineCorners& corners) {
    photo.marks.clear();
    for (int i = 0; i < 4; ++i) {
      photo.marks.push_back(
          {job.survey.index_of.at(corner_ids[i]), photo.frame().stored_from_upright(corners[i])});
    }
  };
  const IdealPixels ideal(photo, job.lenses.get());
  const auto solve = [&](const OutlineCorners& corners) {
    mark(corners);
    return solve_shape(photo, job, evidence_of(photo, job, ideal));
  };
  const ChosenOutline chosen = choose_outline(upright_pixels_of(photo).view(), solve);
  mark(chosen.corners);
  std::ranges::copy(chosen.warnings, std::back_inserter(photo.warnings));
  return photo;
}

}  // namespace

void define_shape(const Job& job, OrientedPhotos& state, Plan& plan) {
  const ShapeSettings& shape = shape_of(state);
  const std::vector<SurfaceSettings>& surfaces = state.settings.surfaces;
  const SurfaceSettings& surface = surfaces.empty() ? state.settings.default_plane : surfaces[0];
  plan.claim_name(surface.name, surface.place.location("name"));
  state.planes.push_back({surface});

  Survey& survey = state.survey = {.file = job.file, .units = job.units};
  const auto add = [&](const std::string& id) {
    if (!survey.find(id)) survey.add(id, Eigen::Vector3d::Zero());
  };
  for (int i = 0; shape.is_rectangle && i < 4; ++i) {
    survey.index_of[std::to_string(i + 1)] = survey.add(corner_ids[i], Eigen::Vector3d::Zero());
  }
  for (const auto* lines : {&shape.horizontal, &shape.vertical}) {
    for (const auto& line : *lines) std::ranges::for_each(line, add);
  }
  for (const auto& distance : shape.distances)
    std::ranges::for_each(std::array{distance.from, distance.to}, add);
  for (const OutlineSettings& outline : surface.outlines) {
    for (const std::string& id : outline.points.names) add(composed(id));
  }
}

// The marks would fit their own coordinates exactly, and look checked. So the photo is placed by
// four corners instead: those of the marks' box, or of the whole photo where it is only scaled.
ShapeView::ShapeView(Photo photo, const OrientedPhotos& job, bool has_typed_marks)
    : survey(job.survey) {
  const IdealPixels ideal(photo, job.lenses.get());
  const LineEvidence marked = evidence_of(photo, job, ideal);
  const LensPolicy policy = job.settings.lens.policy;
  const bool has_unknown_lens = !job.lenses && policy != LensPolicy::none;
  const double per_px = ideal.diagonal / std::hypot(photo.info.width, photo.info.height);
  LineLens lens = lens_from_lines(
      marked, per_px * usual_noise_px(photo.info.width, photo.info.height), has_unknown_lens);
  for (int& mark : lens.crooked) mark = photo.marks[mark].point;
  const LineEvidence evidence = undistorted(marked, lens.terms);
  if (has_typed_marks) warn_of_fallen_lines(evidence, shape_of(job).is_rectangle, photo);
  const LineRectification solved = solve_shape(photo, job, evidence);
  PlacingResult placing = describe(solved, evidence, lens.noise, job, photo);
  const auto on_plane = [&](const Vector2d& point) -> Vector2d {
    return (solved.plane_from_photo * point.homogeneous()).hnormalized();
  };

  SurfaceSettings settings = plane_of_photo(photo, job);
  Eigen::AlignedBox2d box;
  for (const Vector2d& point : evidence.points) box.extend(on_plane(point));
  if (solved.proportions == Proportions::square_on) {
    box.extend(on_plane(ideal.from_stored({-0.5, -0.5})));
    box.extend(on_plane(ideal.from_stored({photo.info.width - 0.5, photo.info.height - 0.5})));
  }
  if (shape_of(job).is_rectangle || solved.proportions == Proportions::square_on) {
    settings.margin = settings.margin.value_or(0);
  }
  Vector2d origin = box.min();
  if (shape_of(job).starts_at_foot && !evidence.vertical.empty()) {
    const auto place_of = [&](int mark) { return on_plane(evidence.points[mark]); };
    origin = place_of(
        std::ranges::min(evidence.vertical[0], {}, [&](int mark) { return place_of(mark).y(); }));
  }
  const auto in_world = [&](const Vector2d& point) {
    return Eigen::Vector3d(point.x() - origin.x(), point.y() - origin.y(), 0);
  };
  for (std::size_t i = 0; i < photo.marks.size(); ++i)
    survey.positions[photo.marks[i].point] = in_world(on_plane(evidence.points[i]));

  survey.object_size = box.diagonal().norm();

  photo.marks.clear();
  for (int i = 0; i < 4; ++i) {
    const Vector2d corner((i == 1 || i == 2 ? box.max() : box.min()).x(),
                          (i < 2 ? box.max() : box.min()).y());
    const int point =
        shape_of(job).is_rectangle ? i : survey.add("box-" + corner_ids[i], in_world(corner));
    survey.roles[point] = PointRole::control;
    const auto px = ideal.to_stored(
        (solved.plane_from_photo.inverse() * corner.homogeneous()).hnormalized(), lens.terms);
    if (!px)
      refuse(photo, job,
             "The box of its marks reaches far beyond the photo. Use a photo from further back.");
    photo.marks.push_back({point, *px});
  }
  surface = define_plane(settings, survey, Eigen::Vector3d::UnitZ());
  auto lone = std::make_unique<LoneView>(std::move(photo), surface, survey, job, std::move(placing),
                                         job.lenses ? nullptr : estimate_of(lens, ideal, policy));
  SurfaceView& view = lone->view;
  view.taped.emplace();
  if (lone->layout && solved.proportions != Proportions::square_on) {
    std::vector<Vector2d> places;
    for (const Vector2d& place : places_shown(view, *lone->layout))
      places.push_back(ideal.from_stored(view.mapping().project(place).px));
    view.taped = judge_tape({solved, lens, propagate_line_errors(marked, lens, places), per_px},
                            view, survey, lone->photo.warnings);
  }
  placed = std::move(lone);
}

LatePlacer outline_placer(std::shared_ptr<const OrientedPhotos> job) {
  LatePlacer placer{
      .surface = job->planes[0].settings.name, .image = job->image, .seconds_a_megapixel = 0.02};
  for (const auto& [from, to, length] : shape_of(*job).distances) placer.inputs.add(to).add(length);
  add_to(placer.inputs, job->planes[0].settings, *job);
  placer.place = [job = std::move(job)](const Photo& photo) {
    const ShapeView shape(with_outline_marks(photo, *job), *job, false);
    return plan_view(shape.placed->view, shape.placed->layout, shape.survey, job->image);
  };
  return placer;
}

}  // namespace recto
