// A run of small photos whose results have a closed form.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "host/io/image/image_writer.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/render/render_task.hpp"
#include "tests/host/io/image/pictures.hpp"
#include "tests/kernels/warp_scenes.hpp"
#include "tests/pipeline/run/fake_work.hpp"

namespace recto::test {

class PhotoBatch : public FakeRun {
 protected:
  static constexpr int height = 120;

  static double colour(int photo, double x, double y, int channel) {
    return 128 + 80 * std::sin(x / 13 + photo + channel) * std::cos(y / (17 - 2 * channel));
  }

  // Every other result has an odd width.
  static int width(int photo) { return 160 + photo; }
  static PhotoMapping mapping(int photo) {
    return {.homography = {0.95, 0.03, 8.3, -0.02, photo % 3 == 0 ? 1.3 : 1, 9.1, 1e-4, 0, 1}};
  }
  std::filesystem::path photo_file(int photo) const { return folder / std::to_string(photo); }

  PlannedItem& plan_photo(const std::filesystem::path& file, const ImageSettings& settings,
                          const Placement& placement) {
    PlannedItem& item =
        plan.items.push_back(PlannedItem{.name = std::to_string(plan.items.size())});
    plan_render(photo_task(item.name, std::make_shared<ImageSettings>(settings),
                           {file, open_photo(file)->info()}, placement),
                item);
    return item;
  }

  void add_photos(int count, ImageFormat format = ImageFormat::jpeg) {
    for (int photo = 0; photo < count; ++photo) {
      const Picture pixels(224, 176, rgb8,
                           [&](int x, int y, int c) { return colour(photo, x, y, c); });
      write_image(photo_file(photo), pixels.view(),
                  {.file_format = ImageFormat::jpeg,
                   .quality = 100,
                   .chroma = {2, 1 + photo / 2 % 2},
                   .capture = {.artist = "Archive"}});
      plan_photo(photo_file(photo), {format, 97},
                 {{{}, {1, 0, 0}, {0, 1, 0}, width(photo), height}, mapping(photo)});
    }
  }

  void use(const std::string& device, const std::string& decoder = "auto") {
    devices = open_devices(parse_device(device, decoder), 3);
    options.force = true;
  }

  Picture image_of(const Outcome& outcome) const {
    return Picture(read_whole(options.output / outcome.outputs[0]).view());
  }

  // Returns all warnings and reasons of failure.
  std::vector<std::string> run_for_messages() {
    result = run();
    counts = {};
    std::vector<std::string> messages = result.device_warnings;
    for (std::size_t i = 0; i < plan.items.size(); ++i) {
      const Outcome& outcome = result.outcomes[i];
      counts += outcome.codecs;
      std::ranges::copy(findings_of(plan.items[i], outcome).warnings, std::back_inserter(messages));
      if (outcome.status != Status::done) messages.push_back(outcome.reason);
    }
    return messages;
  }

  // The same, and checks every image that was made of add_photos().
  std::vector<std::string> run_and_check() {
    std::vector<std::string> messages = run_for_messages();
    for (int photo = 0; photo < std::ssize(plan.items); ++photo) {
      const Outcome& outcome = result.outcomes[photo];
      if (outcome.status != Status::done) continue;
      const Picture expected(width(photo), height, rgb8, [&](int column, int row, int c) {
        const auto [x, y] = closed_form(mapping(photo), column, row);
        return colour(photo, x, y, c);
      });
      // The outer pixels lose most to halved chroma. Another photo's colours differ by 70.
      EXPECT_LE(image_of(outcome).distance_to(expected), 12) << photo;
      EXPECT_EQ(open_photo(options.output / outcome.outputs[0])->info().capture.artist, "Archive");
      EXPECT_THAT(
          read_file(options.output / preview_path(preview_key(outcome.outputs[0]))),
          testing::AllOf(testing::HasSubstr("\"photo\""), testing::HasSubstr("\"result\"")));
    }
    return messages;
  }

  std::vector<std::string> image_bytes() const {
    std::vector<std::string> files;
    for (const PlannedItem& item : plan.items)
      files.push_back(read_file(options.output / item.outputs[0]));
    return files;
  }

  RunResult result;
  CodecCounts counts;
};

}  // namespace recto::test

namespace recto {

inline void PrintTo(const CodecCounts& by, std::ostream* out) {
  *out << "decoded " << by.decoded_by_cpu << ' ' << by.decoded_by_kernels << ' '
       << by.decoded_by_hardware << ", encoded " << by.encoded_by_cpu << ' ' << by.encoded_by_gpu;
}

}  // namespace recto
