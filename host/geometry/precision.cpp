#include "host/geometry/precision.hpp"

#include <span>

#include "host/base/parallel.hpp"
#include "host/geometry/normal_equations.hpp"

namespace recto {
namespace {

template <int Size>
Eigen::Matrix<double, Size, Size> cofactor_of(const Unknowns& part, const EnvelopeMatrix& inverse) {
  Eigen::Matrix<double, Size, Size> cofactor = Eigen::Matrix<double, Size, Size>::Zero();
  for (int i = 0; i < part.count; ++i) {
    for (int j = 0; j < part.count; ++j)
      cofactor(part.index[i], part.index[j]) = inverse(part.first + i, part.first + j);
  }
  return cofactor;
}

struct SplitJacobian {
  std::vector<std::pair<int, Eigen::Vector2d>> by_shared;
  Eigen::Matrix<double, 2, 3> by_point = Eigen::Matrix<double, 2, 3>::Zero();

  SplitJacobian(const BlockModel& model, const BlockObservation& observation) {
    LinearObservation at;
    model.evaluate(observation, true, at);
    const auto [lens, camera, point] = model.of(observation);
    int column = 0;
    for (const Unknowns* part : {lens, camera}) {
      for (int i = 0; i < part->count; ++i)
        by_shared.emplace_back(part->first + i, at.jacobian.col(column++));
    }
    for (int i = 0; i < point->count; ++i)
      by_point.col(point->index[i]) = at.jacobian.col(column++);
  }

  // The cofactor between two predictions, while their point is held.
  Eigen::Matrix2d with(const SplitJacobian& other, const EnvelopeMatrix& inverse) const {
    Eigen::Matrix2d sum = Eigen::Matrix2d::Zero();
    for (const auto& [row, left] : by_shared) {
      Eigen::Vector2d right = Eigen::Vector2d::Zero();
      for (const auto& [column, entry] : other.by_shared) right += inverse(row, column) * entry;
      sum += left * right.transpose();
    }
    return sum;
  }
};

// The point follows the shared unknowns through its observations, and has its own noise besides.
void add_point(const BlockModel& model, const ReducedSystem& system,
               std::span<const BlockObservation> seen, Precision& precision) {
  const Unknowns& part = *model.of(seen[0])[2];
  Eigen::Matrix3d own = Eigen::Matrix3d::Zero();
  for (int i = 0; i < part.count; ++i) {
    for (int j = 0; j < part.count; ++j) {
      own(part.index[i], part.index[j]) =
          system.own_cofactors(part.first - model.shared_size() + i, j);
    }
  }
  std::vector<SplitJacobian> jacobians;
  for (const BlockObservation& observation : seen) jacobians.emplace_back(model, observation);
  Precision::OfObservation* results =
      &precision.observations[seen.data() - model.block().observations.data()];
  Eigen::Matrix3d& cofactor = precision.points[seen[0].point] = own;
  std::vector<Eigen::Matrix<double, 3, 2>> with_point(seen.size());
  for (std::size_t i = 0; i < seen.size(); ++i) {
    Eigen::Matrix<double, 3, 2> pull = Eigen::Matrix<double, 3, 2>::Zero();
    for (std::size_t j = 0; j < seen.size(); ++j) {
      const Eigen::Matrix2d between = jacobians[j].with(jacobians[i], system.shared_factor);
      if (i == j) results[i].of_camera = between;
      pull += jacobians[j].by_point.transpose() * between;
    }
    with_point[i] = -own * pull;
    cofactor -= with_point[i] * jacobians[i].by_point * own;
  }
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const Eigen::Matrix<double, 2, 3>& by_point = jacobians[i].by_point;
    const Eigen::Matrix2d mixed = by_point * with_point[i];
    results[i].fitted = results[i].of_camera + mixed + mixed.transpose() +
                        by_point * cofactor * by_point.transpose();
    results[i].of_camera /= seen[i].weight * seen[i].weight;
  }
}

}  // namespace

std::optional<Precision> precision_of(const Block& block, int points) {
  BlockModel model(block);
  std::optional<ReducedSystem> system =
      normal_equations(model, Eigen::VectorXd::Zero(model.size()), 0);
  if (!system) return std::nullopt;
  EnvelopeMatrix& inverse = system->shared_factor;
  inverse.invert();
  Precision precision;
  for (int lens = 0; lens < std::ssize(block.lenses); ++lens)
    precision.lenses.push_back(cofactor_of<lens_term_count>(model.of_lens(lens), inverse));
  for (int camera = 0; camera < std::ssize(block.cameras); ++camera)
    precision.cameras.push_back(cofactor_of<6>(model.of_camera(camera), inverse));

  std::vector<std::span<const BlockObservation>> by_point;
  auto next = block.observations.begin();
  while (next != block.observations.end() && next->point < points) {
    const auto first = next;
    while (next != block.observations.end() && next->point == first->point) ++next;
    by_point.emplace_back(first, next);
  }
  precision.points.resize(points, Eigen::Matrix3d::Zero());
  precision.observations.resize(next - block.observations.begin());
  const ReducedSystem& inverted_system = *system;
  for_each_in_parallel(int(by_point.size()),
                       [&](int i) { add_point(model, inverted_system, by_point[i], precision); });
  return precision;
}

}  // namespace recto
