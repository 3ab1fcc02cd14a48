// Our files in programs that we did not write. The build installs the glTF validator with the
// packages of web/, and scripts/install-checkers the others.
#include <filesystem>

#include "pipeline/render/image_grid.hpp"
#include "tests/pipeline/scenes/scene_job.hpp"

namespace recto::test {
namespace {

const std::string awkward_name = "é\"] } #100% <b>";

class OtherPrograms : public SceneJob {
 protected:
  // Under a plain name, which is all that some of these programs can open.
  std::filesystem::path awkward_scene(const std::string& extension) {
    folder.write("r;oof.obj",
                 "v 512000 4212001 103\nv 512004 4212001 103\nv 512002 4212001 103.1\nf 1 2 3\n");
    const Ended ended = run("[[scene]]\nname = '" + awkward_name +
                            "'\nelements = 'wall.json'\nplain = 'r;oof.obj'\ntexture_size = 128");
    EXPECT_EQ(ended.status, 0) << ended.messages;
    std::filesystem::copy(out(awkward_name + extension), out("model" + extension));
    return out("model" + extension);
  }

  static std::string ezdxf(const std::filesystem::path& file, const std::string& statement) {
    const Ended ended =
        Process({"/usr/bin/python3", "-c",
                 "import sys, ezdxf; d = ezdxf.readfile(sys.argv[1]); a = d.audit()\n"
                 "assert not a.errors and not a.fixes, [e.message for e in a.errors + a.fixes]\n"
                 "e = d.modelspace()[0]\n" +
                     statement,
                 file})
            .wait();
    return ended.output + ended.messages;
  }
};

TEST_F(OtherPrograms, TheKhronosValidatorHasNoComplaint) {
  const auto validator = source_path("web/node_modules/gltf-validator");
  SKIP_WITHOUT(validator);
  const char* script =
      "require(process.argv[1]).validateBytes(new Uint8Array(require('fs')"
      ".readFileSync(process.argv[2]))).then(r => console.log(JSON.stringify(r)))";
  const Ended ended = Process({"node", "-e", script, validator, awkward_scene(".glb")}).wait();
  const Json report = Json::parse(ended.output);
  EXPECT_EQ(report["issues"]["numErrors"], 0) << report;
  EXPECT_EQ(report["issues"]["numWarnings"], 0) << report;
  EXPECT_EQ(report["info"]["totalTriangleCount"], last_item()["faces"]);
}

TEST_F(OtherPrograms, AViewerShowsEachFormatUprightAndUnmirrored) {
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/view3dscene"));
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/xvfb-run"));
  for (const char* extension : {".wrl", ".glb"}) {
    const Ended ended = Process({"xvfb-run", "-a", "view3dscene", awkward_scene(extension),
                                 "--geometry", "300x300", "--screenshot", "0", folder / "view.png"})
                            .wait();
    ASSERT_EQ(ended.status, 0) << ended.messages;
    EXPECT_THAT(ended.output + ended.messages, testing::Not(testing::HasSubstr("arning")));
    const Picture view = picture_in(folder / "view.png");
    for (int quarter = 0; quarter < 4; ++quarter) {
      for (int channel = 0; channel < 3; ++channel) {
        const int wanted = quarter == 3 ? 180 : channel == quarter ? 255 : 0;
        EXPECT_NEAR(view.at(130 + quarter % 2 * 40, 130 + quarter / 2 * 40, channel), wanted, 10)
            << extension << quarter;
      }
    }
  }
}

TEST_F(OtherPrograms, AConverterReadsTheObjWithItsMaterials) {
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/tovrmlx3d"));
  const Ended ended = Process({"tovrmlx3d", awkward_scene(".obj")}).wait();
  EXPECT_EQ(ended.messages, "");
  EXPECT_THAT(ended.output, testing::HasSubstr("/texture-12.jpg"));
}

TEST_F(OtherPrograms, EzdxfFindsThePerimetersAndTheImageInPlace) {
  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/ezdxf"));
  EXPECT_EQ(ezdxf(awkward_scene(".dxf"),
                  "print(e.is_3d_polyline, e.is_closed, [v.dxf.layer for v in d.modelspace()], "
                  "round(max(p.x for p in e.points()), 6))"),
            "True True ['wall', 'r_oof'] 512004.0\n");
  const ImageGrid grid{{512000.25, 4212000, 102.75}, {0.5, 0, 0}, {0, 0, -0.5}, 8, 6};
  EXPECT_EQ(ezdxf(folder.write("image.dxf", image_dxf_text("a b.tif", grid, "mm")),
                  "print(e.image_def.dxf.filename, d.units, e.dxf.insert, e.dxf.v_pixel.z, "
                  "e.dxf.image_size.x)"),
            "a b.tif 4 (512000.0, 4212000.0, 100.0) 0.5 8.0\n");
}

TEST_F(OtherPrograms, GdalPlacesAGeoTiffOnTheMap) {
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/gdalinfo"));
  for (const double turn : {0.0, 0.25}) {
    write_image(
        folder / "plan.tif", Picture(8, 6, {3, 1}).view(),
        {.georeference = Georeference{{512000, 4212000}, {0.5, turn}, {turn, -0.5}, 32633}});
    const Json info =
        Json::parse(Process({"gdalinfo", "-json", folder / "plan.tif"}).wait().output);
    EXPECT_EQ(info["geoTransform"],
              (Json{511999.75 - turn / 2, 0.5, turn, 4212000.25 - turn / 2, turn, -0.5}));
    EXPECT_THAT(info["coordinateSystem"].dump(), testing::HasSubstr("UTM zone 33N"));
  }
}

}  // namespace
}  // namespace recto::test
