#include "tests/fuzz/mutations.hpp"

namespace recto::fuzz {
namespace {

TEST(ReadOrRefusedByName, Tables) { expect_to_bear_mutations("table", table, 300); }
TEST(ReadOrRefusedByName, Control) { expect_to_bear_mutations("control", control, 40); }
TEST(ReadOrRefusedByName, Cameras) { expect_to_bear_mutations("cameras", cameras, 100); }
TEST(ReadOrRefusedByName, ColmapModels) { expect_to_bear_mutations("colmap", colmap, 100); }
TEST(ReadOrRefusedByName, Meshes) { expect_to_bear_mutations("mesh", mesh, 200); }
TEST(ReadOrRefusedByName, Clouds) { expect_to_bear_mutations("cloud", cloud, 100); }
TEST(ReadOrRefusedByName, Tracks) { expect_to_bear_mutations("observations", observations, 100); }
TEST(ReadOrRefusedByName, Trials) { expect_to_bear_mutations("trajectories", trajectories, 300); }
TEST(ReadOrRefusedByName, Photos) { expect_to_bear_mutations("photo", photo, 100); }

}  // namespace
}  // namespace recto::fuzz
