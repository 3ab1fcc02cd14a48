// A mapping's file, and the layers, drawings and tables that a run makes of it.
#include <fmt/core.h>

#include <numbers>
#include <sstream>

#include "host/base/file.hpp"
#include "host/io/mapping/mapping_file.hpp"
#include "pipeline/mapping/shown_mapping.hpp"
#include "pipeline/render/flat_drawing.hpp"
#include "tests/pipeline/models/panel_site.hpp"
#include "tests/support/errors.hpp"

namespace recto::test::mapped {
namespace {

using Shape = MappedFeature::Shape;
using testing::HasSubstr;

// Upright at y = 0.
Polyline box(double left, double right, double low, double high) {
  return {{left, 0, low}, {right, 0, low}, {right, 0, high}, {left, 0, high}};
}

std::string collection(const std::string& features, const std::string& header = "") {
  return R"({"type": "FeatureCollection", )" + header + "\"features\": [\n" + features + "\n]}";
}

std::string feature(const std::string& type, const std::string& coordinates,
                    const std::string& properties = "") {
  return fmt::format(
      R"({{"type": "Feature", "properties": {{{}}}, "geometry": {{"type": "{}", "coordinates": {}}}}})",
      properties, type, coordinates);
}

std::string printed_by(const std::vector<std::string>& command) {
  const Ended ended = Process(command).wait();
  return ended.output + ended.messages;
}

// The script has the audited drawing `d`, its entities `m`, and r() to round.
std::string by_ezdxf(const std::filesystem::path& file, const std::string& script) {
  return printed_by(
      {"/usr/bin/python3", "-c",
       "import sys, ezdxf; d = ezdxf.readfile(sys.argv[1]); a = d.audit()\n"
       "assert not a.errors and not a.fixes, [e.message for e in a.errors + a.fixes]\n"
       "m = d.modelspace(); r = lambda v: [round(x, 3) + 0 for x in v]\n" +
           script,
       file});
}

TEST(MappingFile, AnEditChangesOnlyItsOwnLineAndKeepsWhatOthersWrote) {
  const std::string foreign = collection(
      feature("Point", "[1, 2, 3, 40]", R"("Surveyor": {"by": "A"}, "CLASS": "Salt", "id": 7)") +
          ",\r\n" +
          feature("MultiLineString", "[[[0,0,0],[1,0,0]],[[0,0,1],[2,0,1]]]",
                  R"("class": "salt ", "depth": 2.50, "id": 7)"),
      R"("owner": "museum", )");
  MappingFile file("\xEF\xBB\xBF" + foreign, "m.geojson", "m");
  ASSERT_EQ(file.mapping().classes.size(), 1);
  std::vector<std::string> ids;
  for (const MappedFeature& one : file.mapping().features) ids.push_back(one.id + one.class_name);
  EXPECT_THAT(ids, testing::ElementsAre("7Salt", "8Salt", "9Salt"));

  const std::string before = file.text();
  EXPECT_EQ(MappingFile(before, "m.geojson", "m").text(), before);
  MappedFeature pin = file.mapping().features[0];
  pin.name = "a \"b\"\n";
  file.put_feature(pin);
  const std::string after = file.text();
  std::istringstream old_lines(before), new_lines(after);
  int changed = 0;
  for (std::string a, b; std::getline(old_lines, a) && std::getline(new_lines, b);)
    changed += a != b;
  EXPECT_EQ(changed, 1);
  const Json json = Json::parse(after);
  EXPECT_EQ(json["owner"], "museum");
  EXPECT_EQ(json["features"][0]["properties"]["Surveyor"]["by"], "A");
  EXPECT_EQ(json["features"][0]["geometry"]["coordinates"][3], 40);
  EXPECT_EQ(json["features"][2]["properties"]["depth"], 2.5);
}

TEST(MappingFile, ClassesAreRenamedMovedAndRemovedWithTheirFeatures) {
  MappingFile file("", "m.geojson", "m");
  for (const char* name : {"A", "B", "C"})
    file.put_feature({.class_name = name, .rings = {{{1, 2, 3}}}});
  file.change_class("A", {"Crack", {1, 2, 3}});
  file.move_class("Crack", 2);
  file.remove_class("B");
  EXPECT_THAT(error_of([&] { file.change_class("C", {"crack", {}}); }), HasSubstr("already"));
  EXPECT_THAT(error_of([&] {
                return file.put_feature({.shape = Shape::area, .rings = {{{0, 0, 0}}}});
              }),
              HasSubstr("fewer than 3"));
  file.remove_feature("3");

  const Json json = Json::parse(file.text());
  EXPECT_EQ(json["classes"][0]["name"], "C");
  EXPECT_EQ(json["classes"][1], Json({{"name", "Crack"}, {"colour", "#010203"}}));
  ASSERT_EQ(json["features"].size(), 1);
  EXPECT_EQ(json["features"][0]["properties"]["class"], "Crack");
  EXPECT_EQ(json["features"][0]["properties"]["colour"], "#010203");
}

TEST(MappingFile, AFaultIsNamedWithItsLine) {
  const std::string sound = feature("Point", "[1, 2, 3]") + ",\n";
  std::string long_line = "[[0,0,0]", members = R"("a": 0)";
  for (int i = 0; i < 5000; ++i) long_line += ",[1,1,1]";
  for (int i = 0; i < 1000; ++i) members += fmt::format(R"(, "k{}": 0)", i);
  for (const auto& [faulty, message] : std::vector<std::pair<std::string, std::string>>{
           {feature("Point", "[1, 2]"), "without a Z"},
           {feature("Point", R"([1, "2", 3])"), "not a position"},
           {feature("Point", "[1, 2, NaN]"), "not valid JSON"},
           {feature("Polygon", "[[[0,0,0],[1,0,0],[0,0,0]]]"), "fewer than 3"},
           {feature("Curve", "[1]"), "cannot be mapped"},
           {feature("LineString", long_line + "]"), "5001 corners"},
           {feature("Point", std::string(200, '[')), "nest more than"},
           {feature("Point", "[1, 2, 3]", members), "over 1000 members"},
           {feature("Point", "[1, 2, 3]", R"("class": "a", "colour": "rot")"), "not a colour"},
           {R"({"type": "Feature", "geometry": null})", "no geometry"}}) {
    EXPECT_THAT(
        error_of([text = collection(sound + faulty)] { MappingFile(text, "m.geojson", "m"); }),
        testing::AllOf(testing::StartsWith("m.geojson:3: "), HasSubstr(message)));
  }
  const std::string in_feet = R"("units": "ft", )";
  EXPECT_THAT(error_of([&] {
                MappingFile(collection(feature("Point", "[1, 2, 3]"), in_feet), "m.geojson", "m");
              }),
              HasSubstr(R"(drawn in "ft")"));
  EXPECT_EQ(Json::parse(MappingFile(collection("", in_feet), "m.geojson", "m").text())["units"],
            "m");
}

TEST(MappingFile, GdalFindsValidRingsInASurveyAndItsCopyKeepsTheClasses) {
  SKIP_WITHOUT(std::filesystem::path("/usr/bin/ogr2ogr"));
  MappingFile file("", "m.geojson", "ft");
  file.add_class({"Ρωγμή", {10, 200, 30}});
  file.put_feature(
      {.shape = Shape::area,
       .class_name = "Ρωγμή",
       .image = "plan",
       .rings = {{{0, 0, 9}, {0, 4, 9}, {4, 4, 9}, {4, 0, 9}}, {{1, 1, 9}, {2, 1, 9}, {2, 2, 9}}}});
  const TempFolder folder;
  const auto path = folder.write("m.geojson", file.text());
  const std::string found = printed_by({"ogrinfo", "-al", path});
  EXPECT_THAT(found,
              HasSubstr("POLYGON Z ((0 0 9,4 0 9,4 4 9,0 4 9,0 0 9),(1 1 9,2 2 9,2 1 9,1 1 9))"));
  EXPECT_THAT(found, testing::AllOf(HasSubstr("ENGCRS"), HasSubstr("0.3048")));

  // A shapefile keeps nothing but the features, and turns their rings round.
  printed_by({"ogr2ogr", "-lco", "ENCODING=UTF-8", folder / "m.shp", path});
  printed_by({"ogr2ogr", "-nlt", "PROMOTE_TO_MULTI", folder / "back.geojson", folder / "m.shp"});
  const Mapping back = read_mapping(folder / "back.geojson", "ft");
  ASSERT_EQ(back.features.size(), 1);
  EXPECT_EQ(back.features[0].class_name, "Ρωγμή");
  EXPECT_EQ(back.colour_of(back.features[0]), (ClassColour{10, 200, 30}));
  EXPECT_EQ(back.features[0].image, "plan");
  EXPECT_EQ(back.features[0].rings.size(), 2);
}

class MappedSite : public PanelSite {
 protected:
  using Row = std::map<std::string, std::string>;

  void draw(Shape shape, const std::string& class_name, const std::string& image,
            const std::vector<Polyline>& rings, const std::string& name = "") {
    file.put_feature({"", shape, name, class_name, image, rings});
    folder.write("mapping.geojson", file.text());
  }

  // By their first cells.
  std::map<std::string, Row> rows_of(const std::string& table) const {
    return Json::parse(printed_by({"python3", "-c",
                                   "import csv, json, sys\n"
                                   "t = csv.DictReader(open(sys.argv[1], encoding='utf-8-sig'))\n"
                                   "print(json.dumps({r[t.fieldnames[0]]: r for r in t}))",
                                   out("mapping." + table + ".csv")}));
  }

  std::string warnings() const { return item("mapping")["warnings"].dump(); }

  static std::string wall(const std::string& name, double pixel_size) {
    return fmt::format(
        "{}[mapping]\n[image]\ndxf = true\nworld_file = true\n[[surface]]\nname = '{}'\n"
        "group = 'wall'\nmosaic = true\npixel_size = {}\nperimeter = ['A', 'B', 'C', 'D']\n",
        site_control, name, pixel_size);
  }

  MappingFile file{"", "mapping.geojson", "m"};
};

TEST_F(MappedSite, AFeatureStaysOnItsSideOfAThinWall) {
  for (const double y : {-1, 1}) {
    file.put_feature({"", Shape::pin, "", "Salt", "other", {{{1, 0.01 * y, 1}}}, {0, y, 0}});
  }
  ASSERT_TRUE(succeeds(wall("west", 0.02)));
  const Mapping stored = MappingFile(file.text(), "mapping.geojson", "m").mapping();
  EXPECT_TRUE(shows_feature(finished("west"), stored.features[0]));
  EXPECT_FALSE(shows_feature(finished("west"), stored.features[1]));
}

// The points 5, 9, 20 and 24 are the corners of a rectangle of 3.6 by 2.1 m, and 6 and 21 lie
// 0.9 m to the right of its left side.
TEST_F(MappedSite, ATapedPhotoKeepsItsOriginAndItsOwnFeatures) {
  std::filesystem::remove(folder / "points.csv");
  const auto job = [](const std::string& more) {
    return "[photos]\nfiles = 'photos/middle.png'\n[control]\norigin = 'foot'\n"
           "distance = [{points = [6, 9], length = 2.7}, {points = [6, 21], length = 2.1}]\n"
           "line = [{direction = 'horizontal', points = [6, 9]}, {direction = 'horizontal', points "
           "= [21, 24]}, "
           "{direction = 'vertical', points = [21, 6]}, {direction = 'vertical', points = [9, "
           "24]}" +
           more + "]\n";
  };
  ASSERT_TRUE(succeeds(job("")));
  const Rgb on_panel = placed("plane/middle").colour({0.9, 1, 0});
  ASSERT_TRUE(succeeds(job(", {direction = 'vertical', points = [5, 20]}")));
  EXPECT_LT(placed("plane/middle").element["origin"][0], -0.85);
  EXPECT_GT(on_panel[0], 5 * on_panel[1]);
  EXPECT_LT((placed("plane/middle").colour({0.9, 1, 0}) - on_panel).abs().maxCoeff(), 5);
  EXPECT_FALSE(
      shows_feature(finished("plane/middle"), {.image = "plane/left.png", .rings = {{{1, 1, 0}}}}));
}

TEST_F(MappedSite, ComesOutAsALayerAsDrawingsAndAsTables) {
  file.add_class({"Loss", {200, 30, 10}});
  draw(Shape::area, "Loss", "wall", {box(0.2, 1.2, 0.5, 2), box(0.5, 1, 1, 1.5)}, "=1+1");
  draw(Shape::area, "Loss", "wall", {box(3, 3.5, 0.5, 1)});
  draw(Shape::line, "a/b", "wall", {{{2.5, 0, 1.5}, {2.8, 0, 1.9}, {3.8, 0, 1.9}}});
  draw(Shape::pin, "a_b", "wall", {{{3, 0, 2.2}}}, "Π1");
  draw(Shape::line, "", "wall", {{{0, 0, 0.1}, {1.234, 0, 0.1}}}, "sill");
  ASSERT_TRUE(succeeds(wall("wall", 0.02)));
  EXPECT_EQ(warnings(), "[]");
  auto classes = rows_of("classes");
  EXPECT_EQ(classes.size(), 3);
  EXPECT_EQ(classes["Loss"]["count"], "2");
  EXPECT_EQ(classes["Loss"]["area_in_image_m2"], "1.5");
  EXPECT_EQ(classes["Loss"]["length_in_image_m"], "0");
  EXPECT_EQ(classes["a/b"]["length_in_image_m"], "1.5");
  EXPECT_EQ(rows_of("features")["1"]["name"], "'=1+1");
  const double error = placed("wall").element["error_units"];
  EXPECT_NEAR(item("mapping")["classes"][0]["area_sigma_units2"], error * 7 / std::sqrt(8), 1e-6);

  const Placed image = placed("wall");
  const Picture layer = picture_in(out("wall.mapping.tif"));
  ASSERT_EQ(layer.width(), image.picture.width());
  ASSERT_EQ(layer.height(), image.picture.height());
  EXPECT_EQ(read_file(out("wall.mapping.tfw")), read_file(out("wall.tfw")));
  const auto at = [&](double x, double z, int channel = 3) {
    const auto [column, row] = image.pixel_of({x, 0, z});
    return layer.at(column, row, channel);
  };
  EXPECT_EQ(at(0.35, 1.25, 0), 200);
  EXPECT_THAT(at(0.35, 1.25), testing::AllOf(testing::Gt(50), testing::Lt(128)));
  EXPECT_EQ(at(0.75, 1.25), 0);
  EXPECT_EQ(at(2, 1.25), 0);
  EXPECT_EQ(at(3.3, 1.9), 255);
  EXPECT_EQ(at(3, 2.2), 255);

  draw(Shape::pin, "a_b", "wall", {{{3.2, 0, 2.2}}});
  ASSERT_TRUE(succeeds(wall("wall", 0.02)));
  EXPECT_EQ(item("wall")["status"], "skipped");
  EXPECT_EQ(item("mapping")["classes"][2]["pins"], 2);

  // At another pixel size, and under another name.
  ASSERT_TRUE(succeeds(wall("west", 0.037)));
  EXPECT_EQ(rows_of("classes")["Loss"]["area_in_image_m2"], "1.5");
  EXPECT_THAT(warnings(), HasSubstr(R"(\"west\" is used for 6 features)"));
  EXPECT_FALSE(exists(out("wall.mapping.tif")));

  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/ezdxf"));
  EXPECT_EQ(by_ezdxf(out("west.mapping.dxf"),
                     "h = m.query('HATCH')[0]; p = m.query('LWPOLYLINE')[0]\n"
                     "print([l.dxf.name for l in d.layers][1:5], tuple(d.layers.get('Loss').rgb))\n"
                     "print(len(h.paths), p.closed, r(p[2][:2]), m.query('TEXT')[0].dxf.text)"),
            "['Loss', 'a_b', 'a_b (2)', 'Measurements'] (200, 30, 10)\n"
            "2 True [1.2, 2.0] sill 1.234 m\n");
  EXPECT_EQ(by_ezdxf(out("mapping.dxf"),
                     "h = m.query('HATCH')[0]; c = m.query('CIRCLE')[0]\n"
                     "x, y, _ = h.paths[0].vertices[2]\n"
                     "print(r(h.ocs().to_wcs((x, y, h.dxf.elevation.z))), "
                     "r(m.query('POLYLINE')[0][2].dxf.location), r(c.ocs().to_wcs(c.dxf.center)))"),
            "[1.2, 0.0, 2.0] [1.2, 0.0, 2.0] [3.0, 0.0, 2.2]\n");
}

TEST_F(MappedSite, EachFeatureCountsOnceAndEachDoubtIsNamed) {
  draw(Shape::area, "Loss", "front", {box(1, 2, 1, 1.5)});
  draw(Shape::area, "Loss", "wall", {box(0.2, 0.7, 0.2, 1.2)});
  draw(Shape::area, "Loss", "wall", {box(0.2, 0.7, 0.7, 1.7)});
  draw(Shape::area, "Loss", "wall", {{{3, 0, 1}, {3.5, 0, 2}, {3.5, 0, 1}, {3, 0, 2}}});
  draw(Shape::line, "Crack", "wall", {{{9, 0, 1}, {10, 0, 1}}});
  draw(Shape::line, "Crack", "wall", {{{3.5, 0, 0.5}, {4.5, 0, 0.5}}});
  draw(Shape::line, "Crack", "gone", {{{1, 7, 1}, {2, 7, 1}}});
  draw(Shape::pin, "Crack", "wall", {{{1, -0.4, 2}}});
  const std::string view = "[[view]]\ndirection = [0, 1, 0]\npixel_size = 0.02\n";
  const std::string job = site_control +
                          "[mapping]\n[[surface]]\nkind = 'mesh'\nmesh = 'site.obj'\n" +
                          "pixel_size = 0.1\n" + view + "name = 'front'\n" + view +
                          "name = 'wall'\ndepth = [-0.5, 0.5]\n";
  ASSERT_TRUE(succeeds(job));

  auto features = rows_of("features");
  EXPECT_EQ(features["1"]["measured"], "in projection");
  EXPECT_NEAR(std::stod(features["1"]["step_m"]), 1, 0.01);
  EXPECT_EQ(features["1"]["area_in_space_m2"], "");
  EXPECT_EQ(features["2"]["area_in_space_m2"], "0.5");
  EXPECT_EQ(features["4"]["remarks"], "edges cross");
  EXPECT_EQ(features["5"]["remarks"], "outside the image");
  EXPECT_NEAR(std::stod(features["6"]["empty_share"]), 0.5, 0.02);
  EXPECT_EQ(features["7"]["remarks"], "no image shows it");
  EXPECT_EQ(features["8"]["remarks"], "off the surface");
  auto classes = rows_of("classes");
  EXPECT_EQ(classes["Loss"]["area_in_image_m2"], "1.5");
  EXPECT_NEAR(std::stod(classes["Loss"]["overlap_m2"]), 0.25, 0.002);
  EXPECT_EQ(classes["Crack"]["count"], "4");
  EXPECT_EQ(classes["Crack"]["not_measured"], "2");
  for (const char* named : {"area 4", "line 5", "line 7", "pin 8", "overlap by 0.25"})
    EXPECT_THAT(warnings(), HasSubstr(named));

  // The other view shows those on the wall too, but nothing of what lies behind or before it.
  const FinishedImage front(out("front.json"), "m", {0, 0, 1});
  std::string shown;
  for (const ShownFeature& one : show_mapping(file.mapping(), front, "front").features)
    shown += one.feature.id;
  EXPECT_EQ(shown, "12346");
  // A corner in the sky takes the depth of its neighbour, here on the panel.
  const PixelLine upwards[] = {{front.pixel_of({2, -1, 1}), front.pixel_of({2, -1, 3})}};
  EXPECT_LT((rings_in_space(front, upwards, true)[0][1] - Eigen::Vector3d(2, -1, 3)).norm(), 1e-4);

  folder.write("mapping.geojson", "{\n[");
  EXPECT_THAT(run(job).messages, HasSubstr("mapping.geojson:2: this is not valid JSON"));
  EXPECT_EQ(item("front")["status"], "skipped");
}

TEST_F(MappedSite, GoesTheWayRoundAColumnThatItWasDrawn) {
  const auto column = [](const std::string& angles) {
    return "[photos]\ncameras = 'cameras.json'\n[mapping]\n[[surface]]\nname = 'column'\n"
           "kind = 'revolution'\norigin = [1, 1, 0]\naxis = [0, 0, 1]\nradius = 0.5\n"
           "heights = [0, 2]\npixel_size = 0.02\nangles = " +
           angles;
  };
  ASSERT_TRUE(succeeds(column("[0, 360]")));
  const FinishedImage image(out("column.json"), "m", {0, 0, 1});
  const double left = 0.05 * image.width, right = 0.95 * image.width;
  const PixelLine band[] = {{{left, 10}, {left, 60}, {right, 60}, {right, 10}}};
  draw(Shape::area, "Crust", "column", rings_in_space(image, band));
  ASSERT_TRUE(succeeds(column("[0, 360]")));
  EXPECT_NEAR(item("mapping")["classes"][0]["area_units2"], 0.9 * std::numbers::pi, 1e-4);

  ASSERT_TRUE(succeeds(column("[-180, 180]")));
  EXPECT_EQ(rows_of("features")["1"]["remarks"], "crosses the seam");
  EXPECT_EQ(item("mapping")["classes"][0]["unmeasured"], 1);
}

// A wall that runs to the north-east on a map, and the floor before it.
TEST_F(MappedSite, AnElevationLiesFlatAtItsHeightsAndAPlanOnItsMap) {
  const Eigen::Isometry3d on_map = Eigen::Translation3d(1977600, 561600, 100) *
                                   Eigen::AngleAxisd(std::atan2(3, 4), Eigen::Vector3d::UnitZ());
  std::string mesh;
  for (const Eigen::Vector3d& corner :
       Polyline{{0, 0, 0}, {4, 0, 0}, {4, 0, 2.5}, {0, 0, 2.5}, {0, -1, 0}}) {
    const Eigen::Vector3d at = on_map * corner;
    mesh += fmt::format("v {} {} {}\n", at.x(), at.y(), at.z());
  }
  folder.write("site.obj", mesh + "f 1 2 3 4\nf 1 5 2\n");
  folder.write("cameras.json", to_text({{"middle.png", true_camera(site_shots[1], on_map)}}));
  std::filesystem::remove(folder / "points.csv");
  std::filesystem::remove(folder / "marks.csv");
  draw(Shape::pin, "Nail", "wall", {{on_map * Eigen::Vector3d(1, 0, 2)}});
  draw(Shape::pin, "Nail", "plan", {{on_map * Eigen::Vector3d(1, -0.3, 0)}});
  ASSERT_TRUE(
      succeeds("[photos]\nfiles = 'photos/middle.png'\ncameras = 'cameras.json'\n[mapping]\n"
               "[image]\ndxf = true\nworld_file = true\n"
               "[[surface]]\nkind = 'mesh'\nmesh = 'site.obj'\npixel_size = 0.05\n"
               "[[view]]\nname = 'wall'\ndirection = [-3, 4, 0]\n"
               "[[view]]\nname = 'plan'\ndirection = [0, 0, -1]\nepsg = 2229\n"));
  EXPECT_EQ(read_file(out("plan.mapping.tfw")), read_file(out("plan.tfw")));

  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/ezdxf"));
  // The wall starts 0.8 x 1977600 + 0.6 x 561600 along its own direction.
  EXPECT_EQ(by_ezdxf(out("wall.flat.dxf"),
                     "i = m.query('IMAGE')[0]\n"
                     "print(i.image_def.dxf.filename, r(i.dxf.insert), r(i.dxf.u_pixel), "
                     "r(i.dxf.v_pixel))\n"
                     "print([(t.dxf.text, l[0][1]) for t, l in "
                     "zip(m.query('TEXT'), m.query('LWPOLYLINE[layer==\"levels\"]'))][2])"),
            "wall.tif [1919040.0, 100.0, 0.0] [0.05, 0.0, 0.0] [0.0, 0.05, 0.0]\n"
            "('+101.00', 101.0)\n");
  EXPECT_EQ(by_ezdxf(out("wall.mapping.dxf"), "print(r(m.query('POINT')[0].dxf.location))"),
            "[1919041.0, 102.0, 0.0]\n");
}

TEST(FlatDrawing, AWallOfASurveyWithYUpIsUnmirroredAndHasItsHeights) {
  SKIP_WITHOUT(std::filesystem::path("/usr/lib/python3/dist-packages/ezdxf"));
  const TempFolder folder;
  const ImageGrid seen_along_z{{3.5, 11.5, 7}, {-1, 0, 0}, {0, -1, 0}, 4, 2};
  folder.write("a.dxf", flat_dxf_text("a.tif", seen_along_z, {}, {.up = {0, 1, 0}}));
  EXPECT_EQ(by_ezdxf(folder / "a.dxf",
                     "i = m.query('IMAGE')[0]\n"
                     "print(r(i.dxf.insert), r(i.dxf.u_pixel), m.query('TEXT')[0].dxf.text)"),
            "[-4.0, 10.0, 0.0] [1.0, 0.0, 0.0] +10.00\n");
}

}  // namespace
}  // namespace recto::test::mapped
