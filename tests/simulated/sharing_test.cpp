// Who gets which work: the CPU or a card, one card or another, the kernels or the hardware decoder.
#include <future>
#include <thread>

#include "kernels/cuda/jpeg/kernel_decoder.hpp"
#include "kernels/cuda/nvjpeg/codecs.hpp"
#include "pipeline/json/json.hpp"
#include "tests/gpu/photo_batch.hpp"
#include "tests/host/io/image/fixtures.hpp"
#include "tests/simulator/simulator.hpp"

namespace recto::test {
namespace {

class Sharing : public PhotoBatch {
 protected:
  void TearDown() override {
    devices = {};
    simulator::configure({});
  }

  Json report() const { return Json::parse(read_file(options.output / "report.json")); }
  void pretend_photos_are_large() {
    for (std::size_t i = 0; i < plan.items.size(); ++i)
      plan.items.edit(i).cost.gpu.saved_seconds = 10;
  }
};

TEST_F(Sharing, TheBytesDoNotDependOnTheOrderOfWorkOrOnWhoDecodes) {
  add_photos(34);
  use("cuda", "kernels");
  ASSERT_THAT(run_and_check(), testing::IsEmpty());
  const std::vector<std::string> first = image_bytes();

  simulator::configure({.cards = 2, .seed = 7});
  use("cuda");
  ASSERT_THAT(run_for_messages(), testing::IsEmpty());
  EXPECT_TRUE(image_bytes() == first);
  EXPECT_GT(counts.decoded_by_hardware, 0);
  EXPECT_GT(counts.decoded_by_kernels, 0);
  EXPECT_THAT(simulator::counts().launches, testing::Each(testing::Gt(300)));
  EXPECT_EQ(report()["decoded_by"]["gpu_hardware"], counts.decoded_by_hardware);
  EXPECT_EQ(report()["encoded_by"], (Json{{"cpu", 0}, {"gpu", 34}}));

  // A measured share of a decoder that rounds otherwise would change the bytes from run to run.
  devices = {};
  simulator::configure({.hardware = simulator::HardwareDecoder::rough, .seed = 8});
  use("cuda");
  ASSERT_THAT(run_for_messages(), testing::IsEmpty());
  EXPECT_TRUE(image_bytes() == first);
  EXPECT_EQ(counts.decoded_by_hardware, 0);
  EXPECT_THAT(result.device_reason, testing::HasSubstr("rounds otherwise"));
}

TEST_F(Sharing, APhotoCrossesTheBusCompressedAndWaitsFourTimes) {
  const auto photo = folder.write("large", jpeg_bytes({.width = 2400, .height = 1600}));
  plan_photo(photo, {ImageFormat::jpeg}, {{{}, {1, 0, 0}, {0, 1, 0}, 2400, 1600}});
  struct Reset final : RunObserver {
    void devices_chosen(const Plan&, const Devices&) override { simulator::configure({}); }
  } reset;
  observer = &reset;
  use("cuda");
  ASSERT_THAT(run_for_messages(), testing::IsEmpty());

  const simulator::Counts seen = simulator::counts();
  constexpr std::uint64_t thumbnail_points = 2 * 3 * 720 * 480, small_things = 100'000;
  EXPECT_LT(seen.bytes_up, std::filesystem::file_size(photo) + small_things);
  EXPECT_LT(seen.bytes_down, image_bytes()[0].size() + thumbnail_points + small_things);
  EXPECT_EQ(seen.waits, 4);
}

TEST_F(Sharing, AutoLeavesAShortJobToTheCpuWithoutAskingTheDriver) {
  add_photos(3);
  plan.items.edit(0).cost.gpu.saved_seconds = 0.9;
  use("auto");

  EXPECT_THAT(run_and_check(), testing::IsEmpty());
  EXPECT_EQ(simulator::counts().calls, 0);
  EXPECT_EQ(report()["device_reason"],
            "a GPU would spare about 0.3 s, and takes about 1.5 s to start");
  EXPECT_EQ(report()["decoded_by"], (Json{{"cpu", 3}, {"gpu_kernels", 0}, {"gpu_hardware", 0}}));
}

TEST_F(Sharing, AutoGivesACardOnlyWhatGainsFromIt) {
  add_photos(3);
  pretend_photos_are_large();
  plan.items.edit(1).cost.gpu.saved_seconds = 0;
  use("auto");

  EXPECT_THAT(run_and_check(), testing::IsEmpty());
  EXPECT_EQ(counts, (CodecCounts{1, 2, 0, 1, 2}));
  EXPECT_EQ(report()["device_reason"], "the CPU makes 1 item that would gain nothing from a GPU");
}

TEST_F(Sharing, AutoSaysWhyACardIsNotUsed) {
  add_photos(2);
  pretend_photos_are_large();
  const auto reason_with = [&](const simulator::Settings& settings) {
    simulator::configure(settings);
    use("auto");
    run_and_check();
    EXPECT_EQ(counts.decoded_by_cpu, 2);
    return result.device_reason;
  };

  EXPECT_THAT(reason_with({.cards = 0}), testing::StartsWith("there is no GPU"));
  EXPECT_THAT(reason_with({.multiprocessors = 2}),
              testing::HasSubstr("would not outrun 3 threads"));
  EXPECT_EQ(reason_with({.failing = "cudaLaunch", .failing_call = 1}),
            "no GPU passed its self-test");
  EXPECT_THAT(to_text(report()["warnings"]), testing::HasSubstr("It is not used"));
  plan.items.edit(0).cost.gpu.card_bytes = plan.items.edit(1).cost.gpu.card_bytes = 5'000'000'000;
  EXPECT_THAT(reason_with({}), testing::HasSubstr("too little memory"));
  EXPECT_THAT(result.device, testing::StartsWith("cpu"));
  options.memory_bytes = 600'000'000;
  EXPECT_THAT(reason_with({}), testing::HasSubstr("of the host's memory"));
}

TEST_F(Sharing, PhotosThatWaitForTheHardwareFormABatchWhichOneBadPhotoDoesNotSpoil) {
  const std::string sound = jpeg_bytes({}), unreadable = jpeg_bytes({.progressive = true});
  const JpegHeader header = read_jpeg_header(File::open(folder.write("a", sound))).value();
  CardMemory memory;
  const std::unique_ptr<HardwareDecoder> decoder = make_hardware_decoder();
  std::vector<std::vector<ImageView>> planes(4);
  for (auto& own : planes) own = new_planes(header, memory);
  const auto start = [&](int photo) {
    return std::async(std::launch::async, [&, photo] {
      const std::string& file = photo == 2 ? unreadable : sound;
      const HardwareTask task{{reinterpret_cast<const std::uint8_t*>(file.data()), file.size()},
                              planes[photo]};
      decoder->decode({&task, 1});
    });
  };

  // The others come while the first is being decoded.
  std::vector<std::future<void>> others;
  simulator::configure({.after_decoding = [&](std::span<const MutableImageView>) {
    if (!others.empty()) return;
    for (const int photo : {1, 2, 3}) others.push_back(start(photo));
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }});
  start(0).get();

  EXPECT_NO_THROW(others[0].get());
  EXPECT_THROW(others[1].get(), DeviceError);
  EXPECT_NO_THROW(others[2].get());
  EXPECT_EQ(simulator::counts().largest_hardware_batch, 3);
}

TEST_F(Sharing, ACallWaitsForAWorkspaceOnceAllAreLent) {
  const std::unique_ptr<GpuBackend> gpu = make_cuda_backend(find_gpus().gpus.at(0));
  gpu->limit_workspaces(1);
  GpuBackend::Lease first = gpu->workspace();
  const GpuWorkspace* const lent = first.get();
  auto second = std::async(std::launch::async, [&] { return gpu->workspace(); });

  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  first.reset();
  EXPECT_EQ(second.get().get(), lent);
}

TEST_F(Sharing, TheStopwatchesTimeWhatTheyRun) {
  const Gpu card = find_gpus().gpus.at(0);
  const std::unique_ptr<GpuBackend> gpu = make_cuda_backend(card);
  for (const GpuCopy direction : {GpuCopy::on_card, GpuCopy::to_card, GpuCopy::from_card}) {
    EXPECT_GT(gpu->copy_seconds(direction, 1 << 20), 0);
  }
  EXPECT_EQ(simulator::counts().bytes_up, 1 << 20);
  EXPECT_EQ(simulator::counts().bytes_down, 1 << 20);
  EXPECT_EQ(gpu->kernel_seconds([] {}), 0);

  const std::string file = jpeg_bytes({});
  const JpegHeader header = read_jpeg_header(File::open(folder.write("a", file))).value();
  EXPECT_GT(nvjpeg_seconds_a_photo(card, file, header, {2, 5, 1}), 0);
  EXPECT_EQ(simulator::counts().largest_hardware_batch, 5);
  EXPECT_EQ(nvjpeg_version(), "nvJPEG 13.0");
  EXPECT_TRUE(gpus_are_simulated());
  simulator::configure({.hardware = simulator::HardwareDecoder::none});
  EXPECT_THROW(static_cast<void>(nvjpeg_seconds_a_photo(card, file, header, {1, 1, 1})),
               DeviceError);
}

}  // namespace
}  // namespace recto::test
