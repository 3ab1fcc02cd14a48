// Triangulation and unlabelled matching, on data that is in memory already.
#include <fmt/core.h>

#include <algorithm>

#include "bench/workloads/workloads.hpp"
#include "examples/markers/synthetic_crowd.hpp"
#include "host/markers/triangulation.hpp"
#include "host/markers/unlabelled/match_tolerance.hpp"

namespace recto {
namespace {

void measure_triangulation(const BenchSetup& setup, Scoreboard& board, int camera_count) {
  const int views = setup.gpu() != nullptr ? 4'000'000 : 200'000 * setup.devices.threads;
  const int count = setup.rehearses ? 1000 : views / std::max(camera_count, 4);
  const std::vector<Camera> ring = make_camera_ring({.cameras = std::max(camera_count, 4)});
  const std::span cameras(ring.data(), camera_count);
  const std::vector<Eigen::Vector3d> truth = scatter_points(count, {0, 0, 1}, 1.5);
  const Sightings sightings = observe_points(cameras, truth, {.noise_px = 0.3});
  const Rig rig = make_rig(cameras);
  using enum TriangulationMethod;
  for (const auto& [method, word] :
       {std::pair{dlt, "dlt"}, {refined, "refined"}, {robust, "robust"}}) {
    DenseBatch dense(rig, {method, 0.3, 2.4}, CrossChecks::skip);
    dense.fill(sightings, 0, count);
    const TriangulationBatch& batch = dense.batch();
    const auto solve = [&] { setup.backend().triangulate(batch); };
    const auto checked = [&](const Measurement& row) {
      Triangulation found;
      dense.collect(sightings, found);
      int right = 0;
      for (int i = 0; i < count; ++i) {
        right += (Eigen::Vector3d(found.points[i].position.data()) - truth[i]).norm() < 0.01;
      }
      require_right(right > 0.99 * count, row);
      return row;
    };
    const double gigabytes_a_million =
        1e-3 * sizeof(double) / count *
        double(batch.view_input_count() + batch.view_output_count() + batch.point_output_count());
    Measurement row{fmt::format("triangulate_{}_{}", word, camera_count), "kernel",
                    fmt::format("Triangulation, {}, {} cameras", word, camera_count), "Mpoints/s"};
    board.add(checked(measure(row, 1e-6 * count, setup.times(5), in_kernels(setup, solve))),
              copy_ceiling(setup), gigabytes_a_million);
    if (setup.gpu() == nullptr || camera_count != 8) continue;
    row.id += "_with_copies";
    row.name += ", with copies";
    board.add(checked(measure(row, 1e-6 * count, setup.times(5), by_the_clock(solve))), "bus_up",
              gigabytes_a_million);
  }
}

void measure_matching(const BenchSetup& setup, Scoreboard& board, const char* id,
                      CrowdSettings settings) {
  const int sampled = std::min(settings.frames, 8);
  settings.frames *= setup.times(6 * setup.devices.threads);
  const Crowd crowd = make_crowd(settings);
  const MatchingRig rig = measure_tolerance(setup.backend(), crowd.cameras,
                                            {crowd.frames.begin(), crowd.frames.begin() + sampled});
  const std::string name = fmt::format("Unlabelled matching, {} cameras, {} markers",
                                       settings.cameras, settings.markers);
  std::vector<MatchedFrame> matched;
  const Measurement row =
      measure({id, "kernel", name, "frames/s"}, double(crowd.frames.size()), setup.times(5),
              by_the_clock([&] { matched = match_dots(setup.backend(), rig, crowd.frames); }));
  CrowdScore score(crowd.truth);
  for (const MatchedFrame& frame : matched) {
    for (const DotMatch& match : frame.matches) {
      if (match.evidence == Evidence::certain) score.add(frame.frame.number, 0, match.position);
    }
  }
  require_right(score.found_share() > 0.9 && score.ghost_share() < 0.02, row);
  board.add(row, "memory_copy", 1e-9 * double(crowd.frames[0].dots.size() * sizeof(Sighting)));
}

}  // namespace

void measure_markers(const BenchSetup& setup, Scoreboard& board) {
  for (const int cameras : {2, 8, 32}) measure_triangulation(setup, board, cameras);
  measure_matching(setup, board, "matching", {.frames = 20});
  measure_matching(setup, board, "matching_32", {.cameras = 32, .markers = 500, .frames = 2});
}

}  // namespace recto
