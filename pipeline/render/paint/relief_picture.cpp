#include "pipeline/render/paint/relief_picture.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/io/image/image.hpp"

namespace recto {
namespace {

using Tint = Eigen::Array3f;

// web/report/relief.tsx has the same colours. The tints run from behind to before.
const std::array<Tint, 5> height_tints{
    {{69, 117, 180}, {145, 191, 219}, {240, 236, 214}, {253, 174, 97}, {215, 72, 39}}};
const std::array<Tint, 4> basis_tints{
    {{255, 255, 255}, {110, 110, 118}, {253, 174, 97}, {43, 131, 186}}};

// One cell from the middle of each square.
class ReliefSketch {
 public:
  explicit ReliefSketch(const Relief& relief)
      : relief_(relief),
        stride_(parts_of(std::max(relief.grid.width(), relief.grid.height()), model_thumbnail_px)),
        area_{0, 0, parts_of(relief.grid.width(), stride_),
              parts_of(relief.grid.height(), stride_)} {
    std::vector<float> heights;
    for (int y = 0; y < area_.height; y += 2) {
      for (int x = 0; x < area_.width; x += 2) {
        if (at(x, y).basis >= HeightBasis::filled) heights.push_back(at(x, y).height);
      }
    }
    if (heights.empty()) return;
    // A few strays would take up most of the tints.
    std::ranges::sort(heights);
    tinted_ = {heights[heights.size() / 100], heights[heights.size() - 1 - heights.size() / 100]};
    const double lacking = std::max(0.0, relief.grid.cell_size() - tinted_.depth());
    tinted_ = {tinted_.lowest - lacking / 2, tinted_.highest + lacking / 2};
  }

  HeightRange tinted() const { return tinted_; }
  double pixel_size() const { return stride_ * relief_.grid.cell_size(); }

  ReliefSample at(int x, int y) const {
    const ReliefGrid& grid = relief_.grid;
    return relief_.at(grid.index(std::clamp(x * stride_ + stride_ / 2, 0, grid.width() - 1),
                                 std::clamp(y * stride_ + stride_ / 2, 0, grid.height() - 1)));
  }

  Tint shaded_at(int x, int y) const {
    const ReliefSample here = at(x, y);
    if (here.basis < HeightBasis::filled) return basis_tints[int(here.basis)];
    const auto slope = [&](int dx, int dy) {
      const auto height_of = [&](const ReliefSample& near) {
        return near.basis < HeightBasis::filled ? here.height : near.height;
      };
      return (height_of(at(x + dx, y + dy)) - height_of(at(x - dx, y - dy))) /
             float(2 * pixel_size());
    };
    const Eigen::Vector3f to_light = Eigen::Vector3f(-1, -1, 1.4F).normalized();
    const float lit = to_light.dot(Eigen::Vector3f(-slope(1, 0), -slope(0, 1), 1).normalized());
    const float place =
        4 * float(std::clamp((here.height - tinted_.lowest) / tinted_.depth(), 0., 1.));
    const int below = std::min(int(place), 3);
    const Tint tint = height_tints[below] +
                      (place - float(below)) * (height_tints[below + 1] - height_tints[below]);
    const Tint shaded = (tint * (0.4F + 0.75F * std::max(lit, 0.F))).min(255);
    const bool is_hatched = here.basis == HeightBasis::filled && (x + y) % 6 < 2;
    return is_hatched ? Tint(0.72F * shaded) : shaded;
  }

  template <typename TintAt>
  Thumbnail drawn(const TintAt& tint_at) const {
    Thumbnail thumbnail(area_, ThumbnailKind::map);
    Image row(area_.width, 1, {3, 1});
    for (int y = 0; y < area_.height; ++y) {
      throw_if_stopped();
      for (int x = 0; x < area_.width; ++x) {
        const Tint tint = tint_at(x, y);
        for (int c = 0; c < 3; ++c) row.view().at(x, 0)[c] = std::uint8_t(tint[c]);
      }
      thumbnail.add(row.view(), 0, y);
    }
    return thumbnail;
  }

 private:
  const Relief& relief_;
  int stride_;
  Rect area_;
  HeightRange tinted_;
};

}  // namespace

std::uint64_t relief_picture_bytes(const ReliefGrid& grid) {
  return 2 * Thumbnail::memory_bytes(grid.whole(), ThumbnailKind::map);
}

void preview_relief(const Relief& relief, Preview& preview) {
  const ReliefSketch sketch(relief);
  preview.add("relief", sketch.drawn([&](int x, int y) { return sketch.shaded_at(x, y); }));
  preview.add("basis",
              sketch.drawn([&](int x, int y) { return basis_tints[int(sketch.at(x, y).basis)]; }));
  JsonObject scale;
  scale.add("lowest", sketch.tinted().lowest).add("highest", sketch.tinted().highest);
  preview.add_data("relief_scale", scale.add("pixel_size", sketch.pixel_size()).text());
}

}  // namespace recto
