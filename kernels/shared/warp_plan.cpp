#include "kernels/shared/warp_plan.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "kernels/shared/filters.hpp"

namespace recto {
namespace {

// The footprints of a block may differ by this factor from end to end, which no eye can see.
constexpr float most_unevenness = 1.16F;
// A footprint that leans by less than this share of its width is taken to stand upright.
constexpr float least_lean = 0.15F;
// Rows are dropped only as long as the cubic still has this many for each row of the output.
constexpr float least_oversampling = 1.3F;
constexpr float widest_prefilter_px = 128;
constexpr int least_block_rows = 4;
// A window of this size stays in the cache.
constexpr std::int64_t most_window_pixels = 110'000;

// The weights at 0, 1, 2 and so on, such that they and the cubic over every `step`th pixel together
// respond like the cubic widened to `width`.
std::vector<float> prefilter_weights(float width, int step) {
  if (width < 1.5F) {
    // So narrow a cubic is too coarsely sampled. These five weights are fitted to its response.
    const float inner = 0.46F * (width - 1), outer = -0.143F * (width - 1);
    return width == 1 ? std::vector{1.0F} : std::vector{1 - 2 * (inner + outer), inner, outer};
  }
  // The cubic's response falls with the fourth power of the frequency, so those powers add.
  const auto fourth = [](float value) { return value * value * value * value; };
  const float own_width = std::sqrt(std::sqrt(fourth(width) - fourth(float(step))));
  std::vector<float> weights(std::size_t(std::ceil(2 * own_width)));
  float total = -1, second_moment = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] = catmull_rom(float(i) / own_width);
    total += 2 * weights[i];
    second_moment += float(i * i) * weights[i];
  }
  // Sampling leaves a small second moment, which would blur or sharpen even wide stripes.
  const std::size_t far = std::lround(own_width);
  weights[far] -= second_moment / float(far * far);
  weights[0] += 2 * second_moment / float(far * far);
  for (float& weight : weights) weight /= total;
  return weights;
}

// Rounds the running sum, which keeps the total exact. The centre is a pair with itself.
class PairWriter {
 public:
  explicit PairWriter(std::vector<TapPair>& pairs) : pairs_(pairs), first_(pairs.size()) {}

  void add(int x, int y, float weight) {
    const auto rounded = std::int16_t(std::lround((sum_ += weight * one) - float(written_)));
    written_ += rounded;
    if (rounded != 0) pairs_.push_back({x, y, rounded});
  }

  int finish() {
    pairs_.push_back({0, 0, std::int16_t(one / 2 - written_)});
    return int(pairs_.size() - first_);
  }

 private:
  static constexpr int one = 1 << 15;
  std::vector<TapPair>& pairs_;
  std::size_t first_;
  float sum_ = 0;
  int written_ = 0;
};

void add_pairs(const Footprint<float>& footprint, WarpBlock& block, std::vector<TapPair>& pairs) {
  block.first_pair = int(pairs.size());
  PairWriter down(pairs);
  const std::vector<float> rows = prefilter_weights(footprint.height, block.row_step);
  for (int y = int(rows.size()) - 1; y > 0; --y) {
    // A leaning footprint passes between the pixels of a row.
    const float x = footprint.shear * float(y), left = std::floor(x);
    float shares[4];
    catmull_rom_weights(x - left, shares);
    for (int i = 0; i < 4; ++i) {
      if (shares[i] != 0) down.add(int(left) - 1 + i, y, rows[y] * shares[i]);
    }
  }
  block.down_pairs = down.finish();
  // The farthest comes first, which tells a backend the reach.
  PairWriter across(pairs);
  const std::vector<float> columns = prefilter_weights(footprint.width, 1);
  for (int x = int(columns.size()) - 1; x > 0; --x) across.add(x, 0, columns[x]);
  block.across_pairs = across.finish();
}

Footprint<float> upright_if_nearly(const Footprint<float>& footprint) {
  const float lean = footprint.shear * footprint.height;
  if (std::abs(lean) >= least_lean * footprint.width) return footprint;
  return {footprint.width, footprint.height, 0};
}

// A leaning footprint lets finer detail through from row to row than its height says.
int row_step_for(const Footprint<float>& footprint) {
  const float finest = 1 / (1 / footprint.height + std::abs(footprint.shear) / footprint.width);
  return std::max(int(finest / least_oversampling), 1);
}

float unevenness(const Footprint<float>& a, const Footprint<float>& b) {
  const auto ratio = [](float x, float y) { return std::max(x, y) / std::min(x, y); };
  const float lean = std::abs(a.shear - b.shear) * a.height / a.width;
  return std::max({ratio(a.width, b.width), ratio(a.height, b.height), 1 + lean / 2});
}

// The mapping at a rectangle's corners, at the middles of its sides and at its centre.
class Probes {
 public:
  Probes(const KernelMapping& mapping, const Rect& area) {
    for (int i = 0; i < 9; ++i) {
      const int column = area.x + area.width * (i % 3) / 2,
                row = area.y + area.height * (i / 3) / 2;
      points_[i] = map_to_photo(mapping, anchor_at(mapping, column, row), 0.0F);
    }
  }

  const MappedPoint<float>& at(int column, int row) const { return points_[3 * row + column]; }
  int valid_count() const {
    return int(std::ranges::count_if(points_, [](const auto& point) { return point.valid; }));
  }

  // What the plain cubic reads for those of the positions that lie in the photo.
  Rect window(const WarpSource& source, int row_step) const {
    const auto [x, right] = range(&MappedPoint<float>::x, source.photo_width, 1);
    const auto [y, bottom] = range(&MappedPoint<float>::y, source.photo_height, row_step);
    return {x, y, right - x, bottom - y};
  }

 private:
  std::array<int, 2> range(float MappedPoint<float>::*axis, int size, int step) const {
    float least = points_[0].*axis, most = least, sag = 0;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        least = std::min(least, at(i, j).*axis);
        most = std::max(most, at(i, j).*axis);
      }
      sag = std::max({sag, std::abs(at(0, i).*axis - 2 * at(1, i).*axis + at(2, i).*axis),
                      std::abs(at(i, 0).*axis - 2 * at(i, 1).*axis + at(i, 2).*axis)});
    }
    // A curve strays from the chords between probes by an eighth of that, in each direction.
    least = std::max(least - sag / 2 - 0.25F, -0.5F);
    most = std::min(most + sag / 2 + 0.25F, float(size));
    if (!(least <= most)) return {};
    return {int(std::floor(least / float(step))) - 1, int(std::floor(most / float(step))) + 3};
  }

  std::array<MappedPoint<float>, 9> points_;
};

class WarpPlanner {
 public:
  WarpPlanner(const KernelMapping& mapping, const WarpSource& source, const Rect& area,
              WarpPlan& plan)
      : mapping_(mapping), source_(source), area_(area), plan_(plan) {}

  void add(const Rect& whole) {
    WarpBlock block{whole, overlap(whole, area_)};
    if (block.area.empty()) return;
    const std::optional<Cut> cut = choose_method(block);
    if (!cut) return plan_.blocks.push_back(block);
    const int width = whole.width / (cut == Cut::columns ? 2 : 1);
    const int height = whole.height / (cut == Cut::rows ? 2 : 1);
    add({whole.x, whole.y, width, height});
    add({whole.right() - width, whole.bottom() - height, width, height});
  }

 private:
  enum class Cut { columns, rows };

  static std::optional<Cut> possible_cut(const Rect& whole, bool prefers_columns) {
    const bool has_columns = whole.width > block_column_step;
    const bool has_rows = whole.height > least_block_rows;
    if (has_columns && (prefers_columns || !has_rows)) return Cut::columns;
    return has_rows ? std::optional(Cut::rows) : std::nullopt;
  }

  // Completes the block, unless it is better cut in two.
  std::optional<Cut> choose_method(WarpBlock& block) {
    const Rect& whole = block.whole;
    const Probes probes(mapping_, whole);
    block.method = BlockMethod::widened;
    if (probes.valid_count() == 0) return std::nullopt;
    if (probes.valid_count() < 9) return possible_cut(whole, whole.width > whole.height);
    if (probes.window(source_, 1).empty()) {
      block.method = BlockMethod::plain;
      return std::nullopt;
    }

    const auto between = [&](int column, int row, int other_column, int other_row) {
      return unevenness(footprint_of(probes.at(column, row)),
                        footprint_of(probes.at(other_column, other_row)));
    };
    if (std::max(between(0, 0, 2, 2), between(2, 0, 0, 2)) > most_unevenness) {
      return possible_cut(whole, between(0, 1, 2, 1) > between(1, 0, 1, 2));
    }
    const MappedPoint<float>& centre = probes.at(1, 1);
    const Footprint<float> footprint = upright_if_nearly(footprint_of(centre));
    if (std::max(footprint.width, footprint.height) > widest_prefilter_px) return std::nullopt;

    const int row_step = row_step_for(footprint);
    const Rect window = probes.window(source_, row_step);
    // Most of the window of a long block that lies aslant would go unused.
    const float used = std::abs(centre.x_by_u * centre.y_by_v - centre.x_by_v * centre.y_by_u) *
                       float(whole.area()) / float(row_step);
    const bool is_aslant = whole.width > 2 * whole.height && whole.width == cell_columns &&
                           float(window.area()) > 2.5F * used;
    if (is_aslant || window.area() > most_window_pixels) {
      const float along = std::hypot(centre.x_by_u, centre.y_by_u) * float(whole.width);
      const float down = std::hypot(centre.x_by_v, centre.y_by_v) * float(whole.height);
      return possible_cut(whole, along > 2 * down);
    }

    block.row_step = row_step;
    block.window = block.area == whole ? window : window_of(block.area, row_step);
    describe_rows(probes, block);
    const bool is_plain = !is_widened(footprint) || block.window.empty();
    block.method = is_plain ? BlockMethod::plain : BlockMethod::prefiltered;
    if (!is_plain) add_pairs(footprint, block, plan_.pairs);
    return std::nullopt;
  }

  Rect window_of(const Rect& area, int row_step) const {
    const int left = area.x / block_column_step * block_column_step;
    const int right = rounded_up(area.right(), block_column_step);
    const Rect even_rows{left, area.y / 2 * 2, right - left,
                         rounded_up(area.bottom(), 2) - area.y / 2 * 2};
    return Probes(mapping_, even_rows).window(source_, row_step);
  }

  static void describe_rows(const Probes& probes, WarpBlock& block) {
    const MappedPoint<float>&left = probes.at(0, 1), &centre = probes.at(1, 1),
          &right = probes.at(2, 1);
    const float per_column = 1 / float(block.whole.width), per_row = 1 / float(block.row_step);
    block.step[0] = centre.x_by_u;
    block.step[1] = centre.y_by_u * per_row;
    block.bend[0] = (right.x_by_u - left.x_by_u) * per_column;
    block.bend[1] = (right.y_by_u - left.y_by_u) * per_column * per_row;
  }

  const KernelMapping& mapping_;
  const WarpSource& source_;
  const Rect& area_;
  WarpPlan& plan_;
};

}  // namespace

WarpPlan plan_warp(const KernelMapping& mapping, Filter filter, const WarpSource& source,
                   const Rect& area) {
  WarpPlan plan;
  WarpPlanner planner(mapping, source, area, plan);
  for (int y = area.y / cell_rows * cell_rows; y < area.bottom(); y += cell_rows) {
    for (int x = area.x / cell_columns * cell_columns; x < area.right(); x += cell_columns) {
      const Rect cell{x, y, cell_columns, cell_rows};
      filter == Filter::cubic ? planner.add(cell)
                              : plan.blocks.push_back({cell, overlap(cell, area)});
    }
  }
  return plan;
}

// The cubic reaches two steps, and from there the prefilter two of the block's footprints.
FilterReach reach_of(const Footprint<float>& footprint) {
  const bool is_prefiltered =
      std::max(footprint.width, footprint.height) <= most_unevenness * widest_prefilter_px;
  const float width = most_unevenness * footprint.width,
              height = most_unevenness * footprint.height;
  const float lean = std::abs(footprint.shear) * height + 2 * (most_unevenness - 1) * width;
  const float row_step = is_prefiltered ? std::max(height / least_oversampling, 1.0F) : 1;
  return {4 + 2 * (width + lean), 2 * (height + row_step)};
}

}  // namespace recto
