// A thread for each point.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/shared/triangulate.hpp"

namespace recto {
namespace {

constexpr int point_threads = 64;
constexpr int view_cells = PointView<double>::cell_count;

HOST_DEVICE std::size_t view_places(const TriangulationBatch& batch) {
  return std::size_t(rounded_up(batch.point_count, warp_lanes)) * batch.camera_count;
}

// `refined` and `robust` go over the views many times, and keep them in memory. The cells of a
// warp's points are interleaved there, and the views' cameras come after all the cells.
__global__ void __launch_bounds__(point_threads)
    least_squares_kernel(const __grid_constant__ TriangulationBatch batch, double* room) {
  const int point = thread_in_grid();
  if (point >= batch.point_count) return;
  const std::size_t lane = point % warp_lanes, first = (point - lane) * batch.camera_count;
  auto* const cameras = reinterpret_cast<const RigCamera**>(room + view_cells * view_places(batch));
  triangulate_lanes<double>(
      batch, point, {room + view_cells * first + lane, cameras + first + lane, warp_lanes}, false);
}

// One point's views, which are loaded one at a time into registers, and again for each pass.
struct PassingViews {
  const TriangulationBatch& batch;
  int point;

  ON_CARD double& status(int camera) const {
    return batch.view_outputs[view_slot(batch.camera_count, point, camera, ViewOutput::status)];
  }

  // `visit` is given a camera's number and a list of its one view.
  template <typename Visit>
  ON_CARD void for_each(Visit visit) const {
    const double* input = batch.view_inputs + view_slot(batch.camera_count, point, 0, ViewInput{});
    for (int index = 0; index < batch.camera_count;
         ++index, input += int(ViewInput::count) * points_per_group) {
      double cells[view_cells];
      const RigCamera* camera = batch.cameras + index;
      const ViewPlace<double> place{cells, &camera};
      fill_view(*place, input, input[int(ViewInput::weight) * points_per_group]);
      visit(index, PointViews<double>{place, ++ViewPlace<double>(place)});
    }
  }

  // Of those that the first pass found a ray for.
  template <typename Visit>
  ON_CARD void for_each_with_ray(Visit visit) const {
    for_each([&](int camera, const PointViews<double>& view) {
      const auto found = ViewStatus(int(status(camera)));
      if (found == ViewStatus::used || found == ViewStatus::dropped) visit(camera, view);
    });
  }

  ON_CARD Symmetric3<double> directions() const {
    Symmetric3<double> sum = Symmetric3<double>::zero();
    for_each_with_ray([&](int, const PointViews<double>& view) {
      undistort(view);
      add_directions(sum, view);
    });
    return sum;
  }
};

ON_CARD ViewStatus find_ray(const PointViews<double>& list) {
  const PointView<double> view = *list.first;
  if (!(view.weight > 0)) return ViewStatus::absent;
  undistort(list);
  if (view.weight == 0) return ViewStatus::outside_lens;
  return view.is_used() ? ViewStatus::used : ViewStatus::dropped;
}

ON_CARD EquationPair<double> linearised(const PointView<double>& view, const Vec3<double>& point) {
  const Projected<double> at = project(*view.camera, point);
  // The camera's matrix is then read again, and does not hold 24 registers meanwhile.
  asm volatile("" ::: "memory");
  view.keep(pixel_equations(view, at));
  return view.for_pixel();
}

// The DLT needs only sums over the views, so it takes two passes and no scratch memory.
__global__ void __launch_bounds__(point_threads, 10)
    dlt_kernel(const __grid_constant__ TriangulationBatch batch) {
  const PassingViews views{batch, thread_in_grid()};
  if (views.point >= batch.point_count) return;
  NormalEquations<double> rays;
  int used = 0;
  views.for_each([&](int camera, const PointViews<double>& view) {
    const ViewStatus status = find_ray(view);
    views.status(camera) = int(status);
    if (status != ViewStatus::used) return;
    add_dlt_rows(rays, view);
    ++used;
  });

  const Vec3<double> origin{batch.rig_origin[0], batch.rig_origin[1], batch.rig_origin[2]};
  PointSolution<double> solution{0, solve_dlt(rays, origin, used >= 2)};
  PixelFit<double>& fit = solution.fit;
  double squared_residuals = 0;
  bool is_behind = false;
  const auto output = [&](int camera, ViewOutput field) -> double& {
    return (&views.status(camera))[int(field) * points_per_group];
  };
  views.for_each_with_ray([&](int camera, const PointViews<double>& view) {
    const EquationPair<double> residual = linearised(*view.first, solution.point);
    residual.add_to(fit.sums, (*view.first).used_weight);
    is_behind |= is_behind_a_camera(view);
    const double squared =
        residual.x.value * residual.x.value + residual.y.value * residual.y.value;
    output(camera, ViewOutput::squared_residual_px) = squared;
    if ((*view.first).is_used()) squared_residuals += squared;
  });
  fit.solve();

  const double least_sine = batch.settings.least_ray_sine;
  const FitVerdict<double> verdict = judge_fit(fit, solution.point, is_behind, least_sine);
  solution.status = status_if(used < 2, PointStatus::too_few_views, verdict.status);
  store_point(batch, views.point, solution, fit.step, double(used), squared_residuals);

  if (batch.cross_checks) {
    views.for_each_with_ray([&](int camera, const PointViews<double>& view) {
      linearised(*view.first, solution.point);
      output(camera, ViewOutput::squared_cross_check_px) = cross_check(*view.first, fit);
    });
  }
  // This rare pass comes last, when the fit no longer holds registers.
  if (used >= 2 && verdict.may_be_narrow && are_narrow(views.directions(), least_sine)) {
    store_point<double>(batch, views.point, {double(PointStatus::parallel_rays)}, {}, 0, 0);
  }
}

}  // namespace

std::size_t triangulation_room(const TriangulationBatch& batch) {
  if (batch.settings.method == TriangulationMethod::dlt) return 0;
  return (view_cells + 1) * view_places(batch);
}

cudaError_t launch_triangulation(const TriangulationBatch& batch, double* room,
                                 cudaStream_t stream) {
  const unsigned blocks = parts_of(batch.point_count, point_threads);
  if (batch.settings.method == TriangulationMethod::dlt) {
    return launch(dlt_kernel, blocks, point_threads, stream, batch);
  }
  return launch(least_squares_kernel, blocks, point_threads, stream, batch, room);
}

}  // namespace recto
