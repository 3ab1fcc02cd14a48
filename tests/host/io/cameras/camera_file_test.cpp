#include "host/io/cameras/camera_file.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <numbers>
#include <opencv2/core.hpp>
#include <set>

#include "host/io/cameras/camera_writer.hpp"
#include "tests/host/io/cameras/camera_fixture.hpp"

namespace recto {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string anipose = R"([cam_1]
name = "side"
size = [1280.0, 720.0]
matrix = [[1000, 0, 640], [0, 1100, 360], [0, 0, 1]]
distortions = [-0.2, 0, 0.01, 0]
rotation = [0, 0, 1.5707963267948966]
translation = [1, 2, 10]
)";

const std::string json = R"({"b.jpg": {"width": 1280, "height": 720, "fx": 1000, "fy": 1100,
  "cx": 640, "cy": 360, "k1": -0.2, "p1": 0.01, "R": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
  "t": [1, 2, 10]}, "a.jpg": {"fx": 1, "fy": 1, "cx": 0, "cy": 0}})";

TEST_F(Cameras, ReadsAniposeInTheFilesOrder) {
  const CameraFile file =
      read(anipose + replaced(replaced(anipose, "cam_1", "cam_0"), "side", "top"));

  EXPECT_THAT(file.cameras, ElementsAre(called("side"), called("top")));
  EXPECT_EQ(file.units, std::nullopt);
  expect_the_camera(file.cameras[0]);
}

TEST_F(Cameras, NamesCaliscopeCamerasByTheirId) {
  const std::string text = replaced(anipose, "[cam_1]\nname = \"side\"", "[cameras.0]\ncam_id = 7");
  const CameraFile file =
      read(replaced(text, "[0, 0, 1.5707963267948966]", "[[0, -1, 0], [1, 0, 0], [0, 0, 1]]"));

  EXPECT_THAT(file.cameras, ElementsAre(called("7")));
  expect_the_camera(file.cameras[0]);
}

TEST_F(Cameras, RefusesWhatNoCameraCanBe) {
  const auto with = [&](std::string_view from, std::string_view to) {
    return refusal(replaced(anipose, from, to));
  };
  const char* turn = "[0, 0, 1.5707963267948966]";

  EXPECT_THAT(with("1000", "-1000"), HasSubstr("rig.txt:1: camera \"side\" has a focal length"));
  EXPECT_THAT(with("640", "nan"), HasSubstr("NaN"));
  EXPECT_THAT(with("[0, 0, 1]]", "[640, 360, 1]]"), HasSubstr("transposed"));
  EXPECT_THAT(with("0.01, 0]", "0.01, 0, 0.1]\nfisheye = true"), HasSubstr("more than 4"));
  EXPECT_EQ(with("0.01, 0]", "0.01, 0, 0, 0, 0, 0, 0, 0, 0, 0]"), "(no error)");
  EXPECT_THAT(with(turn, "[[1, 0, 0], [0, 1, 0], [0, 0, 2]]"), HasSubstr("right angles"));
  EXPECT_THAT(with(turn, "[[1, 0, 0], [0, 1, 0], [0, 0, -1]]"), HasSubstr("mirror"));
  EXPECT_THAT(with("distortions", "distortion"), HasSubstr("has no distortions"));
  EXPECT_THAT(with("[1, 2, 10]", "[1, 2 10]"), HasSubstr("rig.txt:7: this is not valid TOML"));
  EXPECT_THAT(refusal(anipose + replaced(anipose, "cam_1", "cam_2")), HasSubstr("two cameras"));
  EXPECT_THAT(refusal(anipose + "[metadata]\nformat = 2"), HasSubstr("newer version"));
  EXPECT_THAT(refusal("<html></html>"), HasSubstr("no known kind"));
}

TEST_F(Cameras, ReadsJson) {
  const CameraFile file = read(json);

  EXPECT_THAT(file.cameras, ElementsAre(called("b.jpg"), called("a.jpg")));
  expect_the_camera(file.cameras[0]);
  EXPECT_FALSE(file.cameras[1].has_pose);
  EXPECT_THAT(refusal(replaced(json, "a.jpg", "b.jpg")), HasSubstr("two cameras"));
  EXPECT_THAT(refusal(replaced(json, "-0.2", "null")), HasSubstr("no number for \"k1\""));
  EXPECT_THAT(refusal(replaced(json, "-0.2", "-0,2")), HasSubstr("rig.txt:2: this is not valid"));
}

TEST_F(Cameras, ReadsDltCoefficientsInColumnsOrRows) {
  std::string columns;
  for (const char* row :
       {"2;4", "0;0", "0;0", "1,5;0", "0;0", "3;4", "0;0", "0;0", "0;0", "0;0", "1;1"}) {
    columns += fmt::format("{}\n", row);
  }
  for (const std::string& text :
       {columns, columns + "1;1", std::string("2,0,0,1.5,0,3,0,0,0,0,1\n4,0,0,0,0,4,0,0,0,0,1"),
        std::string(
            "Camera 1\n2 0 0 1.5\n0 3 0 0\n0 0 1 1\nCamera 2\n4 0 0 0\n0 4 0 0\n0 0 1 1")}) {
    const CameraFile file = read(text);

    ASSERT_THAT(file.cameras, ElementsAre(called("cam1"), called("cam2"))) << text;
    EXPECT_FALSE(file.cameras[0].has_lens);
    EXPECT_EQ(test::pixel_of(file.cameras[0], {1, 2, 1}), Eigen::Vector2d(1.75, 3));
    EXPECT_EQ(test::pixel_of(file.cameras[1], {1, 2, 1}), Eigen::Vector2d(2, 4));
  }
  EXPECT_THAT(read("left;right\n" + columns).cameras, ElementsAre(called("left"), called("right")));
  EXPECT_THAT(refusal("NaN 0 0 1\n0 3 0 0\n0 0 1 1"), HasSubstr("rig.txt:1: column 1"));
  EXPECT_THAT(refusal(columns.substr(4)), HasSubstr("10 rows of 2 numbers"));
  EXPECT_THAT(refusal(replaced(columns, "3;4", "3;NaN")), HasSubstr("rig.txt:6: column 2"));
  EXPECT_THAT(refusal(replaced(columns, "3;4", "3;0")), HasSubstr("\"cam2\" has coefficients"));
}

TEST_F(Cameras, NamesAFolderOfMatricesByTheirStems) {
  for (const char* name : {"c10.txt", "c2.txt"}) folder.write(name, "2 0 0 1\n0 3 0 0\n0 0 1 1\n");
  folder.write("c3.txt", "2 0 0 1\n0 3 0 0\n");
  folder.write("notes.md", "A calibration.\n");

  const CameraFile file = read_path(folder.path());

  EXPECT_THAT(file.cameras, ElementsAre(called("c2"), called("c10")));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("c3.txt")));
}

TEST_F(Cameras, ReadsWhatOpenCvWritesForAStereoPair) {
  const cv::Mat matrix(cv::Matx33d(1000, 0, 640, 0, 1100, 360, 0, 0, 1));
  const cv::Mat distortion(cv::Vec4d(-0.2, 0, 0.01, 0));
  for (const char* extension : {"yml", "xml", "json"}) {
    const std::array paths{folder / fmt::format("extrinsics.{}", extension),
                           folder / fmt::format("intrinsics.{}", extension)};
    cv::FileStorage poses(paths[0], cv::FileStorage::WRITE),
        lenses(paths[1], cv::FileStorage::WRITE);
    lenses << "M2" << matrix << "D2" << distortion << "M1" << matrix << "D1" << distortion
           << "image_size" << cv::Size(1280, 720);
    poses << "R" << cv::Mat(cv::Matx33d(0, -1, 0, 1, 0, 0, 0, 0, 1)) << "T"
          << cv::Mat(cv::Vec3d(1, 2, 10)) << "R2" << cv::Mat(cv::Matx33d::eye());
    lenses.release();
    poses.release();

    const CameraFile file = read_cameras(paths);

    ASSERT_THAT(file.cameras, ElementsAre(called("cam1"), called("cam2")));
    EXPECT_TRUE(file.cameras[0].has_pose && file.cameras[0].camera_from_world.isIdentity());
    expect_the_camera(file.cameras[1]);
    EXPECT_FALSE(read_path(paths[1]).cameras[1].has_pose);
  }
}

TEST_F(Cameras, ReadsARosFisheye) {
  const CameraFile file = read(R"(image_width: 1280
image_height: 720
camera_matrix:
  rows: 3
  cols: 3
  data: [500, 0, 640, 0, 500, 360, 0, 0, 1]
distortion_model: equidistant
distortion_coefficients:
  data: [0, 0, 0.1, 0]
)");

  ASSERT_THAT(file.cameras, ElementsAre(called("rig")));
  const double angle = std::numbers::pi / 4;
  EXPECT_NEAR(test::pixel_of(file.cameras[0], {1, 0, 1}).x(),
              640 + 500 * (angle + 0.1 * std::pow(angle, 7)), 1e-9);
}

TEST_F(Cameras, NamesTheLineOfBadYaml) {
  EXPECT_THAT(refusal("%YAML:1.0\nK:\n\trows: 3\n"), HasSubstr("rig.txt:3: OpenCV cannot"));
  EXPECT_THAT(refusal("camera_matrix:\n\trows: 3\n"), HasSubstr("rig.txt:2: OpenCV cannot"));
}

TEST_F(Cameras, RefusesWhatCrashesOpenCv) {
  const std::string xml = "<?xml version=\"1.0\"?>\n<opencv_storage>\n";
  std::string nested;
  for (int level = 0; level < 100; ++level) nested = fmt::format("<a>{}</a>", nested);

  EXPECT_THAT(refusal(xml + "<K type_id="), HasSubstr("rig.txt:3: this is not XML"));
  EXPECT_THAT(refusal(xml + nested + "</opencv_storage>"),
              HasSubstr("rig.txt:3: its lists nest more than 100"));
  EXPECT_THAT(refusal("%YAML:1.0\nK: " + std::string(200'000, '[')),
              HasSubstr("rig.txt:2: its lists nest more than 100"));
  EXPECT_THAT(refusal("%YAML:1.0\nK:\n  a: 1\n  : 2\n"), HasSubstr("OpenCV cannot read"));
}

TEST_F(Cameras, RefusesEveryKindOfDeepNesting) {
  const auto repeated = [](std::string_view part) {
    std::string text;
    for (int i = 0; i < 200'000; ++i) text += part;
    return text;
  };
  std::string indented = "%YAML:1.0\n";
  for (int level = 0; level < 101; ++level) indented += std::string(level, ' ') + "a:\n";

  for (const std::string& text :
       {indented, "%YAML:1.0\nK: " + repeated("- "), "%YAML:1.0\nK: " + repeated("a: "),
        "%YAML:1.0\nK: " + repeated("{a: "), anipose + repeated("a.") + "a = 1",
        anipose + "[" + repeated("a.") + "a]", anipose + "a = " + repeated("["),
        "<chunk><calibration>" + repeated("<a>") + repeated("</a>") + "</calibration></chunk>"}) {
    EXPECT_THAT(refusal(text), HasSubstr("nest more than 100")) << text.substr(0, 20);
  }
  const std::string dots(200, '.');
  EXPECT_EQ(refusal(anipose + fmt::format("a = '{0}' # {0}\nb = \"\"\"\"{0}\"\"\"\"", dots)),
            "(no error)");
}

TEST_F(Cameras, EndAtAClosingCtrlZ) {
  expect_the_camera(read(anipose + "\x1A").cameras.at(0));
  expect_the_camera(read(json + "\x1A\r\n").cameras.at(0));
}

TEST_F(Cameras, PassesOverCaliscopesStereoPairsAndSaysWhichCamerasItDoesNotUse) {
  const std::string port = replaced(anipose, "name = \"side\"", "port = 1");
  const CameraFile file = read(port + R"([cam_2]
port = 2
size = [640, 480]
matrix = "null"
[stereo_1_2]
RMSE = 0.4
rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
translation = [[1], [2], [3]]
)" + replaced(port, "[cam_1]\nport = 1", "[cam_3]\nport = 3\nignore = true"));

  ASSERT_THAT(file.cameras, ElementsAre(called("1"), called("2"), called("3")));
  expect_the_camera(file.cameras[0]);
  EXPECT_THAT(reason_against(file, "2"), HasSubstr("is not calibrated"));
  EXPECT_THAT(reason_against(file, "3"), HasSubstr("ignored"));
  EXPECT_TRUE(file.cameras[2].has_lens && !file.cameras[2].has_pose);
}

TEST_F(Cameras, ReadsEasyMocapsPairByItsNames) {
  std::string lenses = "%YAML:1.0\r\n---\r\nnames:\r\n  - \"top_b\"\r\n  - 7\r\n  - \"none\"\r\n";
  std::string poses = lenses;
  const auto matrix = [](const std::string& key, const char* numbers) {
    return fmt::format("{}: !!opencv-matrix\r\n  dt: d\r\n  data: [{}]\r\n", key, numbers);
  };
  for (const std::string name : {"7", "top_b"}) {
    lenses += matrix("K_" + name, "1000, 0, 640, 0, 1100, 360, 0, 0, 1") +
              matrix("dist_" + name, "-0.2, 0, 0.01, 0, 0") +
              fmt::format("H_{0}: 720\r\nW_{0}: 1280\r\n", name);
    poses += matrix("R_" + name, "0, 0, 1.5707963267948966") +
             matrix("Rot_" + name, "1, 0, 0, 0, 1, 0, 0, 0, 1") +
             matrix("T_" + name, name == "7" ? "0, 0, 5" : "1, 2, 10");
  }
  folder.write("intri.yml", lenses);
  std::erase(poses, '\n');
  folder.write("extri.yml", poses);

  const CameraFile file = read_path(folder.path());

  ASSERT_THAT(file.cameras, ElementsAre(called("top_b"), called("7")));
  expect_the_camera(file.cameras[0]);
  EXPECT_EQ(file.cameras[1].camera_from_world(2, 3), 5);
}

TEST_F(Cameras, ReadsQualisysInMillimetres) {
  const CameraFile file = read(R"(<calibration><cameras><camera active="0" serial="1"/>
    <camera active="1" serial="2" model="Miqus Video" video_resolution="1080p">
    <fov_video left="100" right="1379" top="10" bottom="729"/>
    <transform x="-2000" y="1000" z="-10000" r11="0" r12="-1" r13="0" r21="-1" r22="0" r23="0"
      r31="0" r32="0" r33="-1"/>
    <intrinsic focalLengthU="64000" focalLengthV="70400" centerPointU="47360" centerPointV="23680"
      radialDistortion1="-0.2" radialDistortion2="0" radialDistortion3="0"
      tangentalDistortion1="0.01" tangentalDistortion2="0"/></camera></cameras></calibration>)");

  ASSERT_THAT(file.cameras, ElementsAre(called("2")));
  expect_the_camera(file.cameras[0], 1000);
  EXPECT_EQ(file.units, "mm");
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("\"1\" is inactive")));
}

TEST_F(Cameras, ReadsMetashapeThroughItsComponent) {
  const std::string text = R"(<document><chunk><sensors><sensor id="3">
    <calibration type="frame" class="initial"><f>5</f></calibration>
    <calibration type="frame" class="adjusted"><resolution width="1280" height="720"/>
      <f>1100</f><b1>-100</b1><cx>0.5</cx><cy>0.5</cy><k1>-0.2</k1><p2>0.01</p2></calibration>
    </sensor></sensors><components><component id="1"><transform>
      <rotation>0 1 0 -1 0 0 0 0 1</rotation><translation>0 1 -4</translation><scale>2</scale>
    </transform></component></components><cameras><camera id="0" sensor_id="3" label="lost"/>
    <group><camera id="1" sensor_id="3" component_id="1" label="IMG_1">
      <transform>1 0 0 0 0 1 0 -1 0 0 1 -3 0 0 0 1</transform></camera></group>
    </cameras></chunk></document>)";
  const CameraFile file = read(text);

  ASSERT_THAT(file.cameras, ElementsAre(called("IMG_1")));
  expect_the_camera(file.cameras[0]);
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("lost")));
}

TEST_F(Cameras, ReadsAColmapTextModel) {
  folder.write("cameras.txt",
               "# Lenses\n4 OPENCV 1280 720 1000 1100 640.5 360.5 -0.2 0 0.01 0\n"
               "5 SIMPLE_RADIAL 100 80 90 50 40 0.1\n");
  folder.write("images.txt",
               "1 0.7071067811865476 0 0 0.7071067811865476 1 2 10 4 day 1/a.jpg\n"
               "1.5 2.5 -1 3.5 4.5 7 5.5 6.5 8\n2 1 0 0 0 0 0 0 5 b.jpg\n\n");

  const CameraFile file = read_path(folder.path());

  ASSERT_THAT(file.cameras, ElementsAre(called("day 1/a.jpg"), called("b.jpg")));
  expect_the_camera(file.cameras[0]);
  EXPECT_NEAR(test::pixel_of(file.cameras[1], {0, 1, 1}).y(), 39.5 + 90 * 1.1, 1e-9);
  folder.write("cameras.txt", "4 FOV 1280 720 1000 1100 640 360\n");
  EXPECT_THAT(test::error_of([&] { return read_path(folder.path()); }),
              HasSubstr("cameras.txt:1: camera \"4\" has 4 parameters, not 5"));
}

template <typename... Values>
std::string bytes_of(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

TEST_F(Cameras, ReadsAColmapBinaryModelAndNoticesEveryTruncation) {
  folder.write("cameras.bin",
               bytes_of(1L, 9, 4, 1280L, 720L, 1000., 1100., 640.5, 360.5, -0.2, 0., 0.01, 0.));
  const std::string images =
      bytes_of(1L, 1, std::sqrt(0.5), 0., 0., std::sqrt(0.5), 1., 2., 10., 9) + "a.jpg" +
      bytes_of('\0', 1L, 1.5, 2.5, -1L);

  const CameraFile file = read_path(folder.write("images.bin", images));

  ASSERT_THAT(file.cameras, ElementsAre(called("a.jpg")));
  expect_the_camera(file.cameras[0]);
  for (std::size_t size = 0; size < images.size(); ++size) {
    folder.write("images.bin", images.substr(0, size));
    EXPECT_THAT(test::error_of([&] { return read_path(folder.path()); }), HasSubstr("cut short"));
  }
}

TEST_F(Cameras, KnowsTheLengthOfEveryColmapModelInABinaryFile) {
  const std::array<std::size_t, 18> counts{3, 4, 4, 5, 8, 8, 12, 5, 4, 5, 12, 16, 4, 5, 3, 4, 6, 2};
  const std::set one_focal_length{0, 2, 3, 8, 9, 12, 14};
  std::string lenses = bytes_of(18L), images = bytes_of(18L);
  for (int model = 0; model < 18; ++model) {
    std::string parameters = one_focal_length.contains(model) ? "" : bytes_of(900.);
    parameters += bytes_of(900., 320.5, 240.5);
    parameters.resize(8 * counts[model]);
    lenses += bytes_of(model, model, 640L, 480L) + parameters;
    images += bytes_of(model, 1., 0., 0., 0., 0., 0., 0., model) + std::to_string(model) +
              bytes_of('\0', 0L);
  }
  folder.write("sparse/0/cameras.bin", lenses);
  folder.write("sparse/0/images.bin", images);

  const CameraFile file = read_path(folder / "sparse");

  const std::set fisheyes{5, 8, 9, 10, 11, 14, 15};
  for (int model = 0; model < 17; ++model) {
    const double radius = fisheyes.contains(model) ? std::atan(0.3) : 0.3;
    EXPECT_NEAR(test::pixel_of(file.cameras.at(model), {0.3, 0, 1}).x(), 320 + 900 * radius, 0.01)
        << model;
  }
  EXPECT_THAT(reason_against(file, "17"), HasSubstr("panorama"));
  folder.write("sparse/0/images.bin", bytes_of(1L << 60) + images.substr(8));
  EXPECT_THAT(test::error_of([&] { return read_path(folder / "sparse"); }), HasSubstr("damaged"));
}

TEST_F(Cameras, WritesTomlThatKeepsNamesOrderAndUnits) {
  std::vector<Camera> cameras(11, read(anipose).cameras[0]);
  for (int i = 0; i < 11; ++i) cameras[i].name = fmt::format("\"a\\\n{}", i);

  const std::string text = cameras_as_toml(cameras, "mm");
  const CameraFile file = read(text);

  EXPECT_THAT(text, HasSubstr("[cam_02]"));
  EXPECT_THAT(text, HasSubstr("matrix = [[1000.0, 0.0, 640.0], [0.0, 1100.0, 360.0], [0.0, 0.0"));
  EXPECT_EQ(file.units, "mm");
  EXPECT_EQ(file.cameras.at(10).name, cameras[10].name);
  expect_the_camera(file.cameras[10]);
}

TEST_F(Cameras, ObeysTheUnitsThatAFileStatesInAnySpelling) {
  const std::string toml = "[a]\nmatrix = [[9, 0, 5], [0, 9, 5], [0, 0, 1]]\ndistortions = [0]\n";

  EXPECT_EQ(read(toml + "[metadata]\nunits = 'Millimeters'").units, "mm");
  EXPECT_EQ(read("units = 'cm'\n" + toml).units, "cm");
  EXPECT_EQ(read(R"({"units": "feet", "a": {"fx": 9, "fy": 9, "cx": 5, "cy": 5}})").units, "ft");
  EXPECT_EQ(read("%YAML:1.0\nunits: mm\nK: [9, 0, 5, 0, 9, 5, 0, 0, 1]\nD: [0, 0, 0, 0]").units,
            "mm");
  EXPECT_THAT(refusal(toml + "[metadata]\nunits = 'squares'"), ::testing::HasSubstr("rig.txt:5"));
}

TEST_F(Cameras, WritesDltCoefficients) {
  Camera camera = read(replaced(anipose, "1.5707963267948966", "0")).cameras[0];

  EXPECT_EQ(cameras_as_dlt({&camera, 1}), "100\n0\n64\n740\n0\n110\n36\n580\n0\n0\n0.1\n");
  camera.camera_from_world(2, 3) = 0;
  EXPECT_THAT(test::error_of([&] { return cameras_as_dlt({&camera, 1}); }), HasSubstr("origin"));
}

TEST_F(Cameras, AreToldFromOtherFiles) {
  EXPECT_TRUE(looks_like_cameras(folder.write("a", anipose)));
  EXPECT_TRUE(looks_like_cameras(folder.write("a", json)));
  EXPECT_FALSE(looks_like_cameras(folder.write("a", "id,X,Y,Z\n1,0,0,0\n2,1,0,0\n3,0,1,0\n")));
  EXPECT_FALSE(looks_like_cameras(folder.write("a", "format = 1\n[cameras]\nfile = \"c.toml\"\n")));
  EXPECT_FALSE(looks_like_cameras(folder.write("a", "\xFF\xD8\xFF")));
  EXPECT_FALSE(looks_like_cameras(folder.path()));
}

TEST_F(Cameras, ProfilesOfEasyWandAndArgus) {
  for (const char* row : {"1 1000 1280 720 640 350 1.1 -0.2 0.05 0.01 0.02 0.03",
                          "1,1000,1280,720,640,350,1.1,-0.2,0.05,0.01,0.02,0.03",
                          "1 1000 640 350 1.1 -0.2 0.05 0.01 0.02 0.03",
                          "1000 640 350 1.1 0 -0.2 0.05 0.01 0.02 0.03 1 0 0 0 0.5 0 0"}) {
    const Camera camera = read(row).cameras.at(0);
    const Lens<double>& lens = camera.lens;

    EXPECT_THAT((std::array{lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2, lens.p1, lens.p2,
                            lens.k3}),
                ::testing::Pointwise(
                    ::testing::DoubleEq(),
                    std::array<double, 9>{1000, 1100, 640, 350, -0.2, 0.05, 0.01, 0.02, 0.03}))
        << row;
    EXPECT_FALSE(camera.has_pose);
  }
  // The seventh number marks a secondary camera, and the last size is only twice the centre.
  const CameraFile rig = read("2 4000 2336 1728 1168 864 0\n1 2857 2341 1730.6 1170.5 865.3 1\n");
  EXPECT_THAT(rig.cameras, ::testing::ElementsAre(called("cam1"), called("cam2")));
  EXPECT_EQ(rig.cameras[1].lens.fy, 4000);
  EXPECT_EQ(rig.cameras[1].height_px, 1728);
  EXPECT_EQ(rig.cameras[0].height_px, 0);
  EXPECT_THAT(refusal("1 900 1280 720 640 360 1 0 0 0 0 0\n2 -900 1280 720 640 360 1 0 0 0 0 0\n"),
              ::testing::HasSubstr("rig.txt:2: this row of the camera profile describes no lens"));
}

}  // namespace
}  // namespace recto
