#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/render/warp/coverage.hpp"
#include "pipeline/render/warp/decoding.hpp"
#include "tests/kernels/warp_scenes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;

// The CPU's kernels, called as a GPU's are: with only the window that a tile needs.
class WindowedBackend final : public Backend {
 public:
  std::string name() const override { return "windowed"; }
  bool is_gpu() const override { return true; }
  void look_up(const TexelBatch&, const DeviceImage&, const DeviceImage&) override {}
  void triangulate(const TriangulationBatch&) override {}
  void search(const EpipolarSearch&) override {}
  void search(const DescriptorSearch&) override {}
  void sweep(const HeightSweep&) override {}
  void warp(const WarpSource& source, const WarpTile& tile) override {
    const Picture window(source.pixels);
    WarpSource copy = source;
    copy.pixels = window.view();
    make_cpu_backend()->warp(copy, tile);
  }
};

class Rectify : public testing::Test, public WorkContext {
 protected:
  void use_photo(const Picture& photo, const WriteOptions& options) {
    write_image(source.file, photo.view(), options);
    source.info = open_photo(source.file)->info();
  }

  RenderTask task() const {
    return photo_task("result", std::make_shared<ImageSettings>(settings), source, placement);
  }

  Picture rectified(const std::unique_ptr<Backend>& backend = make_cpu_backend()) {
    PlannedItem item;
    plan_render(task(), item);
    memory = least_memory ? item.cost.least_bytes : item.cost.peak_bytes;
    const auto work = item.start();
    work->read(*this);
    work->prepare(*this);
    work->produce(*this, *backend);
    const auto reader = open_photo(folder / item.outputs[0]);
    return Picture(reader->read({0, 0, reader->info().width, reader->info().height}).view());
  }

  CodecCounts& codecs() override { return counts; }
  std::filesystem::path stage(const std::string& output) override {
    create_folder((folder / output).parent_path());
    return folder / output;
  }
  std::filesystem::path scratch_folder() const override { return folder.path(); }
  std::uint64_t memory_bytes() const override { return memory; }
  bool wants_small_tiles() const override { return small_tiles; }
  void set_progress(double) override {}
  Findings& findings() override { return found; }

  TempFolder folder;
  CodecCounts counts;
  ImageSettings settings;
  FrameImage source{folder / "photo"};
  Placement placement{.grid = {{}, {0.002, 0, 0}, {0, 0, -0.002}, 300, 200},
                      .mapping = oblique_view()};
  bool least_memory = false, small_tiles = false;
  std::uint64_t memory = 0;
  Findings found;
};

double smooth_colour(double x, double y, int channel) {
  return 128 + 90 * std::sin(x / (9 + 3 * channel) + channel) * std::cos(y / (14 - 2 * channel));
}

Picture noisy_photo(int width, int height, PixelFormat format) {
  return {width, height, format,
          [&](int x, int y, int c) { return format.max_value() * noise(x, y, c); }};
}

TEST_F(Rectify, JpegPlanesPutColourWhereTheClosedFormDoes) {
  settings = {.format = ImageFormat::jpeg, .quality = 100};
  const Picture expected(300, 200, rgb8, [&](int column, int row, int c) {
    const auto [x, y] = closed_form(placement.mapping, column, row);
    return smooth_colour(x, y, c);
  });
  for (const ChromaStep from : {ChromaStep{2, 2}, ChromaStep{2, 1}, ChromaStep{1, 1}}) {
    for (const ChromaStep to : {ChromaStep{2, 2}, ChromaStep{1, 1}}) {
      use_photo({640, 480, rgb8, smooth_colour},
                {.file_format = ImageFormat::jpeg, .quality = 100, .chroma = from});
      settings.chroma = to;
      const Picture result = rectified();
      double sum = 0;
      for (int i = 0; i < 300 * 200 * 3; ++i) {
        sum += std::abs(result.at(i / 3 % 300, i / 900, i % 3) -
                        expected.at(i / 3 % 300, i / 900, i % 3));
      }
      // Rounding and 4:2:0 leave under a level; the colours change by several levels a pixel.
      EXPECT_LT(sum / (300 * 200 * 3), 1.1) << from.x << from.y << " to " << to.x << to.y;
    }
  }
}

TEST_F(Rectify, AGreatShrinkIsMadeFromAReducedPhotoAndStaysInPlace) {
  const auto wide_colour = [](double x, double y, int c) { return smooth_colour(x / 9, y / 9, c); };
  use_photo({1201, 1100, rgb8, wide_colour}, {.file_format = ImageFormat::jpeg, .quality = 100});
  placement = {.grid = {{}, {1, 0, 0}, {0, 1, 0}, 50, 50},
               .mapping = scaled_view(15, 16, 0.2, 1100, 50)};

  const Picture result = rectified();

  ASSERT_EQ(choose_decoding(task()).reduction, 2);
  EXPECT_LE(result.distance_to({50, 50, rgb8,
                                [&](int column, int row, int c) {
                                  const auto [x, y] = closed_form(placement.mapping, column, row);
                                  return wide_colour(x, y, c);
                                }}),
            2);
  // The report draws marks on the photo's thumbnail by this area.
  const Rect area = choose_decoding(task()).window;
  EXPECT_THAT(read_file(folder / preview_path(preview_key("result.tif"))),
              HasSubstr(fmt::format("[{},{},{},{}]", area.x, area.y, area.width, area.height)));
}

TEST_F(Rectify, GivesTheSamePixelsInLittleMemoryAndInSmallTiles) {
  placement = {.grid = {{}, {1, 0, 0}, {0, 1, 0}, 700, 700},
               .mapping = scaled_view(2.4, 1.3, 0.6, 1500, 700)};
  for (const ImageFormat format : {ImageFormat::tiff, ImageFormat::png}) {
    use_photo(noisy_photo(1500, 1500, format == ImageFormat::tiff ? rgb16 : rgb8),
              {.file_format = format, .compress = false});
    least_memory = small_tiles = false;
    const Picture whole = rectified();
    small_tiles = true;
    EXPECT_EQ(rectified(std::make_unique<WindowedBackend>()).distance_to(whole), 0);
    least_memory = true;
    EXPECT_EQ(rectified().distance_to(whole), 0);
  }
}

TEST_F(Rectify, FindsThePhotoInAnOutputThatReachesPastTheLensFold) {
  use_photo(noisy_photo(640, 480, rgb8), {});
  placement.mapping = {
      .homography = {0.02, 0, -3, 0, 0.02, -2, 0, 0, 1},
      .lens = with_fold_limit({.fx = 500, .fy = 500, .cx = 320, .cy = 240, .k1 = -0.2})};
  const Picture direct = warped(*make_cpu_backend(), noisy_photo(640, 480, rgb8),
                                {.mapping = placement.mapping}, 300, 200, rgba8);
  ASSERT_EQ(direct.at(150, 100, 3), 255);
  EXPECT_EQ(rectified(std::make_unique<WindowedBackend>()).distance_to(direct), 0);
}

TEST_F(Rectify, AConcavePerimeterWithAHoleLeavesTheRestTransparent) {
  use_photo(noisy_photo(640, 480, grey16), {});
  placement.perimeter = {
      {{9.5, 9.5}, {289.5, 9.5}, {289.5, 99.5}, {99.5, 99.5}, {99.5, 189.5}, {9.5, 189.5}},
      {{19.5, 19.5}, {49.5, 19.5}, {49.5, 39.5}, {19.5, 39.5}}};

  const Picture result = rectified();

  ASSERT_EQ(result.format(), (PixelFormat{2, 2}));
  for (int i = 0; i < 300 * 200; ++i) {
    const int x = i % 300, y = i / 300;
    const bool in_outline = x >= 10 && y >= 10 && ((x < 290 && y < 100) || (x < 100 && y < 190));
    const bool in_hole = x >= 20 && x < 50 && y >= 20 && y < 40;
    ASSERT_EQ(result.at(x, y, 1), in_outline && !in_hole ? 65535 : 0) << x << ", " << y;
  }
}

TEST_F(Rectify, HasAnAlphaChannelOnlyWhereNeededOrAskedFor) {
  use_photo(noisy_photo(640, 480, rgb8), {});
  EXPECT_EQ(rectified().format(), rgb8);
  settings.alpha = AlphaChannel::always;
  EXPECT_EQ(rectified().format(), rgba8);
}

TEST_F(Rectify, AJpegHasTheBackgroundColourOutsideThePerimeter) {
  settings = {.format = ImageFormat::jpeg, .background = {0.2F, 0.4F, 0.8F}};
  placement.perimeter = {{{100, 100}, {200, 100}, {200, 150}}};
  for (const ImageFormat format : {ImageFormat::jpeg, ImageFormat::png}) {
    use_photo(noisy_photo(640, 480, rgb8), {.file_format = format});
    const Picture result = rectified();
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(result.at(20, 20, c), 255 * settings.background[c], 2);
  }
}

TEST_F(Rectify, CarriesTheProfileAndTheCaptureOver) {
  std::string profile(400, '\0');
  profile.replace(0, 24, std::string("\0\0\1\x90none\2\x10\0\0mntrRGB XYZ ", 24))
      .replace(36, 4, "acsp");
  use_photo(
      noisy_photo(640, 480, rgb8),
      {.file_format = ImageFormat::jpeg, .icc_profile = profile, .capture = {.artist = "Archive"}});

  rectified();

  EXPECT_EQ(open_photo(folder / "result.tif")->icc_profile(), profile);
  EXPECT_EQ(open_photo(folder / "result.tif")->info().capture.artist, "Archive");
}

TEST_F(Rectify, AWorldFilePlacesAFloorInPlanAndAWallInElevation) {
  use_photo(noisy_photo(640, 480, rgb8), {});
  settings.world_file = true;
  const auto world_file = [&](const ImageGrid& grid) {
    placement.grid = grid;
    rectified();
    std::istringstream lines(read_file(folder / "result.tfw"));
    return std::vector<double>(std::istream_iterator<double>(lines), {});
  };
  EXPECT_EQ(world_file({{431250.5, 5412300.25, 7}, {0.5, 0, 0}, {0, -0.5, 0}, 30, 20}),
            (std::vector<double>{0.5, 0, 0, -0.5, 431250.5, 5412300.25}));
  EXPECT_EQ(world_file({{3, 40, 12}, {0, 0.25, 0}, {0, 0, -0.25}, 30, 20}),
            (std::vector<double>{0.25, 0, 0, -0.25, 40, 12}));
}

TEST_F(Rectify, RefusesWhatItCannotMakeRight) {
  use_photo(noisy_photo(640, 480, rgb8), {});
  settings.format = ImageFormat::jpeg;
  placement.grid.width = 70'000;
  EXPECT_THAT(error_of([&] { return rectified(); }), HasSubstr("Use format = \"tiff\""));

  placement = {.grid = {{}, {1, 0, 0}, {0, 1, 0}, 50, 50},
               .mapping = {.homography = {1, 0, 900, 0, 1, 0, 0, 0, 1}}};
  EXPECT_THAT(error_of([&] { return rectified(); }), HasSubstr("shows nothing inside"));

  placement.mapping = {};
  write_image(source.file, noisy_photo(64, 48, rgb8).view(), {});
  EXPECT_THAT(error_of([&] { return rectified(); }),
              HasSubstr("changed while the job was running"));
}

}  // namespace
}  // namespace recto::test
