#include "host/surface/mesh.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <map>
#include <numeric>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel_ranges.hpp"
#include "host/base/stop.hpp"
#include "host/surface/vertex_index.hpp"

namespace recto {
namespace {

std::string working_on(const Mesh& mesh) {
  return fmt::format("a mesh of {} faces", mesh.faces.size());
}

// The vertices of an edge or a face: the lowest, and a number that tells the others.
struct VertexSet {
  int lowest;
  std::uint64_t others;
};

// Calls `use` with each set of equal things, which are in rising order, on so many threads. Each
// face has `PerFace` things, and vertices_of(face, i) tells one. It takes linear time.
template <int PerFace, typename Vertices, typename Use>
void for_each_set_of_equals(const Mesh& mesh, Vertices vertices_of, int threads, Use use) {
  const int faces = int(mesh.faces.size());
  require_memory_for(mesh, sizeof(int) * (mesh.vertices.size() + PerFace * mesh.faces.size()));
  const auto for_each_thing = [&](auto visit) {
    for (int face = 0; face < faces; ++face) {
      if (face % faces_between_polls == 0) throw_if_stopped();
      const Face corners = mesh.faces[face];
#pragma GCC unroll 3
      for (int i = 0; i < PerFace; ++i) visit(PerFace * face + i, vertices_of(corners, i).lowest);
    }
  };
  std::vector<int> ends(mesh.vertices.size() + 1), things(std::size_t{PerFace} * faces);
  for_each_thing([&](int, int vertex) { ++ends[vertex + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for_each_thing([&](int thing, int vertex) { things[ends[vertex]++] = thing; });

  const auto sort_out = [&](int first_vertex, int end_vertex) __attribute__((flatten)) {
    std::vector<std::pair<std::uint64_t, int>> bucket;
    for (int vertex = first_vertex; vertex < end_vertex; ++vertex) {
      const int begin = vertex > 0 ? ends[vertex - 1] : 0;
      const std::span<int> own = std::span(things).subspan(begin, ends[vertex] - begin);
      bucket.clear();
      for (const int thing : own)
        bucket.emplace_back(vertices_of(mesh.faces[thing / PerFace], thing % PerFace).others,
                            thing);
      std::ranges::sort(bucket);
      for (std::size_t first = 0, i = 0; i < own.size(); ++i) {
        own[i] = bucket[i].second;
        if (i + 1 < own.size() && bucket[i + 1].first == bucket[i].first) continue;
        use(own.subspan(first, i + 1 - first));
        first = i + 1;
      }
    }
  };
  for_each_range(int(mesh.vertices.size()), sort_out, threads);
}

void join_equal_vertices(Mesh& mesh) {
  require_memory_for(mesh, sizeof(int) * mesh.vertices.size());
  std::vector<int> first(mesh.vertices.size());
  VertexIndex index;
  index.reserve(mesh.vertices, mesh.vertices.size());
  for (int vertex = 0; vertex < std::ssize(first); ++vertex) {
    if (vertex % faces_between_polls == 0) throw_if_stopped();
    first[vertex] = index.enter(mesh.vertices, vertex);
  }
  for (Face& face : mesh.faces) {
    for (int& vertex : face) vertex = first[vertex];
  }
}

// Drops those whose first corner was set to -1.
std::int64_t drop_marked_faces(Mesh& mesh) {
  return std::erase_if(mesh.faces, [](const Face& face) { return face[0] < 0; });
}

std::int64_t drop_degenerate_faces(Mesh& mesh) {
  for_each_range(
      int(mesh.faces.size()), [&](int first, int end) __attribute__((flatten)) {
        for (Face& face : std::span(mesh.faces).subspan(first, end - first)) {
          const Eigen::Vector3d& apex = mesh.vertices[face[0]];
          const Eigen::Vector3d a = mesh.vertices[face[1]] - apex,
                                b = mesh.vertices[face[2]] - apex;
          const double length = std::max(a.norm(), b.norm());
          // Rounding lifts a point off a line by more, the larger its coordinates are.
          const double least_height = 1e-9 * length + 1e-15 * apex.norm();
          if (!(a.cross(b).norm() > least_height * length)) face[0] = -1;
        }
      });
  return drop_marked_faces(mesh);
}

std::int64_t drop_repeated_faces(Mesh& mesh) {
  const auto vertices_of = [](const Face& face, int) {
    const auto [a, b, c] = face;
    const int low = std::min({a, b, c}), high = std::max({a, b, c});
    return VertexSet{low, std::uint64_t(a ^ b ^ c ^ low ^ high) << 32 | std::uint64_t(high)};
  };
  for_each_set_of_equals<1>(mesh, vertices_of, available_threads(), [&](std::span<int> equal) {
    for (const int face : equal.subspan(1)) mesh.faces[face][0] = -1;
  });
  return drop_marked_faces(mesh);
}

bool has_edge(const Face& face, int from, int to) {
  return (face[0] == from && face[1] == to) || (face[1] == from && face[2] == to) ||
         (face[2] == from && face[0] == to);
}

std::int64_t wind_sheets_alike(Mesh& mesh) {
  const std::vector<std::array<int, 3>> neighbours = face_neighbours(mesh);
  std::vector<signed char> winding(mesh.faces.size(), 0);  // +1 or -1, against the sheet's first.
  std::int64_t flipped = 0;
  std::vector<int> sheet;
  for (int first = 0; first < std::ssize(mesh.faces); ++first) {
    if (winding[first] != 0) continue;
    winding[first] = 1;
    sheet.assign(1, first);
    std::int64_t vote = 0;
    for (std::size_t next = 0; next < sheet.size(); ++next) {
      if (next % faces_between_polls == 0) throw_if_stopped();
      const int face = sheet[next];
      vote += winding[face];
      for (int i = 0; i < 3; ++i) {
        const int other = neighbours[face][i];
        if (other < 0 || winding[other] != 0) continue;
        const Face& own = mesh.faces[face];
        const bool disagrees = has_edge(mesh.faces[other], own[i], own[(i + 1) % 3]);
        winding[other] = disagrees ? -winding[face] : winding[face];
        sheet.push_back(other);
      }
    }
    for (const int face : sheet) {
      if ((winding[face] > 0) == (vote >= 0)) continue;
      std::swap(mesh.faces[face][1], mesh.faces[face][2]);
      ++flipped;
    }
  }
  return flipped;
}

// Calls `use` for each edge with its sides, each numbered 3 * face + corner.
template <typename Use>
void for_each_edge(const Mesh& mesh, int threads, Use use) {
  const auto ends_of = [](const Face& face, int corner) {
    const int from = face[corner], to = face[(corner + 1) % 3];
    return VertexSet{std::min(from, to), std::uint64_t(std::max(from, to))};
  };
  for_each_set_of_equals<3>(mesh, ends_of, threads, use);
}

}  // namespace

[[gnu::flatten]] Eigen::Vector3d Mesh::area_normal(std::size_t face) const {
  return (corner(face, 1) - corner(face, 0)).cross(corner(face, 2) - corner(face, 0)) / 2;
}

[[gnu::flatten]] double Mesh::area() const {
  double sum = 0;
  for (std::size_t face = 0; face < faces.size(); ++face) sum += area_normal(face).norm();
  return sum;
}

void Bounds::add(std::span<const Eigen::Vector3d> points) {
  for (const Eigen::Vector3d& point : points) {
    low = low.cwiseMin(point);
    high = high.cwiseMax(point);
  }
}

void require_memory_for(const Mesh& mesh, std::uint64_t bytes) {
  require_memory(bytes, working_on(mesh));
}

MeshRepairs repair_mesh(Mesh& mesh) {
  MeshRepairs repairs;
  join_equal_vertices(mesh);
  repairs.degenerate_faces = drop_degenerate_faces(mesh);
  repairs.repeated_faces = drop_repeated_faces(mesh);
  renumber_vertices(mesh);
  repairs.flipped_faces = wind_sheets_alike(mesh);
  return repairs;
}

void renumber_vertices(Mesh& mesh) {
  require_memory_for(mesh, sizeof(int) * mesh.vertices.size());
  std::vector<int> renumbered(mesh.vertices.size(), -1);
  int count = 0;
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    if (face % faces_between_polls == 0) throw_if_stopped();
    for (int& vertex : mesh.faces[face]) {
      if (renumbered[vertex] < 0) renumbered[vertex] = count++;
      vertex = renumbered[vertex];
    }
  }
  require_memory_for(mesh, sizeof(Eigen::Vector3d) * count);
  std::vector<Eigen::Vector3d> used(count);
  for_each_range(int(renumbered.size()), [&](int first, int end) {
    for (int vertex = first; vertex < end; ++vertex) {
      if (renumbered[vertex] >= 0) used[renumbered[vertex]] = mesh.vertices[vertex];
    }
  });
  mesh.vertices = std::move(used);
}

std::vector<std::array<int, 3>> face_neighbours(const Mesh& mesh) {
  require_memory_for(mesh, 2 * sizeof(Face) * mesh.faces.size());
  std::vector<std::array<int, 3>> neighbours(mesh.faces.size(), {-1, -1, -1});
  for_each_edge(mesh, available_threads(), [&](std::span<int> sides) {
    if (sides.size() != 2) return;
    const int first = sides[0], last = sides[1];
    neighbours[first / 3][first % 3] = last / 3;
    neighbours[last / 3][last % 3] = first / 3;
  });
  return neighbours;
}

std::vector<Polyline> open_edges(const Mesh& mesh) {
  std::multimap<int, int> next;
  GrowthWatch watch(working_on(mesh));
  for_each_edge(mesh, 1, [&](std::span<int> sides) {
    if (sides.size() != 1) return;
    watch.step();
    const Face& face = mesh.faces[sides[0] / 3];
    next.emplace(face[sides[0] % 3], face[(sides[0] + 1) % 3]);
  });
  std::vector<Polyline> lines;
  while (!next.empty()) {
    Polyline& line = lines.emplace_back(1, mesh.vertices[next.begin()->first]);
    for (auto edge = next.begin(); edge != next.end();) {
      watch.step();
      const int vertex = edge->second;
      line.push_back(mesh.vertices[vertex]);
      next.erase(edge);
      edge = next.find(vertex);
    }
  }
  return lines;
}

}  // namespace recto
