#include "examples/walker.hpp"

#include <cmath>
#include <numbers>

namespace recto {
namespace {

using Eigen::Vector3d;

// The far end of a limb that has swung forwards from hanging straight down.
Vector3d limb_end(const Vector3d& joint, double length, double swing) {
  return joint + length * Vector3d(std::sin(swing), 0, -std::cos(swing));
}

}  // namespace

std::vector<BodyMarker> walker_at(double seconds) {
  const double phase = 2 * std::numbers::pi * seconds;
  const Vector3d pelvis(1.3 * (seconds - 0.5), 0, 0.93 + 0.02 * std::cos(2 * phase));
  std::vector<BodyMarker> markers{{"Head", pelvis + Vector3d(0.02, 0, 0.78)}};
  for (const double left : {1.0, -1.0}) {
    const std::string side = left > 0 ? "L" : "R";
    const double swing = 0.4 * left * std::sin(phase);
    const Vector3d hip = pelvis + Vector3d(0, 0.14 * left, 0);
    const Vector3d knee = limb_end(hip, 0.44, swing);
    const Vector3d shoulder = pelvis + Vector3d(0, 0.2 * left, 0.52);
    const double bend = 0.35 + 0.35 * left * std::cos(phase);
    markers.insert(markers.end(), {{side + "Hip", hip},
                                   {side + "Knee", knee},
                                   {side + "Ankle", limb_end(knee, 0.42, swing - bend)},
                                   {side + "Shoulder", shoulder},
                                   {side + "Wrist", limb_end(shoulder, 0.56, -swing)}});
  }
  return markers;
}

}  // namespace recto
