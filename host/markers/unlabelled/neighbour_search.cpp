#include "host/markers/unlabelled/neighbour_search.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "host/base/stop.hpp"

namespace recto {

// Hartley and Zisserman, equation 17.3. It needs no centres, so affine cameras are fine.
FundamentalMatrix fundamental_matrix(const RigCamera& seed, const RigCamera& other) {
  const auto row = [](const RigCamera& camera, int index) {
    return Eigen::RowVector4d(camera.camera_from_rig + 4 * (index % 3));
  };
  Eigen::Matrix<double, 9, 1> elements;
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) {
      Eigen::Matrix4d rows;
      rows << row(seed, i + 1), row(seed, i + 2), row(other, j + 1), row(other, j + 2);
      elements[3 * j + i] = rows.determinant();
    }
  }
  FundamentalMatrix matrix{};
  Eigen::Vector<float, 9>::Map(matrix.at) = elements.normalized().cast<float>();
  return matrix;
}

std::vector<FundamentalMatrix> fundamental_matrices(const Rig& rig) {
  std::vector<FundamentalMatrix> matrices;
  for (const RigCamera& seed : rig.cameras) {
    for (const RigCamera& other : rig.cameras) matrices.push_back(fundamental_matrix(seed, other));
  }
  return matrices;
}

NeighbourSearch::NeighbourSearch(std::span<const FundamentalMatrix> matrices)
    : camera_count_(int(std::lround(std::sqrt(matrices.size())))), matrices_(matrices) {}

NeighbourSearch::View NeighbourSearch::add_view(const FrameRays& rays, int camera) {
  std::vector<int> all(rays.of(camera).size());
  std::iota(all.begin(), all.end(), rays.first_of(camera));
  return add_view(rays, camera, all);
}

NeighbourSearch::View NeighbourSearch::add_view(const FrameRays& rays, int camera,
                                                std::span<const int> chosen) {
  const int first = int(rays_.size());
  for (const int ray : chosen) {
    u_.push_back(rays[ray].u);
    v_.push_back(rays[ray].v);
    pixel_areas_.push_back(rays[ray].pixel_area);
    rays_.push_back(ray);
  }
  return {camera, first, int(chosen.size())};
}

NeighbourSearch::Query NeighbourSearch::ask(const View& seeds, const View& dots) {
  const Query query{int(tasks_.size()), dots.first};
  for (int seed = 0; seed < seeds.count; seed += seeds_per_task) {
    tasks_.push_back({seeds.first + seed, std::min(seeds.count - seed, seeds_per_task), dots.first,
                      dots.count, seeds.camera * camera_count_ + dots.camera});
  }
  return query;
}

void NeighbourSearch::run(Backend& backend, double gate_px) {
  throw_if_stopped();
  if (tasks_.empty()) return;
  const std::size_t padded = rays_.size() + seeds_per_task;
  for (std::vector<float>* values : {&u_, &v_, &pixel_areas_}) values->resize(padded);
  EpipolarSearch search{.u = u_.data(),
                        .v = v_.data(),
                        .pixel_area = pixel_areas_.data(),
                        .dot_count = int(padded),
                        .matrices = matrices_.data(),
                        .matrix_count = int(matrices_.size()),
                        .tasks = tasks_.data(),
                        .task_count = int(tasks_.size()),
                        .gate_px = float(gate_px)};
  if (neighbours_.size() < search.neighbour_values()) neighbours_.resize(search.neighbour_values());
  search.neighbours = neighbours_.data();
  backend.search(search);
}

void NeighbourSearch::clear() {
  for (std::vector<float>* values : {&u_, &v_, &pixel_areas_}) values->clear();
  rays_.clear();
  tasks_.clear();
}

}  // namespace recto
