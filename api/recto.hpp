// recto's public interface. It needs C++20 and nothing but the standard library.
//
// Pixels: x to the right and y down; the centre of the top-left pixel is (0, 0), as in OpenCV.
// World: any right-handed system and unit of length, with coordinates of any size.
// Wrong input throws a std::runtime_error that says what is wrong and what to do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace recto::v1 {

using Pixel = std::array<double, 2>;
using Vector = std::array<double, 3>;

// OpenCV's models. The default is no lens at all: it maps each point to itself.
struct Lens {
  double fx = 1, fy = 1, cx = 0, cy = 0;
  double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;
  bool fisheye = false;  // It uses k1 to k4.
};

// A surveyed point, and where a photo shows it.
struct Mark {
  Vector world;
  Pixel pixel;
};

struct PlaneOptions {
  int photo_width = 0, photo_height = 0;  // Required.
  std::optional<Lens> lens;               // Without it, one is estimated if the marks support that.
  Vector up{0, 0, 1};
};

struct PlaneFit {
  // The plane as the photo sees it: the point (u, v) is at origin + u * right + v * top.
  Vector origin, right, top;
  std::array<double, 9> camera_from_plane;  // Row-major, from (u, v, 1) to what the lens receives.
  Lens lens;
  std::array<double, 2> low, high;  // The box, in (u, v), of the marks that were used.

  std::vector<Pixel> residuals_px;  // Predicted minus measured, for every mark.
  std::vector<int> blunders;        // The marks that were left out as mistakes.
  std::vector<int> suspects;        // There is a mistake among these, but too few marks to find it.
  double rms_px = 0;                // Of the marks that were used.
  double plane_rms = 0;             // Of their points' distances from the plane.
  int redundancy = 0;               // At 0 the fit is exact and proves nothing.
};

// Needs four marks of which no three lie on a line.
[[nodiscard]] PlaneFit fit_plane(std::span<const Mark> marks, const PlaneOptions& options);

// The centre of pixel (column, row) is at origin + column * x_step + row * y_step.
struct Grid {
  Vector origin, x_step, y_step;
  int width = 0, height = 0;
};

// An upright grid over the fit's box and a margin around it.
[[nodiscard]] Grid grid_of(const PlaneFit& fit, double pixel_size, double margin = 0);

// Interleaved grey, grey and alpha, RGB or RGBA, with samples of one or two bytes.
struct ImageView {
  const void* pixels = nullptr;
  int width = 0, height = 0, channels = 3, sample_bytes = 1;
  std::ptrdiff_t row_bytes = 0;  // 0 for rows without padding.
};

// Its rows have no padding.
struct Image {
  std::vector<std::uint8_t> bytes;
  int width = 0, height = 0, channels = 0, sample_bytes = 0;
};

// The photo's colours and depth, and an alpha channel that is 0 where the photo shows nothing.
[[nodiscard]] Image rectify(const ImageView& photo, const PlaneFit& fit, const Grid& grid);

struct Camera {
  Lens lens;  // With the default, camera_from_world is a whole projection matrix.
  std::array<double, 12> camera_from_world;  // [R | t], row-major; x right, y down, z forward.
};

// Only a solved point has figures.
struct Point {
  bool solved = false;
  Vector position{}, sigma{};  // One standard deviation, at the batch's own pixel noise.
  int views = 0;
  double rms_px = 0;
};

struct Triangulation {
  std::vector<Point> points;
  double noise_px = 0;
  std::vector<int> disagreeing_cameras;  // They were left out.
  std::optional<std::string> misfit;     // A likely mistake that spoils the whole batch.
};

// pixels[point * cameras.size() + camera] is NaN where the camera did not see the point. Views that
// disagree with the others are dropped.
[[nodiscard]] Triangulation triangulate(std::span<const Camera> cameras,
                                        std::span<const Pixel> pixels);

// As the options of `recto run`.
struct RunOptions {
  std::filesystem::path output;  // Empty for the job's own.
  std::string device = "auto";
  int threads = 0;                            // 0 for every core.
  std::optional<std::uint64_t> memory_bytes;  // Of the whole process.
  bool force = false;
};

struct RunResult {
  std::size_t done = 0, skipped = 0, failed = 0;
  std::filesystem::path output;  // It holds report.json and report.html.
};

// An item that fails is counted; a wrong job, a full disk or a locked output folder throws.
// Several threads may each run a job, into different folders.
[[nodiscard]] RunResult run_job(const std::filesystem::path& job, const RunOptions& options = {});

[[nodiscard]] std::string version();

}  // namespace recto::v1
