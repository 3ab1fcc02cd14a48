#include "host/relief/scan_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>

#include "host/base/units.hpp"
#include "host/relief/scan_relief.hpp"
#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// From the nearest measured cells, on the side of any step that is nearer to the point.
std::optional<double> scan_miss_at(const Relief& relief, const Eigen::Vector3d& at,
                                   int most_cells) {
  const ReliefGrid& grid = relief.grid;
  if (!(at.head<2>().norm() < 1e9)) return std::nullopt;
  const int column = int(std::lround(at.x())), row = int(std::lround(at.y()));
  std::vector<double> misses;
  for (int radius = 1; misses.empty() && radius <= most_cells; radius *= 2) {
    for (int y = std::max(row - radius, 0); y <= std::min(row + radius, grid.height() - 1); ++y) {
      for (int x = std::max(column - radius, 0); x <= std::min(column + radius, grid.width() - 1);
           ++x) {
        const ReliefSample cell = relief.at(grid.index(x, y));
        if (cell.basis == HeightBasis::measured) misses.push_back(cell.height - at.z());
      }
    }
  }
  if (misses.empty()) return std::nullopt;
  const double least = std::ranges::min(misses, {}, [](double miss) { return std::abs(miss); });
  std::erase_if(misses, [&](double miss) {
    return std::abs(miss - least) > step_in_cells * grid.cell_size();
  });
  return scan_quantile(misses, 0.5);
}

// The box around all but the outermost hundredth on each side.
Eigen::AlignedBox3d box_of_most(std::span<const Eigen::Vector3d> points) {
  constexpr double outside = 0.01;
  Eigen::AlignedBox3d box;
  std::vector<double> values(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const auto& point) { return point[axis]; });
    box.min()[axis] = scan_quantile(values, outside);
    box.max()[axis] = scan_quantile(values, 1 - outside);
  }
  return box;
}

std::vector<ScanMisfit> other_scan_units(const std::string& units) {
  const double metres = metres_per_unit(units).value_or(1);
  std::vector<ScanMisfit> others;
  for (const char* unit : {"m", "mm", "cm", "ft", "us-ft", "in"}) {
    const double factor = metres_per_unit(unit).value_or(1) / metres;
    if (factor != 1) others.push_back({unit, factor});
  }
  return others;
}

class ScanFitter {
 public:
  explicit ScanFitter(const ScanEvidence& evidence)
      : evidence_(evidence),
        grid_(evidence.relief.grid),
        image_(grid_.unreduced()),
        size_(size_for_scan(image_)) {}

  ScanFit fit() {
    ScanFit fit;
    const int most_cells = std::max(2, int(0.02 * size_ / grid_.cell_size()));
    for (const Eigen::Vector3d& point : evidence_.points) {
      const Eigen::Vector3d at = grid_.locate(point);
      fit.misses.push_back(evidence_.range.contains(at.z())
                               ? scan_miss_at(evidence_.relief, at, most_cells)
                               : std::nullopt);
      if (const std::optional<double> miss = fit.misses.back()) covered_.push_back({at, *miss});
    }
    fit.misfit = find_misfit();
    return fit;
  }

 private:
  struct Covered {
    Eigen::Vector3d at;  // Column, row and height.
    double miss = 0;
  };

  bool is_missed(const Covered& point) const { return std::abs(point.miss) > evidence_.tolerance; }

  std::optional<ScanMisfit> find_misfit() const {
    const auto missed =
        std::ranges::count_if(covered_, [&](auto& point) { return is_missed(point); });
    const bool is_mostly_missed = 2 * missed > std::ssize(covered_);
    const bool is_held_in_depth = std::ranges::any_of(covered_, [&](const Covered& point) {
      return !is_missed(point) && std::abs(point.at.z()) > 3 * evidence_.tolerance;
    });
    if (!is_held_in_depth || is_mostly_missed) {
      if (auto misfit = units_by_outline()) return misfit;
    }
    // Seen on edge, a scan is a few lines, which get cells so large that they seem to cover it all.
    const bool is_fine = grid_.cell_size() < 0.02 * size_;
    if (is_fine && covered_.size() >= 3 && missed == 0) return std::nullopt;
    if (auto misfit = units_and_axes()) return misfit;
    if (covered_.size() >= 2 && is_mostly_missed) {
      ScanMisfit shifted = offset_at_points();
      if (shifted.offset.norm() > evidence_.tolerance) return shifted;
      return offset_along_surface().value_or(shifted);
    }
    if (missed > 0) {
      if (auto misfit = offset_along_surface()) return misfit;
    }
    const auto measured = std::ranges::count(evidence_.relief.bases, HeightBasis::measured);
    const double least_share = missed < std::ssize(covered_) ? 0.001 : 0.01;
    if (double(measured) > least_share * double(grid_.size())) return std::nullopt;
    return offset_of_middles();
  }

  // A plane through the origin stays where it is when it is scaled, so its points cannot tell. But
  // the scan then has just the surface's outline in other units.
  std::optional<ScanMisfit> units_by_outline() const {
    std::vector<Eigen::Vector3d> located;
    const Eigen::Array2d cells(image_.width(), image_.height());
    for (const ScanMisfit& other : other_scan_units(evidence_.units)) {
      if (image_.revolution() || std::abs(other.factor - 1) < 0.1) continue;
      located.clear();
      for (const Eigen::Vector3d& point : evidence_.sample)
        located.push_back(image_.locate(other.factor * point));
      const Eigen::AlignedBox3d box = box_of_most(located);
      if (box.min().z() < size_ / 2 && box.max().z() > -size_ / 2 &&
          (box.min().head<2>().array().abs() < 0.1 * cells).all() &&
          ((box.max().head<2>().array() - cells).abs() < 0.1 * cells).all())
        return other;
    }
    return std::nullopt;
  }

  // Up to 32 of the surface's points or, without enough of them, places all over it.
  std::vector<Eigen::Vector3d> anchors() const {
    std::vector<Eigen::Vector3d> chosen;
    const std::size_t count = evidence_.points.size();
    for (std::size_t i = 0; count >= 3 && i < count; i += 1 + count / 32)
      chosen.push_back(evidence_.points[i]);
    for (int down = 0; count < 3 && down < 4; ++down) {
      for (int right = 0; right < 4; ++right)
        chosen.push_back(image_.point_at((right + 0.5) * image_.width() / 4,
                                         (down + 0.5) * image_.height() / 4, 0));
    }
    return chosen;
  }

  // From most anchors to the scan, if it is taken like this.
  double distance_under(const Eigen::Matrix3d& turn, double factor,
                        std::span<const Eigen::Vector3d> anchors) const {
    throw_if_stopped();
    std::vector<double> distances;
    for (const Eigen::Vector3d& anchor : anchors) {
      const Eigen::Vector3d in_scan = turn.transpose() * anchor / factor;
      double least = INFINITY;
      for (const Eigen::Vector3d& point : evidence_.sample)
        least = std::min(least, (point - in_scan).squaredNorm());
      distances.push_back(factor * std::sqrt(least));
    }
    return scan_quantile(distances, 0.7);
  }

  std::optional<ScanMisfit> units_and_axes() const {
    using Turn = Eigen::Matrix3d;
    const std::array<std::pair<const char*, Turn>, 5> turns{
        {{"", Turn::Identity()},
         {"X and Y swapped", Turn{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}},
         {"Y as its upward axis", Turn{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
         {"Y and Z swapped", Turn{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}},
         {"Z where they have Y as the upward axis", Turn{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}}};
    const std::vector<Eigen::Vector3d> places = anchors();
    std::vector<ScanMisfit> units = other_scan_units(evidence_.units);
    units.insert(units.begin(), ScanMisfit{});
    double to_beat = std::min(0.04 * size_, distance_under(Turn::Identity(), 1, places) / 3);
    std::optional<ScanMisfit> best;
    for (const ScanMisfit& unit : units) {
      for (const auto& [axes, turn] : turns) {
        const double distance = distance_under(turn, unit.factor, places);
        if (distance >= to_beat) continue;
        to_beat = 0.7 * distance;  // The simpler explanation stands, unless this is clearly better.
        best = {unit.units, unit.factor, axes};
      }
    }
    return best;
  }

  // The shortest shift that explains the misses, where a few of them may be on something else.
  ScanMisfit offset_at_points() const {
    ScanMisfit misfit{.found_by = ScanMisfit::Offset::at_points};
    for (int round = 0; round < 20; ++round) {
      Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      for (const Covered& point : covered_) {
        const Eigen::Vector3d along = grid_.base_at(point.at.x(), point.at.y()).normal;
        const double left = std::abs(point.miss - along.dot(misfit.offset));
        const double weight = 1 / std::max(left, evidence_.tolerance / 10);
        normal += weight * along * along.transpose();
        sum += weight * point.miss * along;
      }
      normal.diagonal().array() += 1e-4 * normal.trace();
      misfit.offset = normal.ldlt().solve(sum);
    }
    return misfit;
  }

  // Only points that stand out from a plane can show this: they then float before the scan.
  std::optional<ScanMisfit> offset_along_surface() const {
    const auto floats = [&](const Covered& point) { return point.miss < -2 * evidence_.tolerance; };
    if (grid_.revolution() || std::ranges::count_if(covered_, floats) < 2) return std::nullopt;
    constexpr int steps = 100;
    const double stride = std::max(1.0, 0.25 * size_ / grid_.cell_size() / steps);
    std::optional<Eigen::Vector2d> best;
    for (int down = -steps; down <= steps; ++down) {
      for (int right = -steps; right <= steps; ++right) {
        const Eigen::Vector2d shift = stride * Eigen::Vector2d(right, down);
        const auto fits = [&](const Covered& point) {
          const ReliefSample there =
              evidence_.relief.sample(point.at.x() + shift.x(), point.at.y() + shift.y());
          if (there.basis != HeightBasis::measured) return !is_missed(point);
          return std::abs(there.height - point.at.z()) <= evidence_.tolerance;
        };
        if ((!best || shift.norm() < best->norm()) && std::ranges::all_of(covered_, fits))
          best = shift;
      }
    }
    if (!best) return std::nullopt;
    return ScanMisfit{.found_by = ScanMisfit::Offset::along_surface,
                      .offset = grid_.point_at(best->x(), best->y(), 0) - grid_.point_at(0, 0, 0)};
  }

  ScanMisfit offset_of_middles() const {
    const Eigen::AlignedBox3d box = box_of_most(evidence_.sample);
    Eigen::AlignedBox3d surface;
    for (int down = 0; down <= 8; ++down) {
      for (int right = 0; right <= 8; ++right)
        surface.extend(
            image_.point_at(right * image_.width() / 8.0, down * image_.height() / 8.0, 0));
    }
    ScanMisfit misfit{.found_by = ScanMisfit::Offset::of_middles,
                      .offset = box.center() - surface.center(),
                      .scan_size = box.sizes().maxCoeff()};
    if (image_.revolution()) return misfit;
    // Along the normal, the bulk of a facade's points says more than its extent.
    const SurfacePoint base = image_.base_at(0, 0);
    std::vector<double> heights;
    for (const Eigen::Vector3d& point : evidence_.sample)
      heights.push_back(base.normal.dot(point - base.position));
    misfit.offset += (scan_quantile(heights, 0.5) - base.normal.dot(misfit.offset)) * base.normal;
    return misfit;
  }

  const ScanEvidence& evidence_;
  const ReliefGrid& grid_;
  ReliefGrid image_;  // The last of the relief's cells may reach far past it.
  double size_;
  std::vector<Covered> covered_;
};

}  // namespace

ScanFit fit_scan(const ScanEvidence& evidence) { return ScanFitter(evidence).fit(); }

}  // namespace recto
