#include "host/relief/sweep/sky.hpp"

#include <Eigen/LU>
#include <numbers>

#include "host/relief/regions.hpp"

namespace recto {
namespace {

// Colours are levels of 255, and steps are the largest difference to a neighbour.
constexpr int clear_sky_step = 5, cloudy_sky_step = 14;
constexpr int least_blue = 80, least_blue_over_red = 14, least_white = 165, most_white_warmth = 8;
constexpr double least_sky_share = 0.001, least_clear_sky_share = 0.6;
constexpr double least_sky_elevation = 0.03;  // A sine.
constexpr int sky_rim_px = 2;

bool has_colour_of_sky(const std::uint8_t* rgb) {
  const int red = rgb[0], green = rgb[1], blue = rgb[2];
  return blue + most_white_warmth >= std::max(red, green) &&
         blue >= (blue >= red + least_blue_over_red ? least_blue : least_white);
}

int colour_step(const std::uint8_t* a, const std::uint8_t* b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

// More than any sky has, where the colour is not a sky's.
std::vector<std::uint8_t> steps_in_sky(ImageView colours) {
  std::vector<std::uint8_t> steps;
  steps.reserve(std::size_t(colours.width) * colours.height);
  for (int y = 0; y < colours.height; ++y) {
    for (int x = 0; x < colours.width; ++x) {
      const std::uint8_t* own = colours.at(x, y);
      steps.push_back(
          !has_colour_of_sky(own)
              ? UINT8_MAX
              : std::max({colour_step(own, colours.at(std::max(x - 1, 0), y)),
                          colour_step(own, colours.at(x, std::max(y - 1, 0))),
                          colour_step(own, colours.at(std::min(x + 1, colours.width - 1), y)),
                          colour_step(own, colours.at(x, std::min(y + 1, colours.height - 1)))}));
    }
  }
  return steps;
}

// A point on a blank wall is at some detail, so it is the ring around it that tells.
bool is_ringed_by(const std::vector<bool>& region, const Rect& photo, const Eigen::Vector2d& px) {
  constexpr int places = 12, least_places = 11;
  const double radius = 0.01 * std::max(photo.width, photo.height);
  int inside = 0;
  for (int i = 0; i < places; ++i) {
    const double angle = 2 * std::numbers::pi * i / places;
    const int x = int(px.x() + radius * std::cos(angle)),
              y = int(px.y() + radius * std::sin(angle));
    if (x >= 0 && y >= 0 && x < photo.width && y < photo.height && region[y * photo.width + x])
      ++inside;
  }
  return inside >= least_places;
}

// Clouds with sharp edges, birds and the like float in the sky, or hang into it in its colours.
void add_clouds(ImageView colours, std::vector<bool>& is_sky) {
  constexpr double most_share = 0.2, least_coloured_share = 0.9;
  const Rect photo{0, 0, colours.width, colours.height};
  const auto is_coloured = [&](int cell) {
    return has_colour_of_sky(colours.at(cell % photo.width, cell / photo.width));
  };
  const auto is_rest = [&](int cell) { return !is_sky[cell]; };
  for_each_region(photo, is_rest, [&](std::span<const int> cells) {
    const auto count = double(cells.size());
    if (count > most_share * double(photo.area()) ||
        (std::ranges::any_of(cells, [&](int cell) { return is_on_edge(photo, cell); }) &&
         double(std::ranges::count_if(cells, is_coloured)) < least_coloured_share * count))
      return;
    for (const int cell : cells) is_sky[cell] = true;
  });
}

// The pixels along an outline are mixtures, and so not smooth. They go to the sky while they are
// much like it.
void add_rim_of_sky(ImageView colours, std::vector<bool>& is_sky) {
  constexpr int most_step = 30;
  const int width = colours.width;
  for (int round = 0; round < sky_rim_px; ++round) {
    const std::vector<bool> before = is_sky;
    for (int cell = 0; cell < std::ssize(before); ++cell) {
      if (!before[cell]) continue;
      for_each_neighbour({0, 0, width, colours.height}, cell, [&](int next) {
        if (!is_sky[next] && colour_step(colours.at(cell % width, cell / width),
                                         colours.at(next % width, next / width)) <= most_step)
          is_sky[next] = true;
      });
    }
  }
}

}  // namespace

SkyMask::SkyMask(ImageView colours, int reduction, const Camera& camera, const Eigen::Vector3d& up,
                 std::span<const Eigen::Vector3d> solid)
    : width_(colours.width), height_(colours.height), reduction_(reduction) {
  constexpr int least_ringed_points = 2;
  const Rect photo{0, 0, width_, height_};
  const std::vector<std::uint8_t> steps = steps_in_sky(colours);
  const Eigen::Matrix3d world_from_camera = camera.camera_from_world.leftCols<3>().inverse();
  const auto is_high_on_edge = [&](int cell) {
    if (!is_on_edge(photo, cell)) return false;
    const int x = cell % width_, y = cell / width_;
    const Eigen::Vector3d ray = ray_of(camera.lens, Eigen::Vector2d(x, y) * reduction);
    return up.dot((world_from_camera * ray).normalized()) > least_sky_elevation;
  };
  std::vector<Eigen::Vector2d> solid_px;
  for (const Eigen::Vector3d& point : solid) {
    if (const auto px = pixel_in_image(camera, point)) solid_px.emplace_back(*px / reduction);
  }
  std::vector<bool> is_sky(steps.size());
  bool has_sky = false;
  const auto may_be_sky = [&](int cell) { return steps[cell] <= cloudy_sky_step; };
  for_each_region(photo, may_be_sky, [&](std::span<const int> cells) {
    if (double(cells.size()) < least_sky_share * double(photo.area())) return;
    const auto clear =
        std::ranges::count_if(cells, [&](int cell) { return steps[cell] <= clear_sky_step; });
    if (double(clear) < least_clear_sky_share * double(cells.size()) ||
        std::ranges::none_of(cells, is_high_on_edge))
      return;
    std::vector<bool> region(steps.size());
    for (const int cell : cells) region[cell] = true;
    const auto is_ringed = [&](const Eigen::Vector2d& px) {
      return is_ringed_by(region, photo, px);
    };
    if (std::ranges::count_if(solid_px, is_ringed) >= least_ringed_points) return;
    for (const int cell : cells) is_sky[cell] = true;
    has_sky = true;
  });
  if (!has_sky) return;
  add_clouds(colours, is_sky);
  add_rim_of_sky(colours, is_sky);
  is_sky_ = std::move(is_sky);
}

bool SkyMask::covers(const Eigen::Vector2d& px) const {
  if (empty()) return false;
  const int x = std::clamp(int((px.x() + 0.5) / reduction_), 0, width_ - 1);
  const int y = std::clamp(int((px.y() + 0.5) / reduction_), 0, height_ - 1);
  return is_sky_[std::size_t(y) * width_ + x];
}

int SkyMask::reduction_for(int width_px, int height_px) {
  int reduction = 1;
  while (std::uint64_t(width_px / reduction) * (height_px / reduction) > most_pixels)
    reduction *= 2;
  return reduction;
}

}  // namespace recto
