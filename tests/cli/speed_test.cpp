// --trace and `recto bench --compare`. Nothing here is timed.
#include <set>

#include "bench/workloads/workloads.hpp"
#include "examples/painting.hpp"
#include "host/base/file.hpp"
#include "tests/cli/archive.hpp"

namespace recto::test {
namespace {

using Speed = Archive;

TEST_F(Speed, ATraceHasEveryStepOfEveryItemAndReplacesOnlyATrace) {
  write_archive(3, 0.02);
  ASSERT_EQ(run("out", {"--trace", folder / "trace.json"}).status, 0);

  std::multiset<std::string> steps;
  const Json trace = Json::parse(read_file(folder / "trace.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X" && event["dur"] > 0) steps.insert(event["name"].get<std::string>());
  }
  for (const char* step : {"read", "prepare", "produce", "finish"}) EXPECT_EQ(steps.count(step), 3);
  EXPECT_EQ(run("out", {"--trace", folder / "trace.json"}).status, 0);
  EXPECT_EQ(run("out", {"--trace", folder / "job.toml"}).status, 2);
}

TEST_F(Speed, TwoBenchFilesAreComparedRowByRow) {
  const auto write = [&](const char* name, int rate) {
    const Json row{{"id", "warp"},    {"kind", "kernel"}, {"name", "Warp"},
                   {"unit", "Mpx/s"}, {"rate", rate},     {"spread", 0.1}};
    const Json record{{"format", 1},
                      {"device", name},
                      {"threads", 2},
                      {"machine", {{"processor", "any"}}},
                      {"measurements", Json::array({row})}};
    return folder.write(name, to_text(record));
  };
  const auto compare = [](const std::string& a, const std::string& b) {
    return run_recto({"bench", "--compare", a, b});
  };

  EXPECT_THAT(compare(write("a", 200), write("b", 500)).output, testing::EndsWith(" 2.50\n"));
  EXPECT_THAT(compare(write("a", 200), write("b", 210)).output,
              testing::EndsWith("within the spread\n"));
  EXPECT_EQ(compare(write("a", 200), folder.write("b", "[1]")).status, 2);
}

TEST_F(Speed, TheBenchRefusesAResultThatIsOnePixelOff) {
  const Image photo = paint(400, 300, 1, [](double x, double y) -> Rgb {
    return Rgb::Constant(128 + 60 * smooth_noise(x / 9, y / 9, 1));
  });
  const Corners corners{{{9.5, 9.5}, {309.5, 9.5}, {309.5, 209.5}, {9.5, 209.5}}};

  EXPECT_TRUE(shows_photo(photo.view().crop({10, 10, 300, 200}), photo.view(), corners));
  EXPECT_FALSE(shows_photo(photo.view().crop({10, 11, 300, 200}), photo.view(), corners));
}

}  // namespace
}  // namespace recto::test
