// A relief as few triangles, for what hides what, for views and for scenes.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

struct ReliefMesh {
  Mesh mesh;  // Wound towards the viewer.
  // For each vertex, as shares of the surface's image: see FaceTexture.
  std::vector<Eigen::Vector2f> places;
  double tolerance = 0;  // No cell's point is further from the mesh.
};

// It covers the cells that have a height, guessed or not. The tolerance is the one that is asked
// for, or a larger one if that seems to take more than `most_faces`, which counts as at least one
// for every thousand cells. On a full turn, the vertices of the seam come twice, with two places.
[[nodiscard]] ReliefMesh mesh_of(const Relief& relief, double tolerance, std::size_t most_faces);

}  // namespace recto
