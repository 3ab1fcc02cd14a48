#include <fmt/core.h>

#include <functional>

#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

// The example's stride, with its markers called as a tracker might have left them.
class TrackEdits : public test::TakeRuns {
 protected:
  using Naming = std::function<std::string(int frame, const std::string& marker)>;

  // The wrists change tracks in frame 20, the head is in two pieces, and the knees' names are
  // exchanged from frame 35 on. `numbers` are those of the four tracks.
  static Naming tracked_as(std::array<int, 4> numbers) {
    return [numbers](int frame, const std::string& marker) -> std::string {
      const auto track = [&](int index) { return fmt::format("track{}", numbers[index]); };
      if (marker.ends_with("Wrist")) return track((marker == "LWrist") == (frame < 20) ? 0 : 1);
      if (marker == "Head") return track(frame < 30 ? 2 : 3);
      if (marker.ends_with("Knee") && frame >= 35) return marker == "LKnee" ? "RKnee" : "LKnee";
      return marker;
    };
  }

  // Returns the take's table of the job.
  std::string take(const std::string& name, const Naming& naming, const std::string& edits) {
    std::istringstream rows(read_file(test::source_path("configs/mocap/walk.csv")));
    std::string text;
    std::getline(rows, text);
    for (std::string row; std::getline(rows, row);) {
      const std::size_t start = row.find(',', row.find(',') + 1) + 1;
      const std::size_t length = row.find(',', start) - start;
      const std::string called = naming(std::stoi(row), row.substr(start, length));
      text += '\n' + row.replace(start, length, called);
    }
    folder.write(name + "-views.csv", text + '\n');
    folder.write(name + ".edits.csv", edits);
    return fmt::format("[[take]]\nname = '{0}'\nobservations = '{0}-views.csv'\n", name);
  }

  std::string anchor(int frame, const std::string& marker, double raised = 0) const {
    const Eigen::Vector3d& at = truth.at({frame, marker});
    return fmt::format("{},{:.5f},{:.5f},{:.5f}", frame, at.x(), at.y(), at.z() + raised);
  }

  // For tracked_as({1, 2, 3, 4}).
  std::string mending() const {
    return heading + "swap,track1,20,,track2," + anchor(30, "RWrist") + "," + anchor(9, "RWrist") +
           ",\nname,track1,0,49,LWrist," + anchor(25, "LWrist") + ",,,,,\n" +
           "name,track2,0,49,RWrist," + anchor(25, "RWrist") + ",,,,,\n" +  //
           "join,track4,30,49,track3," + anchor(40, "Head") + "," + anchor(15, "Head") + ",\n" +
           "name,track3,0,49,Head," + anchor(40, "Head") + ",,,,,\n" +  //
           "swap,LKnee,35,,RKnee,,,,,,,,,\n";
  }

  std::map<std::string, std::pair<int, int>> spans(const std::string& name) const {
    std::map<std::string, std::pair<int, int>> found;
    for (const auto& [key, position] : positions_in(csv(name))) {
      found.try_emplace(key.second, key.first, 0).first->second.second = key.first;
    }
    return found;
  }

  std::vector<std::string> warnings(const std::string& name) const {
    return item(name)["warnings"].get<std::vector<std::string>>();
  }

  static auto says(const std::string& place, const std::string& words) {
    return testing::AllOf(testing::HasSubstr(place), testing::HasSubstr(words));
  }

  const std::string heading =
      "edit,track,first,last,to,frame,x,y,z,to_frame,to_x,to_y,to_z,within\n";
  const std::string cameras = fmt::format(
      "[cameras]\nfile = '{}'\n", test::source_path("configs/mocap/calibration.toml").string());
  const test::Positions truth =
      positions_in(read_file(test::source_path("configs/mocap/true-walk.csv")));
};

TEST_F(TrackEdits, RestoreTheTruthAlsoWithOtherNumbersAxesAndASpreadsheetsSpelling) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : mending()) {
    saved += letter == '\n' ? "\r\n"
                            : std::string(1, letter == ','   ? ';'
                                             : letter == '.' ? ','
                                                             : letter);
  }

  ASSERT_EQ(run(cameras + take("same", tracked_as({1, 2, 3, 4}), mending()) +
                take("saved", tracked_as({1, 2, 3, 4}), saved) +
                take("anew", tracked_as({4, 1, 2, 3}), mending()) +
                "output_units = 'mm'\norigin = [0, 0, 1]\naxes = ['X', 'Z', '-Y']\n")
                .status,
            0);

  const test::Positions same = positions_in(csv("same")), anew = positions_in(csv("anew"));
  EXPECT_GT(same.size(), 0.99 * double(truth.size()));
  EXPECT_EQ(anew.size(), same.size());
  for (const auto& [key, position] : same) {
    const Eigen::Vector3d& at = truth.at(key);
    ASSERT_LT((position - at).norm(), 0.005) << key.second << " in frame " << key.first;
    ASSERT_LT((anew.at(key) - 1000 * Eigen::Vector3d(at.x(), at.z() - 1, -at.y())).norm(), 5);
  }
  EXPECT_TRUE(csv("saved") == csv("same"));
  for (const char* name : {"same", "anew"}) EXPECT_THAT(warnings(name), testing::IsEmpty());
}

TEST_F(TrackEdits, CutUnnameAndDeleteOnlyTheirFramesAndComeBeforeFilling) {
  const std::string edits =
      "edit,track,first,last,to\ncut,LHip,30,,\nunname,RHip,10,19,\ndelete,LAnkle,,,\n"
      "delete,RAnkle,21,22,\nname,RShoulder,,,'=1+1\n";

  ASSERT_EQ(
      run(cameras + take("walk", tracked_as({1, 2, 3, 4}), edits) + "fill = 'spline'\n").status, 0);

  const auto found = spans("walk");
  EXPECT_EQ(found.at("LHip"), std::pair(0, 29));
  EXPECT_EQ(found.at("track5"), std::pair(30, 49));
  EXPECT_EQ(found.at("track6"), std::pair(10, 19));
  EXPECT_EQ(found.at("'=1+1"), std::pair(0, 49));
  EXPECT_FALSE(found.contains("LAnkle") || found.contains("RShoulder"));
  EXPECT_THAT(csv("walk"), testing::ContainsRegex("\n21,RAnkle,[^\n]*,spline\n"));
  EXPECT_THAT(csv("walk"), testing::ContainsRegex("\n20,RAnkle,[^\n]*,no\n"));
}

TEST_F(TrackEdits, NeverLandOnAnotherTrackWithoutAWord) {
  const std::string edits =
      heading + "delete,track1,,,," + anchor(5, "LWrist", 0.1) + ",,,,,\n" +  // A ghost, now gone.
      "delete,track2,,,," + anchor(5, "LHip") + ",,,,,\n" +                   // It has a name now.
      "name,track3,,,RHip," + anchor(5, "Head") + ",,,,,\n" +                 // They overlap.
      "delete,Toe,,,,,,,,,,,,\nname,track4,,,Crown,,,,,,,,,\n" +              //
      "name,track1,0,9,Hand," + anchor(5, "LWrist") + ",,,,,\n" +             // It is longer now.
      "name,track3,0,49,Head," + anchor(5, "Head") + ",,,,,\n";               // It is shorter now.
  // After the world has moved, one point has come to lie where another was.
  const std::string moved = heading + "delete,track2,,,," + anchor(5, "Head", 0.008) + ",,,,,\n" +
                            "delete,track1,,,," + anchor(5, "LWrist", 0.1) + ",,,,,\n";

  ASSERT_EQ(run(cameras + take("walk", tracked_as({1, 2, 3, 4}), edits) +
                take("moved", tracked_as({1, 2, 3, 4}), moved))
                .status,
            0);

  EXPECT_THAT(warnings("walk"),
              testing::ElementsAre(says("walk.edits.csv:2: this edit is not", "no point within"),
                                   says(":3: this edit is not", "there is now LHip"),
                                   says(":4: this edit is not", "both seen in frames 0 to 29"),
                                   says(":5: this edit is not", "no track \"Toe\""),
                                   says(":6: this edit is applied", "whichever track"),
                                   says(":8: this edit is applied", "only frames 0 to 29")));
  const auto found = spans("walk");
  EXPECT_EQ(found.at("Hand"), std::pair(0, 9));
  EXPECT_EQ(found.at("track1"), std::pair(10, 49));
  EXPECT_EQ(found.at("Crown"), std::pair(30, 49));
  EXPECT_EQ(positions_in(csv("walk")).size(), positions_in(csv("moved")).size());
  EXPECT_THAT(warnings("moved"),
              testing::ElementsAre(says(":2:", "by chance"), says(":3:", "no point within")));
}

TEST_F(TrackEdits, ANameDoesNotFollowATrackThatNowJumpsToAnotherMarker) {
  const auto naming = [&](const char* track, int last, const char* marker) {
    return fmt::format("name,{},{},{},{},{}\n", track, marker, anchor(5, marker), anchor(0, marker),
                       anchor(last, marker));
  };
  const std::string edits =
      "edit,track,to,frame,x,y,z,first,first_x,first_y,first_z,last,last_x,last_y,last_z\n" +
      naming("track1", 49, "LWrist") + naming("track2", 19, "RWrist");

  ASSERT_EQ(run(cameras + take("walk", tracked_as({1, 2, 3, 4}), edits)).status, 0);

  EXPECT_THAT(warnings("walk"),
              testing::ElementsAre(says(":2: this edit is not", "elsewhere in frame 49")));
  EXPECT_FALSE(spans("walk").contains("LWrist"));
  EXPECT_EQ(spans("walk").at("RWrist"), std::pair(0, 19));
}

TEST_F(TrackEdits, ARowThatMakesNoSenseFailsItsTakeByLine) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"glue,LHip,,,,", "is not an edit"},      {"name,LHip,,,,", "needs a name"},
      {"name,LHip,,,track9,", "unnamed track"}, {"cut,LHip,,,,", "needs a frame"},
      {"delete,LHip,9,3,,", "before `first`"},  {"delete,LHip,,,,7", "only some of"}};
  std::string job = cameras;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    job += take(fmt::format("bad{}", index), tracked_as({1, 2, 3, 4}),
                "edit,track,first,last,to,frame\n" + rows[index].first + '\n');
  }

  EXPECT_EQ(run(job + take("none", tracked_as({1, 2, 3, 4}), heading)).status, 1);

  for (std::size_t index = 0; index < rows.size(); ++index) {
    EXPECT_THAT(item(fmt::format("bad{}", index))["reason"].get<std::string>(),
                says(".edits.csv:2: ", rows[index].second));
  }
  EXPECT_EQ(item("none")["status"], "done");
}

}  // namespace
}  // namespace recto
