#include "host/relief/lifted_chart.hpp"

namespace recto {
namespace {

// Whether its pixels are those of the relief's image, which spares a search for each texel.
bool is_laid_out_as(const ReliefGrid& image, const ChartShape& chart) {
  if (chart.pages.size() != 1 || chart.pages[0].width != image.width() ||
      chart.pages[0].height != image.height())
    return false;
  constexpr std::size_t most_tested = 64;
  for (std::size_t i = 0; i < chart.face_count; i += 1 + chart.face_count / most_tested) {
    const ChartFace face = chart.face(i);
    for (int k = 0; k < 3; ++k) {
      const Eigen::Vector3d expected = image.point_at(face.px[k].x(), face.px[k].y(), 0);
      if ((expected - face.world[k]).norm() > 0.01 * image.cell_size()) return false;
    }
  }
  return true;
}

}  // namespace

ChartShape lifted_onto(const Relief& relief, ChartShape base) {
  const ReliefGrid image = relief.grid.unreduced();
  base.lift = [&relief, image, origin = base.origin,
               is_own_image = is_laid_out_as(image, base)](std::vector<Texel>& texels) {
    const ReliefGrid& grid = relief.grid;
    std::size_t kept = 0;
    for (Texel texel : texels) {
      Eigen::Vector3d point;
      if (is_own_image) {
        point = image.point_at(texel.column, texel.row,
                               relief.at_pixel(texel.column, texel.row).height);
      } else {
        const Eigen::Vector3d at = grid.locate(origin + texel.position.cast<double>());
        point = grid.point_at(at.x(), at.y(), relief.sample(at.x(), at.y()).height);
      }
      if (std::isnan(point.x())) continue;
      texel.position = (point - origin).cast<float>();
      texels[kept++] = texel;
    }
    texels.resize(kept);
  };
  return base;
}

}  // namespace recto
