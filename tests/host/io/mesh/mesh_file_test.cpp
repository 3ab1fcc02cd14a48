#include "host/io/mesh/mesh_file.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "host/base/file.hpp"
#include "host/io/mesh/output_buffer.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto {
namespace {

using testing::HasSubstr;

// Each file holds this wall of 2 x 3, which a float could not place.
constexpr double north = 4212345.678;
constexpr std::array<std::array<double, 3>, 4> wall{
    {{0, north, 0}, {2, north, 0}, {2, north, 3}, {0, north, 3}}};
const std::string wall_rows =
    "0 4212345.678 0\n2 4212345.678 0\n2 4212345.678 3\n0 4212345.678 3\n";
const std::string wall_obj =
    "\xEF\xBB\xBFv 0 4212345.678 0\r\n# Fa\xE7"
    "ade\r\nv 2 4212345.678 0 1 0 0\r\nvt 0 0\r\n"
    "v 2 4212345.678 3\r\nv\t0 4.212345678e6 +3\r\nf 1/1 2//1 \\\r\n -2 -1/1/1 # quad\r\n";

std::string ply_header(const std::string& format, const std::string& vertices = "4") {
  return "ply\nformat " + format + " 1.0\ncomment any\nelement vertex " + vertices +
         "\nproperty double x\nproperty double y\nproperty float64 z\nelement face 1\n"
         "property list uchar int vertex_indices\nproperty short quality\nend_header\n";
}

std::string binary_ply(bool is_big) {
  std::string bytes = ply_header(is_big ? "binary_big_endian" : "binary_little_endian");
  const auto put = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    if (is_big) std::reverse(bytes.end() - sizeof number, bytes.end());
  };
  for (const auto& corner : wall) std::ranges::for_each(corner, put);
  put(std::uint8_t{4});
  std::ranges::for_each(std::array{0, 1, 2, 3}, put);
  put(std::int16_t{7});
  return bytes;
}

std::string dxf(const std::string& entities, const std::string& blocks = "") {
  std::string text = "0 SECTION 2 BLOCKS " + blocks + "0 ENDSEC 0 SECTION 2 ENTITIES " + entities +
                     "0 ENDSEC 0 EOF ";
  std::ranges::replace(text, ' ', '\n');
  return text;
}

const std::string flat_face =
    "0 3DFACE 10 0 20 0 30 0 11 1 21 0 31 0 12 1 22 0 32 3 13 0 23 0 33 3 ";
const std::string wall_block =
    dxf("0 INSERT 2 Wall 20 4212345.678 41 2 ", "0 BLOCK 2 WALL " + flat_face + "0 ENDBLK ");
const std::string wall_polyface =
    dxf("0 POLYLINE 70 64 0 VERTEX 20 4212345.678 70 192 0 VERTEX 10 2 20 4212345.678 70 192 "
        "0 VERTEX 10 2 20 4212345.678 30 3 70 192 0 VERTEX 20 4212345.678 30 3 70 192 "
        "0 VERTEX 70 128 71 1 72 2 73 -3 0 VERTEX 70 128 71 -1 72 3 73 4 0 SEQEND ");

const std::pair<const char*, std::string> wall_files[] = {
    {"a.OBJ", wall_obj},          {"a.ply", ply_header("ascii") + wall_rows + "\n4 0 1 2 3 nan\n"},
    {"a.ply", binary_ply(false)}, {"a.ply", binary_ply(true)},
    {"a.dxf", wall_block},        {"a.dxf", wall_polyface}};

class MeshFiles : public testing::Test {
 protected:
  std::string error_in(const char* name, const std::string& bytes) {
    return test::error_of([&] { return read_mesh(folder_.write(name, bytes)); });
  }
  test::TempFolder folder_;
};

TEST_F(MeshFiles, EveryFormatGivesTheSameWallInDoubles) {
  for (const auto& [name, bytes] : wall_files) {
    const Mesh mesh = read_mesh(folder_.write(name, bytes)).mesh;
    EXPECT_EQ(mesh.vertices.size(), 4) << bytes;
    EXPECT_DOUBLE_EQ(mesh.area(), 6);
    for (const Eigen::Vector3d& vertex : mesh.vertices) EXPECT_EQ(vertex.y(), north);
  }
}

TEST_F(MeshFiles, LinesThatArePrintedInParallelKeepTheirOrder) {
  std::vector<int> numbers(5000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::filesystem::path file = folder_ / "lines.txt";

  OutputBuffer out(file);
  out.write("first\n");
  out.print_lines(numbers, [](char* line, int n) { return fmt::format_to(line, "{}\n", n); });
  out.write("last\n");
  out.close();

  std::string expected = "first\n";
  for (const int number : numbers) expected += std::to_string(number) + '\n';
  EXPECT_EQ(read_file(file), expected + "last\n");
}

TEST_F(MeshFiles, TextEndsAtAClosingCtrlZ) {
  const auto file = folder_.write("a.obj", "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\x1A");

  EXPECT_DOUBLE_EQ(read_mesh(file).mesh.area(), 3);
}

TEST_F(MeshFiles, DamageIsReportedWithItsLine) {
  EXPECT_THAT(error_in("a.obj", "v 0 0 0\nv 1 x 0\n"), HasSubstr("a.obj:2: \"x\" is not a number"));
  EXPECT_THAT(error_in("a.obj", "v 0 0 0\n\nf 1 1 9\n"),
              HasSubstr("a.obj:3: a face uses vertex 9"));
  EXPECT_THAT(error_in("a.obj", "v 0 0 0\n"), HasSubstr("no faces"));
  EXPECT_THAT(error_in("a.ply", ply_header("ascii") + "0 0 0\n1 1\n"), HasSubstr("a.ply:13: "));
  EXPECT_THAT(error_in("a.ply", ply_header("binary_big_endian", "99999999999")),
              HasSubstr("ends early"));
  EXPECT_THAT(error_in("a.dxf", wall_polyface.substr(0, 100)), HasSubstr("a.dxf:"));
  EXPECT_THAT(error_in("a.dxf", dxf("0 INSERT 2 A ", "0 BLOCK 2 A 0 INSERT 2 A 0 ENDBLK ")),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(error_in("a.stl", "solid"), HasSubstr(".obj, .ply or .dxf"));
}

TEST_F(MeshFiles, SizesThatTheFileCannotHoldAreRefusedFromTheHeader) {
  for (const char* format : {"ascii", "binary_little_endian"}) {
    EXPECT_THAT(error_in("a.ply", ply_header(format, "400000000") + wall_rows),
                HasSubstr("64 bytes cannot hold the 400000000 of \"vertex\""));
  }
  EXPECT_THAT(error_in("a.ply", ply_header("ascii", "-4")), HasSubstr("negative count"));
  EXPECT_THAT(error_in("a.obj", "\n" + std::string(2 << 20, '\0')),
              HasSubstr("a.obj:2: the line is over 1 MiB long"));
}

TEST_F(MeshFiles, BlocksThatMultiplyWithoutEndAreRefused) {
  std::string blocks = "0 BLOCK 2 B0 " + flat_face + "0 ENDBLK ";
  for (int level = 1; level <= 30; ++level) {
    blocks +=
        fmt::format("0 BLOCK 2 B{0} 0 INSERT 2 B{1} 0 INSERT 2 B{1} 0 ENDBLK ", level, level - 1);
  }
  EXPECT_THAT(error_in("a.dxf", dxf("0 INSERT 2 B30 ", blocks)), HasSubstr("repeated too often"));
}

// The file is read in blocks, and one of these shifts puts each byte at the end of one.
TEST_F(MeshFiles, LinesMayEndAnywhereInALongFile) {
  const std::string strip = "v 0 0 0\r\nv 2 0 0\r\nv 2 0 3\r\nf -3 -2\\\r\n -1\r\n";
  for (std::size_t shift = 0; shift <= strip.size(); ++shift) {
    const std::string text = "#" + std::string((1 << 18) - 3 - shift, ' ') + "\r\n" + strip;
    EXPECT_DOUBLE_EQ(read_mesh(folder_.write("a.obj", text)).mesh.area(), 3);
    EXPECT_THAT(error_in("a.obj", text + "v x"), HasSubstr("a.obj:7: "));
  }
}

TEST_F(MeshFiles, RandomDamageGivesAnErrorOrAValidMesh) {
  std::mt19937 random;
  for (int trial = 0; trial < 1200; ++trial) {
    auto [name, bytes] = wall_files[trial % std::size(wall_files)];
    bytes[random() % bytes.size()] = "09-e \n\xFF"[random() % 7];
    if (trial % 5 == 0) bytes.resize(random() % bytes.size());
    try {
      EXPECT_GT(read_mesh(folder_.write(name, bytes)).mesh.area(), 0);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr(name));
    }
  }
}

TEST_F(MeshFiles, DxfLinesFollowBulgesAndTheEntitysOwnPlane) {
  const auto lines = read_dxf_lines(folder_.write(
      "a.dxf", dxf("0 LINE 10 1 31 5 0 LINE 67 1 11 9 0 LWPOLYLINE 70 1 10 -1 20 0 42 1 10 1 20 0 "
                   "0 CIRCLE 10 2 20 3 30 4 40 1 210 0 220 -1 230 0 ")));
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0], (Polyline{{1, 0, 0}, {0, 0, 5}}));
  Bounds half_disc, circle;
  half_disc.add(lines[1]);
  circle.add(lines[2]);
  EXPECT_LT((half_disc.low - Eigen::Vector3d(-1, -1, 0)).norm(), 1e-3);
  EXPECT_LT((circle.high - Eigen::Vector3d(3, -4, 4)).norm(), 1e-3);
  EXPECT_EQ(read_dxf_lines(folder_.write("a.dxf", wall_polyface)).size(), 4);  // Not the diagonal.
}

TEST_F(MeshFiles, ATexturedMeshComesBackAsItWasWritten) {
  const TexturedMesh model{{{{0, north, 0}, {1, north, 0}, {0, north, 1}}, {{0, 1, 2}}},
                           {{3, {{{0.25F, 0.5F}, {1, 0}, {0, 0.125F}}}}}};
  write_textured_mesh(folder_ / "a.ply", model.mesh,
                      [&](std::size_t face) { return model.textures[face]; }, {"two\nlines.tif"});
  const TexturedMesh back = read_textured_mesh(folder_ / "a.ply");
  EXPECT_EQ(back.mesh.vertices, model.mesh.vertices);
  EXPECT_EQ(back.textures[0].page, 3);
  EXPECT_EQ(back.textures[0].corners, model.textures[0].corners);
}

}  // namespace
}  // namespace recto
