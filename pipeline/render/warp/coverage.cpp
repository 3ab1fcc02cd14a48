#include "pipeline/render/warp/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/surface/pixel_runs.hpp"
#include "kernels/shared/warp_plan.hpp"

namespace recto {
namespace {

MappedPoint<float> position_of(const KernelMapping& mapping, int column, int row) {
  return map_to_photo(mapping, anchor_at(mapping, column, row), 0.0F);
}

// Visits every `step`th of `count` numbers from `first`, and the last.
template <typename Visit>
void in_steps(int first, int count, int step, Visit visit) {
  for (int i = 0; i < count - 1; i += step) visit(first + i);
  visit(first + count - 1);
}

template <typename Visit>
void along_border(const Rect& tile, int step, Visit visit) {
  in_steps(tile.x, tile.width, step, [&](int x) {
    visit(x, tile.y);
    visit(x, tile.bottom() - 1);
  });
  in_steps(tile.y, tile.height, step, [&](int y) {
    visit(tile.x, y);
    visit(tile.right() - 1, y);
  });
}

}  // namespace

PerimeterSpans perimeter_spans(std::span<const Ring> perimeter, const Rect& tile) {
  PerimeterSpans result{.row_starts = {0}};
  std::vector<double> crossings;
  const auto first_column_after = [&](double x) {
    return int(std::ceil(std::clamp<double>(x, tile.x, tile.right())));
  };
  for (int row = tile.y; row < tile.bottom(); ++row) {
    crossings.clear();
    if (perimeter.empty()) result.spans.push_back({tile.x, tile.right()});
    for (const Ring& ring : perimeter) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const auto [x0, y0] = ring[i];
        const auto [x1, y1] = ring[(i + 1) % ring.size()];
        if ((y0 <= row) != (y1 <= row))
          crossings.push_back(x0 + (row - y0) * (x1 - x0) / (y1 - y0));
      }
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
      const ColumnSpan span{first_column_after(crossings[i]), first_column_after(crossings[i + 1])};
      if (span.first < span.last) result.spans.push_back(span);
    }
    result.row_starts.push_back(int(result.spans.size()));
  }
  return result;
}

PerimeterSpans spans_without(const PerimeterSpans& inside, const PixelRuns& blank, const Rect& tile,
                             ChromaStep step) {
  PerimeterSpans result{.row_starts = {0}};
  for (int row = 0; row < tile.height; ++row) {
    for (int i = inside.row_starts[row]; i < inside.row_starts[row + 1]; ++i) {
      ColumnSpan rest = inside.spans[i];
      for (const ColumnSpan& run : blank.row((tile.y + row) * step.y)) {
        const int end = std::min(run.first / step.x, rest.last);
        if (rest.first < end) result.spans.push_back({rest.first, end});
        rest.first = std::max(rest.first, run.last / step.x);
      }
      if (rest.first < rest.last) result.spans.push_back(rest);
    }
    result.row_starts.push_back(int(result.spans.size()));
  }
  return result;
}

Rect source_window(const PhotoMapping& mapping, const Rect& tile, int photo_width,
                   int photo_height) {
  const KernelMapping kernel = for_kernel(mapping);
  constexpr int step = 8;
  constexpr float far = std::numeric_limits<float>::infinity();
  float left = far, top = far, right = -far, bottom = -far;
  bool all_valid = true, inside_too = false;
  const auto include = [&](int column, int row) {
    const MappedPoint<float> at = position_of(kernel, column, row);
    all_valid &= at.valid;
    if (!at.valid) return;
    const FilterReach reach = reach_of(footprint_of(at));
    // A border bends only a little between two samples; a grid must reach all that is between.
    const float between = inside_too ? step : 1;
    const float reach_x = reach.x + between * (std::abs(at.x_by_u) + std::abs(at.x_by_v));
    const float reach_y = reach.y + between * (std::abs(at.y_by_u) + std::abs(at.y_by_v));
    left = std::min(left, at.x - reach_x);
    right = std::max(right, at.x + reach_x);
    top = std::min(top, at.y - reach_y);
    bottom = std::max(bottom, at.y + reach_y);
  };
  // Where the mapping is valid it is one to one, so the border's image encloses the rest.
  along_border(tile, step, include);
  if (!all_valid) {
    inside_too = true;
    in_steps(tile.y, tile.height, step, [&](int row) {
      in_steps(tile.x, tile.width, step, [&](int column) { include(column, row); });
    });
  }
  const auto within = [](float value, int size) { return int(std::clamp<float>(value, 0, size)); };
  const int x = within(left, photo_width), y = within(top, photo_height);
  const Rect window{x, y, within(right + 1, photo_width) - x, within(bottom + 1, photo_height) - y};
  return window.empty() ? Rect{} : window;
}

ShrinkRange shrink_range(const Placement& placement) {
  const KernelMapping kernel = for_kernel(placement.mapping);
  constexpr int probes = 16;
  constexpr float far = std::numeric_limits<float>::infinity();
  float least = far, most = 0;
  const int width = placement.grid.width, height = placement.grid.height;
  in_steps(0, height, height / probes + 1, [&](int row) {
    in_steps(0, width, width / probes + 1, [&](int column) {
      const MappedPoint<float> at = position_of(kernel, column, row);
      const Ellipse<float> ellipse = ellipse_of(at);
      least = at.valid ? std::clamp(ellipse.mean - ellipse.spread, 0.0F, least) : 0;
      most = at.valid ? std::max(most, ellipse.mean + ellipse.spread) : far;
    });
  });
  return {std::sqrt(least), std::sqrt(most)};
}

bool is_fully_covered(const Placement& placement, int photo_width, int photo_height) {
  const Rect whole = placement.grid.whole();
  const KernelMapping kernel = for_kernel(placement.mapping);
  bool covered = true;
  along_border(whole, 1, [&](int column, int row) {
    covered &= is_in_photo(position_of(kernel, column, row), photo_width, photo_height);
  });
  if (!covered || placement.perimeter.empty()) return covered;
  std::int64_t inside = 0;
  for (const ColumnSpan& span : perimeter_spans(placement.perimeter, whole).spans) {
    inside += span.last - span.first;
  }
  return inside == whole.area();
}

}  // namespace recto
