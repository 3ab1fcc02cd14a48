// Generated people with known truth, as OpenPose, SLEAP and DeepLabCut would write them.
#include <fmt/core.h>
#include <fmt/ranges.h>

#include <Eigen/Geometry>
#include <functional>
#include <random>
#include <set>

#include "examples/markers/synthetic_rig.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

enum class Estimator { openpose, sleap, deeplabcut };

class Individuals : public test::TakeRuns {
 protected:
  static constexpr int parts = 17;
  using Pixels = std::array<Eigen::Vector2d, parts>;

  // The first two pass each other at 30 cm, in frames 50 and 150. The third stands aside.
  Eigen::Vector3d truth(int person, int part, double time) const {
    const double swing = 1.5 * std::cos(time * std::numbers::pi / 100);
    const Eigen::Vector3d place = person == 2   ? Eigen::Vector3d(1, 1.5, 0)
                                  : person == 1 ? Eigen::Vector3d(-swing, -0.15, 0)
                                                : Eigen::Vector3d(swing, 0.15, 0);
    const Eigen::Vector3d joint(0.25 * std::sin(2.4 * part), 0.2 * std::cos(1.7 * part),
                                0.1 + 0.1 * part);
    const Eigen::AngleAxisd turn(0.02 * time * (1 + person) + 2 * person, Eigen::Vector3d::UnitZ());
    return place + heights.at(person) * (turn * joint);
  }

  // By label.
  std::map<int, Pixels> detections(int camera, int frame) {
    std::normal_distribution<double> noise(0, 1.5);
    std::map<int, Pixels> found;
    for (int person = 0; person < people; ++person) {
      if (!sees(camera, person, frame)) continue;
      Pixels& pixels = found[label_of(camera, person, frame)];
      for (int part = 0; part < parts; ++part) {
        const Eigen::Vector3d point = truth(person, part, time_of(camera, frame));
        pixels.at(part) = pixel_of(cameras[camera], point).value() +
                          Eigen::Vector2d{noise(engine), noise(engine)};
        spoil(camera, pixels.at(part));
      }
    }
    return found;
  }

  static std::string cells_of(const Pixels& pixels, const char* confidence) {
    std::string cells;
    for (const Eigen::Vector2d& px : pixels)
      cells += fmt::format(",{:.2f},{:.2f}{}", px.x(), px.y(), confidence);
    return cells;
  }

  void write_openpose(int camera) {
    for (int frame = 0; frame < frames; ++frame) {
      std::vector<std::string> listed;
      for (const auto& [label, pixels] : detections(camera, frame)) {
        const char* confidence = engine() % 2 == 0 ? ",0.6" : ",0.9";
        listed.push_back(fmt::format(R"({{"pose_keypoints_2d": [{}]}})",
                                     cells_of(pixels, confidence).substr(1)));
      }
      folder.write(fmt::format("cam{}/{}.json", camera + 1, frame),
                   fmt::format(R"({{"people": [{}]}})", fmt::join(listed, ",")));
    }
  }

  void write_sleap(int camera) {
    std::string text = "track,frame_idx";
    for (int part = 0; part < parts; ++part) text += fmt::format(",{0}.x,{0}.y", part);
    for (int frame = 0; frame < frames; ++frame) {
      for (const auto& [label, pixels] : detections(camera, frame)) {
        text += fmt::format("\n{},{}{}", name_of(label), frame, cells_of(pixels, ""));
      }
    }
    folder.write(fmt::format("cam{}.csv", camera + 1), text + '\n');
  }

  void write_deeplabcut(int camera) {
    std::array<std::string, 3> header{"individuals", "bodyparts", "coords"};
    for (int column = 0; column <= people * parts; ++column) {
      const bool is_corner = column == people * parts;
      header[0] += fmt::format(",{0},{0}", is_corner ? "single" : name_of(column / parts));
      header[1] += fmt::format(",{0},{0}", is_corner ? "corner" : std::to_string(column % parts));
      header[2] += ",x,y";
    }
    std::string text = fmt::format("{}", fmt::join(header, "\n"));
    const Eigen::Vector2d corner = pixel_of(cameras[camera], {1, -1, 0}).value();
    for (int frame = 0; frame < frames; ++frame) {
      const std::map<int, Pixels> found = detections(camera, frame);
      text += fmt::format("\n{}", frame);
      for (int label = 0; label < people; ++label) {
        text += found.contains(label) ? cells_of(found.at(label), "") : std::string(2 * parts, ',');
      }
      text += fmt::format(",{:.2f},{:.2f}", corner.x(), corner.y());
    }
    folder.write(fmt::format("cam{}.csv", camera + 1), text + '\n');
  }

  void film(Estimator estimator, int count) {
    cameras = make_camera_ring({.cameras = 5});
    cameras.resize(count);
    folder.write("rig.toml", cameras_as_toml(cameras, "m"));
    engine.seed(5);
    std::vector<std::string> files;
    for (int camera = 0; camera < count; ++camera) {
      if (estimator == Estimator::openpose) write_openpose(camera);
      if (estimator == Estimator::sleap) write_sleap(camera);
      if (estimator == Estimator::deeplabcut) write_deeplabcut(camera);
      files.push_back(
          fmt::format("'cam{}{}'", camera + 1, estimator == Estimator::openpose ? "" : ".csv"));
    }
    job = fmt::format(
        "[cameras]\nfile = 'rig.toml'\n[[take]]\nname = 'take'\nrate = 60\n"
        "formats = ['csv', 'trc']\nobservations = [{}]\n",
        fmt::join(files, ","));
  }

  void solve(Estimator estimator, int count, const std::string& keys = "") {
    film(estimator, count);
    const test::Ended ended = run(job + keys);
    ASSERT_EQ(ended.status, 0) << ended.messages;
  }

  // For each name in the result, whom it follows and in how many frames. It fails if any of its
  // points is 8 cm off, which is half of the least distance between two people's like keypoints.
  std::map<std::string, std::pair<int, int>> followed() const {
    std::map<std::string, std::pair<int, int>> found;
    std::map<std::string, std::set<int>> frames_of;
    for (const auto& [key, position] : positions_in(csv("take"))) {
      const auto& [frame, marker] = key;
      if (marker.ends_with("corner")) continue;
      const std::size_t start = marker.find(':') + 1;
      const std::string name = start == 0 ? "" : marker.substr(0, start - 1);
      std::vector<double> distances;
      for (int person = 0; person < people; ++person) {
        distances.push_back(
            (position - truth(person, std::stoi(marker.substr(start)), frame)).norm());
      }
      const auto nearest = int(std::ranges::min_element(distances) - distances.begin());
      auto& [person, count] = found.try_emplace(name, nearest, 0).first->second;
      count += frames_of[name].insert(frame).second;
      if (distances[person] < 0.08) continue;
      ADD_FAILURE() << marker << " is " << distances[person] << " m off in frame " << frame;
      break;
    }
    return found;
  }

  static auto follows(int person, int count) { return Pair(testing::_, Pair(person, count)); }
  std::string warnings() const { return item("take")["warnings"].dump(); }

  std::vector<Camera> cameras;
  std::string job;
  std::mt19937 engine;
  int frames = 200, people = 2;
  std::array<double, 3> heights{1, 0.92, 1.04};
  std::function<bool(int camera, int person, int frame)> sees = [](int, int, int) { return true; };
  std::function<int(int camera, int person, int frame)> label_of = [](int, int person, int) {
    return person;
  };
  std::function<std::string(int label)> name_of = [](int label) {
    return fmt::format("track_{}", label);
  };
  std::function<double(int camera, int frame)> time_of = [](int, int frame) { return frame; };
  std::function<void(int camera, Eigen::Vector2d&)> spoil = [](int, Eigen::Vector2d&) {};
};

TEST_F(Individuals, TwoWhoCrossKeepTheirIdentitiesAndGetAFileEach) {
  heights = {1, 1, 1};
  sees = [](int camera, int person, int frame) { return camera != 2 + person || frame % 100 < 40; };
  for (const int count : {2, 4}) {
    solve(Estimator::openpose, count);

    EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 200), follows(1, 200)));
    EXPECT_THAT(item("take")["warnings"], IsEmpty());
    EXPECT_THAT(item("take")["outputs"].dump(),
                HasSubstr(R"("take.person1.trc","take.person2.trc")"));
  }
}

TEST_F(Individuals, ABystanderIsLeftOutUnlessTheJobCountsIt) {
  people = 3;
  // The subject is there for only a fifth of the take, and hidden in cam1 for some of that.
  sees = [](int camera, int person, int frame) {
    return person == 2 ? camera < 2 : person == 0 && frame < 40 && (camera > 0 || frame < 25);
  };
  solve(Estimator::openpose, 4);
  EXPECT_THAT(followed(), ElementsAre(Pair("", Pair(0, 40))));
  EXPECT_THAT(warnings(), HasSubstr("one in frames 0 to 199 (2 cameras)"));

  ASSERT_EQ(run(job + "individuals = 2\n").status, 0);
  EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 40), follows(2, 200)));
}

TEST_F(Individuals, APasserByDoesNotTakeThePlaceOfOneWhoIsAway) {
  people = 3, heights[2] = 1.2;
  name_of = [](int) { return ""; };
  sees = [](int, int person, int frame) {
    return person == 2 ? frame / 20 == 5 : person == 1 || frame < 70 || frame >= 160;
  };
  solve(Estimator::sleap, 3);

  EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 110), follows(1, 200)));
  EXPECT_EQ(item("take")["bystanders"][0]["frames"], 20);
}

TEST_F(Individuals, ThoseWhoComeBackInEachOthersPlacesAreToldByTheirBuildOrDoubted) {
  name_of = [](int) { return ""; };
  sees = [](int, int, int frame) { return frame < 25 || frame >= 110; };
  frames = 135;
  solve(Estimator::sleap, 4);
  EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 50), follows(1, 50)));
  EXPECT_THAT(item("take")["warnings"], IsEmpty());

  heights = {1, 1, 1};
  solve(Estimator::sleap, 4);
  EXPECT_THAT(warnings(), HasSubstr("check who came back"));
}

TEST_F(Individuals, ExchangedNamesGiveTheResultOfTheRightOnes) {
  name_of = [](int label) { return label == 0 ? "male" : "female"; };
  const auto true_labels = label_of;
  for (const int count : {2, 3}) {
    label_of = true_labels;
    solve(Estimator::deeplabcut, count);
    EXPECT_THAT(followed(), ElementsAre(Pair("female", Pair(1, 200)), Pair("male", Pair(0, 200))));
    EXPECT_EQ(item("take")["renamed_detections"], 0);
    const test::Positions right = positions_in(csv("take"));
    EXPECT_LT((right.at({0, "single:corner"}) - Eigen::Vector3d(1, -1, 0)).norm(), 0.001);

    for (const int length : {2, 90}) {
      label_of = [&](int camera, int person, int frame) {
        return camera == 1 && frame >= 50 && frame < 50 + length ? 1 - person : person;
      };
      solve(Estimator::deeplabcut, count);
      EXPECT_TRUE(positions_in(csv("take")) == right)
          << count << " cameras, " << length << " frames";
      EXPECT_EQ(item("take")["renamed_detections"], 2 * length);
      EXPECT_THAT(item("take")["warnings"], IsEmpty());
    }
  }
}

TEST_F(Individuals, FramesThatWerePickedFromFarApartKeepTheirNames) {
  time_of = [](int, int frame) { return frame * frame % 997; };
  solve(Estimator::sleap, 3);

  EXPECT_EQ(item("take")["renamed_detections"], 0);
  EXPECT_EQ(item("take")["points"]["solved"], 2 * parts * frames);
}

TEST_F(Individuals, TracksNeedNoNameInCommonAndMayBreak) {
  label_of = [](int camera, int person, int frame) {
    return 100 * camera + 2 * ((frame + 9 * camera) / 45) + person;
  };
  solve(Estimator::sleap, 3);

  EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 200), follows(1, 200)));
}

TEST_F(Individuals, AStrangerWhoIsGivenAHiddenAnimalsNameIsNotMixedIn) {
  people = 3;
  sees = [](int camera, int person, int frame) {
    return person == 2 ? camera == 0 && frame / 50 == 2
                       : camera > 0 || person == 1 || frame / 50 != 2;
  };
  label_of = [](int, int person, int) { return person % 2; };
  solve(Estimator::sleap, 3);

  EXPECT_THAT(followed(),
              ElementsAre(Pair("track_0", Pair(0, 200)), Pair("track_1", Pair(1, 200))));
  EXPECT_EQ(item("take")["left_out_detections"], 50);
}

TEST_F(Individuals, ACameraThatFitsNobodyIsHandedOnSoThatItsFaultIsNamed) {
  name_of = [](int) { return ""; };
  spoil = [](int camera, Eigen::Vector2d& px) {
    if (camera == 1) px = Eigen::Vector2d(1079 - px.y(), px.x());
  };
  for (const int count : {2, 4}) {
    film(Estimator::sleap, count);
    EXPECT_EQ(run(job).status, count == 2);
    EXPECT_EQ(item("take")["advice"], Json({R"(turn = { "cam2" = 90 })"}));
  }

  spoil = [](int, Eigen::Vector2d&) {};
  time_of = [](int camera, int frame) { return frame + (camera == 1 ? 40 : 0); };
  film(Estimator::sleap, 2);
  EXPECT_EQ(run(job + "sync = 'off'\n").status, 1);
  EXPECT_EQ(item("take")["advice"], Json({R"(frame_offsets = { "cam2" = 40 })"}));
}

TEST_F(Individuals, TheResultDependsOnNeitherThreadsNorMemory) {
  frames = 1200;
  label_of = [](int camera, int person, int frame) { return (person + frame / (70 + camera)) % 2; };
  solve(Estimator::sleap, 3);
  const std::string usual = csv("take");
  EXPECT_THAT(followed(), UnorderedElementsAre(follows(0, 1200), follows(1, 1200)));

  std::filesystem::remove_all(folder / "out");
  ASSERT_EQ(
      test::run_recto({"run", folder / "job.toml", "--threads", "1", "--memory", "64M"}).status, 0);

  EXPECT_TRUE(csv("take") == usual);
}

TEST_F(Individuals, NamesAreMadeFitForFiles) {
  frames = 20, people = 3;
  name_of = [](int label) { return std::array{"../a", "Bob", "bob"}.at(label); };
  solve(Estimator::sleap, 3);

  for (const char* file : {"take..._a.trc", "take.Bob.trc", "take.bob-2.trc"}) {
    EXPECT_TRUE(std::filesystem::exists(folder / "out" / file)) << file;
  }
  EXPECT_THAT(csv("take"), HasSubstr(",bob-2:16,"));
}

TEST_F(Individuals, ASkeletonNamesTheKeypointsIfItHasAsMany) {
  frames = 10, people = 1;
  solve(Estimator::openpose, 2, "skeleton = 'coco'\n");
  const test::Positions solved = positions_in(csv("take"));
  EXPECT_LT((solved.at({0, "LShoulder"}) - truth(0, 5, 0)).norm(), 0.03);
  EXPECT_LT((solved.at({0, "RAnkle"}) - truth(0, 16, 0)).norm(), 0.03);

  EXPECT_THAT(run(job + "skeleton = 'BODY_25'\n").messages, HasSubstr("BODY_25 has 25 keypoints"));
  EXPECT_THAT(run(job + "skeleton = 'BODY25'\n").messages, HasSubstr("\"BODY_25\""));
  EXPECT_THAT(run(job + "skeleton = 'COCO'\nmarker_names = ['a']\n").messages,
              HasSubstr("both name"));
}

}  // namespace
}  // namespace recto
