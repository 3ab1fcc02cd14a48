#include "kernels/cpu/cpu_backend.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <functional>

#include "kernels/cpu/batch_loops.hpp"
#include "kernels/cpu/warp_rows.hpp"
#include "kernels/shared/descriptor_search.hpp"
#include "kernels/shared/epipolar_search.hpp"
#include "kernels/shared/triangulation_batch.hpp"
#include "kernels/shared/warp_plan.hpp"

namespace recto {
namespace {

// Calls `run` with the first and the end of each part. Without isolation a waiting thread would
// start another item and hold this one up.
void in_parts(int count, int part, const std::function<void(int, int)>& run) {
  if (count <= part) return run(0, count);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(0, count, part,
                      [&](int first) { run(first, std::min(first + part, count)); });
  });
}

class CpuBackend final : public Backend {
 public:
  std::string name() const override { return "cpu (" + instruction_sets().front() + ")"; }
  bool is_gpu() const override { return false; }

  void warp(const WarpSource& source, const WarpTile& tile) override {
    // Parts are whole cells, since a cut through one would smooth its margins twice.
    constexpr int part_columns = 4 * cell_columns;
    const Rect area{tile.x, tile.y, tile.pixels.width, tile.pixels.height};
    const int left = tile.x / cell_columns * cell_columns, top = tile.y / cell_rows * cell_rows;
    const int across = parts_of(area.right() - left, part_columns);
    in_parts(across * parts_of(area.bottom() - top, cell_rows), 1, [&](int first, int last) {
      for (int index = first; index < last; ++index) {
        const Rect part{left + index % across * part_columns, top + index / across * cell_rows,
                        part_columns, cell_rows};
        warp_rows(source, tile, overlap(part, area));
      }
    });
  }

  // A batch is a part of one tile, and tiles run in parallel.
  void look_up(const TexelBatch& batch, const DeviceImage& depth_map,
               const DeviceImage& photo) override {
    look_up_texels(with_images(batch, depth_map.pixels, photo.pixels));
  }

  void sweep(const HeightSweep& tile) override { sweep_heights(tile); }

  void triangulate(const TriangulationBatch& batch) override {
    in_parts(batch.group_count(), 4096 / points_per_group / batch.camera_count,
             [&](int first, int last) { triangulate_groups(batch, first, last); });
  }

  void search(const EpipolarSearch& batch) override {
    in_parts(batch.task_count, 512, [&](int first, int last) { search_tasks(batch, first, last); });
  }

  void search(const DescriptorSearch& batch) override {
    in_parts(batch.task_count, 8, [&](int first, int last) { search_tasks(batch, first, last); });
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace recto
