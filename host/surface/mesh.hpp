// Triangle meshes in the survey's own coordinates.
//
// Holes and non-manifold edges are ordinary. A file's winding is not to be trusted, so whoever
// uses a mesh treats both sides of a face alike.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace recto {

using Face = std::array<int, 3>;

// A loop over faces asks this often whether the run was stopped, since asking costs as much as one.
inline constexpr int faces_between_polls = 256;

struct Mesh {
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Face> faces;

  const Eigen::Vector3d& corner(std::size_t face, int i) const { return vertices[faces[face][i]]; }

  // By the right-hand rule, and as long as the face's area.
  [[nodiscard]] Eigen::Vector3d area_normal(std::size_t face) const;
  [[nodiscard]] double area() const;
};

struct FaceTexture {
  int page = -1;  // Which image; -1 for a face of plain colour.
  // Shares of the image's width and height: (0, 0) is its top-left corner, (1, 1) its bottom-right.
  std::array<Eigen::Vector2f, 3> corners{};
};

// By a face's number. A large mesh's are worked out when asked for, as they outweigh the mesh.
using FaceTextures = std::function<FaceTexture(std::size_t)>;

struct TexturedMesh {
  Mesh mesh;
  std::vector<FaceTexture> textures;  // One for each face.
};

using Polyline = std::vector<Eigen::Vector3d>;  // A closed one repeats its first point.

struct Bounds {
  Eigen::Vector3d low = Eigen::Vector3d::Constant(INFINITY);
  Eigen::Vector3d high = Eigen::Vector3d::Constant(-INFINITY);

  void add(std::span<const Eigen::Vector3d> points);
  Eigen::Vector3d centre() const { return (low + high) / 2; }
  double diagonal() const { return (high - low).norm(); }
};

struct MeshRepairs {
  std::int64_t degenerate_faces = 0;  // Dropped, as they have no area.
  std::int64_t repeated_faces = 0;    // Dropped.
  std::int64_t flipped_faces = 0;     // Turned to agree with most of the sheet that they are in.
};

// Throws unless the limit on memory leaves so many bytes for work on the mesh.
void require_memory_for(const Mesh& mesh, std::uint64_t bytes);

// Also joins equal vertices and drops unused ones. No vertex moves.
MeshRepairs repair_mesh(Mesh& mesh);

// Numbers the vertices in the order in which the faces use them, and drops the others.
void renumber_vertices(Mesh& mesh);

// For each face, the face across the edge from corner i to the next. It is -1 where there is none,
// and where three or more faces meet.
[[nodiscard]] std::vector<std::array<int, 3>> face_neighbours(const Mesh& mesh);

// The edges that belong to one face alone, joined into lines.
[[nodiscard]] std::vector<Polyline> open_edges(const Mesh& mesh);

}  // namespace recto
