#include "pipeline/sheets/sheet_grid.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "pipeline/json/stored.hpp"

namespace recto {
namespace {

// In a view that looks further up, down or aslant, a grid of the survey holds at no visible depth.
constexpr double most_view_tilt = 0.035;  // The sine of 2°.

using WorldFromPixel = Eigen::Matrix3d;

class GridFinder {
 public:
  GridFinder(const SheetTask& task, const FinishedImage& image, const PixelBox& content)
      : task_(task), image_(image), content_(content), up_(task.up.data()) {}

  SheetGrid flat(const ElementResult& element) {
    const GridResult& stored = element.grid.value();
    const Eigen::Vector3d x_step(stored.x_step.data()), y_step(stored.y_step.data());
    WorldFromPixel world;
    world << x_step, y_step, Eigen::Vector3d(stored.origin.data()) - (x_step + y_step) / 2;
    // A tape, a target and a table without Z do not say how the plane stands.
    if (image_.has_own_coordinates || (!image_.has_depth && world.row(2).isZero(1e-12))) {
      const auto& placing = element.planned.placing;
      lay_plane_alone(world, placing && placing->placed_by == PlacedBy::lines);
      return grid_;
    }
    const double rise = up_.dot(y_step.cross(x_step).normalized());  // Toward the viewer.
    const bool is_plan = image_.layout.kind == FlatLayout::Kind::plan;
    const double tilt = is_plan ? std::sqrt(std::max(1 - rise * rise, 0.0)) : std::abs(rise);
    if (task_.is_view && tilt > most_view_tilt) {
      grid_.kind = "Oblique view";
      use_picture_axes("picture");
      note(fmt::format("The view looks {:.0f}° {}, so it shows no heights.",
                       degrees(std::abs(rise)), rise > 0 ? "down" : "up"));
    } else {
      is_plan ? lay_plan(world, rise) : lay_elevation(world);
      note_tilt(tilt, is_plan);
    }
    if (image_.has_depth)
      note("Orthographic projection: what recedes from the picture's plane is foreshortened.");
    return grid_;
  }

  SheetGrid unrolled(bool is_fan) {
    grid_.kind = "Unrolled surface";
    use_picture_axes("unrolled surface");
    const std::vector<Sample> samples = sample();
    if (const auto heights = is_fan ? std::nullopt : heights_by_row(samples)) {
      grid_.axes[1] = *heights;
      grid_.notes = {
          fmt::format("Grid in {}: distance around the surface from the left edge, and "
                      "the survey's heights.",
                      unit())};
    } else if (!samples.empty()) {
      const auto [low, high] = std::ranges::minmax(samples, {}, &Sample::height);
      note(fmt::format("It shows heights from about {} to {} {}.", rounded(low.height),
                       rounded(high.height), unit()));
    }
    note_stretch(samples);
    return grid_;
  }

 private:
  struct Sample {
    Eigen::Vector2d px;
    double height, share;  // The second is the area of a pixel, over what it is said to be.
  };

  static double degrees(double sine) { return std::asin(std::min(sine, 1.0)) * 180 / M_PI; }
  std::string unit() const { return unit_symbol(task_.units); }
  void note(std::string text) { grid_.notes.push_back(std::move(text)); }

  // To about a pixel.
  std::string rounded(double value) const {
    return coordinate_text(value, std::pow(10, std::floor(std::log10(image_.pixel_size.x()))));
  }

  GridAxis layout_axis(int index) const {
    Eigen::RowVector3d terms = image_.layout.flat_from_pixel.row(index);
    terms.z() -= (terms.x() + terms.y()) / 2;
    return {terms};
  }

  void use_picture_axes(const char* what) {
    const Eigen::Vector2d& size = image_.pixel_size;
    grid_.axes = {GridAxis{{size.x(), 0, 0}}, GridAxis{{0, -size.y(), size.y() * image_.height}}};
    if (image_.layout.kind == FlatLayout::Kind::unrolled)
      grid_.axes = {layout_axis(0), layout_axis(1)};
    note(fmt::format("Grid in {}: distances in the {}, from its lower left corner.", unit(), what));
  }

  void lay_plane_alone(const WorldFromPixel& world, bool is_taped) {
    grid_.kind = is_taped ? "Elevation" : "Rectified image";
    if (is_taped) {
      grid_.axes = {GridAxis{world.row(0)}, GridAxis{world.row(1), "", true}};
      note(fmt::format(
          "Grid in {}: distances and heights from an origin on the taped marks, with no datum.",
          unit()));
    } else {
      grid_.axes = {GridAxis{world.row(0), "X "}, GridAxis{world.row(1), "Y "}};
      note(fmt::format("Grid in {}: X and Y in the plane of the {}.", unit(),
                       image_.has_own_coordinates ? "photo's own marks" : "survey"));
    }
  }

  void lay_plan(const WorldFromPixel& world, double rise) {
    grid_.kind = rise < 0 ? "Plan, seen from below" : "Plan";
    Eigen::Index vertical = 0;
    up_.cwiseAbs().maxCoeff(&vertical);
    if (vertical == 2) {
      grid_.axes = {GridAxis{world.row(0), "E "}, GridAxis{world.row(1), "N "}};
      // Along a line of one easting, which on a slope is not square to those of one northing.
      grid_.north = world.topLeftCorner<2, 2>().inverse().col(1);
      note(
          fmt::format("Grid in {}: the survey's eastings (E) and northings (N). The arrow points "
                      "to grid north.",
                      unit()));
    } else {
      const std::string other = vertical == 0 ? "Y" : "X";
      grid_.axes = {GridAxis{world.row(1 - vertical), other + ' '}, GridAxis{world.row(2), "Z "}};
      note(fmt::format("Grid in {}: the survey's {} and Z.", unit(), other));
    }
    std::vector<double> heights;
    for (const Sample& known : sample()) heights.push_back(known.height);
    if (heights.empty()) heights = {up_.dot(world * content_.center().homogeneous())};
    const auto [low, high] = std::ranges::minmax(heights);
    note(rounded(low) == rounded(high)
             ? fmt::format("It lies at a height of {} {}.", rounded(low), unit())
             : fmt::format("It shows heights from about {} to {} {}.", rounded(low), rounded(high),
                           unit()));
  }

  void lay_elevation(const WorldFromPixel& world) {
    grid_.kind = "Elevation";
    const Eigen::Vector3d level = up_.cross(world.col(1).cross(world.col(0))).normalized();
    GridAxis along{level.transpose() * world};
    const GridAxis height{up_.transpose() * world, "", true};
    const Eigen::Vector2d left(content_.min().x(), content_.max().y());
    const Eigen::Vector3d start = world * left.homogeneous();
    const Eigen::Vector3d end = world * content_.max().homogeneous();
    Eigen::Index axis = 0;
    // Along an axis of the survey, that axis tells more than a distance would.
    if ((end - start).normalized().cwiseAbs().maxCoeff(&axis) > 1 - 1e-9) {
      along = {world.row(axis)};
      note(fmt::format("Grid in {}: the survey's {} and heights.", unit(), "XYZ"[axis]));
    } else {
      along.value_from_pixel.z() -= along.at(left);
      note(fmt::format("Grid in {}: level distance from the left end, and the survey's heights.",
                       unit()));
    }
    grid_.axes = {along, height};
    if (task_.is_view) note("The ends are those of the picture's plane, before the object.");
    note(fmt::format("Left end, at {}: {}", rounded(along.at(left)), level_position(start)));
    note(fmt::format("Right end, at {}: {}", rounded(along.at(content_.max())),
                     level_position(end)));
  }

  std::string level_position(const Eigen::Vector3d& point) const {
    std::string text;
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(up_[axis]) > 1 - 1e-9) continue;
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", "XYZ"[axis], rounded(point[axis]));
    }
    return text;
  }

  void note_tilt(double tilt, bool is_plan) {
    if (degrees(tilt) < (image_.has_depth ? 0.05 : 0.5)) return;
    note(fmt::format("It {} by {:.2g}°. Lengths on paper are those in its plane.",
                     is_plan ? "slopes" : "leans", degrees(tilt)));
    if (image_.has_depth) {
      note(fmt::format("Off that plane, the grid is out by {:.2g}% of the distance from it.",
                       100 * tilt));
    }
  }

  std::vector<Sample> sample() const {
    constexpr int places = 40;
    std::vector<Sample> samples;
    for (int i = 0; i < places * places; ++i) {
      const Eigen::Array2d share =
          (Eigen::Array2i(i % places, i / places).cast<double>() + 0.5) / places;
      const Eigen::Vector2d px = content_.min().array() + share * content_.sizes().array();
      const Spot spot = image_.spot_at(px.array() - 0.5);
      const Spot next = image_.spot_at(px + Eigen::Vector2d(0.5, -0.5));
      const Spot below = image_.spot_at(px + Eigen::Vector2d(-0.5, 0.5));
      if (!spot.is_known() || !next.is_known() || !below.is_known()) continue;
      const double area =
          (next.position - spot.position).cross(below.position - spot.position).norm();
      samples.push_back({px, up_.dot(spot.position), area / image_.pixel_size.prod()});
    }
    return samples;
  }

  // Of a tower or a cone that is unrolled into a rectangle, where each row has one height.
  std::optional<GridAxis> heights_by_row(const std::vector<Sample>& samples) const {
    if (samples.empty() || samples.back().px.y() <= samples.front().px.y()) return std::nullopt;
    const Sample &first = samples.front(), &last = samples.back();
    const double slope = (last.height - first.height) / (last.px.y() - first.px.y());
    const GridAxis axis{{0, slope, first.height - slope * first.px.y()}, "", true};
    const double tolerance = std::max(image_.pixel_size.y(), image_.error_units.value_or(0));
    const auto agrees = [&](const Sample& at) {
      return std::abs(axis.at(at.px) - at.height) < tolerance;
    };
    const bool is_steep = std::abs(slope) > image_.pixel_size.y() / 2;
    return is_steep && std::ranges::all_of(samples, agrees) ? std::optional(axis) : std::nullopt;
  }

  // No dome lies flat, and no cone fills a rectangle.
  void note_stretch(std::vector<Sample> samples) {
    if (samples.empty()) return;
    std::ranges::sort(samples, {}, &Sample::share);
    const double least = samples[samples.size() / 50].share;
    if (least > 0.99) return;
    note(
        fmt::format("The surface is stretched to lie flat. Lengths along its profile are true, but "
                    "those around its axis are up to {:.2f} times too long.",
                    1 / std::max(least, 0.01)));
  }

  const SheetTask& task_;
  const FinishedImage& image_;
  PixelBox content_;
  Eigen::Vector3d up_;
  SheetGrid grid_;
};

}  // namespace

SheetGrid grid_of_sheet(const SheetTask& task, const std::filesystem::path& element,
                        const FinishedImage& image, const PixelBox& content) {
  GridFinder finder(task, image, content);
  const ElementResult stored = read_element_file(element, task.units);
  if (image.layout.kind != FlatLayout::Kind::unrolled) return finder.flat(stored);
  return finder.unrolled(stored.planned.geometry->unrolled.value().apex_px.has_value());
}

std::string coordinate_text(double value, double step, int least_decimals) {
  int decimals = least_decimals;
  const auto is_whole = [&](double number) {
    return std::abs(number - std::round(number)) < 1e-6 * number;
  };
  while (decimals < 9 && !is_whole(step * std::pow(10, decimals))) ++decimals;
  // Never "-0.00".
  return fmt::format("{:.{}f}", std::abs(value) < std::pow(10, -decimals) / 2 ? 0 : value,
                     decimals);
}

std::string unit_symbol(const std::string& units) {
  return units == "um" ? "µm" : units == "us-ft" ? "US ft" : units;
}

}  // namespace recto
