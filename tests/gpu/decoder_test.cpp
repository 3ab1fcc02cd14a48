// recto's own JPEG decoder on a GPU, against libjpeg-turbo and against the CPU's verdicts.
#include <fmt/core.h>

#include <random>

#include "host/base/error.hpp"
#include "tests/gpu/jpeg_streams.hpp"
#include "tests/gpu/on_cuda.hpp"
#include "tests/host/io/image/fixtures.hpp"

namespace recto::test {
namespace {

class CudaDecoder : public OnCuda {
 protected:
  // None where it finds a flaw.
  std::vector<std::int16_t> coefficients_of(const std::filesystem::path& file) {
    const std::string bytes = read_file(file);
    const GpuBackend::Lease workspace = gpu->workspace();
    std::ranges::copy(bytes, workspace->file_room(bytes.size()).begin());
    auto coefficients = workspace->decode_coefficients(read_jpeg_header(File::open(file)).value());
    workspace->finish();
    return coefficients;
  }

  // Checks its pixels too, where it finds no flaw.
  std::optional<SyncEffort> decoded(const std::filesystem::path& file) {
    const GpuBackend::Lease workspace = gpu->workspace();
    const std::optional<DecodedJpeg> jpeg = decode_file(*workspace, file, GpuDecoder::kernels);
    if (!jpeg) return std::nullopt;
    const Image pixels = fetched(*workspace, workspace->pixels_of(*jpeg));
    // With a scratch folder, libjpeg reads the file alone.
    const Image expected = open_photo(file, {.scratch_folder = folder.path()})
                               ->read({0, 0, pixels.width(), pixels.height()});
    for (int y = 0; y < pixels.height(); ++y) {
      if (std::memcmp(pixels.view().row(y), expected.view().row(y), pixels.view().row_bytes()) == 0)
        continue;
      ADD_FAILURE() << "row " << y << " of " << file << " is not libjpeg's";
      break;
    }
    return jpeg->effort;
  }

  // It must also agree with the CPU's own walk, and accept nothing that libjpeg reads otherwise.
  bool accepts(const std::string& bytes) {
    const std::filesystem::path file = save(bytes);
    const std::vector<std::int16_t> found = coefficients_of(file);
    EXPECT_EQ(!found.empty(), has_flawless_scan(file));
    EXPECT_TRUE(found.empty() || found == libjpeg_coefficients(bytes));
    return !found.empty();
  }

  static std::size_t scan_of(const std::string& bytes) { return bytes.find("\xFF\xDA") + 14; }
};

TEST_F(CudaDecoder, GivesLibjpegsCoefficientsForRandomStreams) {
  for (unsigned seed = 1; seed <= 300; ++seed) {
    const std::string bytes = random_stream(seed);
    ASSERT_TRUE(coefficients_of(save(bytes)) == libjpeg_coefficients(bytes)) << "seed " << seed;
  }
}

TEST_F(CudaDecoder, GivesLibjpegsPixelsInEverySampling) {
  for (const ChromaStep chroma :
       {ChromaStep{1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 1}, {4, 2}, {1, 4}}) {
    for (const auto& [width, height] : {std::pair{331, 277}, {64, 48}, {4, 3}, {1, 1}}) {
      for (const int quality : {100, 30}) {
        const JpegKind kind{.chroma = chroma,
                            .restart_rows = quality == 30 ? 1 : 0,
                            .quality = quality,
                            .width = width,
                            .height = height};
        ASSERT_TRUE(decoded(save(jpeg_bytes(kind, scrambled(8)))))
            << chroma.x << chroma.y << " " << width;
      }
    }
  }
  EXPECT_TRUE(decoded(save(jpeg_bytes({.stored = JCS_GRAYSCALE}, scrambled(8)))));
}

TEST_F(CudaDecoder, SettlesADetailedPhotoInAFewRoundsAndAnyOtherTheSlowWay) {
  const SyncEffort detailed =
      decoded(save(jpeg_bytes({.quality = 80, .width = 900, .height = 700}, [](int x, int y,
                                                                               int c) {
        return smooth(x, y, c) / 2 + scrambled(5)(x, y, c);
      }))).value();
  EXPECT_GT(detailed.pieces, 512);
  EXPECT_LT(detailed.rounds, 30);
  EXPECT_EQ(detailed.slow_groups, 0);

  // With codes of one bit, nothing in the flat part tells a walk which block of a unit it is in.
  const auto flat_then_noise = [](int x, int y, int c) {
    return y > 3100 ? scrambled(8)(x, y, c) : 128;
  };
  const JpegKind kind{
      .chroma = {1, 1}, .quality = 30, .width = 4000, .height = 3200, .optimised = true};
  EXPECT_GT(decoded(save(jpeg_bytes(kind, flat_then_noise))).value().slow_groups, 0);
}

TEST_F(CudaDecoder, NeedsNoSlowWayWhereAllComponentsShareTheirCodes) {
  for (const int restart_rows : {0, 16}) {
    const JpegKind kind{.restart_rows = restart_rows,
                        .quality = 80,
                        .width = 1200,
                        .height = 900,
                        .shares_tables = true};
    const SyncEffort effort = decoded(save(jpeg_bytes(kind, scrambled(6)))).value();
    EXPECT_GT(effort.pieces, 5 * 256);
    EXPECT_EQ(effort.slow_groups, 0);
  }
}

TEST_F(CudaDecoder, LeavesToTheCpuWhatWouldKeepOneKernelForSeconds) {
  std::string padded = jpeg_bytes({}, scrambled(7));
  EXPECT_FALSE(decoded(save(padded.insert(padded.size() - 2, 1'300'000, '\0'))));
  EXPECT_TRUE(coefficients_of(folder / "a.jpg").empty());  // Past the host's search for zeros.
  EXPECT_TRUE(has_flawless_scan(folder / "a.jpg"));
}

TEST_F(CudaDecoder, FindsEachKindOfDamage) {
  const std::string plain = jpeg_bytes({}, scrambled(7)),
                    marked = jpeg_bytes({.restart_rows = 1}, scrambled(7));
  const std::size_t middle = plain.size() / 2, marker = marked.find("\xFF\xD1", scan_of(marked));
  const std::string ones("\xFF\0\xFF\0\xFF\0\xFF\0", 8);
  const std::pair<const char*, std::string> kinds[] = {
      {"a bad code", std::string(plain).replace(middle, 8, ones)},
      {"too few blocks", std::string(plain).erase(middle, 900)},
      {"too many blocks", std::string(plain).insert(middle, plain, middle - 900, 900)},
      {"an early end", plain.substr(0, middle) + "\xFF\xD9"},
      {"a last byte lost", std::string(plain).erase(plain.size() - 3, 1)},
      {"no end", plain.substr(0, plain.size() - 2)},
      {"half of an end", plain.substr(0, plain.size() - 1)},
      {"a tail of zeros",
       std::string(plain).replace(middle, plain.size() - 2 - middle, 4 * plain.size(), '\0')},
      {"a stray marker", std::string(plain).insert(middle, "\xFF\xD0")},
      {"a flag before a stuffed one",
       std::string(plain).insert(plain.find(ones.substr(0, 2), scan_of(plain)), "\xFF")},
      {"a wrong restart marker", std::string(marked).replace(marker, 2, "\xFF\xD2")},
      {"a missing restart marker", std::string(marked).erase(marker, 2)},
      {"an empty interval",
       std::string(marked).erase(marker + 2, marked.find("\xFF\xD2", marker) - marker - 2)},
      {"a marker too many", std::string(marked).insert(marked.size() - 2, "\xFF\xD4")}};
  for (const auto& [kind, bytes] : kinds) EXPECT_FALSE(accepts(bytes)) << kind;
  EXPECT_FALSE(decoded(save(plain.substr(0, scan_of(plain)))));
}

TEST_F(CudaDecoder, AcceptsWhatCamerasAddAroundTheData) {
  const std::string sound = jpeg_bytes({.restart_rows = 1}, scrambled(7));
  EXPECT_TRUE(accepts(sound + sound));  // As in an MPO file.
  EXPECT_TRUE(accepts(std::string(sound).insert(sound.size() - 2, 70'000, '\0')));
  EXPECT_TRUE(
      accepts(std::string(sound).insert(sound.find("\xFF\xD1", scan_of(sound)), "\xFF\xFF")));
}

TEST_F(CudaDecoder, JudgesRandomDamageAsTheCpuDoes) {
  std::mt19937 random(1);
  int refused = 0;
  for (unsigned trial = 0; trial < 600; ++trial) {
    SCOPED_TRACE(trial);
    const std::string sound = jpeg_bytes({.restart_rows = int(trial % 2),
                                          .quality = 60,
                                          .width = 40 + int(trial % 90),
                                          .height = 40,
                                          .optimised = trial % 4 > 1},
                                         scrambled(6));
    const std::size_t length = sound.size() - scan_of(sound) - 2;
    // A third of it lies in the last bytes, where the rules are finest.
    const std::size_t at = sound.size() - 3 - random() % (trial % 3 == 0 ? 6 : length);
    const char byte = std::array{char(random()), char(random()), '\0', '\xFF'}[random() % 4];
    const std::size_t erased = random() % 3;
    refused += accepts(std::string(sound).replace(at, erased, random() % 3, byte)) ? 0 : 1;
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(150), testing::Lt(550)));
}

TEST_F(CudaDecoder, LeavesOtherKindsToTheCpu) {
  for (const JpegKind& kind :
       {JpegKind{.progressive = true}, {.stored = JCS_RGB}, {.stored = JCS_YCCK}}) {
    EXPECT_FALSE(open_photo(save(jpeg_bytes(kind)))->info().suits_gpu);
    EXPECT_FALSE(decoded(folder / "a.jpg"));
  }
}

TEST_F(CudaDecoder, ConvertsAndAveragesAsTheCpusCodecDoes) {
  const std::filesystem::path file = save(jpeg_bytes({.chroma = {1, 1}}, scrambled(8)));
  const GpuBackend::Lease workspace = gpu->workspace();
  const DecodedJpeg jpeg = decode_file(*workspace, file, GpuDecoder::kernels).value();
  for (const ChromaStep step : {ChromaStep{2, 1}, {1, 2}, {2, 2}}) {
    const Image means = fetched(*workspace, workspace->averaged(jpeg.planes[2], step));
    EXPECT_EQ(largest_difference(means.view(),
                                 open_photo(file)->read_planes({.least_step = step})[2].view()),
              0);
  }

  const SampleAt sample = scrambled(8);
  const std::vector<ImageView> planes =
      workspace->planes_of(workspace->upload(paint({3, 1}, sample).view()), {});
  constexpr double jfif[3][4] = {
      {0.299, 0.587, 0.114, 0}, {-0.168736, -0.331264, 0.5, 128}, {0.5, -0.418688, -0.081312, 128}};
  for (int c = 0; c < 3; ++c) {
    const auto expected = [&, row = jfif[c]](int x, int y, int) {
      return int(std::lround(row[0] * sample(x, y, 0) + row[1] * sample(x, y, 1) +
                             row[2] * sample(x, y, 2) + row[3]));
    };
    EXPECT_LE(largest_difference(fetched(*workspace, planes[c]).view(), expected), 1);
  }
}

// It prints the figures of docs/performance.md.
class CudaRealPhotos : public CudaDecoder, public testing::WithParamInterface<const char*> {};

TEST_P(CudaRealPhotos, HaveLibjpegsCoefficients) {
  const std::filesystem::path set = shared_path("data") / GetParam();
  SKIP_WITHOUT(set);
  std::vector<unsigned> rounds;
  SyncEffort all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(set)) {
    const std::filesystem::path& file = entry.path();
    if (!entry.is_regular_file() || !read_file(file).starts_with("\xFF\xD8\xFF") ||
        !open_photo(file)->info().suits_gpu)
      continue;
    ASSERT_TRUE(coefficients_of(file) == libjpeg_coefficients(read_file(file))) << file;
    const GpuBackend::Lease workspace = gpu->workspace();
    // Pixels take the simulated device far longer, so only some are compared.
    const SyncEffort effort =
        rounds.size() % 16 == 0 ? decoded(file).value()
                                : decode_file(*workspace, file, GpuDecoder::kernels).value().effort;
    rounds.push_back(effort.rounds);
    all = {all.pieces + effort.pieces, all.walks + effort.walks, 0,
           all.slow_groups + effort.slow_groups};
  }
  ASSERT_FALSE(rounds.empty());
  std::ranges::sort(rounds);
  fmt::print("{}: {} photos; rounds {} to {}, median {}; {:.2f} walks a piece; {} slow groups\n",
             GetParam(), rounds.size(), rounds.front(), rounds.back(), rounds[rounds.size() / 2],
             double(all.walks) / all.pieces, all.slow_groups);
}

INSTANTIATE_TEST_SUITE_P(In, CudaRealPhotos,
                         testing::Values("photos/berlin-cathedral", "photos/calibration-sheet",
                                         "photos/constantine-arch", "photos/constantine-ring",
                                         "photos/control-files", "mocap/chessboard-photos",
                                         "mocap/mouse-charuco-4cam"),
                         [](const auto& set) {
                           std::string name = std::filesystem::path(set.param).filename();
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace recto::test
