#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/shared/texel_batch.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

using Triple = std::array<float, 3>;
using TexelKernels = OnEveryBackend;

// A camera at the origin that looks along +Z, 200 x 200 pixels with a focal length of 100.
TexelBatch pinhole() {
  return {.camera = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                     {.fx = 100, .fy = 100, .cx = 100, .cy = 100},
                     200,
                     200},
          .texel_size = 0.05F,
          .least_squareness = 0.1F};
}

// What the kernel says of one texel, which fills a whole group.
std::vector<float> sight_of(Backend& backend, TexelBatch batch, Triple position,
                            Triple across = {0.05F, 0, 0}, Triple down = {0, 0.05F, 0},
                            const DeviceImage& depth_map = {}) {
  std::vector<float> texels, sights(std::size_t{SightPlane::count} * texel_group), first;
  for (const Triple& vector : {position, across, down}) {
    for (const float value : vector) texels.insert(texels.end(), texel_group, value);
  }
  batch.count = texel_group;
  batch.texels = texels.data();
  batch.sights = sights.data();
  backend.look_up(batch, depth_map, {});
  for (std::size_t i = 0; i < sights.size(); i += texel_group) first.push_back(sights[i]);
  return first;
}

TEST_P(TexelKernels, ProjectsThroughTheLens) {
  TexelBatch batch = pinhole();
  batch.camera.lens.k1 = -0.1F;

  const auto sight = sight_of(backend(), batch, {1.5F, -2, 5});

  const double factor = 1 - 0.1 * (0.3 * 0.3 + 0.4 * 0.4);
  EXPECT_NEAR(sight[SightPlane::x], 100 + 30 * factor, 1e-3);
  EXPECT_NEAR(sight[SightPlane::y], 100 - 40 * factor, 1e-3);
}

TEST_P(TexelKernels, RatesAViewByItsResolutionAngleAndSide) {
  const auto square = sight_of(backend(), pinhole(), {0, 0, 5});
  const auto far = sight_of(backend(), pinhole(), {0, 0, 10});
  // Turned by 60 degrees, and with steps that are neither square nor of one length.
  const float sine = std::numbers::sqrt3_v<float> / 2;
  const auto turned = sight_of(backend(), pinhole(), {0, 0, 5}, {0.05F, 0, 0.1F * sine},
                               {0.01F, 0.03F, 0.02F * sine});
  const auto behind = sight_of(backend(), pinhole(), {0, 0, 5}, {-0.05F, 0, 0});

  EXPECT_NEAR(square[SightPlane::quality], 1, 1e-3);
  EXPECT_NEAR(square[SightPlane::resolution], 0.05, 1e-5);
  EXPECT_NEAR(far[SightPlane::quality], 0.5, 1e-3);
  EXPECT_NEAR(turned[SightPlane::quality], std::pow(0.5, 1.5), 1e-3);
  EXPECT_NEAR(turned[SightPlane::resolution], 0.1, 1e-4);
  EXPECT_NEAR(behind[SightPlane::quality], -1, 1e-3);
}

TEST_P(TexelKernels, SeesNothingBehindBesideOrEdgeOn) {
  EXPECT_EQ(sight_of(backend(), pinhole(), {0, 0, -5})[SightPlane::quality], 0);
  EXPECT_EQ(sight_of(backend(), pinhole(), {6, 0, 5})[SightPlane::quality], 0);
  EXPECT_EQ(sight_of(backend(), pinhole(), {0, 0, 5}, {0, 0, 0.05F})[SightPlane::quality], 0);
  EXPECT_EQ(sight_of(backend(), pinhole(), {0, 0, 5}, {0, 0, 0})[SightPlane::quality], 0);
}

TEST_P(TexelKernels, HidesWhatIsBehindAPanelButNotAnObliqueWallItself) {
  // The wall z = 5 + 3x, and a panel at z = 2 that covers the columns before 80.
  std::vector<float> map;
  for (int i = 0; i < 200 * 200; ++i) {
    map.push_back(i % 200 < 80 ? 0.5F : (1 - 3 * float(i % 200 - 100) / 100) / 5);
  }
  TexelBatch batch = pinhole();
  batch.depth = {.window = {0, 0, 200, 200},
                 .map_from_local = {100, 0, 100, 0, 0, 100, 100, 0, 0, 0, 0, 1, 0, 0, 1, 0},
                 .pixel_per_w = 0.01F};
  const DeviceImage depth_map{
      {reinterpret_cast<const std::uint8_t*>(map.data()), 200, 200, 800, {sizeof(float), 1}}};
  const auto at_column = [&](float column) {
    const float u = (column - 100) / 100, z = 5 / (1 - 3 * u);
    return sight_of(backend(), batch, {u * z, 0, z}, {0.01F, 0, 0.03F}, {0, 0.03F, 0}, depth_map);
  };

  EXPECT_EQ(at_column(70)[SightPlane::quality], 0);
  EXPECT_EQ(at_column(79.6F)[SightPlane::quality], 0);
  EXPECT_GT(at_column(81.5F)[SightPlane::quality], 0);
  EXPECT_EQ(at_column(81.5F)[SightPlane::clear], 0);
  EXPECT_GT(at_column(104.4F)[SightPlane::quality], 0);
  EXPECT_EQ(at_column(104.4F)[SightPlane::clear], 1);
}

std::vector<float> colour_at(Backend& backend, const Picture& photo, float x, float footprint) {
  std::vector<float> sights, colours(std::size_t{colour_planes} * texel_group), first;
  for (const float value : {x, 20.0F, footprint, footprint, 0.0F, 1.0F}) {
    sights.insert(sights.end(), texel_group, value);
  }
  backend.look_up({.photo = {{}, 0, 0, photo.width(), photo.height()},
                   .count = texel_group,
                   .sights = sights.data(),
                   .colours = colours.data()},
                  {}, {photo.view()});
  for (std::size_t i = 0; i < colours.size(); i += texel_group) first.push_back(colours[i]);
  return first;
}

TEST_P(TexelKernels, SamplesEveryPixelFormat) {
  for (int i = 0; i < 8; ++i) {
    const PixelFormat format{1 + i % 4, 1 + i / 4};
    const Picture ramp(51, 40, format, [&](int x, int, int channel) {
      return format.max_value() * (channel < format.colours() ? x / 51.0 : 1);
    });

    EXPECT_NEAR(colour_at(backend(), ramp, 20.4F, 1)[2], 0.4, 1e-4);
    EXPECT_NEAR(colour_at(backend(), ramp, 20.4F, 3)[1], 0.4, 5e-4);
  }
}

TEST_P(TexelKernels, ProjectsAndSamplesAKeptPhotoInOneCall) {
  const Picture ramp(200, 200, {1, 1}, [](int x, int, int) { return x; });
  // Texel i lands on column 100 + 2 i. Every third is behind the camera.
  constexpr std::size_t count = std::size_t{3} * texel_group;
  std::vector<float> texels(TexelPlane::count * count), sights(SightPlane::count * count),
      colours(colour_planes * count);
  for (std::size_t i = 0; i < count; ++i) {
    texels[TexelPlane::position * count + i] = 0.1F * float(i);
    texels[(TexelPlane::position + 2) * count + i] = i % 3 == 1 ? -5 : 5;
    texels[TexelPlane::across * count + i] = texels[(TexelPlane::down + 1) * count + i] = 0.05F;
  }
  TexelBatch batch = pinhole();
  batch.photo = {{}, 0, 0, 200, 200};
  batch.count = count;
  batch.texels = texels.data();
  batch.sights = sights.data();
  batch.colours = colours.data();

  backend().look_up(batch, {}, backend().keep(ramp.view()));

  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_EQ(sights[SightPlane::quality * count + i] == 0, i % 3 == 1) << i;
    if (i % 3 == 1) continue;
    EXPECT_NEAR(255 * colours[i], 100 + 2 * i, 0.01) << i;
  }
}

TEST_P(TexelKernels, LetsNoMaskedColourIntoAWideFilter) {
  const Picture masked(60, 40, {2, 1}, [](int x, int, int channel) {
    return x < 30 ? (channel == 0 ? 255 : 0) : (channel == 0 ? 51 : 255);
  });

  const auto beside = colour_at(backend(), masked, 31, 4);

  EXPECT_NEAR(beside[0], 0.2, 1e-4);
  EXPECT_EQ(beside[3], 1);
  EXPECT_EQ(colour_at(backend(), masked, 28, 4)[3], 0);
}

RUN_ON_EVERY_BACKEND(TexelKernels);

}  // namespace
}  // namespace recto::test
