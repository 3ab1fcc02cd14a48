#include "host/calibration/symptoms.hpp"

#include "host/base/text.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {

std::string name_cameras(const RigFit& fit, const std::function<bool(int)>& is_meant) {
  std::vector<std::string> names;
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera) {
    if (is_meant(camera)) names.push_back('"' + fit.cameras[camera].name + '"');
  }
  if (names.empty()) return "";
  return (names.size() == 1 ? "camera " : "cameras ") + list_in_words(names);
}

VolumeShape volume_shape(const Target& target, const RigFit& fit) {
  const std::vector<Eigen::Vector3d> points = visited_points(target, fit);
  const Eigen::Vector3d middle = centroid(points);
  // The sides of the evenly filled box that has this scatter.
  const Eigen::Vector3d sides =
      (12 * symmetric_eigen(scatter_of(points)).values).cwiseAbs().cwiseSqrt();
  std::vector<double> distances;
  distances.reserve(fit.cameras.size());
  for (const Camera& camera : fit.cameras) distances.push_back((centre_of(camera) - middle).norm());
  return {sides[0] / sides[2], sides[2] / lower_median(distances)};
}

const char* fill_the_volume(const Target& target) {
  if (target.shape == Target::Shape::scene) {
    return "Click more points, spread over each image and in depth, or give the lenses.";
  }
  return is_wand(target) ? "Record again, and wave the wand through the whole volume: high and "
                           "low, near and far, into the corners of every image and pointing every "
                           "way."
                         : "Record again, with the board tilted by 30 degrees or more in several "
                           "directions, and carried into the corners of every image.";
}

double focal_sigma(const Calibration& calibration, int camera) {
  return calibration.focal_sigmas_px[camera] / calibration.fit.cameras[camera].lens.fx;
}

}  // namespace recto::calibration
