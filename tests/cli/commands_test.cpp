#include "cli/job_setup.hpp"
#include "examples/facade_wall.hpp"
#include "host/base/file.hpp"
#include "host/io/image/photo_reader.hpp"
#include "tests/cli/archive.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using Commands = Archive;

// The mean difference from the generated wall, at the places where the element says its pixels are.
double difference_from_the_wall(const fs::path& image_file, const Json& element, double shift_m) {
  const Image image = open_photo(image_file)->read({0, 0, element["width"], element["height"]});
  double sum = 0;
  int count = 0;
  for (int row = 0; row < image.height(); row += 3) {
    for (int column = 0; column < image.width(); column += 3) {
      if (image.view().at(column, row)[3] == 0) continue;
      const auto world = [&](int axis) {
        return element["origin"][axis].get<double>() +
               column * element["x_step"][axis].get<double>() +
               row * element["y_step"][axis].get<double>();
      };
      const double along =
          (world(0) - 431'250) * std::cos(0.4) + (world(1) - 5'412'300) * std::sin(0.4);
      sum += std::abs(image.view().at(column, row)[1] -
                      facade_colour(along + shift_m, world(2) - 212 + shift_m)[1]);
      ++count;
    }
  }
  return sum / count;
}

TEST_F(Commands, TheFacadeExampleComesOutWhereItWasPainted) {
  ASSERT_EQ(run_recto({"example", "facade", folder.path()}).status, 0);
  const Ended ended = run_recto({"run", folder / "job.toml"});

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(ended.output, "");
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("Largest errors"), HasSubstr("3 done")));
  const Json written = report();
  for (const Json& item : written["items"]) {
    // The marks are up to 0.3 px off along each axis.
    EXPECT_LT(item["check_rms_px"], 0.4);
    const fs::path image = folder / "out" / item["outputs"][0].get<std::string>();
    const Json element =
        Json::parse(read_file(folder / "out" / item["outputs"][1].get<std::string>()));
    // Better than 3 mm to either side, so the image is within a quarter of its 6 mm pixel.
    const double in_place = difference_from_the_wall(image, element, 0);
    EXPECT_LT(in_place, difference_from_the_wall(image, element, 0.003));
    EXPECT_LT(in_place, difference_from_the_wall(image, element, -0.003));
  }
  EXPECT_EQ(read_file(folder / "marks.csv"), read_file(source_path("configs/facade/marks.csv")));

  folder.write("job.toml", "# My own job");
  EXPECT_THAT(run_recto({"example", "facade", folder.path()}).messages,
              HasSubstr("would overwrite"));
  EXPECT_EQ(read_file(folder / "job.toml"), "# My own job");
}

TEST_F(Commands, EveryConfigRunsAsItIs) {
  int jobs = 0;
  for (const auto& entry : fs::directory_iterator(source_path("configs"))) {
    if (entry.path().extension() != ".toml") continue;
    const Ended ended =
        run_recto({"run", entry.path(), "--output", folder / std::to_string(++jobs)});
    EXPECT_EQ(ended.status, 0) << entry.path() << '\n' << ended.messages;
  }
  EXPECT_GT(jobs, 0);
}

TEST_F(Commands, OneBadPhotoCostsOneItem) {
  write_archive(3, 0.02);
  fs::resize_file(folder / "photos/1.jpg", 9000);

  const Ended ended = run("out", {"--quiet"});

  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.messages, testing::MatchesRegex("error: [^\n]*1.jpg[^\n]*\n  [^\n]*\n"));
  EXPECT_EQ(counts(), "2 0 1");
  EXPECT_EQ(report()["items"][1]["photo"], "1.jpg");
  EXPECT_EQ(results().size(), 4);
}

TEST_F(Commands, AWrongJobOrOptionDoesNothing) {
  write_archive(1, 0.02);
  for (const auto& options : std::vector<std::vector<std::string>>{{"--device", "tpu"},
                                                                   {"--device", "cuda:99"},
                                                                   {"--threads", "0"},
                                                                   {"--memory", "1MB"},
                                                                   {"--memory", "lots"},
                                                                   {"--shard", "4/3"},
                                                                   {"--no-such-option"}}) {
    EXPECT_EQ(run("out", options).status, 2) << options[0];
  }
  write_archive(1, 0.02, "pixelsize = 3");
  EXPECT_THAT(run().messages, AllOf(HasSubstr("job.toml:10"), HasSubstr("pixel_size")));
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Commands, CheckEstimatesAndWritesNothing) {
  write_archive(3, 0.02);
  folder.write("photos/2.jpg", "not a photo");

  const Ended ended = Process(command("check", "out")).wait();

  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("2 to do, 0 up to date, 1 would fail"),
                                    HasSubstr("Estimated time"), HasSubstr("Estimated disk")));
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Commands, DoctorHelpAndVersionAnswer) {
  const Ended doctor = run_recto({"doctor"});
  EXPECT_EQ(doctor.status, 0);
  EXPECT_THAT(doctor.output, AllOf(HasSubstr("libjpeg-turbo"), HasSubstr("kernels on the CPU")));
  EXPECT_THAT(run_recto({"run", "--help"}).output, HasSubstr("--shard I/N"));
  EXPECT_THAT(run_recto({"--version"}).output, testing::MatchesRegex("recto [0-9.]+\n"));
  EXPECT_EQ(run_recto({}).status, 2);
}

TEST_F(Commands, SizesAndShardsAreReadAsPeopleTypeThem) {
  EXPECT_EQ(parse_memory("512MB"), 512'000'000);
  EXPECT_EQ(parse_memory("1.5 gb"), 1'500'000'000);
  EXPECT_EQ(parse_memory("2GiB"), std::uint64_t{2} << 30);
  EXPECT_EQ(parse_memory("300M"), 300 << 20);
  EXPECT_EQ(parse_shard("1/4").index, 0);
  EXPECT_EQ(parse_shard("0/4").index, parse_shard("4/4").index);
}

}  // namespace
}  // namespace recto::test
