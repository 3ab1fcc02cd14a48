#include "examples/scans/scanned_facade.hpp"

namespace recto {
namespace {

constexpr double column_x = 2.003, column_radius = 0.3, cornice_z = 4.402;

bool is_before_column(double x, double z) {
  return std::abs(x - column_x) < column_radius && z < cornice_z;
}

}  // namespace

double ScannedFacade::relief_at(double x, double z) {
  if (z >= cornice_z) return 0.2 + 0.5 * (z - cornice_z);
  if (is_before_column(x, z))
    return 0.5 + std::sqrt(column_radius * column_radius - (x - column_x) * (x - column_x));
  return x > 4.007 && x < 6.004 && z < 3.008 ? -1.2 : 0;
}

ViewGrid ScannedFacade::image(double pixel_size) {
  return {{pixel_size / 2, 0, height - pixel_size / 2},
          {pixel_size, 0, 0},
          {0, 0, -pixel_size},
          int(std::lround(width / pixel_size)),
          int(std::lround(height / pixel_size))};
}

Eigen::Vector3d ScannedFacade::scan_point(double left, double bottom, double side) {
  const auto share = [&] { return double(random() >> 11) * 0x1p-53; };
  const double x = left + side * share(), z = bottom + side * share(), kind = share();
  if (kind < stray_share) return {x, -1.4 * share(), z};
  const double relief = kind > 0.7 && is_before_column(x, z) ? 0 : relief_at(x, z);
  return {x, -relief + noise * std::normal_distribution()(random), z};
}

}  // namespace recto
