#include "kernels/cpu/triangulate_groups.hpp"

#include "kernels/shared/triangulate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/triangulate_groups.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

HWY_FLATTEN void triangulate_in_lanes(const TriangulationBatch& batch, int first, int last) {
  using Real = Lanes<double>;
  static_assert(points_per_group % Real::count == 0);
  Real cells[most_rig_cameras * PointView<Real>::cell_count];
  const RigCamera* cameras[most_rig_cameras];
  const bool is_dlt = batch.settings.method == TriangulationMethod::dlt;
  for (int point = first * points_per_group; point < last * points_per_group;
       point += Real::count) {
    triangulate_lanes<Real>(batch, point, {cells, cameras}, is_dlt);
  }
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(triangulate_in_lanes);

void triangulate_groups(const TriangulationBatch& batch, int first, int last) {
  HWY_DYNAMIC_DISPATCH(triangulate_in_lanes)(batch, first, last);
}

}  // namespace recto
#endif
