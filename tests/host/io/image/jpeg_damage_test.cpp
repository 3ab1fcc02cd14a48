// Lost sectors and missing end markers, on every way in which a JPEG is decoded.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "host/io/image/other_codec.hpp"
#include "tests/host/io/image/fixtures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

using namespace std::string_literals;

// Shapes of every size, with grain: the statistics of a photo, more or less.
int rocky(int x, int y, int channel) {
  const double shapes = 50 * std::sin(x / 31.0 + 3 * std::sin(y / 17.0) + channel) +
                        40 * std::sin(x * y / 900.0) * std::cos(y / 5.0);
  return int(120 + shapes) + scrambled(4)(x, y, 0);
}

const std::string samsung_trailer = "\0\0\x01\x0A\x0E\0\0\0Image_UTC_Data1700000000000SEFH"s +
                                    std::string(400, '7') + "\x18\0\0\0SEFT"s;

class JpegDamage : public testing::Test {
 protected:
  static std::vector<JpegKind> kinds(int width, int height) {
    std::vector<JpegKind> all{{},
                              {.optimised = true},
                              {.stored = JCS_GRAYSCALE, .quality = 60, .optimised = true},
                              {.chroma = {1, 1}, .restart_rows = 4, .optimised = true},
                              {.progressive = true},
                              {.chroma = {1, 1}, .progressive = true, .restart_rows = 8}};
    for (JpegKind& kind : all) kind.width = width, kind.height = height;
    return all;
  }

  // On how many of the five ways the file is read.
  int ways_read(const std::string& bytes) {
    const auto file = folder.write("a.jpg", bytes);
    const auto is_read = [&](const ReadOptions& options, const auto& read) {
      try {
        read(*open_photo(file, options));
        return 1;
      } catch (const Error&) {
        return 0;
      }
    };
    const auto corner = [](PhotoReader& photo) { photo.read({0, 0, 1, 1}); };
    const auto planes = [](PhotoReader& photo) {
      photo.info().chroma ? void(photo.read_planes()) : void(photo.read_reduced(2));
    };
    return is_read({}, corner) + is_read({.has_idle_cores = true}, corner) +
           is_read({.scratch_folder = folder.path()}, corner) + is_read({}, planes) +
           is_read({}, [](PhotoReader& photo) { photo.read_reduced(8); });
  }

  Image pixels(const std::string& bytes) { return read_whole(folder.write("a.jpg", bytes)); }

  TempFolder folder;
};

TEST_F(JpegDamage, ALostSectorIsFoundWhereverItLies) {
  for (const JpegKind& kind : kinds(400, 304)) {
    const std::string sound = jpeg_bytes(kind, rocky);
    const std::size_t step = sound.size() / 12;
    for (std::size_t at = 1024; at + 16 < sound.size(); at += step) {
      for (const auto& [size, byte] : {std::pair(512, '\0'), {4096, '\0'}, {512, '\xFF'}}) {
        std::string bytes = std::string(sound).replace(at, size, size, byte);
        bytes.resize(sound.size());

        ASSERT_EQ(ways_read(bytes), 0) << kind.progressive << " at " << at << " of " << size;
      }
    }
  }
}

TEST_F(JpegDamage, ZerosAreFoundThoughTheyGiveTheRightCountOfBlocks) {
  const std::string bytes = jpeg_of_zeros();

  EXPECT_EQ(ways_read(bytes), 0);
  EXPECT_THAT(error_of([&] { return pixels(bytes); }), testing::HasSubstr("zeros stand in place"));
}

// That scan holds one plain bit for each block, so zeros always give the right count.
TEST_F(JpegDamage, ZerosAreFoundAmongTheLastBitsOfTheDcCoefficients) {
  const std::string sound = jpeg_bytes({.progressive = true, .width = 800, .height = 608}, rocky);
  const std::size_t scan = sound.find("\0\0\x10"s, sound.rfind("\xFF\xDA\0\x0C"s)) + 3;
  std::string bytes = sound;
  const auto first = bytes.begin() + int(scan) + 100;
  const auto stuffed = std::count(first, first + 512, '\xFF');
  ASSERT_NE(first[511], '\xFF');

  EXPECT_EQ(ways_read(bytes.replace(scan + 100, 512, 512 - stuffed, '\0')), 0);
}

TEST_F(JpegDamage, BlankAndEvenPicturesAreSound) {
  const std::vector<SampleAt> pictures{
      [](int, int, int) { return 255; },
      [](int, int, int) { return 0; },
      [](int x, int y, int c) { return y < 500 ? 200 + 20 * c : rocky(x, y, c); },
      [](int x, int y, int c) { return y > 100 ? 255 : rocky(x, y, c); },
      [](int x, int y, int) { return std::hypot(x - 500, y - 300) < 90 ? 255 : 0; },
      [](int x, int, int) { return 255 - x / 4; },
      [](int, int y, int c) { return y / 3 + 20 * c; },
      [](int x, int y, int) { return (x + y) / 7; }};
  for (const JpegKind& kind : kinds(1000, 600)) {
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      EXPECT_EQ(ways_read(jpeg_bytes(kind, pictures[i])), 5) << kind.progressive << " " << i;
    }
  }
}

TEST_F(JpegDamage, AWholePictureNeedsNoEndMarker) {
  std::mt19937 random(1);
  std::string noise(3000, '\0');
  std::ranges::generate(noise, random);
  for (const JpegKind& kind : kinds(203, 151)) {
    const std::string sound = jpeg_bytes(kind, rocky), bare = sound.substr(0, sound.size() - 2);
    const Image by_libjpeg = pixels(sound);
    for (const std::string& rest : {""s, "\xFF"s, std::string(700, '\0'), samsung_trailer,
                                    "\0\0\0\030ftypmp42"s + noise, noise, sound}) {
      ASSERT_EQ(ways_read(bare + rest), 5) << kind.progressive << " " << rest.size();
      EXPECT_EQ(largest_difference(pixels(bare + rest).view(), by_libjpeg.view()), 0);
    }
  }
}

// Its units are single blocks, but libjpeg still fetches two rows of them at a time.
TEST_F(JpegDamage, GreyWithSamplingFactorsNeedsNoEndMarkerEither) {
  for (const bool progressive : {false, true}) {
    std::string sound =
        jpeg_bytes({.stored = JCS_GRAYSCALE, .progressive = progressive, .height = 69}, rocky);
    sound[sound.find(progressive ? "\xFF\xC2" : "\xFF\xC0") + 11] = 0x22;

    const Image bare = pixels(sound.substr(0, sound.size() - 2));

    EXPECT_EQ(largest_difference(bare.view(), pixels(sound).view()), 0) << progressive;
  }
}

TEST_F(JpegDamage, ATrailerDoesNotStandInForLostBlocks) {
  for (const JpegKind& kind : kinds(203, 151)) {
    const std::string sound = jpeg_bytes(kind, rocky);
    for (std::size_t lost = 40; lost < 300; lost += 26) {
      for (const std::string& rest : {""s, std::string(5000, '\0'), samsung_trailer, sound}) {
        ASSERT_EQ(ways_read(sound.substr(0, sound.size() - lost) + rest), 0)
            << kind.progressive << " " << lost << " " << rest.size();
      }
    }
  }
}

TEST_F(JpegDamage, AProgressivePictureNeedsAllItsScans) {
  const std::string sound = jpeg_bytes({.progressive = true}, rocky);
  const std::string all_but_last = sound.substr(0, sound.rfind("\xFF\xC4"));

  for (const std::string& rest : {""s, "\xFF\xD9"s, samsung_trailer}) {
    EXPECT_THAT(error_of([&] { return pixels(all_but_last + rest); }),
                testing::HasSubstr("truncated"));
  }
}

TEST_F(JpegDamage, OnlyZerosInTheScanKeepAFileFromTheGpu) {
  const auto is_kept = [&](const std::string& bytes) {
    return has_suspect_zeros(read_jpeg_header(File::open(folder.write("a.jpg", bytes))).value(),
                             {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
  };
  const std::string sound = jpeg_bytes({.restart_rows = 1}, rocky);
  const auto white = [](int, int, int) { return 255; };

  EXPECT_TRUE(is_kept(std::string(sound).replace(2000, 512, 512, '\0')));
  EXPECT_FALSE(is_kept(sound + std::string(4096, '\0')));
  EXPECT_FALSE(is_kept(jpeg_bytes({.width = 800, .height = 600, .optimised = true}, white)));
}

TEST_F(JpegDamage, ASizeThatTheFileCannotHoldIsRefusedWithTheHeader) {
  std::string bytes = jpeg_bytes({.progressive = true});
  bytes.replace(bytes.find("\xFF\xC2") + 5, 4, "\x75\x30\x75\x30");

  EXPECT_THAT(error_of([&] { return open_photo(folder.write("a.jpg", bytes)); }),
              testing::HasSubstr("cannot hold the 30000 x 30000 pixels"));
}

}  // namespace
}  // namespace recto::test
