// A photo's warnings reach every image that is made of it.
#include "host/io/image/image_writer.hpp"
#include "tests/pipeline/models/wall_site.hpp"

namespace recto::test {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;

TEST_F(WallSite, AMosaicAndAViewLoseNoWarningThatASingleImageGives) {
  // One is found as the marks are fitted, and one only as the work reads the file.
  take(shot_from("left.png", {0.5, -6, 1.6}), {wall()});
  take(shot_from("right.png", {4, -3.2, 1.6}), {wall()});
  const auto photo = folder / "photos/right.png";
  write_image(photo, picture_in(photo).view(), {.file_format = ImageFormat::png, .xmp = "<x:xmp"});
  const auto warnings_of = [&](const char* name) {
    return item(name)["warnings"].get<std::vector<std::string>>();
  };
  const std::string coarse = "pixel_size = 0.015\n";
  ASSERT_TRUE(succeeds(control + ("[[surface]]\ngroup = 'wall'\n" + coarse)));
  const std::vector<std::string> single = warnings_of("wall/right.png");
  ASSERT_THAT(single, Contains(HasSubstr("the XMP is damaged")));
  ASSERT_THAT(single, Contains(HasSubstr("marks")));

  ASSERT_TRUE(succeeds(control + (mosaic + coarse) + elevation + coarse));

  for (const char* name : {"wall", "view"}) {
    for (const std::string& warning : single) {
      EXPECT_THAT(warnings_of(name), Contains(AllOf(HasSubstr("right.png"), EndsWith(warning))));
    }
  }
}

}  // namespace
}  // namespace recto::test
