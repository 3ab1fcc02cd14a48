#include <gmock/gmock.h>

#include "host/io/image/photo_reader.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/preview/motion_sketch.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/store/short_paths.hpp"
#include "tests/pipeline/run/fake_work.hpp"
#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

using Previews = FakeRun;

Picture decoded(const Thumbnail& thumbnail) {
  const TempFolder folder;
  const auto reader = open_photo(folder.write("thumbnail.jpg", thumbnail.jpeg()));
  const Image image = reader->read({0, 0, reader->info().width, reader->info().height});
  return Picture(image.view());
}

TEST(Base64, GivesTheVectorsOfRfc4648) {
  EXPECT_EQ(base64(""), "");
  EXPECT_EQ(base64("foob"), "Zm9vYg==");
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(base64("foobar\xFF\xFB\x80"), "Zm9vYmFy//uA");
}

TEST(Thumbnail, ShowsItsAreaOverWhiteWhateverThePieces) {
  const Picture deep(1000, 600, {4, 2}, [](int x, int y, int c) {
    return c == 3 ? (y < 480 ? 65535 : 0) : 257 * (c == 0 ? x / 4.0 : c == 1 ? y / 4.0 : 40);
  });
  Thumbnail whole({200, 0, 800, 600}), pieced(whole.area());
  whole.add(deep.view());
  for (const Rect& piece : {Rect{333, 77, 667, 523}, {0, 0, 1000, 101}, {0, 50, 400, 550}}) {
    pieced.add(deep.view().crop(piece), piece.x, piece.y);
  }

  EXPECT_EQ(pieced.jpeg(), whole.jpeg());
  const Picture small = decoded(whole);
  ASSERT_EQ(small.width(), 360);
  ASSERT_EQ(small.height(), 270);
  const int jpeg_error = 4;
  EXPECT_NEAR(small.at(180, 108, 0), 150, jpeg_error);
  EXPECT_NEAR(small.at(180, 108, 1), 60, jpeg_error);
  EXPECT_NEAR(small.at(180, 108, 2), 40, jpeg_error);
  EXPECT_NEAR(small.at(180, 261, 2), 255, jpeg_error);
}

TEST(Thumbnail, ReadsThePlanesOfAJpeg) {
  // By JFIF's formulas: red on the left, and grey on the right.
  const Picture luma(641, 481, {1, 1}, [](int, int, int) { return 76; });
  const Picture blue(321, 241, {1, 1}, [](int x, int, int) { return x < 160 ? 85 : 128; });
  const Picture red(321, 241, {1, 1}, [](int x, int, int) { return x < 160 ? 255 : 128; });
  Thumbnail thumbnail({0, 0, 641, 481});
  thumbnail.add_planes({luma.view(), blue.view(), red.view()}, {2, 2});

  const Picture small = decoded(thumbnail);
  for (int c = 0; c < 3; ++c) {
    EXPECT_NEAR(small.at(90, 269, c), c == 0 ? 255 : 0, 3);
    EXPECT_NEAR(small.at(359, 269, c), 76, 3);
  }
}

TEST(MotionSketch, CountsGapsAndErrorsInEachStep) {
  MotionSketch sketch({.markers = {"hip", "toe"}, .frames = {100, 6099}}, {0, 1, 0});
  for (std::int64_t frame = 100; frame < 6100; ++frame) {
    const std::array<double, 3> at{5e6 + 0.001 * double(frame), 0, 0};
    std::vector<TrajectorySample> samples{{frame, 0, 3, at, {}, 1}};
    if (frame != 101 && frame / 100 != 5) samples.push_back({frame, 1, 3, at, {}, 7});
    sketch.add(samples);
  }

  const Json motion = Json::parse(sketch.json());
  ASSERT_EQ(motion["step_frames"], 5);
  EXPECT_EQ(motion["steps"][1], (Json{{"points", 10}, {"rms_px", 5}, {"worst_px", 7}}));
  const Json& toe = motion["tracks"][1];
  EXPECT_EQ(toe["frames"], 5899);
  EXPECT_EQ(toe["gaps"], 2);
  EXPECT_EQ(toe["longest_gap"], 100);
  EXPECT_EQ(toe["visits"][0][1], 4);
  EXPECT_EQ(toe["visits"][80], Json::parse("[100, 5, 0.5, 0, 0]"));
}

TEST(ShortPaths, NameNoFolderAboveTheJob) {
  const TempFolder top;
  const std::string job = top.write("other client/site/job.toml", ""),
                    site = top / "other client/site";
  const std::string elsewhere = top.write("their photos/a b.jpg", "");
  const ShortPaths paths(job, top / "results");

  EXPECT_EQ(paths.in(job + ":3: " + site + "/photos/b.jpg is cut\n  See \"" + elsewhere + "\"."),
            "job.toml:3: photos/b.jpg is cut\n  See \"a b.jpg\".");
  EXPECT_EQ(paths.in(site + "/../../their photos/a b.jpg: cut"), "a b.jpg: cut");
  EXPECT_EQ(paths.in((top / "results/wall/a.tif").string() + ": full"), "wall/a.tif: full");
  EXPECT_EQ(paths.in("/unmounted/client/a.jpg: missing"), "a.jpg: missing");
  EXPECT_EQ(paths.in("wall/a.jpg has 3 px / m, and/or 1/2"), "wall/a.jpg has 3 px / m, and/or 1/2");
  EXPECT_EQ(ShortPaths("clients/x/job.toml", "out").in("clients/x/marks.csv:2: no"),
            "marks.csv:2: no");
}

TEST_F(Previews, OutliveShardsAndRerunsAndAreNoOutputs) {
  for (const std::string name : {"a", "b"}) {
    add(name, {.produce = [name](WorkContext& context, Backend&) {
          Preview().add_data("of", to_text("preview of " + name)).stage(context, name + ".txt");
        }});
  }
  const auto expect_both = [&] {
    const std::string page = read_file(options.output / "report.html");
    EXPECT_NE(page.find("preview of a"), page.npos);
    EXPECT_NE(page.find("preview of b"), page.npos);
    const Json report = Json::parse(read_file(options.output / "report.json"));
    EXPECT_EQ(report["items"][1]["outputs"], Json::array({"b.txt"}));
  };

  options.shard = {1, 2};
  ASSERT_EQ(run_for_statuses(), "pd");
  options.shard = {0, 2};
  ASSERT_EQ(run_for_statuses(), "dp");
  expect_both();
  options.shard = {};
  ASSERT_EQ(run_for_statuses(), "ss");
  expect_both();
  std::filesystem::remove_all(options.output / ".recto/previews");
  EXPECT_EQ(run_for_statuses(), "ss");
}

}  // namespace
}  // namespace recto::test
