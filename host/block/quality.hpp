// How well an adjusted network is known. Lengths are in its own units.
#pragma once

#include <Eigen/Core>
#include <map>
#include <optional>
#include <vector>

#include "host/block/network_block.hpp"
#include "host/geometry/precision.hpp"

namespace recto {

struct CameraQuality {
  Eigen::Vector3d sigma = Eigen::Vector3d::Constant(NAN);  // Of its centre, along the world's axes.
  double turn_sigma_rad = NAN;
  // How far its rays pass from where they should, as an RMS over its ties.
  double error = NAN, error_px = NAN;
  double distance = NAN;  // To those.
  double rms_px = NAN;
  int ties = 0, marks = 0;
};

struct NetworkQuality {
  std::vector<CameraQuality> cameras;  // By photo.
  std::vector<LensCovariance> lenses;
  std::map<int, double> point_sigmas;  // By mark, as the RMS of three coordinates.
  int ties = 0;                        // Points that are not control.
  double tie_rms_px = NAN;
  double sigma0_px =
      NAN;  // The noise of one coordinate of a typical view, as the residuals show it.
};

// The whole network in one adjustment, with the marked tracks first.
struct WholeBlock : NetworkBlock {
  int detailed = 0;  // The precision has so many points: the marked, and a sample of the others.

  explicit WholeBlock(const Network& network, double soft_limit = NetworkFreedom().soft_limit);

  // Without control, it is relative to three well measured ties that lie far apart.
  [[nodiscard]] std::optional<Precision> precision(const Network& network) const;

  [[nodiscard]] NetworkQuality quality(const Network& network,
                                       const std::optional<Precision>& precision) const;

 private:
  WholeBlock(const Network& network, double soft_limit, int count);
};

}  // namespace recto
