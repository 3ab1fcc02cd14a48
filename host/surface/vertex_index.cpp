#include "host/surface/vertex_index.hpp"

#include <bit>
#include <string_view>
#include <utility>

#include "host/base/fingerprint.hpp"
#include "host/base/memory_limit.hpp"
#include "host/base/stop.hpp"

namespace recto {

int& VertexIndex::slot_of(std::span<const Eigen::Vector3d> vertices, int vertex) {
  const Eigen::Vector3d point = vertices[vertex].array() + 0.0;  // The sum turns -0 into 0.
  const std::string_view bytes(reinterpret_cast<const char*>(point.data()), sizeof point);
  for (std::uint64_t place = Fingerprint().add(bytes).value();; ++place) {
    int& slot = slots_[place & (slots_.size() - 1)];
    if (slot < 0 || vertices[slot] == point) return slot;
  }
}

void VertexIndex::reserve(std::span<const Eigen::Vector3d> vertices, std::size_t count) {
  if (2 * count <= slots_.size()) return;
  const std::size_t size = std::bit_ceil(2 * count);
  require_memory(size * sizeof(int), "joining a mesh's vertices");
  for (const int entered : std::exchange(slots_, std::vector<int>(size, -1))) {
    throw_if_stopped();
    if (entered >= 0) slot_of(vertices, entered) = entered;
  }
}

int VertexIndex::enter(std::span<const Eigen::Vector3d> vertices, int vertex) {
  reserve(vertices, used_ + 1);
  int& slot = slot_of(vertices, vertex);
  if (slot < 0) {
    slot = vertex;
    ++used_;
  }
  return slot;
}

}  // namespace recto
