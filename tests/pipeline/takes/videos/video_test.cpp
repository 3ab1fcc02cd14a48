#include <fmt/core.h>
#include <sys/wait.h>

#include <cmath>
#include <numeric>

#include "host/io/video/frame_reader.hpp"
#include "tests/pipeline/takes/take_runs.hpp"
#include "tests/support/discs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/videos.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

// Each frame's grey tells which it is, and its top left is white.
GreyFrames counting_frames(const std::string& rate, int count = 40) {
  GreyFrames frames{64, 48, rate};
  for (int frame = 0; frame < count; ++frame) {
    frames.add([&](int x, int y) { return x < 16 && y < 16 ? 255 : 20 + 5 * frame; });
  }
  return frames;
}

std::vector<std::size_t> all_of(const Video& video) {
  std::vector<std::size_t> indices(video.frames.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<std::int64_t> shown_in(const Video& video, std::vector<std::size_t> indices) {
  std::vector<std::int64_t> shown;
  FrameReader(video, std::move(indices), 1).read_all(1, [&](std::size_t, ImageView pixels) {
    const int grey = *pixels.at(pixels.width / 2, pixels.height / 2);
    shown.push_back(std::lround((grey - 20) / 5.0));
  });
  return shown;
}

TEST(Videos, NumberTheirFramesByTheirTimesInEveryContainer) {
  const TempFolder folder;
  std::vector<std::int64_t> kept(40);
  std::iota(kept.begin(), kept.end(), 0);
  std::erase_if(kept, [](std::int64_t frame) { return frame == 7 || frame == 20 || frame == 21; });
  for (const auto& [name, codec] : {std::pair{"concat:a.MP4", "libx264 -bf 2 -crf 8"},
                                    {"-b.mkv", "libx264 -bf 2 -crf 8"},
                                    {"c.avi", "mjpeg -pix_fmt yuvj420p -q:v 2"}}) {
    const Video video = open_video(write_video(
        folder / name, counting_frames("30000/1001"),
        fmt::format("-vf select='not(eq(n,7)+between(n,20,21))' -vsync passthrough -c:v {}",
                    codec)));

    std::vector<std::int64_t> numbers;
    for (const std::size_t index : all_of(video)) numbers.push_back(video.number_of(index));
    EXPECT_DOUBLE_EQ(video.rate_hz, 30000 / 1001.0) << name;
    EXPECT_EQ(numbers, kept) << name;
    EXPECT_EQ(shown_in(video, all_of(video)), kept) << name;
  }
}

TEST(Videos, ShowWhatAPlayerShowsOfATrimmedAndTurnedFile) {
  const TempFolder folder;
  const auto whole = write_video(folder / "whole.mp4", counting_frames("20"), "-bf 2 -crf 8");
  const auto file = run_ffmpeg({"-ss", "0.5", "-i", whole}, "-c copy", folder / "trimmed.mov");
  // The track's matrix (ISO 14496-12) for a quarter turn clockwise, as a phone writes it.
  std::string bytes = read_file(file);
  bytes.replace(bytes.find("tkhd") + 44, 20,
                std::string("\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0", 20));
  write_file(file, bytes);

  const Video video = open_video(file);

  EXPECT_EQ(video.frames.size(), 30);
  EXPECT_THAT(shown_in(video, {0, 1, 29}), ElementsAre(10, 11, 39));
  ASSERT_EQ(std::pair(video.width, video.height), std::pair(48, 64));
  FrameReader(video, {0}, 1).read_all(1, [](std::size_t, ImageView pixels) {
    EXPECT_GT(*pixels.at(44, 4), 250);
  });
}

TEST(Videos, GiveTheRightFramesAfterSeekingAndFromKeyFramesAlone) {
  const TempFolder folder;
  // Seeking pays only where many pixels are skipped.
  const Video video = open_video(
      write_video(folder / "large.mkv", counting_frames("10"),
                  "-vf scale=2560:1920:flags=neighbor -preset ultrafast -bf 1 -g 5 -crf 8"));

  EXPECT_THAT(shown_in(video, {1, 2, 36, 37}), ElementsAre(1, 2, 36, 37));
  EXPECT_THAT(shown_in(video, spread_frames(video, 2)), ElementsAre(0, 35));
}

TEST(Videos, KeepTheirDepth) {
  const TempFolder folder;
  const Video video = open_video(
      write_video(folder / "deep.mkv", counting_frames("30", 2), "-c:v ffv1 -pix_fmt gray12le"));

  int white = 0;
  FrameReader(video, {1}, 1).read_all(1, [&](std::size_t, ImageView pixels) {
    white = *reinterpret_cast<const std::uint16_t*>(pixels.at(4, 4));
  });

  EXPECT_NEAR(white, 4095, 15);  // By how ffmpeg widened the 8 bits.
}

TEST(Videos, FailWithTheirNameAndFrameWhereTheyAreDamaged) {
  const TempFolder folder;
  const auto error_in = [&](const std::string& name, const std::string& bytes) {
    return error_of([&] {
      const Video video = open_video(folder.write(name, bytes));
      return shown_in(video, all_of(video));
    });
  };
  for (const std::string type : {"mov", "mkv", "avi"}) {
    std::string bytes = read_file(write_video(folder / ("whole." + type), counting_frames("30"),
                                              "-c:v mjpeg -pix_fmt yuvj420p -movflags +faststart"));
    std::size_t start = 0;  // Of frame 25's JPEG.
    for (int frame = 0; frame <= 25; ++frame) start = bytes.find("\xff\xd8\xff", start + 1);

    EXPECT_THAT(error_in("cut." + type, bytes.substr(0, start + 30)),
                ContainsRegex("cut\\." + type + ": .* after frame 2[45]"));
    // From version 7, ffmpeg decodes some frames ahead of those that it logs.
    if (type != "avi" || open_video(folder / "whole.avi").library_version > 60) continue;
    EXPECT_THAT(error_in("spoiled.avi", bytes.replace(start, 200, 200, '\0')),
                ContainsRegex("spoiled\\.avi: .* frame 25"));
  }
  // A playlist could name any other file.
  EXPECT_THAT(error_in("list.mp4", "ffconcat version 1.0\nfile whole.mkv\n"),
              HasSubstr("list.mp4: the video cannot be read"));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

class VideoTakes : public TakeRuns {
 protected:
  static Eigen::Vector3d marker_at(int marker, double time_s) {
    return {0.25 * std::sin(5 * time_s + marker), 0.25 * (marker - 1) + 0.05 * std::cos(7 * time_s),
            3 + 0.2 * time_s};
  }

  // The cameras stand in a triangle and look along Z.
  static Eigen::Vector3d centre_of(int camera) {
    return {0.4 * (camera - 1), camera == 1 ? 0.15 : -0.1, 0};
  }

  void film(const std::string& name, int camera, int rate, int markers,
            const std::string& options = "") {
    GreyFrames frames{160, 120, std::to_string(rate)};
    for (int frame = 0; frame < rate / 2; ++frame) {
      std::vector<Disc> discs{{12, 12, 6}};  // A reflection.
      for (int marker = 0; marker < markers; ++marker) {
        const Eigen::Vector3d seen = marker_at(marker, double(frame) / rate) - centre_of(camera);
        discs.push_back({80 + 300 * seen.x() / seen.z(), 60 + 300 * seen.y() / seen.z(), 7});
      }
      frames.add([&](int x, int y) { return 20 + 200 * disc_cover(discs, x, y); });
    }
    write_video(folder / name, frames, "-crf 4 -preset ultrafast " + options);
  }

  std::string cameras() const {
    std::string text;
    for (int camera = 0; camera < 3; ++camera) {
      text += fmt::format(
          "[cam_{0}]\nname = 'cam{0}'\nsize = [160, 120]\nmatrix = [[300.0, 0, 80], [0, 300, 60], "
          "[0, 0, 1]]\n"
          "distortions = [0.0, 0, 0, 0, 0]\nrotation = [0.0, 0, 0]\ntranslation = [{1:f}, {2:f}, "
          "0]\n",
          camera, -centre_of(camera).x(), -centre_of(camera).y());
    }
    folder.write("cameras.toml", text);
    return "units = 'm'\n[cameras]\nfile = 'cameras.toml'\n";
  }
};

TEST_F(VideoTakes, PutCamerasOfDifferentRatesOnOneClock) {
  film("walk/walk_cam0.mp4", 0, 60, 3);
  film("walk/walk_cam1.mkv", 1, 50, 3);
  film("walk/walk_cam2.MOV", 2, 60, 3, "-vf select='not(eq(n,9))' -vsync passthrough");

  const Ended ended =
      run(cameras() + "[[take]]\nname = 'walk'\nimages = 'walk'\nformats = ['csv', 'trc']\n");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(read_file(folder / "out/walk.trc"), ContainsRegex("\n60(\\.0*)?\t60"));
  const Positions positions = positions_in(csv("walk"));
  EXPECT_GE(positions.size(), 3 * 29);
  for (const auto& [key, position] : positions) {
    double miss = INFINITY;
    for (int marker = 0; marker < 3; ++marker)
      miss = std::min(miss, (position - marker_at(marker, key.first / 60.0)).norm());
    // 0.05 px in depth. The nearest frame in place of interpolation would be 1 px off.
    EXPECT_LT(miss, 0.004) << key.first;
  }
}

TEST_F(VideoTakes, FindDotsBeforeABackgroundVideoAndNoneThatCompressionMade) {
  film("walk/left.mp4", 0, 16, 2, "-c:v mpeg4 -q:v 6");
  film("empty/empty_left.mp4", 0, 4, 0);

  const Ended ended = run("[dots]\nimages = 'walk/*.mp4'\nbackground = 'empty'\n");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(item("dots")["dots"], 2 * 8);
  EXPECT_THAT(csv("dots"), HasSubstr("\n7,left,"));
}

TEST_F(VideoTakes, SayHowToInstallFfmpeg) {
  folder.write("walk/cam0.mp4", "");
  std::vector<std::string> command =
      recto_command({"run", folder.write("job.toml", "[dots]\nimages = 'walk'\n")});
  command.insert(command.begin(), {"env", "PATH=" + folder.path().string()});

  const Ended ended = Process(command).wait();

  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("not on the PATH"), HasSubstr("apt install ffmpeg")));
}

}  // namespace
}  // namespace recto::test
