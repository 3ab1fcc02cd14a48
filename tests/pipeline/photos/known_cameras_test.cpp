// Which photo gets which camera of a file, and what the others are told.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pipeline/job/job.hpp"
#include "pipeline/photos/known_lenses.hpp"
#include "pipeline/planes/known_poses.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

class KnownCameras : public testing::Test {
 protected:
  KnownCameras() {
    const auto camera = [](const char* attributes, int sensor, int x) {
      return fmt::format(
          "<camera {} sensor_id='{}'><transform>1 0 0 {} 0 1 0 0 0 0 1 0 0 0 0 "
          "1</transform></camera>",
          attributes, sensor, x);
    };
    const auto sensor = [](int id, const char* type, int focal_px) {
      return fmt::format(
          "<sensor id='{}'><calibration type='{}'><f>{}</f><resolution width='80' height='60'/>"
          "</calibration></sensor>",
          id, type, focal_px);
    };
    folder.write("cameras.xml",
                 "<chunk><sensors>" + sensor(0, "frame", 80) + sensor(1, "frame", 90) +
                     sensor(2, "spherical", 1) + "</sensors><cameras><group label='y'>" +
                     camera("label='a'", 1, 2) + "</group><group label='x'>" +
                     camera("label='a'", 0, 1) + "</group>" + "<group label='w'>" +
                     camera("label='a'", 0, 7) + "</group>" + camera("label='b'", 0, 3) +
                     camera("label='c'", 2, 4) + camera("label='d'", 0, 5) +
                     camera("label='d.jpg'", 0, 6) + "</cameras></chunk>");
    for (const char* name :
         {"x/a.jpg", "y/a.jpg", "z/a.jpg", "x/b.jpg", "y/b.jpg", "c.jpg", "d.jpg"}) {
      Photo& photo = photos.emplace_back(Photo{.file = folder / name, .name = name});
      photo.info.width = 80;
      photo.info.height = 60;
    }
  }

  PhotoSettings settings(const std::string& job) const {
    return read_job(folder.write("job.toml", job)).photos.value();
  }

  TempFolder folder;
  std::vector<Photo> photos;
  Plan plan;
  const std::string posed =
      "[photos]\ncameras = 'cameras.xml'\n[control]\npoints = 'cameras.xml'\n";
};

TEST_F(KnownCameras, GoToThePhotosOfTheirFoldersAndTheRestFailWithTheirCause) {
  attach_cameras(settings(posed), "m", photos, plan);

  EXPECT_EQ(std::optional<Camera>(photos[0].camera).value().camera_from_world(0, 3), -1);
  EXPECT_EQ(std::optional<Camera>(photos[1].camera).value().camera_from_world(0, 3), -2);
  EXPECT_THAT(std::optional<std::string>(photos[2].failure).value(),
              testing::HasSubstr("another folder"));
  EXPECT_THAT(std::optional<std::string>(photos[3].failure).value(),
              testing::HasSubstr("any of 2 photos"));
  EXPECT_THAT(std::optional<std::string>(photos[5].failure).value(),
              testing::HasSubstr("spherical"));
  EXPECT_THAT(std::optional<std::string>(photos[6].failure).value(),
              testing::HasSubstr("named after the same photo"));
}

TEST_F(KnownCameras, LeaveAPhotoInDoubtToItsMarks) {
  attach_cameras(settings(posed + "marks = 'cameras.xml'"), "m", photos, plan);

  EXPECT_FALSE(photos[3].camera || photos[3].failure);
  EXPECT_THAT(photos[3].warnings, testing::ElementsAre(testing::HasSubstr("any of 2 photos")));
}

TEST_F(KnownCameras, LendTheirLensesLikewise) {
  const KnownLenses lenses(settings(posed + "[lens]\nfile = 'cameras.xml'").lens, plan);

  EXPECT_EQ(lenses.for_photo(photos[0]).lens.fx, 80);
  EXPECT_EQ(lenses.for_photo(photos[1]).lens.fx, 90);
  EXPECT_THAT(error_of([&] { return lenses.for_photo(photos[5]); }),
              testing::HasSubstr("spherical"));
}

}  // namespace
}  // namespace recto::test
