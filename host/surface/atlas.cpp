#include "host/surface/atlas.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>
#include <numeric>
#include <utility>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel_ranges.hpp"
#include "host/surface/chart_growth.hpp"
#include "host/surface/page_packing.hpp"
#include "host/surface/raster.hpp"

namespace recto {
namespace {

// Halves the longest edge until none is too long. Faces on both sides share its middle.
[[gnu::flatten]] void cut_long_faces(Mesh& mesh, double longest) {
  std::map<std::pair<int, int>, int> middles;
  GrowthWatch watch("cutting a mesh's long faces");
  for (std::size_t i = 0; i < mesh.faces.size();) {
    watch.step();
    std::array<double, 3> squares{};
    for (int k = 0; k < 3; ++k)
      squares[k] = (mesh.corner(i, (k + 1) % 3) - mesh.corner(i, k)).squaredNorm();
    const auto k = std::ranges::max_element(squares) - squares.begin();
    if (squares[k] <= longest * longest) {
      ++i;
      continue;
    }
    if (middles.empty()) {
      // The first cut moves both lists.
      require_memory_for(
          mesh, sizeof(Eigen::Vector3d) * mesh.vertices.size() + sizeof(Face) * mesh.faces.size());
    }
    const int from = mesh.faces[i][k], to = mesh.faces[i][(k + 1) % 3];
    const int apex = mesh.faces[i][(k + 2) % 3];
    const auto [middle, is_new] = middles.emplace(std::minmax(from, to), mesh.vertices.size());
    if (is_new) mesh.vertices.push_back(((mesh.vertices[from] + mesh.vertices[to]) / 2).eval());
    mesh.faces[i] = {from, middle->second, apex};
    mesh.faces.push_back({middle->second, to, apex});
  }
}

// The boxes around a part's corners, as each turn of `flat` shows them.
template <std::size_t Count, typename Flat>
std::array<Eigen::AlignedBox2d, Count> turned_boxes(
    const Mesh& mesh, const FlatPart& part, const Flat& flat,
    const std::array<Eigen::Matrix2d, Count>& turns) {
  std::array<Eigen::AlignedBox2d, Count> boxes;
  std::mutex mutex;
  const auto add_faces = [&](int first, int end) __attribute__((flatten)) {
    std::array<Eigen::AlignedBox2d, Count> own;
    for (const int face : std::span(part.faces).subspan(first, end - first)) {
      const FlatTriangle corners{flat(mesh.corner(face, 0)), flat(mesh.corner(face, 1)),
                                 flat(mesh.corner(face, 2))};
      for (std::size_t i = 0; i < Count; ++i) {
        const Eigen::Vector2d a = turns[i] * corners[0], b = turns[i] * corners[1];
        const Eigen::Vector2d c = turns[i] * corners[2];
        own[i].extend(Eigen::AlignedBox2d(a).extend(b).extend(c));
      }
    }
    const std::lock_guard lock(mutex);
    for (std::size_t i = 0; i < Count; ++i) boxes[i].extend(own[i]);
  };
  for_each_range(int(part.faces.size()), add_faces);
  return boxes;
}

// The part in the smallest box that fits a page, lying on its long side, at the page's corner.
AtlasChart chart_of(const Mesh& mesh, const FlatPart& part, const AtlasOptions& options,
                    double longest) {
  const Eigen::Vector3d& anchor = mesh.corner(part.faces[0], 0);
  const auto flat = [&](const Eigen::Vector3d& point) {
    return Eigen::Vector2d(part.right.dot(point - anchor), part.top.dot(point - anchor));
  };
  // Turns to try: an even fan, and the first face's edges, which suit a modelled wall exactly.
  constexpr int fan = 6;
  std::array<Eigen::Matrix2d, fan + 3> turns;
  for (int i = 0; i < std::ssize(turns); ++i) {
    Eigen::Vector2d along(std::cos(i * std::numbers::pi / 2 / fan),
                          std::sin(i * std::numbers::pi / 2 / fan));
    if (i >= fan) {
      const int face = part.faces[0];
      along = (flat(mesh.corner(face, i % 3)) - flat(mesh.corner(face, (i + 1) % 3))).normalized();
    }
    turns[i] << along.x(), along.y(), -along.y(), along.x();
  }
  const auto boxes = turned_boxes(mesh, part, flat, turns);
  std::size_t best = 0;
  for (std::size_t i = 1; i < turns.size(); ++i) {
    if (boxes[i].sizes().maxCoeff() <= longest && boxes[i].volume() < boxes[best].volume())
      best = i;
  }

  Eigen::Vector3d right = turns[best](0, 0) * part.right + turns[best](0, 1) * part.top;
  Eigen::Vector3d top = turns[best](1, 0) * part.right + turns[best](1, 1) * part.top;
  const Eigen::Vector3d centre =
      anchor + boxes[best].center().x() * right + boxes[best].center().y() * top;
  Eigen::Vector2d size = boxes[best].sizes() / options.texel_size;
  if (size.y() > size.x()) {
    size.reverseInPlace();
    right = std::exchange(top, -right);
  }
  const auto padded = [&](double texels) { return int(texels) + 1 + 2 * options.padding_px; };
  AtlasChart chart{.area = {0, 0, padded(size.x()), padded(size.y())},
                   .face_count = static_cast<int>(part.faces.size()),
                   .x_step = options.texel_size * right,
                   .y_step = -options.texel_size * top,
                   .normal = right.cross(top)};
  chart.origin = centre - (chart.area.width - 1) / 2.0 * chart.x_step -
                 (chart.area.height - 1) / 2.0 * chart.y_step;
  return chart;
}

void add_chart(Atlas& atlas, AtlasChart chart, const FlatPart& part, const Mesh& mesh) {
  chart.origin -= chart.area.x * chart.x_step + chart.area.y * chart.y_step;
  chart.first_face = static_cast<int>(atlas.mesh.faces.size());
  for (const int face : part.faces) atlas.mesh.faces.push_back(mesh.faces[face]);
  atlas.charts.push_back(chart);
}

}  // namespace

[[gnu::flatten]] FaceTexture Atlas::texture_of(std::size_t face) const {
  const AtlasChart& chart =
      *std::prev(std::ranges::upper_bound(charts, int(face), {}, &AtlasChart::first_face));
  const Eigen::Array2d per_page =
      1 / Eigen::Array2d(pages[chart.page].width, pages[chart.page].height);
  FaceTexture texture{chart.page};
#pragma GCC unroll 3
  for (int k = 0; k < 3; ++k) {
    texture.corners[k] =
        ((chart.texel_of(mesh.corner(face, k)).array() + 0.5) * per_page).cast<float>();
  }
  return texture;
}

Atlas lay_out_atlas(Mesh mesh, const AtlasOptions& options) {
  const int side_px = static_cast<int>(std::bit_floor(unsigned(options.page_side_px)));
  const double longest = (side_px - 2 * options.padding_px - 2) * options.texel_size;
  if (!(longest > 0)) {
    throw Error("the pages of the atlas are too small for their padding", "Use larger pages.");
  }
  cut_long_faces(mesh, longest);
  const std::vector<FlatPart> parts = grow_flat_parts(mesh, longest);
  constexpr std::uint64_t packing_bytes = 100;  // For each chart.
  require_memory_for(mesh, (2 * sizeof(AtlasChart) + packing_bytes) * parts.size() +
                               sizeof(Face) * mesh.faces.size());
  std::vector<AtlasChart> charts;
  charts.reserve(parts.size());
  for (const FlatPart& part : parts) charts.push_back(chart_of(mesh, part, options, longest));

  Atlas atlas{.pages = pack_pages(charts, side_px)};
  atlas.mesh.faces.reserve(mesh.faces.size());
  atlas.charts.reserve(charts.size());
  std::vector<int> order(charts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return charts[i].page; });
  for (const int i : order) add_chart(atlas, charts[i], parts[i], mesh);
  atlas.mesh.vertices = std::move(mesh.vertices);
  mesh = {};
  renumber_vertices(atlas.mesh);  // Every later loop over the faces then finds them in its cache.
  return atlas;
}

}  // namespace recto
