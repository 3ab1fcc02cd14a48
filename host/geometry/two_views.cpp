#include "host/geometry/two_views.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>

#include "host/geometry/consensus.hpp"
#include "host/geometry/homography.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

Eigen::Matrix3d four_point(std::span<const RayPair> pairs) {
  std::vector<PlaneMatch> matches;
  for (const RayPair& pair : pairs)
    matches.push_back({pair.first.head<2>(), pair.second.head<2>()});
  const Eigen::Matrix3d homography = linear_homography(matches);
  return (homography * pairs[0].first).z() < 0 ? Eigen::Matrix3d(-homography) : homography;
}

// Each sample that does better than all before is refitted to the pairs that agree with it.
Eigen::Matrix3d matrix_consensus(std::span<const RayPair> pairs, double tolerance, int sample_size,
                                 Eigen::Matrix3d (*fit)(std::span<const RayPair>),
                                 double (*square_of)(const Eigen::Matrix3d&, const RayPair&)) {
  constexpr int least_trials = 20, most_trials = 400;
  const double limit = tolerance * tolerance;
  const auto cost_of = [&](const Eigen::Matrix3d& matrix) {
    double cost = 0;
    for (const RayPair& pair : pairs) cost += std::min(1.0, square_of(matrix, pair) / limit);
    return cost;
  };
  using Model = Scored<Eigen::Matrix3d>;
  double best_sample = INFINITY;
  const auto solve = [&](const std::vector<int>& sample) {
    Model found{fit(picked(pairs, sample)), 0};
    found.cost = cost_of(found.model);
    if (!(found.cost < best_sample)) return std::vector<Model>();
    best_sample = found.cost;
    for (int round = 0; round < 4; ++round) {
      std::vector<RayPair> agreeing;
      for (const RayPair& pair : pairs) {
        if (square_of(found.model, pair) < limit) agreeing.push_back(pair);
      }
      if (std::ssize(agreeing) <= sample_size) break;
      const Eigen::Matrix3d refitted = fit(agreeing);
      const double cost = cost_of(refitted);
      if (!(cost < found.cost)) break;
      found = {refitted, cost};
    }
    return std::vector{found};
  };
  const auto trials_needed = [&](double cost) {
    return least_trials + 5 / std::pow(1 - cost / double(pairs.size()), sample_size);
  };
  const auto best =
      consensus<Model>({int(pairs.size()), sample_size, most_trials, 1, trials_needed}, solve,
                       [](const Model& found) { return found.cost; });
  return best.empty() ? Eigen::Matrix3d::Constant(NAN) : best[0].model.model;
}

}  // namespace

Eigen::Matrix3d eight_point(std::span<const RayPair> pairs) {
  Eigen::Matrix<double, 9, 9> normal = Eigen::Matrix<double, 9, 9>::Zero();
  for (const RayPair& pair : pairs) {
    const Eigen::Matrix3d products = pair.second * pair.first.transpose();
    const auto row = Eigen::Matrix<double, 9, 1>::Map(products.data());
    normal += row.lazyProduct(row.transpose());
  }
  return Eigen::Matrix3d::Map(symmetric_eigen(normal).vectors.data());
}

Eigen::Matrix3d epipolar_consensus(std::span<const RayPair> pairs, double tolerance) {
  return matrix_consensus(pairs, tolerance, 8, eight_point, epipolar_square);
}

Eigen::Matrix3d homography_consensus(std::span<const RayPair> pairs, double tolerance) {
  return matrix_consensus(pairs, tolerance, 4, four_point, transfer_square);
}

double transfer_square(const Eigen::Matrix3d& homography, const RayPair& pair) {
  const Eigen::Vector3d moved = homography * pair.first;
  return moved.z() > 0 ? (moved / moved.z() - pair.second).squaredNorm() : INFINITY;
}

Eigen::Matrix3d essential_of(const Pose& first_from_world, const Pose& second_from_world) {
  const Pose second_from_first = chained(second_from_world, inverted(first_from_world));
  return cross_matrix(second_from_first.col(3)) * second_from_first.leftCols<3>();
}

std::array<Pose, 4> poses_of_essential(const Eigen::Matrix3d& essential) {
  const SingularDecomposition parts = singular_decomposition(essential);
  Eigen::Matrix3d u = parts.u, v = parts.v;
  u *= u.determinant();
  v *= v.determinant();
  const Eigen::Matrix3d quarter_turn{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}};
  const Eigen::Matrix3d one = u * quarter_turn * v.transpose();
  const Eigen::Matrix3d other = u * quarter_turn.transpose() * v.transpose();
  return {make_pose(one, u.col(2)), make_pose(one, -u.col(2)), make_pose(other, u.col(2)),
          make_pose(other, -u.col(2))};
}

// The plane holds the directions whose lengths the homography keeps (Ma et al. 2004, ch. 5.3).
std::array<Pose, 4> poses_of_homography(const Eigen::Matrix3d& homography) {
  const SingularDecomposition parts = singular_decomposition(homography);
  const Eigen::Matrix3d scaled = homography / parts.values[1], v = parts.v;
  const double most = parts.values[0] / parts.values[1], least = parts.values[2] / parts.values[1];
  std::array<Pose, 4> poses;
  for (int side = 0; side < 2; ++side) {
    const Eigen::Vector3d kept = std::sqrt(1 - least * least) * v.col(0) +
                                 (side == 0 ? 1 : -1) * std::sqrt(most * most - 1) * v.col(2);
    const auto axes_of = [](const Eigen::Vector3d& x, const Eigen::Vector3d& y) {
      return axes_from(x, x.cross(y));
    };
    const Eigen::Matrix3d before = axes_of(v.col(1), kept);
    const Eigen::Matrix3d turn = axes_of(scaled * v.col(1), scaled * kept) * before.transpose();
    const Eigen::Vector3d shift = ((scaled - turn) * before.col(2)).normalized();
    poses[2 * side] = make_pose(turn, shift), poses[2 * side + 1] = make_pose(turn, -shift);
  }
  return poses;
}

}  // namespace recto
