#include "host/surface/polygon_faces.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>

#include "host/base/stop.hpp"
#include "host/surface/raster.hpp"

namespace recto {
namespace {

struct Corner {
  Eigen::Vector2d at;
  int vertex = 0;
};
using Corners = std::vector<Corner>;

// Positive where a, b and c run anticlockwise.
double bend(const Corner& a, const Corner& b, const Corner& c) {
  return twice_area({a.at, b.at, c.at});
}

const Corner& before(const Corners& ring, std::size_t i) {
  return ring[(i + ring.size() - 1) % ring.size()];
}
const Corner& after(const Corners& ring, std::size_t i) { return ring[(i + 1) % ring.size()]; }

Eigen::Vector3d ring_normal(const Mesh& mesh, std::span<const int> ring) {
  const Eigen::Vector3d& apex = mesh.vertices[ring[0]];
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (std::size_t i = 2; i < ring.size(); ++i) {
    sum += (mesh.vertices[ring[i - 1]] - apex).cross(mesh.vertices[ring[i]] - apex);
  }
  return sum;
}

// Whether corner i can be joined to `target` inside the ring.
bool sees(const Corners& ring, std::size_t i, const Corner& target) {
  const Corner& from = ring[i];
  const bool left_of_last = bend(before(ring, i), from, target) > 0;
  const bool left_of_next = bend(from, after(ring, i), target) > 0;
  const bool is_convex = bend(before(ring, i), from, after(ring, i)) > 0;
  if (is_convex ? !(left_of_last && left_of_next) : !(left_of_last || left_of_next)) return false;
  for (std::size_t edge = 0; edge < ring.size(); ++edge) {
    const Corner &a = ring[edge], &b = after(ring, edge);
    if (bend(a, b, from) * bend(a, b, target) < 0 &&
        bend(from, target, a) * bend(from, target, b) <= 0) {
      return false;
    }
  }
  return true;
}

// A slit from the hole's first corner, its rightmost, to a corner further right. Holes are taken
// from the right, so no later one is in the way.
void join_hole(Corners& ring, Corners hole) {
  std::vector<std::size_t> order(ring.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(ring[i].at.x() <= hole[0].at.x(), (ring[i].at - hole[0].at).squaredNorm());
  });
  const auto seen = std::ranges::find_if(order, [&](auto i) { return sees(ring, i, hole[0]); });
  if (seen == order.end()) return;
  hole.insert(hole.end(), {hole[0], ring[*seen]});
  ring.insert(ring.begin() + *seen + 1, hole.begin(), hole.end());
}

bool is_ear(const Corners& ring, std::size_t i) {
  const Corner &a = before(ring, i), &b = ring[i], &c = after(ring, i);
  return bend(a, b, c) > 0 && std::ranges::none_of(ring, [&](const Corner& other) {
           return other.at != a.at && other.at != b.at && other.at != c.at &&
                  bend(a, b, other) >= 0 && bend(b, c, other) >= 0 && bend(c, a, other) >= 0;
         });
}

// A ring that crosses itself runs out of ears; what is left of it becomes a fan.
void clip_ears(Corners ring, std::vector<Face>& faces) {
  for (std::size_t i = 1, tried = 0; ring.size() > 3 && tried < ring.size(); i %= ring.size()) {
    throw_if_stopped();
    if (is_ear(ring, i)) {
      faces.push_back({before(ring, i).vertex, ring[i].vertex, after(ring, i).vertex});
      ring.erase(ring.begin() + i);
      tried = 0;
    } else {
      ++tried;
    }
    ++i;
  }
  for (std::size_t i = 2; i < ring.size(); ++i) {
    faces.push_back({ring[0].vertex, ring[i - 1].vertex, ring[i].vertex});
  }
}

}  // namespace

void add_polygon(Mesh& mesh, std::span<const int> corners,
                 std::span<const std::vector<int>> holes) {
  if (corners.size() < 3) return;
  if (corners.size() == 3 && holes.empty()) {
    mesh.faces.push_back({corners[0], corners[1], corners[2]});
    return;
  }
  const Eigen::Vector3d normal = ring_normal(mesh, corners).normalized();
  const Eigen::Vector3d right = normal.unitOrthogonal(), top = normal.cross(right);
  const auto flattened = [&](std::span<const int> ring) {
    Corners flat;
    for (const int vertex : ring) {
      const Eigen::Vector3d offset = mesh.vertices[vertex] - mesh.vertices[corners[0]];
      flat.push_back({{right.dot(offset), top.dot(offset)}, vertex});
    }
    return flat;
  };
  const auto x_of = [](const Corner& corner) { return corner.at.x(); };
  std::vector<Corners> inner;
  for (const std::vector<int>& hole : holes) {
    if (hole.size() < 3) continue;
    Corners& ring = inner.emplace_back(flattened(hole));
    if (ring_normal(mesh, hole).dot(normal) > 0) std::ranges::reverse(ring);
    std::ranges::rotate(ring, std::ranges::max_element(ring, {}, x_of));
  }
  std::ranges::sort(inner, {}, [&](const Corners& ring) { return -x_of(ring[0]); });
  Corners ring = flattened(corners);
  for (Corners& hole : inner) join_hole(ring, std::move(hole));
  clip_ears(std::move(ring), mesh.faces);
}

std::shared_ptr<const Mesh> polygon_mesh(std::span<const Polyline> rings) {
  if (rings[0].size() < 3) return nullptr;
  auto mesh = std::make_shared<Mesh>();
  std::vector<std::vector<int>> corners;
  for (const Polyline& ring : rings) {
    std::vector<int>& indices = corners.emplace_back();
    for (const Eigen::Vector3d& corner : ring) {
      indices.push_back(int(mesh->vertices.size()));
      mesh->vertices.push_back(corner);
    }
  }
  add_polygon(*mesh, corners[0], std::span(corners).subspan(1));
  return mesh->faces.empty() ? nullptr : mesh;
}

std::shared_ptr<const Mesh> mesh_on(const Plane& plane,
                                    const std::vector<std::vector<Eigen::Vector2d>>& rings) {
  std::vector<Polyline> in_world;
  for (const std::vector<Eigen::Vector2d>& ring : rings) {
    Polyline& corners = in_world.emplace_back();
    for (const Eigen::Vector2d& corner : ring) corners.push_back(plane.to_world(corner));
  }
  return polygon_mesh(in_world);
}

}  // namespace recto
