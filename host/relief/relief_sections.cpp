#include "host/relief/relief_sections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/relief/relief_cutter.hpp"

namespace recto {
namespace {

constexpr double section_tolerance_cells = 0.5;
constexpr int most_usual_sections = 8;
constexpr double section_degree_rad = std::numbers::pi / 180;

// Three perpendicular directions, as the viewer of a wall sees them. About an axis, `right` is at
// angle 0 and the origin on the axis.
struct SectionFrame {
  SectionFrame(const ReliefGrid& grid, const Eigen::Vector3d& job_up) : up(job_up) {
    if (grid.revolution()) {
      const Axis& axis = grid.revolution()->shape().axis;
      const bool is_upright = std::abs(axis.direction.dot(up)) > std::cos(5 * section_degree_rad);
      const double middle = grid.revolution()->parallel_at(grid.revolution()->height() / 2).height;
      if (!is_upright) up = axis.direction;
      origin = axis.origin + middle * axis.direction;
      origin_level = is_upright ? up.dot(origin) : middle;
      right = (axis.zero - up * up.dot(axis.zero)).normalized();
      turn = axis.direction.dot(up) < 0 ? -1 : 1;
      away = up.cross(right);
      return;
    }
    const ReliefGrid image = grid.unreduced();
    const SurfacePoint corner = image.base_at(-0.5, image.height() - 0.5);
    const Eigen::Vector3d top = image.base_at(-0.5, -0.5).position;
    const bool is_wall = std::abs(corner.normal.dot(up)) <= std::sqrt(0.5);
    is_floor = !is_wall && corner.normal.dot(up) > 0;
    if (!is_wall) up = (top - corner.position).normalized();
    right = up.cross(corner.normal).normalized();
    away = up.cross(right);
    origin = (corner.position + top) / 2;
    origin_level = up.dot(is_wall ? origin : origin - corner.position);
  }

  Eigen::Vector3d origin, right, up, away;
  double origin_level = 0, turn = 1;
  bool is_floor = false;
};

struct DrawnSection {
  std::string name;
  std::vector<FlatLine> lines;
  FlatLine datum;
  Eigen::AlignedBox2d box;
};

// The multiples within a range of the finest step that gives few enough.
std::vector<double> round_values_within(double low, double high, std::span<const double> steps) {
  const auto is_coarse = [&](double step) { return high - low <= most_usual_sections * step; };
  const double step = *std::ranges::find_if(steps.first(steps.size() - 1), is_coarse);
  std::vector<double> values;
  for (int i = 0; (std::ceil(low / step) + i) * step < high; ++i)
    values.push_back((std::ceil(low / step) + i) * step + 0.0);
  return values;
}

std::vector<double> round_lengths_within(const Eigen::AlignedBox1d& extent, double offset) {
  if (extent.isEmpty() || !(extent.sizes().value() > 0)) return {};
  const double size = extent.sizes().value();
  const double decade = std::pow(10, std::floor(std::log10(size / most_usual_sections)));
  // A section along the very edge would show little.
  return round_values_within(offset + extent.min().value() + size / 50,
                             offset + extent.max().value() - size / 50,
                             std::array{decade, 2 * decade, 5 * decade, 10 * decade});
}

class SectionDrafter {
 public:
  SectionDrafter(const Relief& relief, const SectionPlaces& places, const std::string& units)
      : grid_(relief.grid), cutter_(relief), frame_(grid_, Eigen::Vector3d(places.up.data())) {
    for (const double level : places.horizontal.value_or(usual_levels())) {
      keep(fmt::format("horizontal {:.10g} {}", level, units), cut_level(level),
           places.horizontal.has_value(), horizontal_);
    }
    for (const double place : places.vertical.value_or(usual_verticals())) {
      keep(fmt::format("vertical {:.10g} {}", place, grid_.revolution() ? "deg" : units),
           cut_upright(place), places.vertical.has_value(), vertical_);
    }
  }

  SectionSheet lay_out() {
    Eigen::AlignedBox2d all, uprights;
    for (const DrawnSection& section : horizontal_) all.extend(section.box);
    for (const DrawnSection& section : vertical_) uprights.extend(section.box);
    const auto longest_side = [](const Eigen::AlignedBox2d& box) {
      return box.isEmpty() ? 0 : box.sizes().maxCoeff();
    };
    letter_ = std::max(longest_side(all), longest_side(uprights)) / 60;

    double x = 0, y = (vertical_.empty() ? 0 : uprights.min().y()) - 6 * letter_;
    for (const DrawnSection& section : vertical_) {
      place(section, {x - section.box.min().x(), 0}, {x, uprights.min().y() - 2 * letter_});
      x += std::max(section.box.sizes().x(), double(section.name.size()) * letter_) + 2 * letter_;
    }
    // The highest first, as on the wall.
    std::ranges::reverse(horizontal_);
    for (const DrawnSection& section : horizontal_) {
      const double left = grid_.revolution() ? -all.min().x() : 0;
      const double bottom = y - section.box.sizes().y();
      place(section, {left, y - section.box.max().y()}, {0, bottom - 2 * letter_});
      y = bottom - 5 * letter_;
    }
    sheet_.layers.push_back(std::move(datums_));
    sheet_.layers.push_back(std::move(labels_));
    return std::move(sheet_);
  }

 private:
  std::vector<double> usual_levels() const {
    return round_lengths_within(cutter_.extent(frame_.origin, frame_.up), frame_.origin_level);
  }

  std::vector<double> usual_verticals() const {
    if (!grid_.revolution())
      return round_lengths_within(cutter_.extent(frame_.origin, frame_.right), 0);
    const RevolutionShape& shape = grid_.revolution()->shape();
    return round_values_within(shape.from_rad / section_degree_rad - 1e-6,
                               shape.to_rad / section_degree_rad - 1e-6,
                               std::array{1.0, 5.0, 15.0, 30.0, 45.0});
  }

  DrawnSection cut_by(const SectionPlane& plane) const {
    DrawnSection section{.lines = cutter_.cut(plane, section_tolerance_cells * grid_.cell_size())};
    for (const FlatLine& line : section.lines) {
      for (const Eigen::Vector2d& point : line) section.box.extend(point);
    }
    return section;
  }

  // As in a plan, the viewer is below it. A floor's profile has its top up.
  DrawnSection cut_level(double level) const {
    DrawnSection section = cut_by({frame_.origin + (level - frame_.origin_level) * frame_.up,
                                   frame_.right, frame_.is_floor ? -frame_.away : frame_.away});
    const double arm = section.box.sizes().maxCoeff() / 40;
    section.datum = grid_.revolution()
                        ? FlatLine{{-arm, 0}, {arm, 0}, {0, 0}, {0, arm}, {0, -arm}}
                        : FlatLine{{section.box.min().x(), 0}, {section.box.max().x(), 0}};
    return section;
  }

  // A wall has its viewer on the left, and a surface of revolution its axis.
  DrawnSection cut_upright(double place) const {
    const Eigen::Vector3d foot = frame_.origin - frame_.origin_level * frame_.up;
    const double angle_rad = frame_.turn * place * section_degree_rad;
    const Eigen::Vector3d radial =
        std::cos(angle_rad) * frame_.right + std::sin(angle_rad) * frame_.away;
    DrawnSection section = cut_by(
        grid_.revolution() ? SectionPlane{foot, radial, frame_.up, true}
                           : SectionPlane{foot + place * frame_.right, frame_.away, frame_.up});
    section.datum = {{0, section.box.min().y()}, {0, section.box.max().y()}};
    return section;
  }

  void keep(const std::string& name, DrawnSection section, bool is_asked_for,
            std::vector<DrawnSection>& kept) {
    if (section.lines.empty()) {
      if (is_asked_for) sheet_.missed.push_back(name);
      return;
    }
    section.name = name;
    for (const Eigen::Vector2d& point : section.datum) section.box.extend(point);
    kept.push_back(std::move(section));
  }

  void place(const DrawnSection& section, const Eigen::Vector2d& shift,
             const Eigen::Vector2d& label_at) {
    const auto add_to_layer = [&](DxfLayer& layer, const FlatLine& line) {
      Polyline& placed = layer.lines.emplace_back();
      for (const Eigen::Vector2d& point : line)
        placed.emplace_back(point.x() + shift.x(), point.y() + shift.y(), 0);
    };
    DxfLayer& layer = sheet_.layers.emplace_back(DxfLayer{section.name});
    for (const FlatLine& line : section.lines) add_to_layer(layer, line);
    add_to_layer(datums_, section.datum);
    labels_.labels.push_back({section.name, {label_at.x(), label_at.y(), 0}, letter_});
  }

  const ReliefGrid& grid_;
  ReliefCutter cutter_;
  SectionFrame frame_;
  std::vector<DrawnSection> horizontal_, vertical_;
  double letter_ = 0;  // The height of the labels.
  DxfLayer datums_{.name = "datum", .is_faint = true}, labels_{.name = "labels"};
  SectionSheet sheet_;
};

}  // namespace

SectionSheet sections_of(const Relief& relief, const SectionPlaces& places,
                         const std::string& units) {
  return SectionDrafter(relief, places, units).lay_out();
}

}  // namespace recto
