// Four seconds of two animals in two to five cameras, as DeepLabCut writes them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <map>

#include "examples/markers/synthetic_rig.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/io/table/table.hpp"
#include "tests/pipeline/promise/trials.hpp"

namespace recto::test {
namespace {

constexpr int take_frames = 240, animal_parts = 4, take_markers = 2 * animal_parts;

class Animals {
 public:
  explicit Animals(Dice& dice) {
    for (Eigen::Array3d& draws : rates_) draws = draw(dice, 0.01, 0.06);
    for (Eigen::Array3d& draws : phases_) draws = draw(dice, 0, 6);
    for (Eigen::Array3d& draws : parts_) draws = draw(dice, -0.2, 0.2);
  }

  Eigen::Vector3d at(int marker, double frame) const {
    const int animal = marker / animal_parts;
    const Eigen::Array3d swing = (rates_.at(animal) * frame + phases_.at(animal)).sin();
    return Eigen::Vector3d(animal - 0.5, 0, 1) + (Eigen::Array3d(0.7, 0.7, 0.4) * swing).matrix() +
           Eigen::AngleAxisd(2 * swing[0], Eigen::Vector3d::UnitZ()) * parts_.at(marker).matrix();
  }

 private:
  static Eigen::Array3d draw(Dice& dice, double low, double high) {
    return {dice.between(low, high), dice.between(low, high), dice.between(low, high)};
  }

  std::array<Eigen::Array3d, 2> rates_, phases_;
  std::array<Eigen::Array3d, take_markers> parts_;
};

// What becomes of one camera's tracks on their way into its file.
struct Video {
  Camera camera;
  std::function<double(int row)> frame_of = [](int row) { return row; };
  std::function<Eigen::Vector2d(const Eigen::Vector2d&)> pixel_of = std::identity();
  int first_exchanged_row = take_frames;
};

using Flaw = std::function<void(Dice&, std::vector<Video>&)>;

// The first camera keeps the true time and names.
Video& any_later(Dice& dice, std::vector<Video>& videos) {
  return videos[dice.whole(1, int(videos.size()) - 1)];
}

std::string tracks_of(const Video& video, const Animals& animals, double noise_px, Dice& dice) {
  std::array<std::string, 4> header{"scorer", "individuals", "bodyparts", "coords"};
  for (int column = 0; column < 3 * take_markers; ++column) {
    header[0] += ",DLC";
    header[1] += fmt::format(",mouse{}", 1 + column / 3 / animal_parts);
    header[2] += fmt::format(",part{}", column / 3 % animal_parts);
    header[3] += std::array{",x", ",y", ",likelihood"}.at(column % 3);
  }
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", header[0], header[1], header[2], header[3]);
  for (int row = 0; video.frame_of(row) < take_frames; ++row) {
    text += std::to_string(row);
    for (int column = 0; column < take_markers; ++column) {
      const int marker =
          row < video.first_exchanged_row ? column : (column + animal_parts) % take_markers;
      const auto seen = pixel_in_image(video.camera, animals.at(marker, video.frame_of(row)));
      if (!seen || dice.between(0, 1) < 0.05) {
        text += ",,,";
        continue;
      }
      const Eigen::Vector2d px =
          video.pixel_of(*seen) + Eigen::Vector2d{dice.normal(noise_px), dice.normal(noise_px)};
      text += fmt::format(",{:.3f},{:.3f},0.95", px.x(), px.y());
    }
    text += '\n';
  }
  return text;
}

// Each written marker is compared with the true one that it follows best.
double rms_of_tracks(const std::filesystem::path& file, const Animals& animals) {
  const Table table(read_file(file), file);
  std::map<std::string, std::array<double, take_markers>> squares;
  double count = 0, sum = 0;
  RowReader row = table.rows();
  EXPECT_TRUE(row.next());  // The header.
  for (; row.next(); ++count) {
    const Eigen::Vector3d written(row.number(2), row.number(3), row.number(4));
    auto& own = squares[row.name(1)];
    for (int marker = 0; marker < take_markers; ++marker) {
      own.at(marker) += (written - animals.at(marker, row.number(0))).squaredNorm();
    }
  }
  for (const auto& [name, own] : squares) sum += std::ranges::min(own);
  EXPECT_GT(count, take_frames * take_markers / 3) << "a quiet take must keep its points";
  return std::sqrt(sum / count);
}

void try_takes(Input input, int count, const Flaw& spoil) {
  try_promise(input, count, [&](Dice& dice, const TempFolder& folder) {
    std::vector<Camera> cameras =
        make_camera_ring({.cameras = dice.whole(5, 8), .radius = dice.between(4, 6)});
    cameras.resize(dice.whole(2, 5));
    folder.write("calibration.toml", cameras_as_toml(cameras, "m"));
    std::vector<Video> videos;
    videos.reserve(cameras.size());
    for (const Camera& camera : cameras) videos.push_back({camera});
    spoil(dice, videos);
    const Animals animals(dice);
    const double noise_px = std::pow(10, dice.between(-0.7, 0.7));
    for (std::size_t index = 0; index < videos.size(); ++index) {
      folder.write(fmt::format("trial_cam{}.csv", index + 1),
                   tracks_of(videos[index], animals, noise_px, dice));
    }
    return Trial{
        "[cameras]\nfile = 'calibration.toml'\n[[take]]\nname = 'trial'\nobservations = "
        "'trial_*.csv'\n",
        "trial",
        [animals](const auto& output) { return rms_of_tracks(output / "trial.csv", animals); }};
  });
}

TEST(PromiseOfTakes, ThatAreSound) {
  try_takes(Input::sound, 20, [](Dice&, std::vector<Video>&) {});
}

TEST(PromiseOfTakes, WithCamerasInTheWrongOrder) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    std::swap(videos[0], any_later(dice, videos));
  });
}

TEST(PromiseOfTakes, WithAnotherDaysCalibration) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const double radians = std::pow(10, dice.between(-2.7, -1.7));
    for (Video& video : videos) {
      const Eigen::Vector3d turn{dice.normal(radians), dice.normal(radians), dice.normal(radians)};
      auto& pose = video.camera.camera_from_world;
      pose = Eigen::AngleAxisd(turn.norm(), turn.normalized()).toRotationMatrix() * pose;
    }
  });
}

TEST(PromiseOfTakes, WithACroppedVideo) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const Eigen::Vector2d corner{dice.between(8, 200), dice.between(8, 120)};
    any_later(dice, videos).pixel_of = [corner](const Eigen::Vector2d& px) -> Eigen::Vector2d {
      return px - corner;
    };
  });
}

TEST(PromiseOfTakes, WithATurnedVideo) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const bool is_half_turn = dice.toss();
    any_later(dice, videos).pixel_of = [is_half_turn](const Eigen::Vector2d& px) {
      return is_half_turn ? Eigen::Vector2d(1919 - px.x(), 1079 - px.y())
                          : Eigen::Vector2d(1079 - px.y(), px.x());
    };
  });
}

TEST(PromiseOfTakes, WithDroppedFrames) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const int first = dice.whole(40, 200), dropped = dice.whole(1, 8);
    any_later(dice, videos).frame_of = [=](int row) { return row < first ? row : row + dropped; };
  });
}

TEST(PromiseOfTakes, WithUnequalRates) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const double ratio = std::array{2.0, 1.2, 0.5, 1.04, 1.01}.at(dice.whole(0, 4));
    any_later(dice, videos).frame_of = [=](int row) { return ratio * row; };
  });
}

TEST(PromiseOfTakes, WithExchangedAnimals) {
  try_takes(Input::flawed, 10, [](Dice& dice, std::vector<Video>& videos) {
    const int first = dice.toss() ? 0 : dice.whole(40, 200);
    any_later(dice, videos).first_exchanged_row = first;
  });
}

}  // namespace
}  // namespace recto::test
