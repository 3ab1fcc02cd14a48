#include "host/markers/trajectories/body_labeller.hpp"

#include <algorithm>
#include <numeric>

namespace recto {
namespace {

int count_chosen(const PointChoice& choice) {
  return int(std::ssize(choice) - std::ranges::count(choice, no_point));
}

struct Placing {
  PointChoice choice;
  double residual;
};

// One body against the free points of one frame.
class BodySearch {
 public:
  BodySearch(const BodyTemplate& body, std::span<const TrackedPoint> points,
             const std::vector<bool>& is_taken)
      : body_(body), points_(points), is_taken_(is_taken) {}

  // Removes the points that do not fit the others, and adds those that do. Nothing if the points
  // are too few or in line, in which case they stay.
  std::optional<double> settle(PointChoice& choice) const {
    BodyPoints chosen = positions(choice);
    std::optional<BodyPose> pose = fit_body_within(body_.markers, chosen, reach(choice));
    if (!pose) return std::nullopt;
    const bool fits = pose->worst_residual <= reach(choice);
    for (std::size_t marker = 0; marker < choice.size(); ++marker) {
      if (!fits || !chosen[marker]) choice[marker] = no_point;
    }
    if (!fits) return std::nullopt;
    for (std::size_t marker = 0; marker < choice.size(); ++marker) {
      if (choice[marker] != no_point) continue;
      choice[marker] =
          nearest_free(transformed(pose->world_from_body, body_.markers[marker]), choice);
      if (choice[marker] == no_point) continue;
      const std::optional<BodyPose> wider = fit_body(body_.markers, positions(choice));
      if (wider && wider->worst_residual <= reach(choice)) {
        pose = wider;
      } else {
        choice[marker] = no_point;
      }
    }
    return pose->residual;
  }

  bool keeps_distances(const PointChoice& choice) const {
    for (int one = 0; one < std::ssize(choice); ++one) {
      for (int other = 0; other < one && choice[one] != no_point; ++other) {
        if (choice[other] != no_point && !spans(one, choice[one], other, choice[other]))
          return false;
      }
    }
    return true;
  }

  // From every triangle of points that has the sides of three markers.
  std::vector<Placing> all_placings() const {
    std::vector<Placing> placings;
    const int markers = int(body_.markers.size());
    std::vector<std::pair<int, int>> corners;  // A marker and its point.
    for (int point = 0; point < std::ssize(points_); ++point) {
      const std::vector<int> near = is_taken_[point] ? std::vector<int>() : free_near(point);
      for (int first = 0; first + 2 < markers; ++first) {
        corners.clear();
        for (int marker = first + 1; marker < markers; ++marker) {
          for (const int other : near) {
            if (spans(first, point, marker, other)) corners.emplace_back(marker, other);
          }
        }
        add_triangles(first, point, corners, placings);
      }
    }
    return placings;
  }

 private:
  BodyPoints positions(const PointChoice& choice) const {
    BodyPoints chosen(choice.size());
    for (std::size_t marker = 0; marker < choice.size(); ++marker) {
      if (choice[marker] != no_point) chosen[marker] = points_[choice[marker]].position;
    }
    return chosen;
  }

  double reach_of(int point) const { return body_.tolerance + 3 * points_[point].sigma; }
  double reach(const PointChoice& choice) const {
    double most = 0;
    for (const int point : choice) most = std::max(most, point == no_point ? 0 : reach_of(point));
    return most;
  }

  bool spans(int marker, int point, int other_marker, int other_point) const {
    const double length = (body_.markers[marker] - body_.markers[other_marker]).norm();
    const double distance = (points_[point].position - points_[other_point].position).norm();
    return std::abs(distance - length) <= reach_of(point) + reach_of(other_point);
  }

  std::vector<int> free_near(int point) const {
    double span = 0;
    for (const Eigen::Vector3d& marker : body_.markers) {
      span = std::max(span, 2 * (marker - body_.markers[0]).norm() + 2 * reach_of(point));
    }
    std::vector<int> near;
    for (int other = 0; other < std::ssize(points_); ++other) {
      const double squared = (points_[other].position - points_[point].position).squaredNorm();
      if (squared < span * span && other != point && !is_taken_[other]) near.push_back(other);
    }
    return near;
  }

  // A pose from a few markers places the others less well, hence the wider reach.
  int nearest_free(const Eigen::Vector3d& place, const PointChoice& choice) const {
    int nearest = no_point;
    double least = HUGE_VAL;
    for (int point = 0; point < std::ssize(points_); ++point) {
      const double distance = (points_[point].position - place).norm();
      if (distance > std::min(least, 3 * reach_of(point)) || is_taken_[point]) continue;
      if (std::ranges::count(choice, point) == 0) nearest = point, least = distance;
    }
    return nearest;
  }

  void add_triangles(int first, int point, std::span<const std::pair<int, int>> corners,
                     std::vector<Placing>& placings) const {
    for (const auto& [second, second_point] : corners) {
      for (const auto& [third, third_point] : corners) {
        if (third <= second || third_point == second_point) continue;
        if (!spans(second, second_point, third, third_point)) continue;
        PointChoice choice(body_.markers.size(), no_point);
        choice[first] = point, choice[second] = second_point, choice[third] = third_point;
        if (const auto residual = settle(choice))
          placings.push_back({std::move(choice), *residual});
      }
    }
  }

  const BodyTemplate& body_;
  std::span<const TrackedPoint> points_;
  const std::vector<bool>& is_taken_;
};

// A placing needs enough markers, unless it only adds to those that their tracks vouch for.
std::optional<PointChoice> better_choice(const BodyTemplate& body, const BodySearch& search,
                                         const PointChoice& held) {
  std::vector<Placing> placings = search.all_placings();
  std::erase_if(placings, [&](const Placing& placing) {
    const int count = count_chosen(placing.choice);
    const bool extends = count_chosen(held) >= 2 &&
                         std::ranges::equal(held, placing.choice, [](int known, int point) {
                           return known == no_point || known == point;
                         });
    return count <= count_chosen(held) || (count < body.min_markers && !extends);
  });
  if (placings.empty()) return std::nullopt;
  return std::ranges::min_element(placings, {},
                                  [](const Placing& placing) {
                                    return std::pair(-count_chosen(placing.choice),
                                                     placing.residual);
                                  })
      ->choice;
}

}  // namespace

BodyLabeller::BodyLabeller(std::span<const BodyTemplate> bodies) : bodies_(bodies) {
  for (const BodyTemplate& body : bodies) tracks_.emplace_back(body.markers.size());
}

std::vector<PointChoice> BodyLabeller::label(std::span<const TrackedPoint> points) {
  std::vector<bool> is_taken(points.size());
  const auto set_taken = [&](const PointChoice& choice, bool value) {
    for (const int point : choice) {
      if (point != no_point) is_taken[point] = value;
    }
  };
  std::vector<PointChoice> choices;
  for (std::vector<std::optional<std::uint64_t>>& tracks : tracks_) {
    PointChoice& choice = choices.emplace_back();
    for (std::optional<std::uint64_t>& track : tracks) {
      const int point =
          int(std::ranges::find(points, track, &TrackedPoint::track) - points.begin());
      choice.push_back(point == std::ssize(points) ? no_point : point);
      if (choice.back() != no_point) track.reset();  // It must earn its label again.
    }
    set_taken(choice, true);
  }

  // A small body may look like part of a larger one, so the larger chooses first.
  std::vector<std::size_t> order(bodies_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](auto body) { return tracks_[body].size(); });
  for (const std::size_t body : order) {
    PointChoice& choice = choices[body];
    set_taken(choice, false);
    const BodySearch search(bodies_[body], points, is_taken);
    const bool has_pose = search.settle(choice).has_value();
    if (!has_pose && !search.keeps_distances(choice)) std::ranges::fill(choice, no_point);
    if (!has_pose || count_chosen(choice) < bodies_[body].min_markers) {
      choice = better_choice(bodies_[body], search, choice).value_or(choice);
    }
    set_taken(choice, true);
    for (std::size_t marker = 0; marker < choice.size(); ++marker) {
      if (choice[marker] != no_point) tracks_[body][marker] = points[choice[marker]].track;
    }
  }
  return choices;
}

bool can_be_mistaken_for(const BodyTemplate& body, const BodyTemplate& other) {
  std::vector<TrackedPoint> points;
  for (const Eigen::Vector3d& marker : other.markers) points.push_back({0, marker, 0});
  const std::vector<bool> is_taken(points.size());
  // Of two placings the one that fits better wins, so only a close one is a danger.
  return std::ranges::any_of(
      BodySearch(body, points, is_taken).all_placings(), [&](const Placing& placing) {
        const bool is_itself = &body == &other && std::ranges::is_sorted(placing.choice);
        return count_chosen(placing.choice) == std::ssize(body.markers) && !is_itself &&
               placing.residual < body.tolerance / 2;
      });
}

}  // namespace recto
