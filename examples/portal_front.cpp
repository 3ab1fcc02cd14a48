#include "examples/portal_front.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <span>

namespace recto {
namespace {

using Finish = FrontHit::Finish;

constexpr double front_width = 12, eaves_level = 6, gable_level = 8;

// One step of a round-arched opening, and the y of its back.
struct ArchOrder {
  double radius, back;
};
constexpr ArchOrder portal_orders[] = {{1.6, 0.4}, {1.3, 0.8}, {1.0, 1.2}};
constexpr ArchOrder window_orders[] = {{0.7, 0.3}};

struct ArchedOpening {
  double middle, sill, springing;
  std::span<const ArchOrder> orders;
  FrontMatter closed_by;

  bool contains(const Eigen::Vector3d& point, double radius) const {
    const double across = point.x() - middle, up = std::max(point.z() - springing, 0.0);
    return point.z() >= sill && across * across + up * up < radius * radius;
  }
};
constexpr ArchedOpening front_openings[] = {{6, -1, 2.6, portal_orders, FrontMatter::stone},
                                            {1.7, 2, 3.6, window_orders, FrontMatter::glass}};

struct FrontBlock {
  double low[3], high[3];
  FrontMatter matter = FrontMatter::stone;
};
constexpr FrontBlock front_blocks[] = {{{0, -0.12, 5.4}, {front_width, 0, 5.55}},
                                       {{0, -0.25, 5.55}, {front_width, 0, 5.7}},
                                       {{0, -0.4, 5.7}, {front_width, 0, 5.9}},
                                       {{3.2, -0.4, 4.6}, {4, 0, 4.9}},
                                       {{8.1, -1.4, 4.6}, {8.9, -0.6, 4.9}},
                                       {{9.6, -0.06, 1.8}, {11.4, 0, 4.2}, FrontMatter::plaster}};

// Each stands on the ground, and ends in one of the blocks.
struct FrontShaft {
  double x, y, radius, top;
};
constexpr FrontShaft front_shafts[] = {{3.6, 0, 0.3, 4.6}, {8.5, -1, 0.28, 4.6}};

// Keeps the nearest of the faces that it is shown. Each solid has a range of numbers for its faces.
class FrontRay {
 public:
  FrontRay(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray)
      : eye_(eye), ray_(ray), per_ray_(ray.cwiseInverse()) {}

  FrontHit cast() && {
    if (ray_.z() < 0) meet_flat(reach_to(2, 0), 2, 1, FrontMatter::ground);
    meet_wall();
    for (int face = 100; const FrontBlock& block : front_blocks) meet(block, face += 3);
    for (int face = 200; const FrontShaft& shaft : front_shafts) meet(shaft, ++face);
    return hit_;
  }

 private:
  double reach_to(int axis, double at) const { return (at - eye_[axis]) * per_ray_[axis]; }
  Eigen::Vector3d point_at(double reach) const { return eye_ + reach * ray_; }

  // A face square to `axis`.
  void meet_flat(double reach, int axis, int face, FrontMatter matter,
                 Finish finish = Finish::plain) {
    if (reach >= hit_.reach) return;
    const Eigen::Vector3d at = point_at(reach);
    hit_ = {reach,
            face,
            matter,
            -std::copysign(1.0, ray_[axis]) * Eigen::Vector3d::Unit(axis),
            {at[axis == 0 ? 1 : 0], at[axis == 2 ? 1 : 2]},
            finish};
  }

  void meet_wall() {
    const double reach = reach_to(1, 0);
    const Eigen::Vector3d at = point_at(reach);
    const double outward = std::abs(2 * at.x() / front_width - 1);
    if (outward > 1 || at.z() < 0 || at.z() > std::lerp(gable_level, eaves_level, outward)) return;
    for (int face = 0; const ArchedOpening& opening : front_openings) {
      face += 20;
      if (opening.contains(at, opening.orders[0].radius)) return enter(opening, face);
    }
    meet_flat(reach, 1, 2, FrontMatter::stone, Finish::courses);
  }

  // An order is convex, so a ray that is within it at its back has not met its sides.
  void enter(const ArchedOpening& opening, int face) {
    for (const ArchOrder& order : opening.orders) {
      face += 4;
      const double reach = reach_to(1, order.back);
      if (!opening.contains(point_at(reach), order.radius)) return leave(opening, order, face);
      if (&order == &opening.orders.back())
        return meet_flat(reach, 1, face, opening.closed_by, Finish::planks);
      if (!opening.contains(point_at(reach), (&order)[1].radius))
        return meet_flat(reach, 1, face, FrontMatter::stone, Finish::courses);
    }
  }

  void leave(const ArchedOpening& opening, const ArchOrder& order, int face) {
    if (ray_.z() < 0) meet_flat(reach_to(2, opening.sill), 2, face + 1, FrontMatter::stone);
    const double to_jamb = reach_to(0, opening.middle + std::copysign(order.radius, ray_.x()));
    if (point_at(to_jamb).z() <= opening.springing)
      return meet_flat(to_jamb, 0, face + 2, FrontMatter::stone, Finish::courses);
    const Eigen::Vector2d from(eye_.x() - opening.middle, eye_.z() - opening.springing),
        along(ray_.x(), ray_.z());
    const double reach = reach_to_circle(from, along, order.radius, 1);
    if (!(reach < hit_.reach)) return;
    const Eigen::Vector2d out = (from + reach * along) / order.radius;
    hit_ = {reach,
            face + 3,
            FrontMatter::stone,
            {-out.x(), 0, -out.y()},
            {point_at(reach).y(), order.radius * std::atan2(out.y(), out.x())},
            Finish::courses};
  }

  void meet(const FrontBlock& block, int face) {
    const Eigen::Array3d low = (Eigen::Array3d::Map(block.low) - eye_.array()) * per_ray_.array(),
                         high = (Eigen::Array3d::Map(block.high) - eye_.array()) * per_ray_.array();
    const Eigen::Array3d entries = low.min(high);
    if (!(entries.maxCoeff() < low.max(high).minCoeff())) return;
    int axis = 0;
    const double reach = entries.maxCoeff(&axis);
    meet_flat(reach, axis, face + axis, block.matter);
  }

  void meet(const FrontShaft& shaft, int face) {
    const Eigen::Vector2d from(eye_.x() - shaft.x, eye_.y() - shaft.y);
    const double reach = reach_to_circle(from, ray_.head<2>(), shaft.radius, -1);
    if (!(reach < hit_.reach)) return;
    const double level = point_at(reach).z();
    if (level < 0 || level > shaft.top) return;
    const Eigen::Vector2d out = (from + reach * ray_.head<2>()) / shaft.radius;
    hit_ = {reach,
            face,
            FrontMatter::stone,
            {out.x(), out.y(), 0},
            {shaft.radius * std::atan2(out.x(), -out.y()), level}};
  }

  // Where a line enters (`side` -1) or leaves (1) a circle about the origin; or not a number.
  static double reach_to_circle(const Eigen::Vector2d& from, const Eigen::Vector2d& along,
                                double radius, double side) {
    const double a = along.squaredNorm(), b = along.dot(from);
    const double square = b * b - a * (from.squaredNorm() - radius * radius);
    return square > 0 ? (side * std::sqrt(square) - b) / a : NAN;
  }

  Eigen::Vector3d eye_, ray_, per_ray_;
  FrontHit hit_;
};

}  // namespace

FrontHit hit_front(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
  return FrontRay(eye, ray).cast();
}

FrontTruth front_truth(double u, double v, double footprint) {
  constexpr double before_all = 2;
  const Eigen::Vector3d eye(u, -before_all, v), ray = Eigen::Vector3d::UnitY();
  const FrontHit hit = hit_front(eye, ray);
  return {hit.matter == FrontMatter::sky ? NAN : before_all - hit.reach, hit.matter,
          front_colour(hit, eye, ray, footprint)};
}

}  // namespace recto
