#include "host/io/trajectories/trajectory_reader.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "host/base/file.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto {
namespace {

struct Trial {
  explicit Trial(const std::filesystem::path& file) {
    header = read_trajectories(
        file,
        [&](std::span<const TrajectorySample> batch) {
          EXPECT_TRUE(samples.empty() || samples.back().frame < batch.front().frame);
          samples.insert(samples.end(), batch.begin(), batch.end());
        },
        warnings);
  }

  std::string text() const {
    std::string all;
    for (const TrajectorySample& sample : samples) {
      const auto [x, y, z] = sample.position;
      all += fmt::format("{} {} {} {} {}{}; ", sample.frame, header.markers.at(sample.marker), x, y,
                         z, sample.filling == Filling::none ? "" : " filled");
    }
    return all;
  }

  std::vector<TrajectorySample> samples;
  std::vector<std::string> warnings;
  TrajectoryHeader header;
};

class ReadTrajectories : public testing::Test {
 protected:
  static std::filesystem::path seed(const std::string& name) {
    return test::source_path("tests/fuzz/seeds/trajectories") / name;
  }

  std::filesystem::path saved(std::string_view bytes) {
    write_file(folder / "trial", bytes);
    return folder / "trial";
  }

  std::string refusal_of(std::string_view bytes) {
    return test::error_of([&] { return Trial(saved(bytes)); });
  }

  template <typename Open>
  std::filesystem::path written(Open open, const TrajectoryHeader& header,
                                const std::vector<TrajectorySample>& samples) {
    const auto writer = open(folder / "ours", header);
    writer->write(samples);
    writer->finish();
    return folder / "ours";
  }

  test::TempFolder folder;
};

// The files hold analogue samples, a joint angle, and labels that repeat, lack or are Latin-1.
TEST_F(ReadTrajectories, C3dOfEveryProcessorInIntegersAndFloats) {
  for (const char* processor : {"intel", "dec", "mips"}) {
    for (const char* numbers : {"integers", "floats"}) {
      const Trial trial(seed(fmt::format("{}-{}.c3d", processor, numbers)));

      EXPECT_EQ(trial.text(),
                "10 T8 1 -2 3.5; 10 unlabelled4 7 8 -900; "
                "11 T8 1.5 -2 3 filled; 11 T8_2 4 5 6; 11 ÉP 10 11 12; ")
          << processor << numbers;
      EXPECT_EQ(trial.header.rate_hz, 59.94);
      EXPECT_EQ(trial.header.units, "mm");
      EXPECT_THAT(trial.warnings, testing::ElementsAre(testing::HasSubstr("\"T8\"")));
    }
  }
}

TEST_F(ReadTrajectories, WhatWeWriteComesBack) {
  for (const auto& [markers, last] : {std::pair{2, 7}, {2, 70000}, {600, 9}}) {
    TrajectoryHeader header{"walk", {"=A1", "b, c"}, {0, last}, 50, "mm", true};
    while (std::ssize(header.markers) < markers) {
      header.markers.push_back(fmt::format("m{}", header.markers.size()));
    }
    const std::vector<TrajectorySample> samples{
        {0, 0, 3, {1, -2, 3}, {0.1, 0.2, 0.3}, 0.5},
        {last, std::uint32_t(markers - 1), 0, {4, 5, 6}, {NAN, NAN, NAN}, NAN, Filling::body}};
    const std::string text = fmt::format("0 =A1 1 -2 3; {} {} 4 5 6", last, header.markers.back());

    const Trial c3d(written(open_c3d, header, samples)), trc(written(open_trc, header, samples));
    const Trial csv(written(open_trajectory_csv, header, samples));

    EXPECT_EQ(c3d.text(), text + " filled; ");
    EXPECT_EQ(trc.text(), text + "; ");
    EXPECT_EQ(csv.text(), text + " filled; ");
    for (const Trial* trial : {&c3d, &trc}) {
      EXPECT_EQ(trial->header.markers, header.markers);
      EXPECT_EQ(trial->header.frames.count(), last + 1);
      EXPECT_EQ(trial->header.rate_hz, 50);
      EXPECT_EQ(trial->header.units, "mm");
      EXPECT_THAT(trial->warnings, testing::IsEmpty());
    }
    EXPECT_EQ(csv.samples[0].sigma, samples[0].sigma);
    EXPECT_EQ(csv.samples[0].views, 3);
    EXPECT_EQ(csv.samples[0].rms_px, 0.5);
    EXPECT_EQ(csv.samples[1].filling, Filling::body);
  }
}

TEST_F(ReadTrajectories, TableInAnyOrderComesInTheOrderOfFrames) {
  EXPECT_EQ(Trial(seed("ours.csv")).text(), "4 b 1 -2 3; 5 b 1 -2 3.5; 6 =A1 4 5 6 filled; ");
  EXPECT_THAT(refusal_of("frame,marker,X,Y,Z\n1,a,1,2,3\n2,a,1,2,3\n1,a,4,5,6\n"),
              testing::HasSubstr("trial:4: line 2 already has this marker in frame 1"));
}

TEST_F(ReadTrajectories, TrcAsProgramsAndSpreadsheetsSaveIt) {
  const std::string clean = read_file(seed("tabs.trc"));
  const auto with = [](std::string text, char old, std::string_view replacement) {
    for (auto at = text.find(old); at != text.npos; at = text.find(old, at + replacement.size())) {
      text.replace(at, 1, replacement);
    }
    return text;
  };
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + with(clean, '\n', "\t\r\n"), with(clean, '\t', ","),
        with(with(clean, '\t', ";"), '.', ","), clean.substr(0, clean.size() - 1)}) {
    const Trial trial(saved(text));

    EXPECT_EQ(trial.text(),
              "0 LKNE 1.5 2 3; 0 L ANK 4 5 6; 1 L ANK 4 5 6.5; 1 unlabelled3 7 8 9; 2 LKNE 1 2 3; ")
        << text;
    EXPECT_EQ(trial.header.rate_hz, 50);
    EXPECT_THAT(trial.warnings, testing::IsEmpty());
  }
  EXPECT_EQ(Trial(saved("PathFileType 4\nDataRate Units\n60 m\nFrame# Time a \xE9\n"
                        "X1 Y1 Z1 X2 Y2 Z2\n0 0.0 0 0 0  1 2 3\n"))
                .text(),
            "0 é 1 2 3; ");
}

TEST_F(ReadTrajectories, FileThatIsCutShortIsRefusedByNameAndFrame) {
  const std::string c3d = read_file(seed("intel-floats.c3d")), trc = read_file(seed("tabs.trc"));

  EXPECT_THAT(refusal_of(c3d.substr(0, c3d.size() - 40)),
              testing::HasSubstr("trial: it is cut short in frame 12"));
  EXPECT_THAT(refusal_of(c3d.substr(0, 600)), testing::HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(trc.substr(0, trc.find("6.5") + 1)),
              testing::HasSubstr("trial:8: it is cut short in frame 2"));
  EXPECT_THAT(refusal_of(trc.substr(0, trc.find("6.5"))), testing::HasSubstr("trial:8: frame 2"));
}

TEST_F(ReadTrajectories, TracksInImagesAreNoTrajectories) {
  EXPECT_FALSE(looks_like_trajectories(saved("frame,camera,marker,x,y\n1,a,b,2,3\n")));
  EXPECT_FALSE(looks_like_trajectories(saved("GPS,x,y,z\n")));
  EXPECT_TRUE(looks_like_trajectories(seed("dec-integers.c3d")));
}

TEST(MarkerLabels, AreMadeDistinctWithoutTakingAnothersName) {
  std::vector<std::string> labels{"a", "a", "a_2", "", "a", "unlabelled4"};

  make_labels_distinct(labels);

  EXPECT_THAT(labels,
              testing::ElementsAre("a", "a_3", "a_2", "unlabelled4_1", "a_4", "unlabelled4"));
  for (const char* label : {"*12", "Unlabeled 1042", "track37", "M001", "New 0003", "7"}) {
    EXPECT_TRUE(is_placeholder_label(label)) << label;
  }
  for (const char* label : {"C7", "T10", "M1", "Bob:LKNE"}) {
    EXPECT_FALSE(is_placeholder_label(label)) << label;
  }
}

// The figures are ezc3d's.
TEST_F(ReadTrajectories, RealFilesOfThreeMakers) {
  const auto data = test::shared_path("data/mocap/c3d-trc");
  SKIP_WITHOUT(data);
  struct Known {
    const char *name, *units;
    std::size_t markers, frames, missing;
    std::array<double, 3> mean;
  };
  for (const Known& known :
       {Known{"vicon_nexus.c3d", "mm", 51, 580, 305, {563.2744, 283.7939, 604.8878}},
        Known{"optitrack_motive.c3d", "m", 39, 1092, 0, {-0.4405, 1.6938, 0.8678}},
        Known{"qualisys_qtm.c3d", "mm", 48, 1050, 37199, {758.2486, 397.2773, 807.0646}}}) {
    const Trial trial(data / known.name);

    EXPECT_EQ(std::set(trial.header.markers.begin(), trial.header.markers.end()).size(),
              known.markers);
    EXPECT_EQ(trial.header.units, known.units);
    ASSERT_EQ(trial.samples.size(), known.markers * known.frames - known.missing);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double sum = 0;
      for (const TrajectorySample& sample : trial.samples) sum += sample.position[axis];
      EXPECT_NEAR(sum / double(trial.samples.size()), known.mean[axis], 1e-4) << known.name;
    }
  }
  const Trial trc(data / "markers.trc");
  EXPECT_EQ(trc.header.markers.size(), 51);
  EXPECT_EQ(trc.header.frames.count(), 93);
  EXPECT_THAT(trc.warnings, testing::Contains(testing::HasSubstr("states 652 frames")));
}

}  // namespace
}  // namespace recto
