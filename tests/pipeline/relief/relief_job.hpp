// Running a job with a relief, and reading back its maps.
#pragma once

#include <fmt/core.h>
#include <tiffio.h>

#include "examples/portal.hpp"
#include "host/base/file.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {

class ReliefJob : public JobFolder {
 protected:
  static constexpr Portal portal{.megapixels = 0.3};

  // By column and row.
  Eigen::ArrayXXf map_of(const std::string& surface, const std::string& kind) const {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> file(
        TIFFOpen(out(surface + ".maps/" + kind + ".tif").c_str(), "r"), TIFFClose);
    if (!file) throw std::runtime_error("there is no " + kind + ".tif");
    const Json element = read_json(out(surface + ".json"));
    Eigen::ArrayXXf map(element["width"].get<int>(), element["height"].get<int>());
    std::uint32_t side = 0;
    TIFFGetField(file.get(), TIFFTAG_TILEWIDTH, &side);
    Eigen::ArrayXXf tile(side, side);
    for (std::uint32_t y = 0; y < map.cols(); y += side) {
      for (std::uint32_t x = 0; x < map.rows(); x += side) {
        TIFFReadTile(file.get(), tile.data(), x, y, 0, 0);
        const Eigen::Index width = std::min(tile.rows(), map.rows() - x),
                           height = std::min(tile.cols(), map.cols() - y);
        map.block(x, y, width, height) = tile.topLeftCorner(width, height);
      }
    }
    return map;
  }

  static std::string front_job(const std::string& relief = "relief = 'photos'",
                               const std::string& cameras = "cameras = 'true-cameras.json'") {
    return fmt::format(
        "[photos]\n{}\n[control]\npoints = 'points.csv'\nmarks = 'marks.csv'\n[[surface]]\n"
        "name = 'front'\nperimeter = ['C1', 'C2', 'C3', 'C4']\npixel_size = {}\n{}\n",
        cameras, portal.footprint(), relief);
  }

  // In the middle of the door, of both columns and of a piece of wall.
  void expect_true_heights(double tolerance) const {
    const Placed front = placed("front");
    const Eigen::ArrayXXf heights = map_of("front", "relief");
    for (const auto& [u, v] : {std::pair(6.0, 1.5), {3.6, 2.5}, {8.5, 2.5}, {6.0, 7.0}}) {
      const auto [column, row] = front.pixel_of({u, 0, v});
      EXPECT_NEAR(heights(column, row), front_truth(u, v).height, tolerance) << u << ", " << v;
    }
  }
};

}  // namespace recto::test
