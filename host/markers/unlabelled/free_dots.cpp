#include "host/markers/unlabelled/free_dots.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace recto {

FreeDots::FreeDots(const FrameRays& rays, int camera_count)
    : is_taken_(rays.size()), counts_(camera_count), lists_(camera_count) {
  for (int camera = 0; camera < camera_count; ++camera) {
    counts_[camera] = int(rays.of(camera).size());
    lists_[camera].resize(counts_[camera]);
    std::iota(lists_[camera].begin(), lists_[camera].end(), rays.first_of(camera));
  }
}

std::span<const int> FreeDots::of(int camera) {
  std::vector<int>& list = lists_[camera];
  if (std::ssize(list) == counts_[camera]) return list;
  std::size_t kept = 0;
  for (const int ray : list) list[kept] = ray, kept += std::size_t(has(ray));
  list.resize(kept);
  return list;
}

DotBands::DotBands(const Rig& rig, const DotFrame& frame, const FrameRays& rays)
    : windows_(rig.cameras.size()), dots_(rays.size()) {
  std::vector<int> bands;
  bands.reserve(rays.size());
  int band_count = 0;
  for (const RigCamera& camera : rig.cameras) {
    const std::span<const DotRay> own = rays.of(int(images_.size()));
    double top_px = HUGE_VAL, bottom_px = -HUGE_VAL;
    for (const DotRay& ray : own) {
      top_px = lesser(top_px, frame.dots[ray.dot].y_px);
      bottom_px = greater(bottom_px, frame.dots[ray.dot].y_px);
    }
    const int count = 2 * int(own.size()) + 1;
    const Image& image = images_.emplace_back(
        Image{&camera, top_px, count / greater(bottom_px - top_px, 1.0), count - 1.0, band_count});
    band_count += count;
    cameras_.insert(cameras_.end(), own.size(), int(images_.size()) - 1);
    for (const DotRay& ray : own) bands.push_back(image.band_at(frame.dots[ray.dot].y_px));
  }
  // A counting sort, whose ends become starts as it fills each band from the back.
  starts_.resize(band_count + 1);
  for (const int band : bands) ++starts_[band];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (int ray = 0; ray < rays.size(); ++ray) {
    const Sighting& dot = frame.dots[rays[ray].dot];
    dots_[--starts_[bands[ray]]] = {float(dot.x_px), float(dot.y_px), ray};
  }
}

void DotBands::add_nearest(const Vec3<double>& point, double reach_px, const FreeDots& free,
                           std::vector<int>& chosen) {
  is_chosen_.assign(images_.size(), 0);
  for (const int ray : chosen) is_chosen_[cameras_[ray]] = 1;
  // In a loop of their own, the projections overlap.
  std::size_t window_count = 0;
  for (std::size_t camera = 0; camera < images_.size(); ++camera) {
    if (is_chosen_[camera] != 0) continue;
    const Image& image = images_[camera];
    Projected<double> seen = project(*image.camera, point);
    MappedPoint<double> pixel = to_pixel(image.camera->lens, seen.u, seen.v);
    if (seen.per_depth == 0 || !pixel.valid) continue;
    windows_[window_count++] = {float(pixel.x), float(pixel.y),
                                starts_[image.band_at(pixel.y - reach_px)],
                                starts_[image.band_at(pixel.y + reach_px) + 1]};
  }

  // Positive floats are ordered as their bits are, so one minimum without a branch finds the dot.
  const auto rank = [](float squared_px, int ray) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(squared_px)} << 32 | std::uint32_t(ray);
  };
  const std::uint64_t out_of_reach = rank(float(reach_px * reach_px), 0);
  std::size_t count = chosen.size();
  chosen.resize(count + window_count);
  for (const Window& window : std::span(windows_).first(window_count)) {
    std::uint64_t best = out_of_reach;
    for (int at = window.first; at < window.past; ++at) {
      const Dot& dot = dots_[at];
      const float across = dot.x_px - window.x_px, down = dot.y_px - window.y_px;
      const std::uint64_t if_taken = std::uint64_t(!free.has(dot.ray)) << 63;
      best = lesser(best, rank(across * across + down * down, dot.ray) | if_taken);
    }
    chosen[count] = int(std::uint32_t(best));
    count += std::size_t(best != out_of_reach);
  }
  chosen.resize(count);
}

}  // namespace recto
