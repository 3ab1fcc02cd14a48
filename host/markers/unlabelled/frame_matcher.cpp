#include "host/markers/unlabelled/frame_matcher.hpp"

#include <algorithm>
#include <numbers>

#include "host/geometry/camera.hpp"

namespace recto {
namespace {

// Limits to the number of matches as good that chance gives each seed.
constexpr double beyond_doubt = 1e-5, certain_chance = 0.01, fair_chance = 0.3;
// A dot with more possible partners says nothing about any of them.
constexpr int most_rival_pairs = 6;

bool is_worse_bundle(const RayBundle& one, const RayBundle& other) {
  return std::pair(one.rays.size(), -one.fit.cost) < std::pair(other.rays.size(), -other.fit.cost);
}

double spread_px(const DotFrame& frame, std::span<const DotRay> rays) {
  Eigen::Array2d sum(0, 0), squares(0, 0);
  for (const DotRay& ray : rays) {
    const Eigen::Array2d pixel(frame.dots[ray.dot].x_px, frame.dots[ray.dot].y_px);
    sum += pixel;
    squares += pixel.square();
  }
  const double count = std::max(double(rays.size()), 1.0);
  const Eigen::Array2d variances = (squares / count - (sum / count).square()).max(0);
  return std::sqrt(12 * std::sqrt(variances.prod()));
}

Eigen::Vector3d in_world(const Rig& rig, const Vec3<double>& point) {
  return Eigen::Vector3d(rig.origin.data()) + Eigen::Vector3d(point.x, point.y, point.z);
}

}  // namespace

FrameMatcher::FrameMatcher(const MatchingRig& rig, const DotFrame& frame)
    : rig_(rig), rays_(rig.rig, frame), free_(rays_, int(rig.cameras.size())) {
  if (!rig.partners.empty()) bands_ = DotBands(rig.rig, frame, rays_);
  constexpr double least_spread_in_gates = 25;  // One or two dots have no spread to measure.
  for (int camera = 0; camera < std::ssize(rig.cameras); ++camera) {
    spreads_px_.push_back(
        std::max(spread_px(frame, rays_.of(camera)), least_spread_in_gates * rig.gate_px));
  }
}

void FrameMatcher::ask(int seed_camera, std::span<const int> others, NeighbourSearch& search) {
  seeds_ = search.add_view(rays_, seed_camera, free_.of(seed_camera));
  queries_.clear();
  for (const int camera : others) {
    if (seeds_.count == 0 || free_.count(camera) == 0) continue;
    queries_.push_back(search.ask(seeds_, search.add_view(rays_, camera, free_.of(camera))));
  }
}

std::span<const int> FrameMatcher::free_neighbours(const NeighbourSearch& search, int seed) {
  neighbours_.clear();
  for (const NeighbourSearch::Query& query : queries_) {
    for (int rank = 0; rank < neighbours_per_seed; ++rank) {
      const auto neighbour = search.neighbour(query, seed, rank);
      if (!neighbour) break;
      if (free_.has(neighbour->ray)) neighbours_.push_back(neighbour->ray);
    }
  }
  return neighbours_;
}

// Looks for a candidate's dots in the cameras that it lacks. Those alone must then lead back to its
// own: one wrong ray and a few of another point can pull that point aside and split it in two.
std::optional<RayBundle> FrameMatcher::confirm(const RayBundle& candidate) {
  RayBundle found{.fit = candidate.fit};
  found.rays.reserve(rig_.cameras.size());
  found.rays.assign(candidate.rays.begin(), candidate.rays.end());
  bands_.add_nearest(found.fit.point, rig_.gate_px, free_, found.rays);
  found.rays.erase(found.rays.begin(), found.rays.begin() + std::ssize(candidate.rays));
  if (!found.settle(rays_, rig_.gate_px, 3)) return std::nullopt;
  bands_.add_nearest(found.fit.point, rig_.gate_px, free_, found.rays);
  const auto is_found = [&](int ray) { return std::ranges::count(found.rays, ray) > 0; };
  if (std::ranges::count_if(candidate.rays, is_found) < 3) return std::nullopt;
  if (!found.settle(rays_, rig_.gate_px, 3)) return std::nullopt;
  return found;
}

void FrameMatcher::take_clear_points(const NeighbourSearch& search) {
  std::vector<RayBundle> bundles;
  for (int seed = 0; seed < seeds_.count; ++seed) {
    const int seed_ray = search.ray_of(seeds_, seed);
    if (!free_.has(seed_ray)) continue;
    bundles.clear();
    sweep_ray(rays_, seed_ray, free_neighbours(search, seed), rig_.gate_px, bundles);
    std::sort(bundles.rbegin(), bundles.rend(), is_worse_bundle);
    for (const RayBundle& candidate : bundles) {
      std::optional<RayBundle> bundle = confirm(candidate);
      if (!bundle) continue;
      const double chance = chance_of(*bundle);
      if (chance > beyond_doubt) continue;
      accept(std::move(*bundle), chance);
      break;
    }
  }
}

void FrameMatcher::take_best_points(const NeighbourSearch& search) {
  std::vector<RayBundle> bundles;
  for (int seed = 0; seed < seeds_.count; ++seed) {
    sweep_ray(rays_, search.ray_of(seeds_, seed), free_neighbours(search, seed), rig_.gate_px,
              bundles);
  }
  accept_best_first(std::move(bundles), beyond_doubt);
  for (int seed = 0; seed < seeds_.count; ++seed) {
    const int ray = search.ray_of(seeds_, seed);
    if (!free_.has(ray)) continue;
    for (const int other : free_neighbours(search, seed)) pairs_.emplace_back(ray, other);
  }
}

// The second dot must fall in a band about the epipolar line, and each further one in a disc. Any
// of the other cameras might have supplied them.
double FrameMatcher::chance_of(const RayBundle& bundle) const {
  const double radius_px =
      std::numbers::sqrt2 *
      std::clamp(2 * std::sqrt(bundle.fit.worst_squared_px), rig_.gate_px / 2, rig_.gate_px);
  double chance = 1;
  for (int view = 1; view < std::ssize(bundle.rays); ++view) {
    const int camera = camera_of(bundle.rays[view]);
    const double share = radius_px / spreads_px_[camera];
    const double choices = double(std::ssize(rig_.cameras) - view) / view;
    chance *=
        choices * free_.count(camera) * (view == 1 ? 2 * share : std::numbers::pi * share * share);
  }
  return chance;
}

// A bundle that has lost dots to a better one competes again with those that it has left.
void FrameMatcher::accept_best_first(std::vector<RayBundle> bundles, double most_chance) {
  std::ranges::make_heap(bundles, is_worse_bundle);
  while (!bundles.empty()) {
    std::ranges::pop_heap(bundles, is_worse_bundle);
    RayBundle bundle = std::move(bundles.back());
    bundles.pop_back();
    if (std::erase_if(bundle.rays, [&](int ray) { return !free_.has(ray); }) > 0) {
      if (!bundle.settle(rays_, rig_.gate_px, 3)) continue;
      bundles.push_back(std::move(bundle));
      std::ranges::push_heap(bundles, is_worse_bundle);
    } else if (const double chance = chance_of(bundle); chance > most_chance) {
      waiting_.push_back(std::move(bundle));
    } else {
      accept(std::move(bundle), chance);
    }
  }
}

void FrameMatcher::accept(RayBundle bundle, double chance) {
  if (join_known_point(bundle.rays)) return;
  take(bundle.rays);
  accepted_points_.add(bundle.fit.point);
  accepted_.push_back({std::move(bundle), chance < certain_chance ? Evidence::certain
                                          : chance < fair_chance  ? Evidence::fair
                                                                  : Evidence::slight});
}

// Dots that an error of calibration or one wrong dot keeps just outside the gate would make the
// point a second time. Two real points that are as close have most of their cameras in common.
bool FrameMatcher::join_known_point(std::span<const int> rays) {
  const double reach_px = 2 * rig_.gate_px;
  return accepted_points_.offer_near(rays_[rays[0]], reach_px, [&](int index) {
    Accepted& known = accepted_[index];
    std::vector<int>& own = known.bundle.rays;
    const auto fits = [&](int ray) {
      return rays_[ray].squared_residual_px(known.bundle.fit.point) < reach_px * reach_px;
    };
    if (!std::ranges::all_of(rays, fits)) return false;
    std::vector<int> joining;
    std::ranges::copy_if(rays, std::back_inserter(joining), [&](int ray) {
      return std::ranges::none_of(own,
                                  [&](int other) { return camera_of(other) == camera_of(ray); });
    });
    if (4 * joining.size() < 3 * rays.size()) return false;
    own.insert(own.end(), joining.begin(), joining.end());
    known.has_unfitted_rays = true;
    take(joining);
    return true;
  });
}

void FrameMatcher::take(std::span<const int> rays) {
  for (const int ray : rays) free_.take(ray, camera_of(ray));
}

// A point that a camera misses may have taken the dot of a point behind it, and two points in line
// may have each other's. The dot goes where the sum of their squared residuals is less.
void FrameMatcher::offer_worst_dot(int owner_index) {
  RayBundle& owner = accepted_[owner_index].bundle;
  constexpr double usual_residual_in_variances = 4;
  if (owner.fit.worst_squared_px < usual_residual_in_variances * rig_.noise_px * rig_.noise_px)
    return;
  const int ray = owner.rays[owner.fit.worst];
  accepted_points_.offer_near(rays_[ray], rig_.gate_px, [&](int index) {
    RayBundle& other = accepted_[index].bundle;
    if (index == owner_index) return false;
    if (rays_[ray].squared_residual_px(other.fit.point) > rig_.gate_px * rig_.gate_px) return false;
    RayBundle giver = owner, taker = other;
    const auto given = giver.rays.begin() + giver.fit.worst;
    const auto held = std::ranges::find(taker.rays, rays_[ray].camera,
                                        [&](int own) { return rays_[own].camera; });
    if (held != taker.rays.end()) {
      std::iter_swap(given, held);
    } else {
      giver.rays.erase(given);
      taker.rays.push_back(ray);
    }
    if (giver.rays.size() < 3) return false;
    giver.fit = fit_rays(rays_, giver.rays, giver.fit.point);
    taker.fit = fit_rays(rays_, taker.rays, taker.fit.point);
    if (!(giver.fit.cost + taker.fit.cost < owner.fit.cost + other.fit.cost)) return false;
    owner = std::move(giver), other = std::move(taker);
    accepted_points_.move(owner_index, owner.fit.point);
    accepted_points_.move(index, other.fit.point);
    return true;
  });
}

// Whether a third camera that is at work has the point in its field of view.
bool FrameMatcher::has_witness(const RayBundle& pair) const {
  const Eigen::Vector3d point = in_world(rig_.rig, pair.fit.point);
  for (int index = 0; index < std::ssize(rig_.cameras); ++index) {
    if (index == camera_of(pair.rays[0]) || index == camera_of(pair.rays[1])) continue;
    const Camera& camera = rig_.cameras[index];
    if (rays_.of(index).empty()) continue;
    if (camera.width_px == 0 || !camera.has_lens || pixel_in_image(camera, point)) return true;
  }
  return false;
}

// A false pair is made of two dots that have no true partner. Those that found none at all show how
// many such dots there are.
double FrameMatcher::pairs_by_chance(std::span<const int> partners) const {
  constexpr double unseen_strays = 0.25;
  double earlier_strays = 0, pairs = 0;
  for (int camera = 0; camera < std::ssize(rig_.cameras); ++camera) {
    if (rays_.of(camera).empty()) continue;
    double strays = unseen_strays;
    for (int ray = rays_.first_of(camera); ray < rays_.first_of(camera + 1); ++ray) {
      strays += free_.has(ray) && partners[ray] == 0;
    }
    pairs += earlier_strays * strays * 2 * rig_.gate_px / spreads_px_[camera];
    earlier_strays += strays;
  }
  return pairs;
}

void FrameMatcher::accept_pairs() {
  std::vector<RayBundle> pairs;
  std::vector<int> partners(rays_.size());
  for (const auto& [seed, other] : pairs_) {
    if (!free_.has(seed) || !free_.has(other)) continue;
    RayBundle pair{{seed, other}, {crossing_point(rays_[seed], rays_[other])}};
    if (!pair.settle(rays_, rig_.gate_px, 2)) continue;
    ++partners[seed], ++partners[other];
    pairs.push_back(std::move(pair));
  }
  const bool are_rarely_false = pairs_by_chance(partners) < certain_chance * double(pairs.size());
  for (RayBundle& pair : pairs) {
    const int rivals = partners[pair.rays[0]] + partners[pair.rays[1]] - 2;
    if (rivals > most_rival_pairs) continue;
    constexpr Evidence by_doubts[] = {Evidence::certain, Evidence::fair, Evidence::slight};
    const int doubts = int(!are_rarely_false) + int(has_witness(pair));
    const Evidence evidence = rivals > 0 ? Evidence::disputed : by_doubts[doubts];
    accepted_.push_back({std::move(pair), evidence});
  }
}

std::vector<DotMatch> FrameMatcher::finish() {
  accept_best_first(std::exchange(waiting_, {}), HUGE_VAL);
  for (int ray = 0; ray < rays_.size(); ++ray) {
    if (free_.has(ray)) join_known_point({&ray, 1});
  }
  // A dot that joined counts in the cost: it shows that the gate is too narrow.
  for (int index = 0; index < std::ssize(accepted_); ++index) {
    if (!accepted_[index].has_unfitted_rays) continue;
    RayBundle& bundle = accepted_[index].bundle;
    bundle.fit = fit_rays(rays_, bundle.rays, bundle.fit.point);
    accepted_points_.move(index, bundle.fit.point);
  }
  for (int index = 0; index < std::ssize(accepted_); ++index) offer_worst_dot(index);
  accept_pairs();

  std::vector<DotMatch> matches;
  matches.reserve(accepted_.size());
  for (Accepted& accepted : accepted_) {
    RayBundle& bundle = accepted.bundle;
    const RayFit& fit = bundle.fit;
    for (int& ray : bundle.rays) ray = rays_[ray].dot;
    std::ranges::sort(bundle.rays);
    matches.push_back({std::move(bundle.rays), in_world(rig_.rig, fit.point),
                       fit.variance * rig_.noise_px * rig_.noise_px, fit.cost, accepted.evidence});
  }
  return matches;
}

}  // namespace recto
