// Times the relief of a generated scan against only reading it, and scores that relief.
//
//   bench_scan FILE [MILLIONS [PIXEL_SIZE]]
//
// FILE is written first unless it exists: a .e57, .las, .ply or .pts, with 100 million points on a
// facade of 10 by 5 m. The pixels are 2.5 mm, or 8 million.
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>

#include "examples/scans/cloud_writers.hpp"
#include "examples/scans/scanned_facade.hpp"
#include "host/base/memory_limit.hpp"
#include "host/relief/scan_relief.hpp"

namespace recto {
namespace {

// In upright lines, as a scanner sweeps.
void write_facade_scan(const std::filesystem::path& file, double points) {
  const auto rows = std::uint64_t(std::ceil(std::sqrt(points / 2)));
  const double spacing = ScannedFacade::height / double(rows);
  ScannedFacade facade;
  write_cloud(file, 2 * rows * rows, [&](std::uint64_t index) {
    const std::uint64_t line = index / rows;
    return facade.scan_point(double(line) * spacing, double(index % rows) * spacing, spacing);
  });
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void score_facade(const Relief& relief) {
  double measured = 0, near = 0, squares = 0, within = 0;
  for (int row = 0; row < relief.grid.height(); ++row) {
    for (int column = 0; column < relief.grid.width(); ++column) {
      const ReliefSample cell = relief.at(relief.grid.index(column, row));
      if (cell.basis != HeightBasis::measured) continue;
      const Eigen::Vector3d at = relief.grid.point_at(column, row, 0);
      const double error = std::abs(cell.height - ScannedFacade::relief_at(at.x(), at.z()));
      ++measured, within += int(error <= 2 * cell.sigma);
      if (error < 0.05) ++near, squares += error * error;
    }
  }
  fmt::print(
      "{} by {} cells, {:.2f}% measured; {:.3f}% are wrong by over 50 mm, the rest by {:.2f} mm "
      "RMS; {:.1f}% within two sigma\n",
      relief.grid.width(), relief.grid.height(), 100 * measured / double(relief.grid.size()),
      100 - 100 * near / measured, 1000 * std::sqrt(squares / near), 100 * within / measured);
}

void time_scan(const std::filesystem::path& file, double pixel_size) {
  const auto only_read = [&] {
    read_cloud(file, [](std::span<const Eigen::Vector3d>) -> Delivery { return [] {}; });
  };
  const double first_read_s = seconds_of(only_read), read_s = seconds_of(only_read);
  const ReliefGrid grid(ScannedFacade::image(pixel_size));
  ScanStore store(grid, widest_scan_range(grid, {}));
  std::optional<ScanRelief> made;
  const double store_s = seconds_of([&] { read_cloud(file, store.digest()); });
  const double cells_s =
      seconds_of([&] { made.emplace(make_scan_relief(store, usual_scan_range(store, {}), 0.05)); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "{} points, {}: read in {:.2f} s, and again in {:.2f} s\n"
      "relief in {:.2f} s ({:.2f} s to read and store, {:.2f} s for the cells): {:.2f} times the "
      "second reading; peak memory {}\n",
      store.points_read(), in_bytes(double(std::filesystem::file_size(file))), first_read_s, read_s,
      store_s + cells_s, store_s, cells_s, (store_s + cells_s) / read_s,
      in_bytes(1024.0 * double(usage.ru_maxrss)));
  if (made) score_facade(made->relief);
}

}  // namespace
}  // namespace recto

int main(int count, char** arguments) try {
  if (count < 2 || count > 4) throw std::runtime_error("give FILE [MILLIONS [PIXEL_SIZE]]");
  if (!std::filesystem::exists(arguments[1]))
    recto::write_facade_scan(arguments[1], 1e6 * (count > 2 ? std::stod(arguments[2]) : 100));
  recto::time_scan(arguments[1], count > 3 ? std::stod(arguments[3]) : 0.0025);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
