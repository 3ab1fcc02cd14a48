// World files and GeoTIFF keys, as GDAL reads them.
#include <Eigen/Geometry>

#include "pipeline/render/image_grid.hpp"
#include "tests/pipeline/scenes/scene_job.hpp"

namespace recto::test {
namespace {

class MapFiles : public SceneJob {
 protected:
  void SetUp() override { SKIP_WITHOUT(std::filesystem::path("/usr/bin/gdalinfo")); }

  Json gdal_info(const std::string& name) const {
    return Json::parse(Process({"gdalinfo", "-json", folder / name}).wait().output);
  }

  // Where GDAL puts a pixel's centre.
  Eigen::Vector2d place_of(const std::string& name, double column, double row) const {
    const auto terms = gdal_info(name)["geoTransform"].get<std::array<double, 6>>();
    return Eigen::Matrix<double, 2, 3, Eigen::RowMajor>(terms.data()) *
           Eigen::Vector3d(1, column + 0.5, row + 0.5);
  }
};

TEST_F(MapFiles, AWorldFileGivesAWallItsHeightsAndASlopeItsPlanFarFromTheOrigin) {
  const Eigen::Vector3d origin(452300, 5411200, 544.88), along(0.6, 0.8, 0), back(-0.8, 0.6, 0);
  const auto triple = [](const Eigen::Vector3d& v) { return std::array{v.x(), v.y(), v.z()}; };
  for (const double lean_rad : {0.003, -0.2, 0.7, 1.0, 1.5}) {
    const Eigen::Vector3d right = 0.01 * along;
    const Eigen::Vector3d down =
        -0.01 * (std::sin(lean_rad) * back + std::cos(lean_rad) * Eigen::Vector3d::UnitZ());
    folder.write("wall.tfw",
                 world_file_text({triple(origin), triple(right), triple(down), 400, 300}));
    const Eigen::Vector3d point = origin + 399 * right + 299 * down;
    const Eigen::Vector2d expected =
        lean_rad < 0.78 ? Eigen::Vector2d(along.dot(point), point.z()) : point.head<2>();
    EXPECT_LT((place_of("wall.tif", 399, 299) - expected).norm(), 1e-6) << lean_rad;
  }
}

TEST_F(MapFiles, AGeoTiffIsInTheUnitOfItsSystemOrElseNamesTheJobs) {
  const ImageGrid plan{{1977600, 561600, 0}, {1.2, 0, 0}, {0, -1.2, 0}, 8, 6};
  const auto write = [&](const std::string& units, std::uint16_t epsg) {
    write_image(folder / "plan.tif", Picture(8, 6, {3, 1}).view(),
                {.georeference = georeference_of(plan, units, epsg)});
    return gdal_info("plan.tif")["coordinateSystem"].dump();
  };
  EXPECT_THAT(write("m", 2229), testing::HasSubstr("US survey foot"));
  EXPECT_LT((place_of("plan.tif", 1, 0) - Eigen::Vector2d(1977601.2, 561600) * 3937 / 1200).norm(),
            1e-6);
  EXPECT_THAT(write("ft", 0), testing::HasSubstr("0.3048"));
  EXPECT_THAT(write("mm", 0), testing::HasSubstr("0.001"));
  EXPECT_LT((place_of("plan.tif", 0, 0) - Eigen::Vector2d(1977600, 561600)).norm(), 1e-6);
}

TEST_F(SceneJob, StatesTheErrorOfItsElementsByTheirAreas) {
  add_element("wall", R"("origin": [0, 0, 3], "x_step": [0.01, 0, 0], "error_units": 0.002)");
  add_element("long", R"("origin": [0, 9, 3], "x_step": [0.03, 0, 0], "error_units": 0.01)");
  add_element("bare", R"("origin": [0, 5, 3], "x_step": [0.01, 0, 0])");
  ASSERT_EQ(
      run("[[scene]]\nname = 'all'\nelements = ['wall.json', 'long.json', 'bare.json']").status, 0);

  EXPECT_NEAR(last_item()["error_units"].get<double>(),
              std::sqrt((0.002 * 0.002 + 3 * 0.01 * 0.01) / 4), 1e-5);
  EXPECT_EQ(last_item()["unchecked"], Json::array({"bare"}));
}

}  // namespace
}  // namespace recto::test
