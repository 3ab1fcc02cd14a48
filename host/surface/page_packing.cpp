#include "host/surface/page_packing.hpp"

#include <climits>
#include <set>

#include "host/base/stop.hpp"

namespace recto {
namespace {

using Waiting = std::set<std::array<int, 3>>;  // Height, width and index.

// The highest chart that fits, and of those the widest. Each step rules out one height.
Waiting::iterator best_fit(const Waiting& waiting, const Rect& room) {
  for (int height = room.height;;) {
    auto found = waiting.upper_bound({height, room.width, INT_MAX});
    if (found == waiting.begin()) return waiting.end();
    if ((*--found)[1] <= room.width) return found;
    height = (*found)[0];
  }
}

// Each chart leaves a room to its right, as high as itself, and one below.
void fill_page(const AtlasPage& size, int page, Waiting& waiting, std::span<AtlasChart> charts) {
  std::vector<Rect> rooms{{0, 0, size.width, size.height}};
  while (!rooms.empty()) {
    throw_if_stopped();
    const Rect room = rooms.back();
    rooms.pop_back();
    const auto found = best_fit(waiting, room);
    if (found == waiting.end()) continue;
    const auto [height, width, index] = *found;
    waiting.erase(found);
    charts[index].page = page;
    charts[index].area = {room.x, room.y, width, height};
    rooms.push_back({room.x, room.y + height, room.width, room.height - height});
    rooms.push_back({room.x + width, room.y, room.width - width, height});
  }
}

}  // namespace

std::vector<AtlasPage> pack_pages(std::span<AtlasChart> charts, int page_side_px) {
  Waiting waiting;
  for (int i = 0; i < std::ssize(charts); ++i) {
    throw_if_stopped();
    waiting.insert({charts[i].area.height, charts[i].area.width, i});
  }
  std::vector<AtlasPage> pages;
  while (!waiting.empty()) {
    double area = 0;
    for (const auto& [height, width, index] : waiting) area += double(width) * height;
    for (AtlasPage size{1, 1};; (size.width == size.height ? size.width : size.height) *= 2) {
      const bool is_largest = size.height >= page_side_px;
      if (!is_largest && double(size.width) * size.height < area) continue;
      Waiting rest = waiting;
      fill_page(size, static_cast<int>(pages.size()), rest, charts);
      if (!is_largest && !rest.empty()) continue;
      pages.push_back(size);
      waiting = std::move(rest);
      break;
    }
  }
  return pages;
}

}  // namespace recto
