#include "pipeline/job/job.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pipeline/job/file_pattern.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/plan_job.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class JobFile : public testing::Test {
 protected:
  Job read(std::string_view text) const { return read_job(folder.write("job.toml", text)); }
  std::string refusal(std::string_view text) const {
    return error_of([&] { return read(text); });
  }
  std::vector<std::string> matches(const std::string& pattern) const {
    std::vector<std::string> names;
    for (const auto& path : match_pattern(read("").file.parent_path(), pattern).paths) {
      names.push_back(path.lexically_relative(folder.path()));
    }
    return names;
  }

  TempFolder folder;
};

TEST_F(JobFile, HasDefaultsAndPathsRelativeToItself) {
  const Job job = read("");
  EXPECT_EQ(job.output, folder / "out");
  EXPECT_EQ(job.units, "m");
  EXPECT_THAT(job.up, ElementsAre(0, 0, 1));
}

TEST_F(JobFile, EndsAtAClosingCtrlZAndBoundsItsNesting) {
  std::string key;
  for (int level = 0; level < 200'000; ++level) key += "a.";

  EXPECT_EQ(read("units = 'mm'\r\n\x1A").units, "mm");
  EXPECT_THAT(refusal("\n" + key + "a = 1"), HasSubstr("job.toml:2: its lists nest more than 100"));
}

TEST_F(JobFile, TakesWhatWindowsEditorsSave) {
  const Job job =
      read("\xEF\xBB\xBFunits = \"MM\"\r\nup = [0, 2, 0] # Y\r\n[image]\r\nquality = 80.0");
  EXPECT_EQ(job.units, "mm");
  EXPECT_THAT(job.up, ElementsAre(0, 1, 0));
  EXPECT_EQ(job.image->quality, 80);
}

TEST_F(JobFile, AnUnknownKeyIsNamedWithItsLineAndTheNearestKey) {
  EXPECT_THAT(refusal("format = 1\n\n[image]\nqualty = 90\n"),
              AllOf(HasSubstr("job.toml:4: unknown key \"qualty\" in [image]"),
                    HasSubstr("Did you mean \"quality\"?")));
}

// None of the files that these jobs name exists, so opening any would give another error.
TEST_F(JobFile, AMisspeltKeyInTheLastTableShowsBeforeAnyOtherFileIsOpened) {
  const std::string start =
      "[photos]\nfiles = 'gone'\n[control]\npoints = 'gone.csv'\nmarks = 'gone.csv'\n"
      "[[surface]]\nname = 'wall'\n";
  const auto planning = [&](const std::string& job) {
    return error_of([&] { return plan_job(read(job)); });
  };
  const std::string view = "[[view]]\nname = 'v'\ndirection = [0, 1, 0]\n";
  const std::string column = "[[surface]]\nkind = 'revolution'\n";
  ASSERT_THAT(planning(start + view), HasSubstr("gone.csv"));

  for (const std::string& last : std::vector<std::string>{
           "[[surface.hole]]", "[surface.drawn_perimeter]", "[surface.texture]", "[[texture.mask]]",
           "[[surface]]\nkind = 'mesh'", column, column + "[[surface.outline]]", "[[layer]]",
           "[[layer]]\nname = 'l'\n[[layer.drawing]]", view, view + "[view.overlay]",
           view + "[view.texture]", "[[scene]]", "[image]", "[calibration]", "[[take]]"}) {
    const std::string job = start + last + "\nmisspelt = 1";
    EXPECT_THAT(planning(job), HasSubstr(fmt::format("job.toml:{}: unknown key \"misspelt\"",
                                                     std::ranges::count(job, '\n') + 1)))
        << last;
  }
}

TEST_F(JobFile, AnOwnersTextureKeysHoldOverTheJobsAndAThematicImageIsLeftAsItIs) {
  const PhotoSettings settings = read(R"(
      texture = {max_angle = 60, outvote = true, equalise = "overlaps"}
      surface = [{name = "wall", texture = {max_angle = 70}}]
      layer = [{name = "phases", copies = "coloured"}]
      view = [{name = "plain", direction = [0, 1, 0]},
              {name = "coloured", direction = [0, 1, 0], surfaces = "phases"}])")
                                     .photos.value();

  EXPECT_EQ(settings.surfaces[0].texture.max_angle_deg, 70);
  EXPECT_EQ(settings.layers[0].texture.max_angle_deg, 60);
  EXPECT_FALSE(settings.layers[0].texture.outvote);
  EXPECT_EQ(settings.views[0].image.texture.equalisation, Equalisation::overlaps);
  EXPECT_EQ(settings.views[1].image.texture.equalisation, Equalisation::off);
}

TEST_F(JobFile, AWrongValueIsNamedWithItsLineAndAnExample) {
  EXPECT_THAT(refusal("[image]\nquality = \"90\""), HasSubstr(":2: \"quality\" must be a whole"));
  EXPECT_THAT(refusal("[image]\nquality = 101"), HasSubstr("from 1 to 100"));
  EXPECT_THAT(refusal("[image]\nfilter = \"liner\""), HasSubstr("filter = \"linear\""));
  EXPECT_THAT(refusal("[image]\nmax_pixels = nan"), HasSubstr("must be a number"));
  EXPECT_THAT(refusal("up = [0, 0, 0]"), HasSubstr("not all zero"));
  EXPECT_THAT(refusal("[[image]]"), HasSubstr("Write [image]"));
  EXPECT_THAT(refusal("\nunits = m"), HasSubstr("job.toml:2: this is not valid TOML"));
}

TEST_F(JobFile, ALaterFormatIsRefusedAsSuch) {
  EXPECT_THAT(refusal("format = 2\nnew_key = 1"), HasSubstr("Use a newer version"));
}

TEST_F(JobFile, NamesMayNotCollideOrLeaveTheOutputFolder) {
  Plan plan;
  plan.claim_name("North", {"job.toml", 3});
  const auto claim = [&](const char* name) {
    return error_of([&] { plan.claim_name(name, {"job.toml", 9}); });
  };
  EXPECT_THAT(claim("north"), HasSubstr(":9: the name \"north\" is already used at job.toml:3"));
  EXPECT_THAT(claim("Report"), HasSubstr("reserved"));
  EXPECT_THAT(claim("../up"), HasSubstr("cannot be the name of a file"));
}

TEST_F(JobFile, AGlobIgnoresCaseAndHiddenFilesAndTakesRealBracketsLiterally) {
  for (const char* name : {"a [1]/x.JPG", "a [1]/._x.jpg", "a [1]/deep/er/y.jpg", "b/z.png"}) {
    folder.write(name, "");
  }
  EXPECT_THAT(matches("a [1]/*.jpg"), ElementsAre("a [1]/x.JPG"));
  EXPECT_THAT(matches("**/*.jpg"), ElementsAre("a [1]/deep/er/y.jpg", "a [1]/x.JPG"));
  EXPECT_THAT(matches("[a-c]/z.*"), ElementsAre("b/z.png"));
}

}  // namespace
}  // namespace recto::test
