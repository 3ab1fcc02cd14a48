// Finding equal vertices, in a hash table of their numbers.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace recto {

class VertexIndex {
 public:
  // Makes room for so many in all.
  void reserve(std::span<const Eigen::Vector3d> vertices, std::size_t count);

  // The number of an equal vertex that was entered before. Without one, this one is entered.
  [[nodiscard]] int enter(std::span<const Eigen::Vector3d> vertices, int vertex);

 private:
  int& slot_of(std::span<const Eigen::Vector3d> vertices, int vertex);

  std::vector<int> slots_ = std::vector<int>(64, -1);
  std::size_t used_ = 0;
};

}  // namespace recto
