// What crosses the bus while a chart is painted.
#include "host/surface/chart_shapes.hpp"
#include "tests/gpu/photo_batch.hpp"
#include "tests/simulator/simulator.hpp"

namespace recto::test {
namespace {

class CudaPainting : public PhotoBatch {
 protected:
  static constexpr int side = 128, photo_side = 1024;
  static constexpr std::uint64_t photo_bytes = std::uint64_t{3} * photo_side * photo_side;
  // Each is looked up once for the page, and every fourth twice more as a probe.
  static constexpr std::uint64_t lookups = side * side * 3 / 2;
  // Nine floats for a texel, eight for its sight and four for its colour.
  static constexpr std::uint64_t texel_bytes_up = 36 * lookups, texel_bytes_down = 48 * lookups;

  void TearDown() override {
    devices = {};
    EXPECT_EQ(simulator::counts().live_allocations, 0);
    simulator::configure({});
  }

  // A square in Z = 1, whose texel (column, row) is the photo's pixel (7 column + 50, 7 row + 50).
  void plan_square(ImageFormat photo_format) {
    const Picture pixels(photo_side, photo_side, rgb8,
                         [](int x, int y, int c) { return colour(0, x / 7.0, y / 7.0, c); });
    write_image(photo_file(0), pixels.view(),
                {.file_format = photo_format, .quality = 100, .chroma = {1, 1}});
    const auto square = std::make_shared<Mesh>(
        Mesh{{{-1, -1, 1}, {side, -1, 1}, {side, side, 1}, {-1, side, 1}}, {{0, 1, 2}, {0, 2, 3}}});
    const ImageGrid grid{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, side, side};
    Camera camera{.width_px = photo_side, .height_px = photo_side};
    camera.lens = {.fx = 7, .fy = 7, .cx = 50, .cy = 50};
    RenderTask task{.name = "square",
                    .settings = std::make_shared<ImageSettings>(
                        ImageSettings{.filter = Filter::linear, .alpha = AlphaChannel::never}),
                    .chart = orthographic_chart({{0, square}}, view_grid_of(grid)),
                    .grid = grid};
    task.sources.push_back({.name = "photo",
                            .frame = {photo_side, photo_side},
                            .image = {photo_file(0), open_photo(photo_file(0))->info()},
                            .projectors = {{.camera = camera}}});
    plan_render(task, plan.items.push_back(PlannedItem{.name = "square"}));
  }

  // Counts from when the item starts, and checks its image.
  std::vector<std::string> paint(const simulator::Settings& settings = {}) {
    struct Reset final : RunObserver {
      simulator::Settings settings;
      void devices_chosen(const Plan&, const Devices&) override { simulator::configure(settings); }
    } reset;
    reset.settings = settings;
    observer = &reset;
    use("cuda");
    std::vector<std::string> messages = run_for_messages();
    observer = &silent;
    const Picture expected(side, side, rgb8, [](int column, int row, int c) {
      return colour(0, column + 50 / 7.0, row + 50 / 7.0, c);
    });
    // A JPEG rounds in Y, Cb and Cr, and again in RGB.
    EXPECT_LE(image_of(result.outcomes[0]).distance_to(expected), 4);
    return messages;
  }
};

TEST_F(CudaPainting, AJpegGoesUpCompressedAndEachTexelCrossesTwice) {
  plan_square(ImageFormat::jpeg);
  ASSERT_THAT(paint(), testing::IsEmpty());

  constexpr std::uint64_t tables = 100'000;
  const simulator::Counts seen = simulator::counts();
  EXPECT_NEAR(seen.bytes_up, std::filesystem::file_size(photo_file(0)) + texel_bytes_up, tables);
  // The host has its own copy of the photo, for the report and for another try.
  EXPECT_NEAR(seen.bytes_down, photo_bytes + texel_bytes_down, tables);
}

TEST_F(CudaPainting, APhotoThatTheCpuDecodesGoesUpOnce) {
  plan_square(ImageFormat::tiff);
  ASSERT_THAT(paint(), testing::IsEmpty());

  // A batch is filled up to a whole group of texels.
  constexpr std::uint64_t padding = 2000;
  EXPECT_NEAR(simulator::counts().bytes_up, photo_bytes + texel_bytes_up, padding);
  EXPECT_NEAR(simulator::counts().bytes_down, texel_bytes_down, padding);
}

TEST_F(CudaPainting, ACardWithoutRoomForThePhotoGivesTheSameImageFromWindows) {
  plan_square(ImageFormat::tiff);
  ASSERT_THAT(paint(), testing::IsEmpty());
  const std::vector<std::string> kept = image_bytes();

  devices = {};
  const simulator::Settings small{.memory_bytes = 4 * photo_bytes};
  simulator::configure(small);
  ASSERT_THAT(paint(small), testing::IsEmpty());

  EXPECT_GT(simulator::counts().bytes_up, 2 * photo_bytes);
  EXPECT_TRUE(image_bytes() == kept);
}

TEST_F(CudaPainting, TheCpuTakesOverFromACardThatDiesWithThePhotoOnIt) {
  plan_square(ImageFormat::tiff);
  EXPECT_THAT(paint({.failing = "cudaLaunch", .failing_call = 3, .failure_lasts = true}),
              testing::Contains(testing::HasSubstr("tried again on the CPU")));
}

}  // namespace
}  // namespace recto::test
