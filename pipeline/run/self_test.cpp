#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "host/io/image/image.hpp"
#include "host/markers/triangulation.hpp"
#include "host/markers/unlabelled/dot_matching.hpp"
#include "host/relief/sweep/trial_tile.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/shared/descriptor_search.hpp"
#include "kernels/shared/warp.hpp"
#include "pipeline/run/devices.hpp"

namespace recto {
namespace {

constexpr int photo_side = 128, tile_side = 40;
constexpr PixelFormat rgb{3, 1};

// Red and green are ramps that tell a pixel's position; blue has sharp detail.
Image test_photo() {
  Image photo(photo_side, photo_side, rgb);
  for (int y = 0; y < photo_side; ++y) {
    for (int x = 0; x < photo_side; ++x) {
      std::uint8_t* pixel = photo.view().at(x, y);
      pixel[0] = 2 * x;
      pixel[1] = 2 * y;
      pixel[2] = x * y * 37;
    }
  }
  return photo;
}

// It enlarges at one corner and shrinks at the other, so both forms of the filter run.
PhotoMapping test_mapping() {
  return {.homography = {0.014, 0.003, -0.35, 0.001, 0.013, -0.33, -0.012, -0.004, 1},
          .lens = {.fx = 50, .fy = 50, .cx = 50, .cy = 50, .k1 = -0.05}};
}

Image render_test_tile(Backend& backend, const Image& photo) {
  Image tile(tile_side, tile_side, rgb);
  backend.warp({photo.view(), 0, 0, photo_side, photo_side},
               {.mapping = test_mapping(), .pixels = tile.view()});
  return tile;
}

std::optional<std::string> test_warp(Backend& backend) {
  const Image photo = test_photo();
  const Image tile = render_test_tile(backend, photo);
  const Image on_cpu = render_test_tile(*make_cpu_backend(), photo);
  const PhotoMapping mapping = test_mapping();
  const double* h = mapping.homography;
  for (int y = 0; y < tile_side; ++y) {
    for (int x = 0; x < tile_side; ++x) {
      const double w = h[6] * x + h[7] * y + h[8];
      const auto at = to_pixel(mapping.lens, (h[0] * x + h[1] * y + h[2]) / w,
                               (h[3] * x + h[4] * y + h[5]) / w);
      const double expected[3] = {2 * at.x, 2 * at.y, double(on_cpu.view().at(x, y)[2])};
      for (int c = 0; c < 3; ++c) {
        const int found = tile.view().at(x, y)[c];
        if (std::abs(found - expected[c]) <= 1) continue;
        return fmt::format("pixel ({}, {}) of a test image is {} and not {:.0f}", x, y, found,
                           expected[c]);
      }
    }
  }
  return std::nullopt;
}

// Four cameras on a spiral, and the exact views of points about its axis.
struct TestRig {
  std::vector<Camera> cameras;
  std::vector<Eigen::Vector3d> points;
  Sightings sightings;
};

TestRig test_rig() {
  TestRig rig;
  for (int index = 0; index < 4; ++index) {
    Camera camera{.width_px = 1920, .height_px = 1080};
    camera.lens = {.fx = 1400, .fy = 1400, .cx = 959.5, .cy = 539.5, .k1 = -0.12, .k2 = 0.05};
    const double c = std::cos(index), s = std::sin(index);
    camera.camera_from_world << c, 0, s, 0, 0, 1, 0, 0.4 * index - 0.6, -s, 0, c, 5;
    rig.cameras.push_back(camera);
  }
  for (int index = 0; index < 11; ++index) {
    const Eigen::Vector3d point = (index * Eigen::Array3d(1.7, 2.9, 4.3) + 1).sin() / 2;
    for (int camera = 0; camera < std::ssize(rig.cameras); ++camera) {
      const Eigen::Vector2d pixel = pixel_in_image(rig.cameras[camera], point).value();
      rig.sightings.views.push_back({camera, pixel.x(), pixel.y()});
    }
    rig.sightings.end_point();
    rig.points.push_back(point);
  }
  return rig;
}

// One view is wrong where the method can find it.
std::optional<std::string> test_triangulation(Backend& backend) {
  using enum TriangulationMethod;
  auto [cameras, truth, sightings] = test_rig();
  for (const TriangulationMethod method : {dlt, refined, robust}) {
    if (method == robust) sightings.views[5].y_px += 50;
    const Triangulation found = triangulate(backend, make_rig(cameras), sightings, {method});
    for (std::size_t point = 0; point < truth.size(); ++point) {
      const double error =
          (Eigen::Vector3d(found.points[point].position.data()) - truth[point]).norm();
      if (!(error < 1e-8)) return fmt::format("a triangulated test point is {:.3g} m off", error);
    }
  }
  return std::nullopt;
}

std::optional<std::string> test_matching(Backend& backend) {
  const TestRig test = test_rig();
  std::vector<DotFrame> frames{{0, test.sightings.views}};
  frames[0].sort();
  const MatchingRig rig{test.cameras, make_rig(test.cameras), 0.05, 0.25};
  const std::vector<MatchedFrame> matched = match_dots(backend, rig, frames);
  const auto found = std::ranges::count_if(test.points, [&](const Eigen::Vector3d& point) {
    return std::ranges::any_of(matched[0].matches, [&](const DotMatch& match) {
      return (match.position - point).norm() <= 0.005;
    });
  });
  if (found == std::ssize(test.points)) return std::nullopt;
  return fmt::format("{} of {} unlabelled test points are found", found, test.points.size());
}

// Each descriptor has one byte of its own, so it is its own nearest by half of its square.
std::optional<std::string> test_descriptors(Backend& backend) {
  std::array<Descriptor, queries_per_task> descriptors{};
  std::array<std::int32_t, queries_per_task> half_squares{}, queries{}, nearest{}, second{};
  for (int i = 0; i < queries_per_task; ++i)
    descriptors[i].words[i / 2] = 100 << 24 * (i % 2), half_squares[i] = 5000, queries[i] = i;
  const DescriptorTask task{0, queries_per_task};
  backend.search(DescriptorSearch{descriptors.data(), half_squares.data(), queries_per_task, &task,
                                  1, queries.data(), nearest.data(), second.data()});
  for (int i = 0; i < queries_per_task; ++i) {
    if (candidate_of(nearest[i]) != i || closeness_of(nearest[i]) != 5000 ||
        closeness_of(second[i]) != -5000)
      return "a test descriptor is matched wrongly";
  }
  return std::nullopt;
}

std::optional<std::string> test_sweep(Backend& backend) {
  const TrialTile tile(sweep_group, 3, 8);
  backend.sweep(tile.sweep);
  if (tile.rms_error() < 0.5) return std::nullopt;
  return fmt::format("a test relief is {:.2g} steps off", tile.rms_error());
}

}  // namespace

std::optional<std::string> self_test(Backend& backend) {
  try {
    if (std::optional<std::string> fault = test_warp(backend)) return fault;
    if (std::optional<std::string> fault = test_triangulation(backend)) return fault;
    if (std::optional<std::string> fault = test_descriptors(backend)) return fault;
    if (std::optional<std::string> fault = test_sweep(backend)) return fault;
    return test_matching(backend);
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace recto
