// The colours of the generated front. All but the glass look the same from everywhere.
#include <algorithm>
#include <cmath>

#include "examples/portal_front.hpp"

namespace recto {
namespace {

// Noise at every scale from a metre down to 3 mm. Each scale is turned against the last, so that
// their lattices do not line up, and fades out as it nears the footprint.
float grain_at_all_scales(Eigen::Vector2d at, double footprint, int seed) {
  constexpr int scales = 8;
  constexpr double finer = 2.3, cosine = 0.8 * finer, sine = 0.6 * finer;
  float sum = 0;
  double cell = 1;
  for (int scale = 0; scale < scales && cell > footprint; ++scale, cell /= finer) {
    const double strength = cell > 2 * footprint ? 1 : cell / footprint - 1;
    sum += float(strength) * smooth_noise(at.x(), at.y(), seed + scale);
    at = Eigen::Vector2d(cosine * at.x() - sine * at.y(), sine * at.x() + cosine * at.y());
  }
  return sum;
}

// The share of a footprint that a joint covers, at this distance from the joint's middle.
float joint_cover(double distance, double footprint) {
  constexpr double half_width = 0.007;
  const double half = std::max(footprint, 0.002) / 2;
  const double covered =
      std::min(distance + half, half_width) - std::max(distance - half, -half_width);
  return float(std::max(covered, 0.0) / (2 * half));
}

// A factor for level courses of stones, each with its own length and tone.
float coursed_tone(const Eigen::Vector2d& at, double footprint, int seed) {
  constexpr double course_height = 0.36, mean_length = 0.75, tone_margin = 0.03;
  const int course = int(std::floor(at.y() / course_height));
  const double along = at.x() + mean_length * cell_noise(course, 0, seed);
  const int nearest = int(std::floor(along / mean_length + 0.5));
  const double past =
      along - mean_length * (nearest + 0.25 * cell_noise(nearest, course, seed + 1));
  const double above = at.y() - course * course_height;
  const double to_joint = std::min({std::abs(past), above, course_height - above});
  const float own = 0.1F * cell_noise(past < 0 ? nearest - 1 : nearest, course, seed + 2);
  return (1 + own * float(std::min(to_joint / tone_margin, 1.0))) *
         (1 - 0.45F * joint_cover(to_joint, footprint));
}

Rgb clouded_sky(const Eigen::Vector3d& ray) {
  const Eigen::Vector3d way = ray.normalized();
  const Rgb clear = Rgb(170, 198, 226) - Rgb(105, 75, 22) * float(std::abs(way.z()));
  const float cloud = smooth_noise(4 * way.x(), 9 * way.z(), 1) +
                      0.4F * smooth_noise(11 * way.x(), 21 * way.z(), 2);
  const float cover = std::clamp(cloud, 0.0F, 1.0F);
  return clear + (Rgb(222, 224, 228) - clear) * cover * cover * (3 - 2 * cover);
}

// Houses stand across the street, so each photo finds another part of them in the glass.
Rgb mirrored_street(const Eigen::Vector3d& point, const Eigen::Vector3d& ray) {
  constexpr double street_width = 18;
  const Eigen::Vector3d across = point + ray * (street_width / ray.y());
  const bool is_sky = across.z() > 7 + 2.5 * smooth_noise(across.x() / 2, 0, 3);
  const Rgb seen = is_sky ? clouded_sky(ray)
                          : Rgb(150, 120, 100) *
                                (1 + 0.3F * grain_at_all_scales({across.x(), across.z()}, 0.05, 4));
  return Rgb(14, 20, 24) + 0.55F * seen;
}

}  // namespace

Rgb front_colour(const FrontHit& hit, const Eigen::Vector3d& eye, const Eigen::Vector3d& ray,
                 double footprint) {
  if (hit.matter == FrontMatter::sky) return clouded_sky(ray);
  if (hit.matter == FrontMatter::glass) return mirrored_street(eye + hit.reach * ray, ray);
  const auto light = float(0.78 + 0.22 * hit.normal.dot(Eigen::Vector3d(-0.48, -0.64, 0.6)));
  if (hit.matter == FrontMatter::plaster) return Rgb(214, 206, 190) * light;
  const int seed = 16 * hit.face;
  const float tone = light * (1 + 0.085F * grain_at_all_scales(hit.on_face, footprint, seed));
  if (hit.matter == FrontMatter::ground) return Rgb(122, 120, 114) * tone;
  if (hit.finish == FrontHit::Finish::planks) {
    const double to_joint = std::abs(std::remainder(hit.on_face.x(), 0.22));
    return Rgb(128, 84, 52) * tone * (1 - 0.6F * joint_cover(to_joint, footprint));
  }
  if (hit.finish == FrontHit::Finish::plain) return Rgb(186, 178, 164) * tone;
  return Rgb(184, 158, 122) * tone * coursed_tone(hit.on_face, footprint, seed + 8);
}

}  // namespace recto
