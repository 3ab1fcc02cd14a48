// Blocks whose ties are found in generated photos.
#include "host/base/file.hpp"
#include "tests/pipeline/block/street_job.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class TiedBlock : public StreetJob {
 protected:
  void add_photo(const char* name, const Eigen::Vector3d& position,
                 const Eigen::Vector3d& aim) const {
    write_photograph(folder / "photos", {name, street.camera, position, aim}, street.scenery());
  }

  static constexpr double near = 0.02;  // Under three pixels at the wall.
};

TEST_F(TiedBlock, TheExampleGivesATrueMosaicAndAChangedMarkCostsNoSearch) {
  street.recess = 0;
  ASSERT_EQ(run_recto({"example", "block", folder.path()}).status, 0);
  const std::string job = read_file(folder / "job.toml");

  const Ended first = run(job);

  ASSERT_EQ(first.status, 0) << first.messages;
  EXPECT_THAT(first.messages, AllOf(HasSubstr("finding features"), Not(HasSubstr("warning"))));
  EXPECT_EQ(item("block")["oriented"], 8);
  EXPECT_LT(worst_camera_error(), near);
  EXPECT_EQ(item("front/0004.jpg")["placed_by"], "block");
  const Placed mosaic = placed("front");
  Eigen::ArrayXXf shown(80, 10), truth(80, 10);
  for (int i = 0; i < 800; ++i) {
    const auto [column, row] = mosaic.pixel_of({0.4 + 0.1 * (i % 80), 0, 0.5 + 0.03 * int(i / 80)});
    shown(i) = mosaic.colour(column, row)[0];
    truth(i) = street.scenery()(mosaic.point_at(column, row) - Eigen::Vector3d::UnitY(),
                                Eigen::Vector3d::UnitY())[0];
  }
  EXPECT_GT(correlation(shown, truth), 0.98);
  EXPECT_THAT(read_file(out("ties.ply")),
              HasSubstr("element vertex " + item("block")["ties"].dump() + "\n"));

  const std::string cameras = read_file(out("cameras.json"));
  EXPECT_THAT(run(job).messages, HasSubstr("0 done"));
  append("marks.csv", row_of(4, "P6", street.points()[5] + Eigen::Vector3d(0.002, 0, 0)));
  EXPECT_THAT(run(job).messages, Not(testing::ContainsRegex("features|matching")));
  EXPECT_NE(read_file(out("cameras.json")), cameras);
}

TEST_F(TiedBlock, IsTheSameOnOneThreadAndAfterDamageToWhatIsKept) {
  street.photos = 4;
  street.write(folder.path());
  EXPECT_EQ(run_recto({"check", folder.write("job.toml", plain_job)}).status, 0);
  EXPECT_FALSE(exists(folder / "out"));
  ASSERT_TRUE(succeeds(plain_job));
  const std::string cameras = read_file(out("cameras.json"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(out(".recto/ties"))) {
    if (entry.is_regular_file()) resize_file(entry, entry.file_size() / 2);
  }
  remove(out("cameras.json"));

  ASSERT_TRUE(succeeds(plain_job, {"--threads", "1"}));

  EXPECT_EQ(read_file(out("cameras.json")), cameras);
}

TEST_F(TiedBlock, APhotoThatCannotBeTiedFailsAloneUntilMarksTieIt) {
  street.photos = 5;
  street.write(folder.path());
  const Shot beside = street.shot(2);
  add_photo("turned.jpg", beside.position, beside.aim + Eigen::Vector3d(1, 0, 0.3));
  add_photo("0003-far.jpg", {90, -5, 1.6}, {90, 0, 2});
  write_photograph(folder / "photos", {"fog.jpg", street.camera, beside.position, beside.aim},
                   [](const auto&, const auto&) { return Rgb(9, 9, 9); });
  folder.write("photos/cut.jpg", read_file(folder / "photos/0001.jpg").substr(0, 9000));

  EXPECT_EQ(run(plain_job).status, 1);

  EXPECT_EQ(item("block")["not_oriented"], Json::array({"0003-far.jpg", "cut.jpg", "fog.jpg"}));
  EXPECT_LT((found_centres()["turned.jpg"] - beside.position).norm(), near);
  EXPECT_THAT(item("0003-far.jpg")["reason"],
              AllOf(HasSubstr("matches no other photo"), HasSubstr("0002.jpg and 0003.jpg")));
  EXPECT_THAT(item("fog.jpg")["reason"], HasSubstr("too little detail"));

  for (int i = 0; i < 5; ++i) {
    const Eigen::Vector3d point(beside.position.x() + 0.4 * (i - 2), 0, 1 + 0.5 * (i * i % 5));
    const std::string id = "tie" + std::to_string(i), own = row_of(2, id, point);
    append("marks.csv", own + row_of(1, id, point) + row_of(3, id, point) + "fog.jpg" +
                            own.substr(own.find(',')));
  }
  run(plain_job);
  EXPECT_LT((found_centres().at("fog.jpg") - beside.position).norm(), 2 * near);
}

TEST_F(TiedBlock, ACroppedPhotoFindsItsPrincipalPoint) {
  street.photos = 4;
  street.write(folder.path());
  Shot cropped = street.shot(2);
  cropped.name = "a crop.jpg", cropped.position.z() += 0.4;
  cropped.camera.width = 440, cropped.camera.lens.cx -= 200;
  write_photograph(folder / "photos", cropped, street.scenery());

  ASSERT_TRUE(succeeds(plain_job + std::string("formats = ['colmap']\n")));

  const Json lens = item("block")["lenses"][1];
  EXPECT_NEAR(lens["terms"]["cx"], cropped.camera.lens.cx, 3 * lens["sigmas"]["cx"].get<double>());
  EXPECT_TRUE(exists(out("colmap/images.bin")));
  EXPECT_FALSE(exists(out("colmap/images.txt"))) << "which cannot hold a space";
}

TEST_F(TiedBlock, PhotosFromOneSpotAreNamed) {
  for (int i = 0; i < 3; ++i)
    add_photo(street.name_of(i).c_str(), {0, -5, 1.6}, {1.2 * (i - 1), 0, 2});

  const Ended ended = run("[photos]\n[block]\n");

  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("the block is refused"),
                                    HasSubstr("from the same spot as 0002.jpg")));
  EXPECT_FALSE(exists(out("cameras.json")));
}

TEST_F(TiedBlock, IdenticalWindowsInAWeatheredWallComeOutRight) {
  street.repeats = Street::Repeats::windows;
  street.step = 1.5;  // Every second photo stands before a window alike.
  street.write(folder.path());

  ASSERT_TRUE(succeeds(plain_job));

  EXPECT_LT(errors_in_any_frame(found_centres(), true_centres()).back(), 0.005);
  EXPECT_LT(worst_camera_sigmas(), 3.5);
}

// The photos show several bays, or less than one. No mark is there to give a fold away.
TEST_F(TiedBlock, BaysThatAreAlikeInEverythingAreRefused) {
  street.repeats = Street::Repeats::everything;
  for (const double bay : {2.0, 6.5}) {
    street.bay = bay;
    street.write(folder.path());
    remove(folder / "points.csv"), remove(folder / "marks.csv");

    EXPECT_THAT(run(plain_job).messages,
                AllOf(HasSubstr("the block is refused"), HasSubstr("repeats")))
        << bay;
    EXPECT_FALSE(exists(out("cameras.json")));
  }
}

TEST_F(TiedBlock, InitTurnsItOnForOverlappingPhotosAlone) {
  const auto job_of_init = [&] {
    remove(folder / "job.toml");
    EXPECT_EQ(run_recto({"init", folder.path()}).status, 0);
    return read_file(folder / "job.toml");
  };
  add_photo("a.jpg", {0, -5, 1.6}, {0, 0, 2}), add_photo("b.jpg", {0, -5, 1.6}, {0.7, 0, 2}),
      add_photo("c.jpg", {40, -5, 1.6}, {40, 0, 2});
  EXPECT_THAT(job_of_init(), Not(HasSubstr("[block]")));

  add_photo("b.jpg", {1, -5, 1.5}, {0.7, 0, 2}), add_photo("c.jpg", {2, -5, 1.7}, {2, 0, 2});
  ASSERT_TRUE(succeeds(job_of_init()));
  EXPECT_EQ(item("block")["oriented"], 3);
}

}  // namespace
}  // namespace recto::test
