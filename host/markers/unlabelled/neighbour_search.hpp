// Epipolar neighbours of many dots at once, through a backend.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/markers/unlabelled/dot_rays.hpp"
#include "kernels/shared/backend.hpp"
#include "kernels/shared/epipolar_search.hpp"

namespace recto {

[[nodiscard]] FundamentalMatrix fundamental_matrix(const RigCamera& seed, const RigCamera& other);
// For each seed's camera, one for each camera.
[[nodiscard]] std::vector<FundamentalMatrix> fundamental_matrices(const Rig& rig);

// Add views, ask for pairs of them, run, read the answers, and clear it for the next use.
class NeighbourSearch {
 public:
  // Some dots of one camera in one frame.
  struct View {
    int camera = 0, first = 0, count = 0;
  };
  struct Query {
    int first_task = 0, first_dot = 0;
  };
  struct Neighbour {
    int ray;  // In its frame.
    double squared_px;
  };

  // It borrows a rig's fundamental_matrices().
  explicit NeighbourSearch(std::span<const FundamentalMatrix> matrices);

  View add_view(const FrameRays& rays, int camera);
  // Only these of the camera's rays.
  View add_view(const FrameRays& rays, int camera, std::span<const int> chosen);
  Query ask(const View& seeds, const View& dots);
  void run(Backend& backend, double gate_px);
  void clear();

  int ray_of(const View& view, int seed) const { return rays_[view.first + seed]; }
  // The nearest has rank 0. Nothing beyond the gate.
  std::optional<Neighbour> neighbour(const Query& query, int seed, int rank) const {
    const auto field = [&](NeighbourField which) {
      return neighbours_[neighbour_slot(query.first_task + seed / seeds_per_task,
                                        seed % seeds_per_task, rank, which)];
    };
    if (field(NeighbourField::dot) < 0) return std::nullopt;
    return Neighbour{rays_[query.first_dot + int(field(NeighbourField::dot))],
                     field(NeighbourField::squared_px)};
  }

 private:
  int camera_count_;
  std::span<const FundamentalMatrix> matrices_;
  std::vector<float> u_, v_, pixel_areas_, neighbours_;
  std::vector<int> rays_;
  std::vector<EpipolarTask> tasks_;
};

}  // namespace recto
