#include "host/relief/relief_mesh.hpp"

namespace recto {

ReliefMesh mesh_of(const Relief& relief, double tolerance, std::size_t most_faces) {
  const ReliefGrid& grid = relief.grid;
  const ReliefGrid image = grid.unreduced();
  const int step = 1 + int(std::sqrt(2.0 * double(grid.size()) / double(most_faces)));
  const int across = parts_of(grid.width(), step);
  ReliefMesh result{.tolerance = tolerance};
  std::vector<int> numbers;
  for (int row = 0; row < grid.height(); row += step) {
    for (int column = 0; column < grid.width(); column += step) {
      const float height = relief.heights[grid.index(column, row)];
      numbers.push_back(std::isnan(height) ? -1 : int(result.places.size()));
      if (std::isnan(height)) continue;
      result.mesh.vertices.push_back(grid.point_at(column, row, height));
      result.places.emplace_back((column + 0.5) * grid.reduction() / image.width(),
                                 (row + 0.5) * grid.reduction() / image.height());
      if (row == 0 || column == 0) continue;
      const int *last = &numbers.back(), *above = last - across;
      for (const Face& face : {Face{*last, *above, above[-1]}, Face{*last, above[-1], last[-1]}}) {
        if (std::ranges::min(face) >= 0) result.mesh.faces.push_back(face);
      }
    }
  }
  return result;
}

}  // namespace recto
