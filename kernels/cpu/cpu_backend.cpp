#include "kernels/cpu/cpu_backend.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "kernels/cpu/epipolar_tasks.hpp"
#include "kernels/cpu/texel_loops.hpp"
#include "kernels/cpu/triangulate_groups.hpp"
#include "kernels/cpu/warp_rows.hpp"

namespace recto {
namespace {

class CpuBackend final : public Backend {
 public:
  std::string name() const override { return "cpu (" + instruction_sets().front() + ")"; }
  bool is_gpu() const override { return false; }

  void warp(const WarpSource& source, const WarpTile& tile) override {
    constexpr int part_columns = 1024, part_rows = 32;
    const int width = tile.pixels.width, height = tile.pixels.height;
    const int across = (width + part_columns - 1) / part_columns;
    const int down = (height + part_rows - 1) / part_rows;
    // Without isolation a waiting thread would start another photo and hold this one up.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(0, across * down, [&](int index) {
        const int x = index % across * part_columns, y = index / across * part_rows;
        warp_rows(source, tile,
                  {x, y, std::min(part_columns, width - x), std::min(part_rows, height - y)});
      });
    });
  }

  void look_up(const TexelBatch& batch, const DeviceImage& depth_map,
               const DeviceImage& photo) override {
    look_up_texels(with_images(batch, depth_map.pixels, photo.pixels));
  }

  void triangulate(const TriangulationBatch& batch) override {
    const int part_groups = 4096 / points_per_group / batch.camera_count;
    const int groups = batch.group_count();
    if (groups <= part_groups) return triangulate_groups(batch, 0, groups);
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(0, groups, part_groups, [&](int first) {
        triangulate_groups(batch, first, std::min(first + part_groups, groups));
      });
    });
  }

  void search(const EpipolarSearch& batch) override {
    constexpr int part_tasks = 512;
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(0, batch.task_count, part_tasks, [&](int first) {
        search_tasks(batch, first, std::min(first + part_tasks, batch.task_count));
      });
    });
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace recto
