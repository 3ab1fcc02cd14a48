#include "host/io/mesh/mesh_file.hpp"
#include "tests/pipeline/scenes/scene_job.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;

const std::string wall_scene = "[[scene]]\nname = 'house'\nelements = 'wall.json'\n";

TEST_F(SceneJob, KeepsSurveyCoordinatesThroughAStatedOffset) {
  ASSERT_EQ(run(wall_scene).status, 0);
  const Eigen::Vector3d offset(last_item()["offset"].get<std::vector<double>>().data());
  Bounds stored;
  stored.add(read_mesh(out("house.obj")).mesh.vertices);
  EXPECT_LT(stored.centre().norm(), 5);
  EXPECT_LT((stored.low + offset - Eigen::Vector3d(512000, 4212000.25, 100)).norm(), 1e-8);
  for (const char* file : {"house.obj", "house.wrl", "house.glb"}) {
    EXPECT_THAT(read_file(out(file)), HasSubstr("vertex + (512002, 4212000, 10"));
  }
}

TEST_F(SceneJob, TakesTheMeshOfAReliefAndLeavesNoPlainRim) {
  const Mesh mesh{{{0, 0, 3}, {0, 0, 0}, {4, -0.5, 3}}, {{0, 1, 2}}};
  write_textured_mesh(folder / "wall.mesh", mesh,
                      [](std::size_t) {
                        return FaceTexture{0, {{{0, 0}, {0, 1}, {1, 0}}}};
                      },
                      {"wall.tif"});
  add_element("wall", R"("origin": [0.005, 0, 2.995], "x_step": [0.01, 0, 0],
      "geometry": "wall.mesh", "relief": {})");
  ASSERT_EQ(run(wall_scene + "plain_colour = [255, 255, 255]").status, 0);
  EXPECT_NEAR(read_mesh(out("house.obj")).mesh.area(), 1.5 * std::hypot(4, 0.5), 1e-6);
  // The image is transparent from row 150 on, below its green quarter.
  const Picture texture = picture_in(out("house/texture-1.jpg"));
  EXPECT_LT(texture.at(300, 151, 0), 60);
  EXPECT_GT(texture.at(300, 160, 0), 240);
}

TEST_F(SceneJob, CutsALargeImageIntoPagesAndKeepsPerimeterAndHoles) {
  add_element("wall", R"("origin": [0.005, 0, 2.995], "x_step": [0.01, 0, 0],
      "perimeter": [[0, 0, 0], [4, 0, 0], [4, 0, 2], [2, 0, 3], [0, 0, 2]],
      "holes": [[[1, 0, 1], [2, 0, 1], [2, 0, 1.5], [1, 0, 1.5]]])");
  ASSERT_EQ(run(wall_scene + "texture_size = 256\nplain_colour = [200, 100, 0]").status, 0);
  EXPECT_NEAR(read_mesh(out("house.obj")).mesh.area(), 10 - 0.5, 1e-6);
  EXPECT_EQ(read_dxf_lines(out("house.dxf")).size(), 2);
  ASSERT_EQ(last_item()["textures"], 4);
  int plain_pages = 0;
  for (int page = 1; page <= 4; ++page) {
    const Picture texture = picture_in(out("house/texture-" + std::to_string(page) + ".jpg"));
    EXPECT_LE(std::max(texture.width(), texture.height()), 256);
    plain_pages +=
        std::abs(texture.at(99, 70, 0) - 200) + std::abs(texture.at(99, 70, 1) - 100) < 4;
  }
  EXPECT_EQ(plain_pages, 1);
}

TEST_F(SceneJob, ReportsTheGapBetweenNeighboursAndNoneAtAMereCorner) {
  add_element("side", R"("origin": [512004.012, 4212000.255, 102.995], "x_step": [0, 0.01, 0])");
  folder.write("porch.obj",
               "v 512000 4212000.25 100\nv 511999 4211999 100\nv 511999 4211999 99\nf 1 2 3\n");
  ASSERT_EQ(
      run("[[scene]]\nname = 'house'\nelements = ['wall.json', 'side.json']\nplain = 'porch.obj'")
          .status,
      0);
  const Json gaps = last_item()["gaps"];
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_EQ(gaps[0]["between"], Json::array({"wall", "side"}));
  EXPECT_NEAR(gaps[0]["largest_units"], 0.012, 1e-6);
  EXPECT_NEAR(gaps[0]["length_units"], 3, 0.02);
  EXPECT_THAT(read_file(out("house.obj")), HasSubstr("g porch\nusemtl plain\n"));
}

TEST_F(SceneJob, IsMadeAgainOnlyWhenAnElementChanges) {
  run(wall_scene);
  run(wall_scene);
  EXPECT_EQ(last_item()["status"], "skipped");
  write_image(folder / "wall.tif", Picture(800, 600, {1, 1}).view(), {});
  run(wall_scene);
  EXPECT_EQ(last_item()["status"], "done");
  EXPECT_EQ(picture_in(out("house/texture-1.jpg")).width(), 800);
}

TEST_F(SceneJob, CreditsAnEarlierElementButGivesItsSerialNumberOnlyOnRequest) {
  write_image(folder / "wall.tif", Picture(400, 300, {1, 1}).view(),
              {.capture = {.serial_number = "SN-1", .copyright = "(c) \"Ann\""}});
  run(wall_scene);
  EXPECT_THAT(read_file(out("house.wrl")), HasSubstr(R"(, "(c) \"Ann\"" ])"));
  EXPECT_THAT(read_file(out("house.obj")), HasSubstr("\n# (c) \"Ann\"\n"));
  EXPECT_EQ(open_photo(out("house/texture-1.jpg"))->info().capture.serial_number, "");
  run(wall_scene + "[image]\ncopy_serial_number = true\n");
  EXPECT_EQ(open_photo(out("house/texture-1.jpg"))->info().capture.serial_number, "SN-1");
}

TEST_F(SceneJob, TakesOnePhotoOfAPlaneOfItsOwnJob) {
  ASSERT_EQ(run_recto({"example", "facade", folder.path()}).status, 0);
  const Ended ended = run(read_file(folder / "job.toml") + "[[scene]]\nname = 'house'\n");
  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(last_item()["elements"].size(), 1);
  EXPECT_NEAR(read_mesh(out("house.obj")).mesh.area(), 6 * 4.5 + 3 * 3 + 3 * 1.8, 0.01);
}

TEST_F(SceneJob, ExplainsAWrongJob) {
  folder.write("other.json", "[1, 2]");
  const std::pair<std::string, const char*> cases[] = {
      {wall_scene + "formats = ['stl']", "job.toml:4: \"stl\" is not a format"},
      {wall_scene + "surfaces = ['nave']", "job.toml:4: the job has no surface \"nave\""},
      {wall_scene + "plain = 'roof.obj'", "roof.obj"},
      {"units = 'mm'\n" + wall_scene, "this element is in \"m\""},
      {"[[scene]]\nname = 'a'\nelements = 'other.json'", "other.json: this is not an element"},
      {"[[scene]]\nname = 'a'", "has nothing in it"}};
  for (const auto& [job, message] : cases) {
    const Ended ended = run(job);
    EXPECT_EQ(ended.status, 2) << job;
    EXPECT_THAT(ended.messages, HasSubstr(message));
  }
}

}  // namespace
}  // namespace recto::test
