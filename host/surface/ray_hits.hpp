// Where marks end up on a mesh when their photo is projected onto it.
#pragma once

#include <span>
#include <vector>

#include "host/geometry/resection.hpp"
#include "host/surface/mesh.hpp"

namespace recto {

struct MarkHit {
  double error = INFINITY;  // From the surveyed point; infinite if the ray misses the mesh.
  bool is_before_point = false;
};

// For each mark, the place nearest to its surveyed point where its ray meets the mesh.
[[nodiscard]] std::vector<MarkHit> cast_marks(const Camera& camera,
                                              std::span<const SpaceMatch> marks, const Mesh& mesh);

struct MeshOffset {
  double distance = INFINITY;
  // From the face to the point, if that lies over it. Zero for a point beyond an edge.
  Eigen::Vector3d height = Eigen::Vector3d::Zero();
};

[[nodiscard]] MeshOffset offset_from_face(const std::array<Eigen::Vector3d, 3>& corners,
                                          const Eigen::Vector3d& point);

// From each point to the nearest place on the mesh.
[[nodiscard]] std::vector<MeshOffset> offsets_from(const Mesh& mesh,
                                                   std::span<const Eigen::Vector3d> points);

}  // namespace recto
