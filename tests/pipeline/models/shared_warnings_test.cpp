// A photo's warnings reach every image that is made of it.
#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "tests/pipeline/models/wall_site.hpp"

namespace recto::test {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;

TEST_F(WallSite, AMosaicAndAViewLoseNoWarningThatASingleImageGives) {
  take(shot_from("left.png", {0.5, -6, 1.6}), {wall()});
  take(shot_from("right.png", {5.5, -6, 1.6}), {wall()});
  // One fault is found as the marks are fitted, and one only as the work reads the file.
  std::string marks = read_file(folder / "marks.csv");
  const std::size_t row = marks.find("right.png,4,");
  folder.write("marks.csv", marks.replace(row, marks.find('\n', row) - row, "right.png,4,200,200"));
  const auto photo = folder / "photos/right.png";
  write_image(photo, picture_in(photo).view(), {.file_format = ImageFormat::png, .xmp = "<x:xmp"});
  const auto warnings_of = [&](const char* name) {
    return item(name)["warnings"].get<std::vector<std::string>>();
  };
  const std::string coarse = "pixel_size = 0.015\n";
  ASSERT_TRUE(succeeds(control + ("[[surface]]\ngroup = 'wall'\n" + coarse)));
  const std::vector<std::string> single = warnings_of("wall/right.png");
  ASSERT_THAT(single, Contains(HasSubstr("the XMP is damaged")));
  ASSERT_THAT(single, Contains(HasSubstr("left out as a blunder")));

  ASSERT_TRUE(succeeds(control + (mosaic + coarse) + elevation + coarse));

  for (const char* name : {"wall", "view"}) {
    for (const std::string& warning : single) {
      EXPECT_THAT(warnings_of(name), Contains(AllOf(HasSubstr("right.png"), EndsWith(warning))));
    }
  }
}

}  // namespace
}  // namespace recto::test
