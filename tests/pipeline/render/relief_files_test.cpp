// A relief's files, as programs that we did not write read them.
#include "pipeline/render/relief_files.hpp"

#include <gmock/gmock.h>

#include "host/io/image/tiff_map.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/render/output_files.hpp"
#include "pipeline/render/planned_relief.hpp"
#include "tests/host/relief/drawn_relief.hpp"
#include "tests/support/process.hpp"

namespace recto::test {
namespace {

// A floor of 7 by 3 m that rises by 1 mm a column. It has an empty corner, a guessed band and a
// filled one, and its image is a JPEG without maps.
class ReliefFiles : public testing::Test, public WorkContext {
 protected:
  void write(int reduction = 1) {
    const ReliefGrid cells = ReliefGrid(view_grid_of(grid)).reduced(reduction);
    Relief relief = drawn_relief(cells, [&](int column, int row) {
      return std::max(column, row) < 10 ? NAN : 1e-3 * ((column + 0.5) * reduction - 0.5);
    });
    for (int row = 0; row < cells.height(); ++row) {
      relief.bases[cells.index(100, row)] = HeightBasis::guessed;
      relief.bases[cells.index(101, row)] = HeightBasis::filled;
    }
    task.relief = std::make_shared<PlannedRelief>(PlannedRelief{cells});
    write_relief_files(task, relief, *this);
  }

  std::string python(const std::string& script) const {
    const Ended ended = Process({"/usr/bin/python3", "-c", script, folder / "floor.maps/"}).wait();
    return ended.output + ended.messages;
  }

  std::filesystem::path stage(const std::string& output) override {
    staged.push_back(output);
    create_folder((folder / output).parent_path());
    return folder / output;
  }
  CodecCounts& codecs() override { return counts; }
  std::filesystem::path scratch_folder() const override { return folder.path(); }
  std::uint64_t memory_bytes() const override { return UINT64_MAX; }
  void set_progress(double) override {}
  Findings& findings() override { return found; }

  TempFolder folder;
  ImageGrid grid{{512000.005, 4212002.995, 40}, {0.01, 0, 0}, {0, -0.01, 0}, 700, 300};
  RenderTask task{.name = "floor",
                  .settings = std::make_shared<ImageSettings>(
                      ImageSettings{.format = ImageFormat::jpeg, .world_file = true}),
                  .blending = {.maps = false},
                  .chart = {.pages = {grid.whole()}, .texel_size = 0.01},
                  .grid = grid,
                  .epsg = 32633,
                  .writes_relief = true};
  std::vector<std::string> staged;
  CodecCounts counts;
  Findings found;
};

TEST_F(ReliefFiles, TifffileReadsHeightsOnlyWhereTheyAreGiven) {
  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/tifffile"));
  write();
  EXPECT_EQ(python("import sys, tifffile, numpy as np\n"
                   "h, s, b = (tifffile.imread(sys.argv[1] + n + '.tif')"
                   " for n in ('relief', 'sigma', 'basis'))\n"
                   "print(h.dtype, h.shape, np.isnan(h).sum(), b[5, [5, 100, 101, 102]],"
                   " (np.isnan(h) == (b < 170)).all(), (np.isnan(h) == np.isnan(s)).all(),"
                   " np.nanmax(abs(h - np.arange(700) / 1e3)) < 1e-7, np.nanmax(s))"),
            "float32 (300, 700) 400 [  0  85 170 255] True True True 0.002\n");
  EXPECT_THAT(staged, testing::UnorderedElementsAreArray(relief_outputs(task)));
}

TEST_F(ReliefFiles, GdalFindsAHeightAtItsMapCoordinatesThoughTheCellsAreLarger) {
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/gdalinfo"));
  write(3);
  const std::filesystem::path file = folder / "floor.maps/relief.tif";
  const Json info = Json::parse(Process({"gdalinfo", "-json", file}).wait().output);
  EXPECT_EQ(info["size"], (Json{700, 300}));
  EXPECT_EQ(info["bands"][0]["noDataValue"], "NaN");
  EXPECT_THAT(info["coordinateSystem"].dump(), testing::HasSubstr("UTM zone 33N"));
  const Ended at =
      Process({"gdallocationinfo", "-valonly", "-geoloc", file, "512006.005", "4212000.205"})
          .wait();
  EXPECT_NEAR(std::stod(at.output), 0.6, 1e-6);
  EXPECT_NEAR(TiffMap(file).at(600, 279), 0.6, 1e-6);
  EXPECT_TRUE(std::isnan(TiffMap(file).at(700, 0)));
}

TEST_F(ReliefFiles, EzdxfFindsAFlatLabelledSectionThatBreaksAtAGap) {
  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/ezdxf"));
  task.sections = {std::vector{1.5, 9.0}, std::vector<double>()};
  write();
  EXPECT_EQ(
      python("import sys, ezdxf\n"
             "d = ezdxf.readfile(sys.argv[1] + 'sections.dxf'); a = d.audit()\n"
             "m = d.modelspace(); zero = m.query('*[layer==\"datum\"]')[0][0][1]\n"
             "print(len(a.errors + a.fixes), d.units, [t.dxf.text for t in m.query('TEXT')])\n"
             "for line in m.query('LWPOLYLINE[layer==\"horizontal 1.5 m\"]'):\n"
             "  print(sorted((round(x, 4), round(y - zero, 4)) for x, y in line.vertices()))"),
      "0 6 ['horizontal 1.5 m']\n[(0.005, 0.0), (0.995, 0.099)]\n"
      "[(1.015, 0.101), (6.995, 0.699)]\n");
  EXPECT_THAT(found.warnings, testing::ElementsAre(testing::HasSubstr("horizontal 9 m")));
}

TEST_F(ReliefFiles, TheElementNamesThemAndStaysAFlatImage) {
  task.geometry = TexturedFaces{std::make_shared<Mesh>()};
  write_side_files(task, nullptr, true, *this);
  EXPECT_EQ(read_json(folder / "floor.json")["relief_files"]["heights"], "floor.maps/relief.tif");
  const ElementResult element = read_element_file(folder / "floor.json", "m");
  EXPECT_EQ(element.geometry, "floor.mesh");
  EXPECT_EQ(element.grid.value().origin, grid.origin);
}

}  // namespace
}  // namespace recto::test
