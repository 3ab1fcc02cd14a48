#include "host/surface/revolution_fit.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/base/error.hpp"
#include "host/geometry/least_squares.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

using Points = std::vector<Eigen::Vector3d>;

constexpr double margin_share = 0.05;
constexpr double stray_ratio = 8;     // Times the others' RMS: carved relief has long tails.
constexpr double least_stray = 0.02;  // Of the points' RMS distance from their centroid.

// Fitting is in coordinates that put the points about 0 at an RMS distance of 1.
struct Solid {
  Axis axis;
  double radius = 0, taper = 0;  // A cone's radius is radius + taper * height.
};

struct SolidFit {
  Solid solid;
  double cost = INFINITY;
  double radius_cofactor = 0;
  bool is_fixed = false;
};

class SolidFitter {
 public:
  explicit SolidFitter(RevolutionGivens givens) : givens_(std::move(givens)) {
    if (is(RevolutionKind::profile)) profile_.emplace(RevolutionShape{.profile = givens_.profile});
    const bool slides = is(RevolutionKind::dome) || is(RevolutionKind::profile);
    if (slides && !givens_.direction) givens_.direction = givens_.up;
    if (!givens_.direction) free_.insert(free_.end(), {0, 1});
    if (!givens_.origin) free_.insert(free_.end(), {2, 3});
    if (!givens_.origin && slides) free_.push_back(4);
    if (is(RevolutionKind::cone)) free_.push_back(5);
    if (has_free_radius()) free_.push_back(6);
  }

  int unknowns() const { return static_cast<int>(free_.size()); }

  double distance(const Solid& solid, const Eigen::Vector3d& point) const {
    const double radius = solid.axis.radius_of(point), height = solid.axis.height_of(point);
    if (profile_) return profile_->unroll({radius, 0, height}).distance;
    if (is(RevolutionKind::dome)) return std::hypot(radius, height) - solid.radius;
    return (radius - solid.radius - solid.taper * height) / std::hypot(1, solid.taper);
  }

  // A short arc hides its axis well, so the best few of many starts are all refined.
  SolidFit fit(const Points& points) const {
    std::vector<SolidFit> trials;
    for (const Solid& start : starts(points)) {
      const double cost = distances(start, points).squaredNorm();
      if (std::isfinite(cost)) trials.push_back({start, cost});
    }
    std::ranges::stable_sort(trials, {}, &SolidFit::cost);
    trials.resize(std::min<std::size_t>(trials.size(), points.size() < 30 ? 24 : 6));
    for (SolidFit& trial : trials) trial = refine(trial.solid, points);
    if (trials.empty()) return {};
    // Few points fit several cylinders exactly; the most upright one is then the likeliest.
    return std::ranges::min(trials, {}, [&](const SolidFit& trial) {
      return trial.cost - 1e-9 * std::abs(trial.solid.axis.direction.dot(givens_.up));
    });
  }

  SolidFit refine(const Solid& start, const Points& points) const {
    const SmallFit fit = minimise_squares(
        [&](const Eigen::VectorXd& step) { return distances(moved(start, step), points); },
        Eigen::VectorXd::Zero(unknowns()));
    const bool tells = fit.cofactor && has_free_radius();
    return {moved(start, fit.unknowns), fit.cost(),
            tells ? fit.cofactor->coeff(unknowns() - 1, unknowns() - 1) : 0,
            fit.cofactor.has_value()};
  }

 private:
  bool is(RevolutionKind kind) const { return givens_.kind == kind; }
  bool has_free_radius() const { return !givens_.radius && !is(RevolutionKind::profile); }

  Eigen::VectorXd distances(const Solid& solid, const Points& points) const {
    Eigen::VectorXd all(points.size());
    for (int i = 0; i < all.size(); ++i) all[i] = distance(solid, points[i]);
    return all;
  }

  Solid moved(const Solid& start, const Eigen::VectorXd& free_step) const {
    std::array<double, 7> step{};
    for (int i = 0; i < unknowns(); ++i) step[free_[i]] = free_step[i];
    const Axis& axis = start.axis;
    const Eigen::Vector3d across = axis.direction.cross(axis.zero);
    return {Axis::through(
                axis.origin + step[2] * axis.zero + step[3] * across + step[4] * axis.direction,
                axis.direction + step[0] * axis.zero + step[1] * across),
            start.radius + step[6], start.taper + step[5]};
  }

  // Squared radii are linear in the axis's place and in a polynomial of the height.
  Solid linear_start(const Points& points, const Eigen::Vector3d& direction) const {
    Solid solid{Axis::through(givens_.origin.value_or(Eigen::Vector3d::Zero()), direction)};
    Axis& axis = solid.axis;
    const Eigen::Vector3d across = axis.direction.cross(axis.zero);
    const bool varies = !is(RevolutionKind::cylinder), is_dome = is(RevolutionKind::dome);
    Eigen::MatrixXd normal = 1e-9 * Eigen::MatrixXd::Identity(5, 5);
    Eigen::VectorXd right = Eigen::VectorXd::Zero(5);
    for (const Eigen::Vector3d& point : points) {
      const double x = axis.zero.dot(point), y = across.dot(point), h = axis.direction.dot(point);
      const Eigen::Vector<double, 5> row{2 * x, 2 * y, varies ? 2 * h : 0,
                                         varies && !is_dome ? h * h : 0, 1};
      normal += row * row.transpose();
      right += row * (x * x + y * y + (is_dome ? h * h : 0));
    }
    if (const auto found = solve_positive_definite(normal, right); found && !givens_.origin) {
      axis.origin = (*found)(0) * axis.zero + (*found)(1) * across +
                    (is_dome ? (*found)(2) : 0) * axis.direction;
    }
    double spread = 1e-12;
    for (const Eigen::Vector3d& point : points) {
      const double h = axis.direction.dot(point), radius = axis.radius_of(point);
      solid.radius += (is_dome ? (point - axis.origin).norm() : radius) / points.size();
      solid.taper += h * radius;
      spread += h * h;
    }
    solid.taper = is(RevolutionKind::cone) ? solid.taper / spread : 0;
    solid.radius = givens_.radius.value_or(solid.radius + solid.taper * direction.dot(axis.origin));
    return solid;
  }

  std::vector<Solid> starts(const Points& points) const {
    std::vector<Solid> solids{linear_start(points, givens_.direction.value_or(givens_.up))};
    constexpr int count = 300;
    for (int i = 0; i < count && !givens_.direction; ++i) {  // A spiral over half the sphere.
      const double z = (i + 0.5) / count, out = std::sqrt(1 - z * z), angle = 2.399963 * i;
      solids.push_back(linear_start(points, {out * std::cos(angle), out * std::sin(angle), z}));
    }
    for (int i = 0; i <= 40 && profile_ && !givens_.origin; ++i) {
      Solid slid = solids[0];
      slid.axis.origin -=
          profile_->parallel_at(profile_->height() * i / 40).height * slid.axis.direction;
      solids.push_back(slid);
    }
    return solids;
  }

  RevolutionGivens givens_;
  std::optional<Revolution> profile_;
  std::vector<int> free_;  // Of two tilts, three shifts, the taper and the radius.
};

std::vector<double> residuals_of(const SolidFitter& fitter, const Solid& solid,
                                 const Points& points) {
  std::vector<double> residuals;
  for (const auto& point : points) residuals.push_back(std::abs(fitter.distance(solid, point)));
  return residuals;
}

// By the median, so that a second stray does not shield the first.
double stray_limit(const SolidFitter& fitter, const std::vector<double>& residuals) {
  const double count = double(residuals.size()), redundancy = count - fitter.unknowns();
  const double noise = 1.5 * lower_median(residuals) * std::sqrt(count / redundancy);
  return std::max(least_stray, stray_ratio * (1 + 6 / redundancy) * noise);
}

// Among many points no one drags the fit far, and a fit for each stray would take their square.
std::vector<int> plain_strays(const SolidFitter& fitter, const Points& points,
                              const SolidFit& fit) {
  constexpr std::size_t least_points = 100;
  std::vector<int> strays;
  if (points.size() < least_points) return strays;
  const std::vector<double> residuals = residuals_of(fitter, fit.solid, points);
  const double limit = stray_limit(fitter, residuals);
  for (int i = 0; i < std::ssize(points); ++i) {
    if (residuals[i] > limit) strays.push_back(i);
  }
  return strays;
}

// One stray can drag a partial arc far, so among few points each is tried in turn.
std::optional<int> find_stray(const SolidFitter& fitter, const Points& points, SolidFit& fit) {
  const int count = static_cast<int>(points.size()), redundancy = count - 1 - fitter.unknowns();
  if (redundancy < 3 || std::sqrt(fit.cost) < least_stray / 2) return std::nullopt;
  std::vector<int> suspects(count);
  std::iota(suspects.begin(), suspects.end(), 0);
  std::ranges::stable_sort(suspects, {},
                           [&](int i) { return -std::abs(fitter.distance(fit.solid, points[i])); });
  suspects.resize(std::min(count, count <= 24 ? 24 : 3));
  suspects.push_back(std::ranges::max_element(points, {}, &Eigen::Vector3d::squaredNorm) -
                     points.begin());
  std::optional<int> stray;
  for (const int suspect : suspects) {
    Points rest = points;
    rest.erase(rest.begin() + suspect);
    const SolidFit without = fitter.fit(rest);
    const double residual = std::abs(fitter.distance(without.solid, points[suspect]));
    if (without.is_fixed && without.cost < fit.cost &&
        residual > stray_limit(fitter, residuals_of(fitter, without.solid, rest))) {
      fit = without;
      stray = suspect;
    }
  }
  return stray;
}

void span_angles(RevolutionShape& shape, const Points& points) {
  constexpr double turn_rad = 2 * std::numbers::pi;
  std::vector<double> angles;
  for (const Eigen::Vector3d& point : points) angles.push_back(shape.axis.angle_of(point));
  std::ranges::sort(angles);
  angles.push_back(angles[0] + turn_rad);
  double gap = 0, gap_end = 0;
  for (std::size_t i = 1; i < angles.size(); ++i) {
    if (angles[i] - angles[i - 1] > gap)
      std::tie(gap, gap_end) = std::pair(angles[i] - angles[i - 1], angles[i]);
  }
  if (gap <= turn_rad / 3 + 1e-6) return;
  const double margin = margin_share * (turn_rad - gap);
  shape.from_rad = std::remainder(gap_end - margin, turn_rad);
  shape.to_rad = shape.from_rad + turn_rad - gap + 2 * margin;
}

Profile spanning_profile(const Solid& solid, RevolutionKind kind, const Points& points) {
  double low = INFINITY, high = -INFINITY;
  for (const Eigen::Vector3d& point : points) {
    low = std::min(low, solid.axis.height_of(point));
    high = std::max(high, solid.axis.height_of(point));
  }
  if (points.empty()) low = 0, high = solid.radius;
  const double margin = margin_share * (high - low);
  if (kind == RevolutionKind::dome) return dome_profile(solid.radius, low - margin, solid.radius);
  const auto at = [&](double height) {
    const double radius = solid.radius + solid.taper * height;
    return radius >= 0 ? ProfilePoint{radius, height}
                       : ProfilePoint{0, -solid.radius / solid.taper};
  };
  return {at(low - margin), at(high + margin)};
}

Solid turned_upwards(Solid solid, const Eigen::Vector3d& up) {
  const Eigen::Vector3d& along = solid.axis.direction;
  double rise = along.dot(up);
  if (std::abs(rise) < 0.2) rise = std::abs(along.y()) > 0.5 ? along.y() : along.x() + along.z();
  if (rise >= 0) return solid;
  return {Axis::through(solid.axis.origin, -along), solid.radius, -solid.taper};
}

// Whether an oval section, a taper and a bulge take up most of the distances, and not by chance.
bool is_smooth_about(const SolidFitter& fitter, const Solid& solid, const Points& points) {
  constexpr int terms = 9, new_pairs = 2;
  constexpr double most_left = 0.25, chance = 0.01;
  const auto count = std::ssize(points);
  if (count < terms + 2) return false;
  Eigen::MatrixXd rows(count, terms);
  Eigen::VectorXd distances(count);
  for (int i = 0; i < count; ++i) {
    const double angle = solid.axis.angle_of(points[i]), height = solid.axis.height_of(points[i]);
    rows.row(i) << 1, std::cos(angle), std::sin(angle), height * std::cos(angle),
        height * std::sin(angle), std::cos(2 * angle), std::sin(2 * angle), height, height * height;
    distances[i] = fitter.distance(solid, points[i]);
  }
  const double before = distances.squaredNorm();
  const double after = std::max(
      0.0,
      before - singular_decomposition(rows).u.transpose().lazyProduct(distances).squaredNorm());
  return after < most_left * before &&
         log_chance_of_gain(before, after, double(count - terms), new_pairs) < std::log(chance);
}

// By von Neumann's ratio: another shape gives like distances to neighbours in angle or in height.
bool is_rough_about(const SolidFitter& fitter, const Solid& solid, const Points& points) {
  constexpr std::size_t least_points = 20;
  constexpr double least_ratio = 0.6;  // It is 1 for independent distances.
  if (points.size() < least_points) return false;
  for (const auto place_of : {&Axis::angle_of, &Axis::height_of}) {
    std::vector<std::pair<double, double>> ordered;
    for (const Eigen::Vector3d& point : points)
      ordered.emplace_back((solid.axis.*place_of)(point), fitter.distance(solid, point));
    std::ranges::stable_sort(ordered, {}, &std::pair<double, double>::first);
    double squares = 0, steps = 0;
    for (std::size_t i = 1; i < ordered.size(); ++i) {
      squares += std::pow(ordered[i].second, 2) + std::pow(ordered[i - 1].second, 2);
      steps += std::pow(ordered[i].second - ordered[i - 1].second, 2);
    }
    if (steps < least_ratio * squares) return false;
  }
  return true;
}

RevolutionGivens in_unit_coordinates(RevolutionGivens givens, const Eigen::Vector3d& centre,
                                     double scale) {
  if (givens.origin) givens.origin = (*givens.origin - centre) / scale;
  if (givens.radius) *givens.radius /= scale;
  for (ProfilePoint& point : givens.profile) point = {point.radius / scale, point.height / scale};
  return givens;
}

}  // namespace

RevolutionFit fit_revolution(std::span<const Eigen::Vector3d> points,
                             const RevolutionGivens& givens) {
  Eigen::MatrixX3d offsets(points.size(), 3);
  for (int i = 0; i < offsets.rows(); ++i) offsets.row(i) = points[i];
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  if (!points.empty()) centre = offsets.colwise().mean();
  offsets.rowwise() -= centre.transpose();
  const double scale = offsets.norm() > 0 ? offsets.norm() / std::sqrt(points.size()) : 1;
  Points all;
  for (int i = 0; i < offsets.rows(); ++i) all.emplace_back(offsets.row(i) / scale);

  const SolidFitter fitter(in_unit_coordinates(givens, centre, scale));
  if (std::ssize(points) < fitter.unknowns()) {
    throw Error(fmt::format("fitting the surface takes {} control points, and it has {}",
                            fitter.unknowns(), points.size()),
                "Add points, or give its axis and radius.");
  }
  Points kept = all;
  std::vector<int> indices(all.size());
  std::iota(indices.begin(), indices.end(), 0);
  RevolutionFit result;
  SolidFit fit = fitter.fit(kept);
  const auto leave_out = [&](const std::vector<int>& strays) {
    for (const int stray : strays) result.strays.push_back(std::exchange(indices[stray], -1));
    std::erase(indices, -1);
    kept.clear();
    for (const int index : indices) kept.push_back(all[index]);
  };
  const std::size_t most_strays = all.size() / 5;
  while (result.strays.size() < most_strays) {
    const std::optional<int> stray = find_stray(fitter, kept, fit);
    if (!stray) break;
    leave_out({*stray});
    const std::vector<int> more = plain_strays(fitter, kept, fit);
    if (more.empty()) continue;
    if (result.strays.size() + more.size() > most_strays) break;  // It is not that shape.
    leave_out(more);
    fit = fitter.fit(kept);
  }
  std::ranges::sort(result.strays);
  const auto redundancy = std::ssize(kept) - fitter.unknowns();
  const double sigma = redundancy > 0 ? std::sqrt(fit.radius_cofactor * fit.cost / redundancy) : 0;
  if (!fit.is_fixed || (sigma > 0 && 3 * sigma > fit.solid.radius && !givens.origin)) {
    throw Error("the control points do not fix the surface's axis and radius",
                "Spread them over more of its curve and at two or more levels, or give its axis.");
  }

  const Solid solid = givens.direction ? fit.solid : turned_upwards(fit.solid, givens.up);
  result.shape.axis = solid.axis;
  if (!kept.empty()) span_angles(result.shape, kept);
  result.shape.axis.origin = givens.origin.value_or(centre + scale * solid.axis.origin);
  result.shape.profile = givens.profile;
  if (givens.kind != RevolutionKind::profile) {
    result.shape.profile = spanning_profile(solid, givens.kind, kept);
    for (ProfilePoint& at : result.shape.profile) at = {scale * at.radius, scale * at.height};
  }
  result.radius = scale * solid.radius;
  result.radius_sigma = scale * sigma;
  result.rms = kept.empty() ? 0 : scale * std::sqrt(fit.cost / kept.size());
  result.roughness = redundancy > 0 ? scale * std::sqrt(fit.cost / redundancy) : 0;
  if (is_rough_about(fitter, solid, kept)) result.pattern = MisfitPattern::rough;
  if (is_smooth_about(fitter, solid, kept)) result.pattern = MisfitPattern::smooth;
  for (const auto& point : all) result.distances.push_back(scale * fitter.distance(solid, point));
  return result;
}

bool sees_inside(const RevolutionShape& shape, const Eigen::Vector3d& eye,
                 std::span<const Eigen::Vector3d> points) {
  const Revolution outside({shape.axis, shape.profile});
  const auto from_within = std::ranges::count_if(points, [&](const Eigen::Vector3d& point) {
    return outside.point_at(outside.unroll(point).at).normal.dot(eye - point) < 0;
  });
  return 2 * from_within > std::ssize(points);
}

}  // namespace recto
