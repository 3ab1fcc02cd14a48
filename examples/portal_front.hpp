// A generated stone front that is far from flat. Its wall is the plane y = 0, seen from -y, so the
// place (u, v) on it is x = u and z = v, and a height before it is -y. Lengths are in metres.
//
// The wall is 12 wide, with eaves at 6 and the tip of its gable at 8. It has
// - a round-arched portal about u = 6, whose three orders step back to a door at a height of -1.2;
// - an engaged column about u = 3.6, and a free one about u = 8.5 whose axis is 1 before the wall;
// - a cornice of three level mouldings from v = 5.4 to 5.9, of which the top one projects by 0.4;
// - a window about u = 1.7, whose glass lies 0.3 deep and mirrors the other side of the street;
// - blank plaster from u = 9.6 to 11.4 and v = 1.8 to 4.2, which stands 0.06 proud.
#pragma once

#include <cstdint>

#include "examples/painting.hpp"

namespace recto {

// The door's wood counts as stone, as it is matt and has detail.
enum class FrontMatter : std::uint8_t { sky, stone, plaster, glass, ground };

struct FrontHit {
  double reach = INFINITY;  // In lengths of the ray.
  int face = 0;             // The same all over one smooth face, and 0 for the sky.
  FrontMatter matter = FrontMatter::sky;
  Eigen::Vector3d normal = -Eigen::Vector3d::UnitY();
  Eigen::Vector2d on_face = Eigen::Vector2d::Zero();  // True to scale, with y up where it can be.
  enum class Finish : std::uint8_t { plain, courses, planks } finish = Finish::plain;
};

// The first thing along a ray that starts before the front, above the ground and towards the wall.
[[nodiscard]] FrontHit hit_front(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray);

// What that ray shows, without the details that are finer than `footprint`.
[[nodiscard]] Rgb front_colour(const FrontHit& hit, const Eigen::Vector3d& eye,
                               const Eigen::Vector3d& ray, double footprint);

// The first thing along the wall's normal. The sky has no height. Glass has no colour of its own,
// and is given as it looks from straight ahead.
struct FrontTruth {
  double height;
  FrontMatter matter;
  Rgb colour;
};
[[nodiscard]] FrontTruth front_truth(double u, double v, double footprint = 0);

}  // namespace recto
