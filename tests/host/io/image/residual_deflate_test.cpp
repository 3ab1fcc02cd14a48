#include "host/io/image/residual_deflate.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <bit>
#include <random>

namespace recto {
namespace {

// Returns the compressed size, after checking that zlib gets the bytes back.
std::size_t round_trip(const std::string& bytes, ResidualRows rows = {}) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  std::string stream(zlib_start);
  if (rows.row_bytes == 0) rows.row_bytes = bytes.size();
  deflate_residuals(bytes, rows, stream);
  stream += zlib_end(adler32(1, data, bytes.size()));

  std::string inflated(bytes.size(), '?');
  uLongf size = inflated.size();
  EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(inflated.data()), &size,
                       reinterpret_cast<const Bytef*>(stream.data()), stream.size()),
            Z_OK);
  EXPECT_TRUE(inflated == bytes);
  return stream.size();
}

TEST(DeflateResiduals, CodesZeroRunsOfEveryLength) {
  // Runs are whole groups of 32 and repeats are 258 long, so 129 groups give every remainder.
  for (int length = 0; length < 130 * 32; length += 31) {
    round_trip(std::string(length, '\0') + std::string(2000, 'a'));
  }
  EXPECT_LT(round_trip(std::string(1 << 20, '\0')), 2000);
}

TEST(DeflateResiduals, ComesNearTheEntropyOfNoise) {
  std::mt19937 random(1);
  std::string bytes(200'001, '\0');
  // Geometric, with an entropy of 2 bits: its Huffman tree is as deep as a tree can be.
  for (char& byte : bytes) byte = std::countr_zero(random() | 1U << 30) + 1;

  EXPECT_LT(round_trip(bytes), 1.05 * bytes.size() * 2 / 8);
}

TEST(DeflateResiduals, DoesNotExpandWhatItsSampleMisjudged) {
  std::mt19937 random(2);
  std::string bytes(200'000, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = at / 32 % 11 == 0 ? 1 : random();

  EXPECT_LT(round_trip(bytes), bytes.size() + 50);
}

// The channels of a pixel move together, as in a photo, and a tenth of the pixels are translucent.
std::string photo_residuals(const ResidualRows& rows, int count, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes;
  for (int row = 0; row < count; ++row) {
    const std::size_t end = bytes.size() + rows.row_bytes;
    bytes.append(rows.lead_bytes, 3);
    while (bytes.size() < end) {
      const int grey = std::popcount(random()) - 16;
      for (int c = 0; c < rows.pixel_bytes; ++c) {
        const bool is_off = random() % 10 == 0;
        bytes += char((c == 3 ? 0 : grey) + (is_off ? 1 : 0));
      }
    }
  }
  return bytes;
}

std::size_t size_by_zlib(const std::string& bytes) {
  std::string packed(compressBound(bytes.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return size;
}

TEST(DeflateResiduals, IsWithinATwentiethOfZlibWhereChannelsMoveTogether) {
  for (const ResidualRows& rows : {ResidualRows{3UL * 4096, 3}, ResidualRows{4UL * 4096, 4},
                                   ResidualRows{1 + 3UL * 3000, 3, 1}}) {
    const std::string bytes = photo_residuals(rows, 16, 3);
    EXPECT_LT(round_trip(bytes, rows), 1.05 * size_by_zlib(bytes)) << rows.row_bytes;
  }
}

TEST(DeflateResiduals, KeepsEveryByteOfRowsOfAnyShape) {
  for (const int pixel_bytes : {1, 2, 3, 4, 6, 8}) {
    for (const int width : {1, 2, 5, 85, 256, 257, 1000}) {
      for (const int lead : {0, 1}) {
        const ResidualRows rows{std::size_t(lead + width * pixel_bytes), pixel_bytes, lead};
        round_trip(photo_residuals(rows, 1 + width % 19, width), rows);
      }
    }
  }
}

TEST(DeflateResiduals, FollowsALongRepeatFromEveryDistanceThatDeflateAllows) {
  std::mt19937 random(4);
  for (const int pixels : {1, 2, 3, 43, 86, 171, 1000, 2400}) {
    std::string pattern(3UL * pixels, '\0'), bytes;
    for (char& byte : pattern) byte = char(random());
    while (bytes.size() < 200'000) bytes += pattern;
    EXPECT_LT(round_trip(bytes, {0, 3}), pattern.size() * 3 / 2 + bytes.size() / 40) << pixels;
  }
  // On both sides of the farthest, between runs that make the search worth its while.
  for (const std::size_t distance : {32766, 32769}) {
    std::string bytes(100'000, 1);
    for (std::size_t i = 40'000; i < 41'000; ++i) bytes[i] = bytes[i + distance] = char(random());
    EXPECT_EQ(round_trip(bytes, {0, 3}) < 2300, distance <= 32768);
  }
}

}  // namespace
}  // namespace recto
