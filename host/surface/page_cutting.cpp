#include "host/surface/page_cutting.hpp"

#include <algorithm>
#include <map>

#include "host/base/stop.hpp"
#include "host/surface/raster.hpp"

namespace recto {
namespace {

constexpr int overlap_px = 4;

// Three coordinates in the world, then two on the page in pixels from its corner.
using PinnedPoint = Eigen::Vector<double, 5>;
using PinnedPolygon = std::vector<PinnedPoint>;

// One side of a page, in equal parts.
struct Division {
  int length_px, parts;

  Division(int length, int longest)
      : length_px(length),
        parts(length <= longest ? 1 : (length - 1) / (longest - 2 * overlap_px) + 1) {}

  int start_of(int part) const { return int(std::int64_t{length_px} * part / parts); }
  int part_at(double px) const {
    int part = int(std::clamp(px / length_px * parts, 0.0, parts - 1.0));
    return part + 1 < parts && px >= start_of(part + 1) ? part + 1 : part;
  }
  PinnedPolygon within(PinnedPolygon polygon, int coordinate, int part) const {
    const double low = part > 0 ? start_of(part) : -1e30;
    const double high = part + 1 < parts ? start_of(part + 1) : 1e30;
    PinnedPolygon above;
    clip_polygon(
        polygon, [&](const PinnedPoint& at) { return at[coordinate] - low; }, above);
    clip_polygon(
        above, [&](const PinnedPoint& at) { return high - at[coordinate]; }, polygon);
    return polygon;
  }
  std::pair<int, int> padded(int part) const {
    const int start = std::max(0, start_of(part) - overlap_px);
    return {start, std::min(length_px, start_of(part + 1) + overlap_px) - start};
  }
};

class PageCutter {
 public:
  TexturedMesh result;
  std::vector<PagePiece> pieces;

  void add(const Face& face, const FaceTexture& texture, const Division& across,
           const Division& down) {
    PinnedPolygon whole(3);
    for (int k = 0; k < 3; ++k) {
      whole[k] << result.mesh.vertices[face[k]], double(texture.corners[k].x()) * across.length_px,
          double(texture.corners[k].y()) * down.length_px;
    }
    const auto [left, right] = std::minmax({whole[0][3], whole[1][3], whole[2][3]});
    const auto [top, bottom] = std::minmax({whole[0][4], whole[1][4], whole[2][4]});
    for (int y = down.part_at(top); y <= down.part_at(bottom); ++y) {
      for (int x = across.part_at(left); x <= across.part_at(right); ++x) {
        const PinnedPolygon part = down.within(across.within(whole, 3, x), 4, y);
        if (part.size() < 3) continue;
        const auto [entry, is_new] = piece_at_.try_emplace({texture.page, x, y}, pieces.size());
        const auto [column, width] = across.padded(x);
        const auto [row, height] = down.padded(y);
        if (is_new) pieces.push_back({texture.page, {column, row, width, height}});
        add_fan(part, part == whole ? &face : nullptr, entry->second);
      }
    }
  }

 private:
  void add_fan(const PinnedPolygon& polygon, const Face* uncut, int piece) {
    const Rect& area = pieces[piece].area;
    const int first = static_cast<int>(result.mesh.vertices.size());
    for (const PinnedPoint& corner : polygon) {
      if (uncut == nullptr) result.mesh.vertices.emplace_back(corner.head<3>());
    }
    const auto share = [&](int i) {
      return Eigen::Vector2f(float((polygon[i][3] - area.x) / area.width),
                             float((polygon[i][4] - area.y) / area.height));
    };
    for (int i = 2; i < std::ssize(polygon); ++i) {
      result.mesh.faces.push_back(uncut != nullptr ? *uncut
                                                   : Face{first, first + i - 1, first + i});
      result.textures.push_back({piece, {share(0), share(i - 1), share(i)}});
    }
  }

  std::map<std::array<int, 3>, int> piece_at_;
};

// Each page that is used is one piece.
std::vector<PagePiece> whole_pages(std::span<FaceTexture> textures,
                                   std::span<const AtlasPage> pages) {
  std::vector<PagePiece> pieces;
  std::vector<int> piece_of(pages.size(), -1);
  for (FaceTexture& texture : textures) {
    const int page = texture.page;
    if (page < 0) continue;
    if (piece_of[page] < 0) {
      piece_of[page] = int(pieces.size());
      pieces.push_back({page, {0, 0, pages[page].width, pages[page].height}});
    }
    texture.page = piece_of[page];
  }
  return pieces;
}

}  // namespace

std::vector<PagePiece> cut_pages(TexturedMesh& model, std::span<const AtlasPage> pages,
                                 int longest_side_px) {
  const auto fits = [&](const AtlasPage& page) {
    return std::max(page.width, page.height) <= longest_side_px;
  };
  if (std::ranges::all_of(pages, fits)) return whole_pages(model.textures, pages);
  require_memory_for(model.mesh, (sizeof(Face) + sizeof(FaceTexture)) * model.textures.size());
  PageCutter cutter;
  cutter.result.mesh.vertices = std::move(model.mesh.vertices);
  // Room that stays unused takes no memory, and spares a copy when faces are cut.
  cutter.result.mesh.faces.reserve(2 * model.textures.size());
  cutter.result.textures.reserve(2 * model.textures.size());
  for (std::size_t i = 0; i < model.textures.size(); ++i) {
    throw_if_stopped();
    const FaceTexture& texture = model.textures[i];
    if (texture.page >= 0) {
      const AtlasPage& page = pages[texture.page];
      cutter.add(model.mesh.faces[i], texture, {page.width, longest_side_px},
                 {page.height, longest_side_px});
    } else {
      cutter.result.mesh.faces.push_back(model.mesh.faces[i]);
      cutter.result.textures.push_back(texture);
    }
  }
  model = std::move(cutter.result);
  return cutter.pieces;
}

}  // namespace recto
