#include "pipeline/models/orientation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/parallel.hpp"
#include "host/geometry/linear_fits.hpp"
#include "pipeline/planes/shared_verdicts.hpp"

namespace recto {
namespace {

constexpr int mesh_samples = 4000, probe_cells = 12;

// Evenly by area, since a wall may be two faces and a capital a million.
std::vector<Eigen::Vector3d> spread_over(const Mesh& mesh) {
  const double step = mesh.area() / mesh_samples;
  std::vector<Eigen::Vector3d> points;
  double area = 0;
  for (std::size_t face = 0; face < mesh.faces.size() && step > 0; ++face) {
    area += mesh.area_normal(face).norm();
    while ((points.size() + 0.5) * step < area) {
      // Irrational strides fill the triangle without clumps.
      const double out = std::sqrt(std::fmod(0.7548776662 * (points.size() + 0.5), 1));
      const double along = std::fmod(0.5698402910 * (points.size() + 0.5), 1);
      points.emplace_back((1 - out) * mesh.corner(face, 0) +
                          out * (1 - along) * mesh.corner(face, 1) +
                          out * along * mesh.corner(face, 2));
    }
  }
  return points;
}

// The nearest point in each cell of the photo, which leaves out most that is hidden.
std::vector<FitProbe> probes_of(const Orientation& orientation,
                                std::span<const Eigen::Vector3d> points) {
  const Camera& camera = orientation.fit.camera.value();
  const Eigen::Vector3d eye = centre_of(camera);
  const PhotoFrame frame = orientation.photo->frame();
  std::map<int, Eigen::Vector3d> nearest;
  const auto consider = [&](const Eigen::Vector3d& point) {
    const std::optional<Eigen::Vector2d> px = pixel_of(camera, point);
    if (!px || !frame.contains(*px, -1)) return;
    const int cell = int(probe_cells * px->y() / frame.height_px) * probe_cells +
                     int(probe_cells * px->x() / frame.width_px);
    Eigen::Vector3d& held = nearest.emplace(cell, point).first->second;
    if ((point - eye).squaredNorm() < (held - eye).squaredNorm()) held = point;
  };
  std::ranges::for_each(points, consider);
  if (nearest.size() < probe_cells) {
    for (const SpaceMatch& match : orientation.control) consider(match.in_world);
  }
  std::vector<FitProbe> probes;
  for (const auto& [cell, point] : nearest) {
    if (const auto probe = LinearCamera{camera, orientation.fit.model}.probe(point))
      probes.push_back(*probe);
  }
  return probes;
}

bool is_resected(const Orientation& orientation) {
  return orientation.method == OrientedBy::marks && orientation.fit.camera;
}

// Photos that share an estimate have the very same focal length.
std::vector<LensEvidence> evidence_of_others(std::span<const Orientation> orientations) {
  std::vector<LensEvidence> evidence(orientations.size());
  std::map<double, LensEvidence> by_focal;
  for (std::size_t i = 0; i < orientations.size(); ++i) {
    const Orientation& one = orientations[i];
    if (!is_resected(one) || one.fit.model == LensModel::none || one.fit.fits_poorly) continue;
    evidence[i] = lens_evidence(linear_fit(one.fit, one.control, {}).control);
    by_focal[one.fit.camera->lens.fx].sums += evidence[i].sums;
  }
  for (std::size_t i = 0; i < orientations.size(); ++i) {
    if (!is_resected(orientations[i])) continue;
    evidence[i].sums = by_focal[orientations[i].fit.camera->lens.fx].sums - evidence[i].sums;
  }
  return evidence;
}

OrientationVerdict judge_resection(const Orientation& orientation, const LensEvidence& others,
                                   std::span<const Eigen::Vector3d> points, const Survey& survey) {
  const Resection& resection = orientation.fit;
  LinearFit fit = linear_fit(resection, orientation.control, orientation.checks);
  fit.other_photos = others;
  const Reliability reliability = assess_reliability(fit, probes_of(orientation, points));
  OrientationVerdict verdict{
      orientation.warnings, reliability.error_units,
      ReliabilityResult{reliability.is_checked(), reliability.hidden_mark_units,
                        reliability.hidden_lens_units}};
  if (!resection.fits_poorly || (reliability.suspects.matter && reliability.suspects.explain_all)) {
    if (auto warning = reliability_warning(reliability, survey))
      verdict.warnings.push_back(std::move(*warning));
  }
  if (resection.left_out.size() != 1) return verdict;
  const SpaceMatch& blunder = orientation.control[resection.left_out[0]];
  const auto mark = LinearCamera{*resection.camera, resection.model}.mark(blunder);
  const std::vector<int> rivals = mark ? rivals_of_blunder(fit, *mark) : std::vector<int>();
  if (!rivals.empty()) {
    verdict.warnings.push_back("it is not certain that " + survey.ids[blunder.point] +
                               " is the blunder." + name_rivals(rivals, survey));
  }
  return verdict;
}

}  // namespace

std::vector<OrientationVerdict> judge_orientations(std::span<const Orientation> orientations,
                                                   const Mesh& mesh, const Survey& survey) {
  const std::vector<Eigen::Vector3d> points = std::ranges::any_of(orientations, is_resected)
                                                  ? spread_over(mesh)
                                                  : std::vector<Eigen::Vector3d>();
  const std::vector<LensEvidence> others = evidence_of_others(orientations);
  std::vector<OrientationVerdict> verdicts(orientations.size());
  for_each_in_parallel(int(orientations.size()), [&](int i) {
    verdicts[i] = is_resected(orientations[i])
                      ? judge_resection(orientations[i], others[i], points, survey)
                      : OrientationVerdict{orientations[i].warnings};
  });
  return verdicts;
}

}  // namespace recto
