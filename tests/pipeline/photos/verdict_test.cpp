#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/pipeline/photos/photo_job.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Verdict : public testing::Test {
 protected:
  Verdict() { job.add_photo("a.tif"); }

  void keep_marks(const std::string& ids) {
    std::erase_if(marks(), [&](const auto& mark) { return ids.find(mark.first) == ids.npos; });
  }
  std::map<std::string, Eigen::Vector2d>& marks() { return job.marks["a.tif"]; }
  PlannedItem item(const std::string& text = "") const { return job.plan(text).items[0]; }
  std::string failure(const std::string& text = "") const {
    return item(text).failure.value_or("");
  }
  std::vector<std::string> warnings(const std::string& text = "") const {
    return item(text).findings.warnings;
  }
  std::string lens_file(const std::string& name, int width, double k1) const {
    job.folder.write("lens.json", fmt::format(R"({{"{}": {{"width": {}, "height": 240, "fx": 300,
        "fy": 300, "cx": 160, "cy": 120, "k1": {}}}}})",
                                              name, width, k1));
    return "[lens]\nfile = 'lens.json'";
  }

  PhotoJob job;
};

TEST_F(Verdict, CheckPointsAreMeasuredButNeverFitted) {
  job.folder.write("groups.csv", "group,id,role\nwall,G,check\nwall,H,check\n");
  marks()["H"] += Eigen::Vector2d(3, 4);
  const Json fields =
      fields_of(item("[control]\ngroups = 'groups.csv'\n[[surface]]\nname = 'all'"));

  EXPECT_EQ(fields["control_rms_px"], 0);
  EXPECT_NEAR(fields["check_rms_px"], 5 / std::sqrt(2), 1e-6);
  const Json& point = fields["points"].back();
  EXPECT_EQ(point["id"], "H");
  EXPECT_EQ(point["dx_px"], -3);
  EXPECT_NEAR(point["residual_units"], 5 * 0.017, 0.01);
}

TEST_F(Verdict, FourMarksAreUnchecked) {
  keep_marks("ABCD");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("unchecked")));
  EXPECT_EQ(fields_of(item())["fit"], "unchecked");
  EXPECT_TRUE(fields_of(item())["check_rms_px"].is_null());
}

TEST_F(Verdict, SwappedIdsAreNamedAsSuch) {
  std::swap(marks()["E"], marks()["F"]);
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("point E is left"), HasSubstr("where F")),
                                      AllOf(HasSubstr("point F is left"), HasSubstr("where E"))));
  EXPECT_EQ(fields_of(item())["control_rms_px"], 0);
}

TEST_F(Verdict, OneRowWithXAndYSwappedIsNamedAsSuch) {
  marks()["G"].reverseInPlace();
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("point G"), HasSubstr("x and y swapped"))));
}

TEST_F(Verdict, SwappedColumnsFitPerfectlyButAreNoticed) {
  job.add_photo("b.tif");
  for (auto& [id, px] : marks()) px.reverseInPlace();
  EXPECT_THAT(failure(), AllOf(HasSubstr("from the other side"), HasSubstr("x and y swapped")));
}

TEST_F(Verdict, ATurnedPhotoNeedsItsGridStated) {
  job.add_photo("a.tif", {.orientation = 6});
  EXPECT_THAT(failure(),
              AllOf(HasSubstr("a.tif"), HasSubstr("\"upright\""), HasSubstr("\"stored\"")));
  EXPECT_THAT(warnings("[control]\npixel_grid = 'stored'"),
              Contains(HasSubstr("pixel_grid should be \"upright\"")));
}

TEST_F(Verdict, AWrongGridIsNoticedAlsoWithAllMarksInside) {
  job.add_photo("a.tif", {.orientation = 3});
  EXPECT_THAT(warnings("[control]\npixel_grid = 'stored'"),
              ElementsAre(HasSubstr("Check pixel_grid")));
}

TEST_F(Verdict, AMistakeAmongFiveMarksIsNeverQuiet) {
  keep_marks("ABCDE");
  marks()["E"].x() += 12;
  EXPECT_THAT(warnings(), Contains(AllOf(HasSubstr("poor"), HasSubstr("too few to tell"))));
  marks()["E"].y() += 100;
  EXPECT_THAT(failure(), HasSubstr("too few to tell"));
}

TEST_F(Verdict, DegenerateMarksFailNamingPhotoAndPoints) {
  keep_marks("ABCD");
  job.points["C"] = {2, 0, 0.002};
  EXPECT_THAT(failure(), AllOf(HasSubstr("a.tif"), HasSubstr("A, B and C are collinear")));
  job.points["C"] = job.points["B"];
  EXPECT_THAT(failure(), HasSubstr("B and C are coincident"));
  keep_marks("ABD");
  EXPECT_THAT(failure(), AllOf(HasSubstr("a.tif"), HasSubstr("only A, B and D")));
  EXPECT_EQ(fields_of(item())["photo"], "a.tif");
}

TEST_F(Verdict, AnEdgeOnViewFailsAndAGrazingOneWarns) {
  for (auto& [id, px] : marks()) px.y() /= 15;
  EXPECT_THAT(warnings(), Contains(HasSubstr("nearly edge-on")));
  for (auto& [id, px] : marks()) px.y() /= 15;
  EXPECT_THAT(failure(), HasSubstr("edge-on"));
}

TEST_F(Verdict, ThePerimeterMustNotCrossTheHorizon) {
  job.points["far"] = {-40, 0, 0};
  EXPECT_THAT(failure("[[surface]]\nperimeter = ['far', 'B', 'C', 'D']"),
              AllOf(HasSubstr("a.tif"), HasSubstr("horizon: far")));
  EXPECT_THAT(warnings(), Contains(HasSubstr("horizon")));
}

TEST_F(Verdict, BunchedMarksWarnOfExtrapolation) {
  job.add_photo("a.tif", {.marks = 12});
  keep_marks("EGLD");
  EXPECT_THAT(warnings(), Contains(HasSubstr("bunched")));
}

TEST_F(Verdict, FourPointsThatAreNotFlatWarn) {
  std::erase_if(job.points, [](const auto& point) { return point.first > "D"; });
  job.points["C"].y() += 0.5;
  EXPECT_THAT(warnings(), Contains(HasSubstr("not flat")));
  EXPECT_THAT(warnings(), Contains(HasSubstr(R"([[surface]]: relief = "photos")")));
}

TEST_F(Verdict, EnlargementWarnsButAnAbsurdSizeIsRefused) {
  EXPECT_THAT(warnings("[[surface]]\npixel_size = 0.001"), ElementsAre(HasSubstr("enlarged")));
  for (const std::string size : {"2e-6", "1e-300"}) {
    EXPECT_THAT(job.error("[[surface]]\npixel_size = " + size),
                AllOf(HasSubstr("job.toml:2"), HasSubstr("try pixel_size = 0.016")));
  }
}

TEST_F(Verdict, AKnownLensIsMatchedByNameOrSize) {
  EXPECT_EQ(fields_of(item(lens_file("a.tif", 320, -0.01)))["lens"]["k1"], -0.01);
  EXPECT_EQ(fields_of(item(lens_file("other", 320, -0.02)))["lens"]["k1"], -0.02);
  for (const std::string name : {"a.tif", "other"}) {
    EXPECT_THAT(failure(lens_file(name, 640, 0)),
                AllOf(HasSubstr("640 x 240"), HasSubstr("320 x 240")));
  }
}

TEST_F(Verdict, OneTargetUnderTwoIdsIsNamedEvenWithoutAFit) {
  keep_marks("ABC");
  marks()["C"] = marks()["A"] + Eigen::Vector2d(0.6, 0.8);

  EXPECT_THAT(warnings(),
              testing::Contains(AllOf(HasSubstr("A and C are"), HasSubstr("1.0 px apart"))));
}

TEST_F(Verdict, AMistypedGroupIsNamed) {
  job.folder.write("groups.csv", "group,id\nwall,A\nwall,B\nwall,C\nwall,D\nWall.,E\n");

  EXPECT_THAT(job.plan("[control]\ngroups = 'groups.csv'\n[[surface]]\ngroup = 'wall'").warnings,
              testing::Contains(AllOf(HasSubstr("groups.csv:6"), HasSubstr("\"wall\""))));
}

TEST_F(Verdict, AWrongJobIsRefusedWithItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"[[surface]]\nperimeter = ['A', 'C', 'B', 'D']", "A to C cuts the one from B to D"},
      {"[[surface]]\nperimeter = ['A', 'B', 'c']", "Did you mean \"C\""},
      {"[[surface]]\nperimeter = ['A', 'B', 'A']", "three or more"},
      {"[[surface]]\ngroup = 'north'", "no group \"north\""},
      {"[[surface]]\nname = 'Report'", "reserved"},
      {"[[surface]]\npixelsize = 1", "pixel_size"},
      {"[lens]\nmodel = 'none'\nfile = 'lens.json'", "contradicts"},
      {"[photos]\nfiles = 'fotos'", "no folder or file"},
      {"[photos]\nfiles = '*.png'", "no photos were found"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(job.error(text), AllOf(HasSubstr("job.toml:2"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace recto::test
