// Of two photos of a wall, the nearer one is chosen unless it is spoilt.
#include "host/io/image/image_writer.hpp"
#include "tests/pipeline/models/wall_site.hpp"

namespace recto::test {
namespace {

class PhotoChoice : public WallSite {
 protected:
  using Spoil = std::function<Rgb(const ImageView& sound, int x, int y)>;

  static Rgb colour_at(const ImageView& image, int x, int y) {
    const std::uint8_t* pixel =
        image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1));
    return {float(pixel[0]), float(pixel[1]), float(pixel[2])};
  }

  static Spoil smeared(int reach_x, int reach_y) {
    return [=](const ImageView& sound, int x, int y) -> Rgb {
      Rgb sum = Rgb::Zero();
      for (int down = -reach_y; down <= reach_y; ++down) {
        for (int right = -reach_x; right <= reach_x; ++right)
          sum += colour_at(sound, x + right, y + down);
      }
      return sum / float((2 * reach_x + 1) * (2 * reach_y + 1));
    };
  }

  static Spoil exposed(float factor, float noise = 0) {
    return [=](const ImageView& sound, int x, int y) -> Rgb {
      return colour_at(sound, x, y) * factor + noise * cell_noise(x, y, 9);
    };
  }

  void take_both(const Panel& surface) {
    for (const Shot& shot : shots_) {
      take(shot, {surface});
      sound_.push_back(photograph(shot, scenery_of({surface})));
    }
  }

  // Of the mosaic, once one of the photos has been spoilt.
  double share_of(int photo, const Spoil& spoil) {
    const ImageView sound = std::as_const(sound_[photo]).view();
    const Image spoilt = paint(sound.width, sound.height, 1,
                               [&](double x, double y) { return spoil(sound, int(x), int(y)); });
    write_image(folder / "photos" / shots_[photo].name, spoilt.view(), {ImageFormat::png});
    EXPECT_TRUE(succeeds(std::string(cameras) + control + mosaic + "margin = 0\n"));
    const Json sources = item("wall")["sources"];
    return sources[photo]["share"].get<double>();
  }

  static constexpr int nearer = 0, further = 1;

 private:
  std::array<Shot, 2> shots_{shot_from("a.png", {3, -5.6, 1.5}),
                             shot_from("b.png", {3.6, -6.8, 1.5})};
  std::vector<Image> sound_;
};

TEST_F(PhotoChoice, ABlurredShakenClippedOrDarkPhotoLosesToASoundOne) {
  take_both(wall());

  EXPECT_GT(share_of(nearer, exposed(0.7F)), 0.99);
  EXPECT_LT(share_of(nearer, smeared(2, 2)), 0.01);
  EXPECT_LT(share_of(nearer, smeared(5, 0)), 0.01);
  EXPECT_LT(share_of(nearer, exposed(1.75F)), 0.05);  // The darkest stones are not clipped.
  EXPECT_LT(share_of(nearer, exposed(0.12F)), 0.01);
}

TEST_F(PhotoChoice, NoiseOnABlankWallIsNotSharpness) {
  take_both(upright({-2, 8, 0, 4}, 0, [](double, double) { return Rgb(160, 150, 135); }));

  EXPECT_LT(share_of(further, exposed(1, 10)), 0.01);
}

}  // namespace
}  // namespace recto::test
