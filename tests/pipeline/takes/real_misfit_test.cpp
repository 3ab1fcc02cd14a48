// Real recordings, as they are and with one fault put in.
#include <fmt/core.h>

#include <functional>
#include <utility>

#include "pipeline/takes/take_sources.hpp"
#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

struct RealRecording {
  const char* folder;
  const char* calibration;
  std::vector<std::string> cameras, files;
  double width_px, height_px;
};

// What becomes of an observation of the second camera. False drops it.
using Spoiling = std::function<bool(Observation&)>;

class RealMisfits : public test::TakeRuns {
 protected:
  void SetUp() override { SKIP_WITHOUT(data); }

  void read(const RealRecording& recording) {
    TakeFiles files;
    for (const std::string& file : recording.files) {
      files.paths.push_back(data / recording.folder / file);
    }
    const MatchedSources matched = match_sources(files, {}, recording.cameras);
    real = recording, observations.clear(), frames = {};
    read_observations(
        matched.sources, {.cameras = recording.cameras}, [&](ObservationBlock& block) {
          for (Observation seen : block.observations) {
            seen.marker =
                numbers.try_emplace(block.markers[seen.marker], numbers.size()).first->second;
            frames.include(seen.frame);
            observations.push_back(seen);
          }
        });
  }

  // The kind of the take's one fault, or how many it has.
  std::string fault_after(const Spoiling& spoil, const std::string& keys = "") {
    std::string table = "frame,camera,marker,x,y,confidence\n";
    for (Observation seen : observations) {
      if (seen.camera == 1 && !spoil(seen)) continue;
      table += fmt::format("{},{},{},{},{},{}\n", seen.frame, real.cameras[seen.camera],
                           seen.marker, seen.x_px, seen.y_px, seen.confidence);
    }
    folder.write("take.csv", table);
    run(fmt::format("[cameras]\nfile = '{}'\n[[take]]\nobservations = 'take.csv'\n{}",
                    (data / real.folder / real.calibration).string(), keys));
    const Json faults = item("take").value("faults", Json::array());
    return faults.size() == 1 ? faults[0]["kind"].get<std::string>()
                              : std::to_string(faults.size());
  }

  void expect_mended_by_advice(const char* kind, const Spoiling& spoil,
                               const std::string& keys = "") {
    ASSERT_EQ(fault_after(spoil, keys), kind) << item("take").dump();
    const std::string key = item("take").at("advice").at(0);
    EXPECT_EQ(fault_after(spoil, keys + key), "0") << key;
    EXPECT_THAT(item("take")["warnings"], testing::IsEmpty()) << key;
  }

  std::filesystem::path data = test::shared_path("data/mocap");
  RealRecording real;
  std::vector<Observation> observations;
  std::map<std::string, std::uint32_t> numbers;
  FrameRange frames;
};

TEST_F(RealMisfits, AreNamedInKeypointsAndInABoardsCorners) {
  const RealRecording recordings[] = {{"human-keypoints-4cam",
                                       "Calib_qualisys.toml",
                                       {"cam_01", "cam_02", "cam_03", "cam_04"},
                                       {"cam_01.csv", "cam_02.csv", "cam_03.csv", "cam_04.csv"},
                                       1088,
                                       1920},
                                      {"charuco-tracks-4cam",
                                       "camera_array.toml",
                                       {"0", "1", "2", "3"},
                                       {"xy_CHARUCO.csv"},
                                       1280,
                                       720}};
  for (const RealRecording& recording : recordings) {
    SCOPED_TRACE(recording.folder);
    read(recording);
    EXPECT_EQ(fault_after([](Observation&) { return true; }), "0");
    EXPECT_FALSE(item("take").contains("clocks"));
    EXPECT_THAT(item("take")["warnings"], testing::IsEmpty());

    expect_mended_by_advice("layout", [&](Observation& seen) {
      seen.y_px = std::exchange(seen.x_px, real.height_px - 1 - seen.y_px);
      return true;
    });
    expect_mended_by_advice("layout", [&](Observation& seen) {
      seen.x_px = real.width_px - 1 - seen.x_px;
      return true;
    });
    expect_mended_by_advice("layout", [](Observation& seen) {
      seen.x_px -= 96, seen.y_px -= 130;
      return true;
    });
    const auto late = [](Observation& seen) {
      seen.frame += 15;
      return true;
    };
    expect_mended_by_advice("lag", late, "sync = 'off'\n");
    EXPECT_EQ(fault_after(late), "0");
    EXPECT_NEAR(item("take")["offsets_frames"][real.cameras[1]].get<double>(), -15, 1);
    const auto at_half_the_rate = [&](Observation& seen) {
      const std::int64_t count = seen.frame - frames.first;
      seen.frame = frames.first + count / 2;
      return count % 2 == 0;
    };
    EXPECT_EQ(fault_after(at_half_the_rate, "sync = 'off'"), "rate");
    // That webcam's frames are unevenly spaced, and 24 are too few to give their rate.
    if (&recording != recordings) continue;
    EXPECT_EQ(fault_after(at_half_the_rate), "0");
    EXPECT_NEAR(item("take").at("clocks")[0]["relative_rate"].get<double>(), 0.5, 0.02);
  }
}

// Its second person was generated without noise, and is up to 19 px off the calibration.
TEST_F(RealMisfits, TheTwoPeopleAreToldOfNoFault) {
  const std::filesystem::path set = data / "two-people-4cam";

  ASSERT_EQ(run(fmt::format("[cameras]\nfile = '{}'\n[[take]]\nobservations = '{}'\n",
                            (set / "Calib_qualisys.toml").string(), (set / "pose").string()))
                .status,
            0);

  EXPECT_FALSE(item("pose").contains("faults"));
}

}  // namespace
}  // namespace recto
