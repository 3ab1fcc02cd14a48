// Our Huffman decoder against libjpeg's, which reads the file wherever a scratch folder is given.
#include <gmock/gmock.h>

#include <random>

#include "host/base/error.hpp"
#include "tests/host/io/image/fixtures.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

class OwnHuffman : public testing::Test {
 protected:
  // Nothing where the file is refused.
  static std::optional<Image> whole(const std::unique_ptr<PhotoReader>& reader) {
    try {
      return reader->read({0, 0, reader->info().width, reader->info().height});
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::optional<Image> by_libjpeg() {
    return whole(open_photo(file, {.scratch_folder = folder.path()}));
  }
  std::optional<Image> by_us_alone() {
    return has_flawless_scan(file) ? whole(open_photo(file, {.may_hold_file = true}))
                                   : std::nullopt;
  }

  static bool agree(const std::optional<Image>& a, const std::optional<Image>& b) {
    return a && b ? largest_difference(a->view(), b->view()) == 0 : !a && !b;
  }

  void save(const std::string& bytes) { file = folder.write("a.jpg", bytes); }

  TempFolder folder;
  std::filesystem::path file;
};

TEST_F(OwnHuffman, GivesLibjpegsPixelsForEveryKindOfTable) {
  for (const ChromaStep chroma : {ChromaStep{1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 1}}) {
    for (int variant = 0; variant < 8; ++variant) {
      // Noise at quality 100 fills blocks to their end; quality 30 leaves long runs of zeros.
      save(jpeg_bytes({.chroma = chroma,
                       .restart_rows = variant % 2,
                       .quality = variant / 2 % 2 == 0 ? 100 : 30,
                       .height = 333,
                       .optimised = variant >= 4},
                      scrambled(8)));
      const std::optional<Image> ours = by_us_alone();

      EXPECT_TRUE(ours && agree(ours, by_libjpeg())) << chroma.x << chroma.y << " " << variant;
    }
  }
}

// Guesses fail where it is flat, and stretches outgrow their room where its detail ends.
TEST_F(OwnHuffman, GivesLibjpegsPixelsWhereTheDetailChanges) {
  const SampleAt noise = scrambled(8);
  const SampleAt patchy = [&](int x, int y, int c) {
    const int kind = (x / 300 + y / 170 * 5) % 4;
    if (y > 600 && y < 800) return 255;
    return kind == 0 ? 40 : kind == 1 ? smooth(x, y, c) : noise(x, y, c) >> (kind == 2 ? 0 : 5);
  };
  for (const ChromaStep chroma : {ChromaStep{1, 1}, {2, 2}, {4, 2}}) {
    // Segments of a row are walked side by side, and those of 20 rows in stretches.
    for (const int restart_rows : {0, 1, 20}) {
      save(jpeg_bytes({.chroma = chroma,
                       .restart_rows = restart_rows,
                       .width = 1003,
                       .height = 1101,
                       .optimised = chroma.x == 2},
                      patchy));
      const std::optional<Image> theirs = by_libjpeg();
      ASSERT_TRUE(theirs && agree(by_us_alone(), theirs)) << chroma.x << " " << restart_rows;
      for (const bool has_idle_cores : {false, true}) {
        const auto reader = open_photo(file, {.has_idle_cores = has_idle_cores});
        for (const Rect part : {Rect{0, 333, 1003, 222}, Rect{40, 100, 500, 1001}}) {
          EXPECT_EQ(largest_difference(reader->read(part).view(), theirs->view().crop(part)), 0)
              << chroma.x << " " << restart_rows << " " << has_idle_cores;
        }
      }
    }
  }
}

TEST_F(OwnHuffman, SharesAFileWithoutRestartMarkersBetweenCores) {
  const std::string bytes = jpeg_bytes({.width = 1203, .height = 1301}, scrambled(8));
  ASSERT_GT(bytes.size(), 1'500'000);  // Enough stretches for several bands.
  const auto in_parallel = [&] { return whole(open_photo(file, {.has_idle_cores = true})); };

  save(bytes);
  const std::optional<Image> ours = in_parallel();
  EXPECT_TRUE(ours && agree(ours, by_libjpeg()));
  save(std::string(bytes).erase(bytes.size() / 2, 2048));
  EXPECT_FALSE(in_parallel());
}

TEST_F(OwnHuffman, NeverAcceptsDamageThatLibjpegRefuses) {
  std::mt19937 random(1);
  int refused = 0;
  for (const int restart_rows : {0, 1}) {
    const std::string sound = jpeg_bytes({.restart_rows = restart_rows}, scrambled(6));
    const std::size_t data = sound.find("\xFF\xDA") + 14;
    for (int trial = 0; trial < 200; ++trial) {
      const std::size_t at = data + random() % (sound.size() - data - 2);
      save(std::string(sound).replace(at, random() % 3, random() % 3, char(random())));
      const std::optional<Image> theirs = by_libjpeg();

      ASSERT_TRUE(agree(whole(open_photo(file)), theirs)) << restart_rows << " " << trial;
      refused += theirs ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 20);
}

TEST_F(OwnHuffman, GivesSomeRowsOfThePlanesWithTheirChromaAveraged) {
  save(jpeg_bytes({.chroma = {1, 1}}, scrambled(8)));
  const std::array<Image, 3> stored = open_photo(file)->read_planes();

  const std::array<Image, 3> part = open_photo(file)->read_planes({22, picture_height, {2, 2}});

  const Rect rows{0, 22, picture_width, picture_height - 22};
  EXPECT_EQ(largest_difference(part[0].view(), stored[0].view().crop(rows)), 0);
  const auto mean_of_four = [&](int x, int y, int) {
    int sum = 2;
    for (int i = 0; i < 4; ++i) {
      sum += *stored[2].view().at(std::min(2 * x + i % 2, picture_width - 1),
                                  std::min(rows.y + 2 * y + i / 2, picture_height - 1));
    }
    return sum / 4;
  };
  EXPECT_LE(largest_difference(part[2].view(), mean_of_four), 1);
}

TEST_F(OwnHuffman, LeavesAProgressivePhotoToLibjpeg) {
  save(jpeg_bytes({.progressive = true}));

  EXPECT_FALSE(by_us_alone());
  EXPECT_TRUE(whole(open_photo(file)));
}

}  // namespace
}  // namespace recto::test
