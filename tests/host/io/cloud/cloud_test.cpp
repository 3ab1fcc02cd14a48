#include <fmt/core.h>
#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <bit>

#include "examples/scans/cloud_writers.hpp"
#include "host/base/file.hpp"
#include "host/io/cloud/cloud_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto {
namespace {

using testing::HasSubstr;
using Points = std::vector<Eigen::Vector3d>;

Points points_of(const std::filesystem::path& file) {
  Points all;
  read_cloud(file, [&](std::span<const Eigen::Vector3d> points) -> Delivery {
    return [&, some = Points(points.begin(), points.end())] {
      all.insert(all.end(), some.begin(), some.end());
    };
  });
  return all;
}

Points points_in(std::string_view content) {
  return points_of(test::TempFolder().write("scan", content));
}

std::string refusal_of(std::string_view content) {
  return test::error_of([&] { return points_in(content); });
}

double farthest_apart(const Points& some, const Points& others) {
  if (some.size() != others.size()) return INFINITY;
  double most = 0;
  for (std::size_t i = 0; i < some.size(); ++i) most = std::max(most, (some[i] - others[i]).norm());
  return most;
}

TEST(Cloud, KeepsOrderAndMapCoordinatesOverManyPiecesAndNoticesALostEnd) {
  const test::TempFolder folder;
  Points truth;
  for (int i = 0; i < 35'000; ++i) truth.emplace_back(5e5 + i * 1e-4, 5.4e6 - i * 2e-4, i % 7);
  for (const char* name : {"a.ply", "a.las", "a.e57", "a.pts"}) {
    write_cloud(folder / name, truth.size(), [&](std::uint64_t i) { return truth[i]; });
    EXPECT_LT(farthest_apart(points_of(folder / name), truth), 1e-8) << name;
    const std::string bytes = read_file(folder / name);
    EXPECT_THAT(refusal_of(bytes.substr(0, bytes.size() - 2048)), HasSubstr("cut short")) << name;
  }
}

TEST(TextCloud, ReadsWhatProgramsAndPeopleWrite) {
  for (const char* text : {
           "1.5 2.25 -3\n4 5 6.125\n7 8 9",
           "\xEF\xBB\xBF"
           "1.5,2.25,-3,255\r\n4,5,6.125,0\r\n\r\n7,8,9,0\r\n",
           "//X Y Z R G B\n3\n1.5 2.25 -3 1 2 3\n4 5 6.125 1 2 3\n7 8 9 1 2 3\n",
           "1,5;2,25;-3\n4;5;6,125\n7;8;9\n",
           "1,5 2,25 -3\n4 5 6,125\n7 8 9\n",
           "West front\nid\tZ "
           "[m]\tEasting\tNorthing\n7\t-3\t1.5\t2.25\n3\t6.125\t4\t5\n1\t9\t7\t8\n",
           "West front, station 1\n# unified\nP1 1.5 2.25 -3\nP2 4 5 6.125\nP9 7 8 9\n",
           "1 1.5 2.25 -3\n2 4 5 6.125\n3 7 8 9\n",
           "2\n1.5 2.25 -3 -512 1 2 3\n4 5 6.125 -9 1 2 3\n1\n7 8 9 -100\n",
       }) {
    EXPECT_EQ(points_in(text), (Points{{1.5, 2.25, -3}, {4, 5, 6.125}, {7, 8, 9}})) << text;
  }
}

TEST(TextCloud, NamesTheLineOfAFault) {
  EXPECT_THAT(refusal_of("1 2 3\n4 nan 6\n"), HasSubstr("scan:2: this point has a coordinate"));
  EXPECT_THAT(refusal_of("1 2 3\n4 5 six\n"), HasSubstr("scan:2: column 3 is \"six\""));
  EXPECT_THAT(refusal_of("1 2 3 9\n4 5 6 9\n7 8 9\n"), HasSubstr("scan:3: this line has 3 of"));
  EXPECT_THAT(refusal_of("1\n1 2 3\n3\n4 5 6\n"),
              HasSubstr("scan:3: this line announces 3 points, but 1"));
  EXPECT_THAT(refusal_of("Dear all,\nthe scan follows.\n"), HasSubstr("not a point cloud"));
}

TEST(PlyCloud, TakesAnyOrderOfPropertiesAndLeavesTheFaces) {
  const std::string header =
      " 1.0\nelement camera 1\nproperty uchar id\nelement vertex 2\nproperty short z\n"
      "property uchar red\nproperty float x\nproperty int y\nelement face 1\n"
      "property list uchar uchar vertex_indices\nend_header\n";
  const Points truth{{1.5, 258, -2}, {-2, -1, 3}};
  EXPECT_EQ(points_in("ply\nformat ascii" + header + "9\n-2 0 1.5 258\n\n3 0 -2 -1\n3 0 1 0\n"),
            truth);
  const std::string big(
      "\x09\xFF\xFE\0\x3F\xC0\0\0\0\0\1\2\0\3\0\xC0\0\0\0\xFF\xFF\xFF\xFF\3\0\1\0", 27);
  EXPECT_EQ(points_in("ply\nformat binary_big_endian" + header + big), truth);
  EXPECT_THAT(refusal_of("ply\nformat ascii" + header + "9\n-2 0 1.5 258\n3 0 nan -1\n"),
              HasSubstr("scan:15: this vertex has a coordinate"));
  EXPECT_THAT(refusal_of("ply\nformat ascii" + header + "9\n-2 0 1.5 258\n"),
              HasSubstr("ends after 1 of its 2 vertices"));
}

TEST(PlyCloud, ReadsVerticesThatHaveLists) {
  EXPECT_EQ(points_in("ply\nformat ascii 1.0\nelement vertex 2\nproperty list uchar int views\n"
                      "property float x\nproperty float y\nproperty float z\nend_header\n"
                      "2 7 8 1 2 3\n0 4 5 6\n"),
            (Points{{1, 2, 3}, {4, 5, 6}}));
}

// As data/make.py wrote them, without the noise and the withheld point.
Points laspy_points(int count) {
  Points points;
  for (int i = 0; i < count; ++i) {
    if (i < 3 || i > 5) points.emplace_back(5e5 + 1e-3 * i, 5.4e6 - 4e-3 * i, 300 + i % 4 * 5e-4);
  }
  return points;
}

const std::filesystem::path laspy_folder = "tests/host/io/cloud/data";

TEST(LasCloud, AgreesWithLaspy) {
  for (const char* name : {"format-1.las", "format-5.las", "format-10.las"}) {
    const Points points = points_of(test::source_path(laspy_folder / name));
    EXPECT_LT(farthest_apart(points, laspy_points(12)), 1e-8) << name;
  }
}

TEST(LazCloud, AgreesWithLazrsAndNoticesDamage) {
  for (const char* name : {"format-3.laz", "format-7.laz"}) {
    const std::string bytes = read_file(test::source_path(laspy_folder / name));
    EXPECT_THAT(refusal_of(bytes.substr(0, bytes.size() * 3 / 4)), HasSubstr("cut short")) << name;
    const std::string refusal =
        refusal_of(std::string(bytes).replace(bytes.size() / 3, 512, 512, '\0'));
    if (refusal.find("needs LASzip") != refusal.npos && std::getenv("CI") == nullptr)
      GTEST_SKIP() << refusal;
    EXPECT_THAT(refusal, HasSubstr("LASzip failed")) << name;
    EXPECT_LT(farthest_apart(points_in(bytes), laspy_points(210'000)), 1e-8) << name;
  }
}

TEST(E57Cloud, AppliesPosesAndSphericalCoordinatesAndLeavesOutInvalidPoints) {
  // A quarter turn about Z takes X to Y.
  const std::string pose = fmt::format(
      R"(<pose type="Structure"><rotation type="Structure"><w type="Float">{0}</w><x type="Float"/>
<y type="Float"/><z type="Float">{0}</z></rotation><translation type="Structure">
<x type="Float">100</x><y type="Float">200</y><z type="Float"/></translation></pose>)",
      std::sqrt(0.5));
  const E57Content packed{
      3,
      R"(<flags type="Structure"><a type="Integer" minimum="0" maximum="7"/><b type="Float"/></flags>
<cartesianZ type="Integer" minimum="5" maximum="5"/>
<cartesianX type="ScaledInteger" minimum="-1000" maximum="1000" scale="0.5" offset="1"/>
<cartesianY type="Integer" minimum="-1152921504606846976" maximum="1152921504606846975"/>
<cartesianInvalidState type="Integer" minimum="0" maximum="2"/>)",
      pose,
      {3, 64, 0, 11, 61, 2},
      [](std::uint64_t i, std::span<std::uint64_t> values) {
        values[3] = 998 + 2 * i, values[4] = (std::uint64_t(1) << 60) + i, values[5] = i % 2;
      }};
  const E57Content spherical{
      2,
      R"(<sphericalRange type="Float" precision="single"/><sphericalAzimuth type="Float"/>
<sphericalElevation type="Float"/><sphericalInvalidState type="Integer" minimum="0" maximum="2"/>)",
      "",
      {32, 64, 64, 2},
      [](std::uint64_t i, std::span<std::uint64_t> values) {
        values[0] = std::bit_cast<std::uint32_t>(i == 0 ? NAN : 13.0F);
        values[1] = std::bit_cast<std::uint64_t>(std::atan2(4, 3));
        values[2] = std::bit_cast<std::uint64_t>(std::atan2(12, 5));
        values[3] = i == 0 ? 2 : 0;
      }};
  const test::TempFolder folder;
  write_e57(folder / "two.e57", std::array{packed, spherical});

  EXPECT_LT(
      farthest_apart(points_of(folder / "two.e57"), {{100, 200, 5}, {98, 202, 5}, {3, 4, 12}}),
      1e-12);

  std::string bytes = read_file(folder / "two.e57");
  bytes[100] ^= 1;
  EXPECT_THAT(refusal_of(bytes), HasSubstr("the checksum is wrong at byte 0"));
}

TEST(E57Cloud, ReadsTheReferenceFiles) {
  const std::filesystem::path folder = test::shared_path("data/scans");
  SKIP_WITHOUT(folder);
  const Points bunny = points_of(folder / "bunnyInt32.e57");
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : bunny) box.extend(point);
  // As the file's own XML states them.
  EXPECT_EQ(bunny.size(), 30'571);
  EXPECT_LT(farthest_apart({box.min(), box.max()},
                           {{-0.094689, 0.040011, -0.061873}, {0.061009, 0.187321, 0.058799}}),
            2e-6);
  EXPECT_LT(farthest_apart(points_of(folder / "bunnyDouble.e57"), bunny), 2e-6);
  for (const char* name : {"ColouredCubeDouble.e57", "ColouredCubeFloat.e57"}) {
    const auto is_on_cube = [](const Eigen::Vector3d& at) {
      return at.cwiseAbs().maxCoeff() == 0.5;
    };
    EXPECT_EQ(std::ranges::count_if(points_of(folder / name), is_on_cube), 7680) << name;
  }
  EXPECT_FALSE(points_of(folder / "ColourRepresentation.e57").empty());
  EXPECT_THAT(refusal_of(read_file(folder / "bad-crc.e57")), HasSubstr("checksum is wrong"));
  EXPECT_THAT(refusal_of(read_file(folder / "ZeroPoints.e57")), HasSubstr("no valid points"));
}

}  // namespace
}  // namespace recto
