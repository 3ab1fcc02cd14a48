// A surface and its surveyed points, to hand generated scans to.
#pragma once

#include <gmock/gmock.h>

#include <Eigen/Geometry>

#include "examples/scans/cloud_writers.hpp"
#include "examples/scans/scanned_facade.hpp"
#include "pipeline/relief/relief_request.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {

using Cloud = std::vector<Eigen::Vector3d>;

struct ScanJob {
  ReliefGrid grid{ScannedFacade::image(0.02)};
  Cloud control{{0.5, 0, 0.5}, {9.5, 0, 0.5}, {9.5, 0, 4}, {0.5, 0, 4}, {3, 0, 2}};
  std::optional<std::array<double, 2>> range;

  FoundRelief run(const Cloud& cloud) const {
    const TempFolder folder;
    write_cloud(folder / "scan.ply", cloud.size(), [&](std::uint64_t i) { return cloud[i]; });
    const SurfaceSettings settings{.name = "front", .relief = {{{folder / "scan.ply"}, range}}};
    Survey survey{.units = "m"};
    std::vector<int> own;
    for (const Eigen::Vector3d& point : control)
      own.push_back(survey.add("P" + std::to_string(own.size() + 1), point));
    return relief_from_scans({settings, grid, survey, own, {}, {}});
  }

  std::string refusal_of(const Cloud& cloud) const {
    return error_of([&] { return run(cloud); });
  }
};

// A point in each square of this side.
inline Cloud facade_cloud(double spacing, ScannedFacade facade = {}) {
  Cloud cloud;
  for (int line = 0; line * spacing < facade.width - 1e-9; ++line) {
    for (int row = 0; row * spacing < facade.height - 1e-9; ++row)
      cloud.push_back(facade.scan_point(line * spacing, row * spacing, spacing));
  }
  return cloud;
}

// The same at one height, with 1 mm of noise.
inline void add_sheet(Cloud& cloud, const Eigen::AlignedBox2d& box, double height, double spacing) {
  std::mt19937 random(cloud.size());
  std::uniform_real_distribution<double> within(0, spacing);
  std::normal_distribution<double> noise(0, 0.001);
  const Eigen::Array2i counts = (box.sizes() / spacing).array().round().cast<int>();
  for (int line = 0; line < counts.x(); ++line) {
    for (int row = 0; row < counts.y(); ++row) {
      cloud.push_back({box.min().x() + line * spacing + within(random), noise(random) - height,
                       box.min().y() + row * spacing + within(random)});
    }
  }
}

inline Eigen::AlignedBox2d between(double left, double bottom, double right, double top) {
  return {Eigen::Vector2d(left, bottom), Eigen::Vector2d(right, top)};
}

inline ReliefSample relief_at(const Relief& relief, double x, double z) {
  const Eigen::Vector3d at = relief.grid.locate({x, 0, z});
  return relief.sample(at.x(), at.y());
}

}  // namespace recto::test
