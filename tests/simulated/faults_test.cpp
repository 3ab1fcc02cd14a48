// Runs on cards that fail, lack something, or compute wrongly.
#include "tests/gpu/photo_batch.hpp"
#include "tests/simulator/simulator.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

using simulator::configure;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Planes = std::span<const MutableImageView>;

class Faults : public PhotoBatch {
 protected:
  void TearDown() override {
    devices = {};
    EXPECT_EQ(simulator::counts().live_allocations, 0);
    configure({});
  }

  static void invert_rows(const MutableImageView& plane, int first) {
    for (int y = first; y < plane.height; ++y) {
      for (int x = 0; x < plane.width; ++x) *plane.at(x, y) ^= 128;
    }
  }

  // The self-test's images have other heights.
  static bool is_result(Planes planes) { return planes[0].height == height; }

  // Makes call `number` of this name fail, counted from when the items start.
  std::vector<std::string> run_with_failure(const std::string& name, std::uint64_t number,
                                            bool lasts) {
    struct Trigger final : RunObserver {
      simulator::Settings settings;
      void devices_chosen(const Plan&, const Devices&) override { configure(settings); }
    } trigger;
    trigger.settings = {.failing = name, .failing_call = number, .failure_lasts = lasts};
    observer = &trigger;
    std::vector<std::string> messages = run_and_check();
    observer = &silent;
    return messages;
  }
};

TEST_F(Faults, AFailureOfAnyCallCostsOnePhotoItsTurnOnTheCard) {
  add_photos(2);
  for (const char* decoder : {"kernels", "hardware"}) {
    std::uint64_t call = 0;
    do {
      configure({});
      use("cuda", decoder);
      const std::vector<std::string> messages = run_with_failure("", ++call, false);
      ASSERT_EQ(result.count(Status::done), 2) << call;
      ASSERT_LE(messages.size(), 1) << call;
      ASSERT_EQ(counts.decoded_by_cpu, messages.size()) << call;
      ASSERT_EQ(counts.encoded_by_gpu, 2 - messages.size()) << call;
    } while (simulator::counts().calls >= call && (decoder[0] == 'k' || call < 50));
    EXPECT_GE(call, 50);
  }
}

TEST_F(Faults, TheCpuTakesOverFromACardThatDies) {
  add_photos(12);
  use("cuda");

  EXPECT_THAT(run_with_failure("nvjpegEncodeYUV", 4, true),
              Contains(HasSubstr("tried again on the CPU")));
  EXPECT_EQ(result.count(Status::done), 12);
  EXPECT_GE(counts.encoded_by_cpu, 9);
}

TEST_F(Faults, ACardWithLittleMemoryStillMakesEveryPhoto) {
  add_photos(4);
  configure({.memory_bytes = 900'000});
  use("cuda");

  run_and_check();
  EXPECT_EQ(result.count(Status::done), 4);
  EXPECT_GT(counts.decoded_by_cpu, 0);
}

TEST_F(Faults, ACardThatFailsItsSelfTestIsRefused) {
  configure({.failing = "cudaLaunch", .failing_call = 1});
  EXPECT_THAT(error_of([&] { use("cuda"); }), HasSubstr("failed its self-test"));
  configure({.cards = 0});
  EXPECT_THAT(error_of([&] { use("cuda"); }), HasSubstr("no simulated device"));
  configure({.cards = -1});
  EXPECT_THAT(error_of([&] { use("cuda"); }), HasSubstr("no NVIDIA driver"));
  configure({.failing = "cudaGetDeviceProperties", .failing_call = 1});
  EXPECT_THAT(error_of([&] { use("cuda"); }), HasSubstr("no usable GPU"));
}

TEST_F(Faults, AnEncoderThatFailsItsSelfTestEncodesNothing) {
  add_photos(4);
  configure({.before_encoding = [](Planes planes) { *planes.back().at(30, 30) ^= 16; }});
  use("cuda");

  EXPECT_THAT(run_and_check(), ElementsAre(HasSubstr("failed its self-test")));
  EXPECT_EQ(counts, (CodecCounts{.decoded_by_kernels = 4, .encoded_by_cpu = 4}));
}

TEST_F(Faults, AnEncoderThatIsWrongAtOddSizesGetsOnlyEvenOnes) {
  add_photos(6);
  configure({.before_encoding = [](Planes planes) {
    if (planes[0].width % 2 == 1) invert_rows(planes.back(), planes.back().height - 1);
  }});
  use("cuda");

  EXPECT_THAT(run_and_check(), ElementsAre());
  EXPECT_EQ(counts,
            (CodecCounts{.decoded_by_kernels = 6, .encoded_by_cpu = 3, .encoded_by_gpu = 3}));
}

TEST_F(Faults, OneWrongResultIsCaughtAndMadeAgain) {
  add_photos(36);
  configure({.before_encoding = [](Planes planes) {
    if (is_result(planes) && planes[0].width == width(27)) invert_rows(planes[1], 0);
  }});
  use("cuda", "kernels");

  EXPECT_THAT(run_and_check(), ElementsAre(HasSubstr("gave a wrong image")));
  EXPECT_EQ(counts.encoded_by_gpu, 35);
}

TEST_F(Faults, ResultsThatLackTheirLastRowsAreCaught) {
  add_photos(20);
  configure({.before_encoding = [](Planes planes) {
    if (is_result(planes)) invert_rows(planes[0], height - 8);
  }});
  use("cuda");

  EXPECT_THAT(run_and_check(), Contains(HasSubstr("gave a wrong image")));
  EXPECT_EQ(counts.encoded_by_gpu, 0);
}

TEST_F(Faults, AHardwareDecoderThatIsAbsentOrWrongIsNotUsed) {
  add_photos(3);
  configure({.hardware = simulator::HardwareDecoder::none});
  EXPECT_THAT(error_of([&] { use("cuda", "hardware"); }),
              HasSubstr("has no hardware JPEG decoder"));

  configure({.failing = "nvjpegJpegStateCreate", .failing_call = 1});
  EXPECT_THAT(error_of([&] { use("cuda", "hardware"); }),
              HasSubstr("nvjpegJpegStateCreate failed"));

  configure({.after_decoding = [](Planes planes) { invert_rows(planes[0], 100); }});
  use("cuda", "hardware");
  EXPECT_THAT(run_and_check(), ElementsAre(HasSubstr("hardware decoder of cuda:0")));
  EXPECT_EQ(counts.decoded_by_kernels, 3);
}

TEST_F(Faults, WithoutNvjpegTheKernelsStillDecode) {
  add_photos(3);
  configure({.has_nvjpeg = false});
  use("cuda");

  EXPECT_THAT(run_and_check(), ElementsAre());
  EXPECT_EQ(counts, (CodecCounts{.decoded_by_kernels = 3, .encoded_by_cpu = 3}));
  EXPECT_THROW(static_cast<void>(nvjpeg_version()), DeviceError);
}

}  // namespace
}  // namespace recto::test
