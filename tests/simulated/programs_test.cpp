// recto-simulated as a whole program, against recto on the CPU.
#include <fmt/core.h>

#include <Eigen/Core>

#include "host/io/image/image_writer.hpp"
#include "host/io/image/stated_colour.hpp"
#include "tests/host/io/image/pictures.hpp"
#include "tests/pipeline/takes/take_runs.hpp"
#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;

class Programs : public TakeRuns {
 protected:
  static Ended simulated(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), program_path("recto-simulated"));
    return Process(arguments).wait();
  }

  // Into the folders "cpu" and "cuda". Returns the second one's report.
  Json run_on_both(const fs::path& job) {
    const Ended on_cpu = run_recto({"run", job, "--device=cpu", "--output", folder / "cpu"});
    const Ended on_card = simulated({"run", job, "--device=cuda", "--output", folder / "cuda"});
    EXPECT_EQ(on_cpu.status, 0) << on_cpu.messages;
    EXPECT_EQ(on_card.status, 0) << on_card.messages;
    const Json expected = Json::parse(read_file(folder / "cpu/report.json"));
    Json report = Json::parse(read_file(folder / "cuda/report.json"));
    EXPECT_EQ(report["warnings"], expected["warnings"]);
    for (std::size_t i = 0; i < expected["items"].size(); ++i) {
      EXPECT_EQ(report["items"][i]["warnings"], expected["items"][i]["warnings"]);
      EXPECT_EQ(report["items"][i]["outputs"], expected["items"][i]["outputs"]);
    }
    return report;
  }

  Json run_on_both(const char* set, const std::string& tables, const char* files = "") {
    return run_on_both(folder.write(
        "job.toml",
        fmt::format("[photos]\nfiles = '{0}/photos{2}'\n[control]\npixel_grid = 'stored'\npoints = "
                    "'{0}/points.csv'\nmarks = '{0}/marks.csv'\ngroups = '{0}/groups.csv'\n{1}",
                    (photos / set).string(), tables, files)));
  }

  // A pixel on the photo's edge may be shown by one and not by the other, hence the share.
  void expect_images_agree(const Json& report, int levels, double share) {
    int images = 0;
    for (const Json& item : report["items"]) {
      for (const std::string output : item["outputs"]) {
        if (!is_photo_file(output)) continue;
        if (output.ends_with("depth.tif")) {
          EXPECT_TRUE(read_file(folder / "cpu" / output) == read_file(folder / "cuda" / output));
          continue;
        }
        const Image a = read_whole(folder / "cpu" / output),
                    b = read_whole(folder / "cuda" / output);
        ASSERT_TRUE(a.width() == b.width() && a.height() == b.height() && a.format() == b.format());
        double far = 0;
        for (int y = 0; y < a.height(); ++y) {
          for (std::size_t i = 0; i < a.view().row_bytes(); ++i) {
            far += std::abs(a.view().row(y)[i] - b.view().row(y)[i]) > levels ? 1 : 0;
          }
        }
        far /= double(a.view().row_bytes()) * a.height();
        fmt::print("{}: {:.5f}% of the samples differ by more than {}\n", output, 100 * far,
                   levels);
        EXPECT_LE(far, share) << output;
        ++images;
      }
    }
    EXPECT_GT(images, 0);
  }

  void expect_takes_agree(const Json& report, double tolerance) {
    for (const Json& item : report["items"]) {
      const std::string file = item["name"].get<std::string>() + ".csv";
      const Positions expected = positions_in(read_file(folder / "cpu" / file));
      const Positions found = positions_in(read_file(folder / "cuda" / file));
      ASSERT_GT(expected.size(), 200);
      ASSERT_EQ(found.size(), expected.size()) << file;
      for (const auto& [key, position] : expected)
        ASSERT_LE((found.at(key) - position).norm(), tolerance) << file;
    }
  }

  void expect_methods_agree(const std::string& cameras, const std::string& observations,
                            const char* units) {
    std::string job =
        fmt::format("units = '{}'\n[cameras]\nfile = '{}'\n", units, (mocap / cameras).string());
    for (const char* method : {"dlt", "refined", "robust"}) {
      job += fmt::format("[[take]]\nname = '{0}'\nmethod = '{0}'\nobservations = ['{1}']\n", method,
                         (mocap / observations).string());
    }
    expect_takes_agree(run_on_both(folder.write("job.toml", job)),
                       units == std::string("m") ? 2e-6 : 2e-3);
  }

  static Json decoded(int cpu, int kernels) {
    return {{"cpu", cpu}, {"gpu_kernels", kernels}, {"gpu_hardware", 0}};
  }

  fs::path photos = shared_path("data/photos"), mocap = shared_path("data/mocap");
};

TEST_F(Programs, TheSimulatedOneGivesNoBenchmark) {
  const Ended ended = simulated({"bench", "--device=cuda"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_EQ(ended.output, "");
  EXPECT_THAT(ended.messages, testing::HasSubstr("simulated"));
}

TEST_F(Programs, ShardsAddUpTheirCounts) {
  ASSERT_EQ(run_recto({"example", "facade", folder / "demo"}).status, 0);
  const auto counts_after = [&](const std::vector<std::string>& shards) {
    for (const std::string& shard : shards) {
      EXPECT_EQ(simulated({"run", folder / "demo/job.toml", "--device=cuda", "--force", "--shard",
                           shard, "--output", folder / "out"})
                    .status,
                0);
    }
    return Json::parse(read_file(folder / "out/report.json"))["decoded_by"];
  };
  const Json whole = counts_after({"1/1"});
  EXPECT_GT(whole["gpu_kernels"], 1);
  EXPECT_EQ(counts_after({"1/2", "2/2"}), whole);
}

TEST_F(Programs, PhotosThatTheCardDecodesAreConvertedAndCredited) {
  ASSERT_EQ(run_recto({"example", "mesh", folder / "demo"}).status, 0);
  const fs::path photo = folder / "demo/photos/south.jpg";
  const std::string wide = make_profile({.primaries = romm_primaries, .gamma = 1.8}, 3);
  write_image(photo, read_whole(photo).view(),
              {.file_format = ImageFormat::jpeg,
               .icc_profile = wide,
               .capture = {.make = "recto", .model = "generated", .artist = "Ann"}});

  const Json report = run_on_both(folder / "demo/job.toml");

  EXPECT_EQ(report["decoded_by"]["cpu"], 0);
  expect_images_agree(report, 1, 1e-3);
  int converted = 0;
  for (const Json& item : report["items"]) {
    if (item["outputs"].empty() || !is_photo_file(item["outputs"][0].get<std::string>())) continue;
    const auto image = open_photo(folder / "cuda" / item["outputs"][0].get<std::string>());
    if (image->icc_profile() != wide) continue;
    EXPECT_EQ(image->info().capture.artist, "Ann");
    ++converted;
  }
  EXPECT_GT(converted, 0);
}

TEST_F(Programs, RealPhotosToTiffAgree) {
  SKIP_WITHOUT(photos);
  const Json report = run_on_both("calibration-sheet", "[[surface]]\ngroup = 'sheet'\n");
  EXPECT_EQ(report["decoded_by"], decoded(0, 6));
  expect_images_agree(report, 1, 1e-5);
}

TEST_F(Programs, RealPhotosToJpegAgree) {
  SKIP_WITHOUT(photos);
  const Json report =
      run_on_both("berlin-cathedral", "[image]\nformat = 'jpeg'\n[[surface]]\ngroup = 'mosaic'\n");
  EXPECT_EQ(report["decoded_by"]["cpu"], 0);
  EXPECT_EQ(report["encoded_by"], (Json{{"cpu", 0}, {"gpu", report["counts"]["done"]}}));
  // A sample that rounds the other way can move one of its block's coefficients by a step.
  expect_images_agree(report, 4, 1e-4);
}

TEST_F(Programs, RealFlatPhotosToPngAgree) {
  SKIP_WITHOUT(photos);
  const Json report =
      run_on_both("constantine-arch",
                  "[image]\nformat = 'png'\nfilter = 'linear'\n[[surface]]\ngroup = 'end_wall'\n",
                  "/IMG_010?.JPG");
  EXPECT_EQ(report["decoded_by"]["cpu"], 0);
  expect_images_agree(report, 1, 1e-5);
}

TEST_F(Programs, RealVaultAgrees) {
  SKIP_WITHOUT(photos);
  const Json report = run_on_both(
      "berlin-cathedral", "[[surface]]\nkind = 'revolution'\ngroup = 'vault'\npixel_size = 0.02\n");
  EXPECT_EQ(report["decoded_by"], decoded(0, 3));
  expect_images_agree(report, 1, 1e-5);
}

TEST_F(Programs, RealMeshOfProgressivePhotosAgrees) {
  SKIP_WITHOUT(photos);
  const Json report = run_on_both(
      "cyprus-arch",
      fmt::format("[[surface]]\nkind = 'mesh'\ngroup = 'space'\npixel_size = 0.02\nmesh = '{}'\n",
                  (photos / "cyprus-arch/mesh.ply").string()));
  EXPECT_EQ(report["decoded_by"], decoded(7, 0));
  expect_images_agree(report, 1, 1e-5);
}

TEST_F(Programs, RealTakesAgree) {
  SKIP_WITHOUT(mocap);
  expect_methods_agree("charuco-tracks-4cam/camera_array.toml",
                       "charuco-tracks-4cam/xy_CHARUCO.csv", "m");
  expect_methods_agree("human-keypoints-4cam/Calib_qualisys.toml",
                       "human-keypoints-4cam/cam_0?.csv", "m");
  expect_methods_agree("mouse-charuco-4cam/calibration.toml", "mouse-charuco-4cam/*.analysis.h5",
                       "mm");
}

TEST_F(Programs, RealUnlabelledDotsAgree) {
  const fs::path blobs = mocap / "unlabelled-blobs-3cam";
  SKIP_WITHOUT(blobs);
  std::string table = "frame,camera,x,y\n";
  for (int camera = 1; camera <= 3; ++camera) {
    std::istringstream rows(read_file(blobs / fmt::format("blobs_cam{}.tsv", camera)));
    for (double y = 0, x = 0, size = 0, frame = 0;
         rows >> y >> x >> size >> size >> size >> frame;) {
      table += fmt::format("{},{},{},{}\n", frame, camera, x, y);
    }
  }
  folder.write("blobs.csv", table);
  const std::string job =
      fmt::format("units = 'mm'\n[cameras]\nfile = '{}'\n[[take]]\nobservations = 'blobs.csv'",
                  (blobs / "dltCoefs_derived.csv").string());
  expect_takes_agree(run_on_both(folder.write("job.toml", job)), 2e-3);
}

}  // namespace
}  // namespace recto::test
