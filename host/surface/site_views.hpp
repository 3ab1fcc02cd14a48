// What the photos show at one site, and what has been decided there.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

namespace recto {

struct SiteView {
  int photo = -1;
  float quality = 0;                               // The mean over the site, with 0 where unseen.
  Eigen::Array3f colour = Eigen::Array3f::Zero();  // The mean, from 0 to 1, as photographed.
  Eigen::Array3f gain = Eigen::Array3f::Ones();
  bool is_whole = false;  // It sees all of the site, so its colour compares with others'.
  bool is_outvoted = false;
  bool is_disputed = false;  // It differs from the majority, or there is none.
  // Of its brightness within the site: the standard deviation, and the mean square of the change
  // from texel to texel without the noise, which is not a number if it was not measured.
  float contrast = 0, detail = NAN;
  float clipped_share = 0;
  float merit = 1;  // The factor by which blur and bad exposure have lowered its quality.

  Eigen::Array3f equalised() const { return colour * gain; }
};

class Site {
 public:
  static constexpr int most_views = 6;

  // Keeps the best.
  void add(const SiteView& view) {
    if (count_ < most_views) {
      views_[count_++] = view;
    } else if (SiteView& worst = *std::ranges::min_element(views_, {}, &SiteView::quality);
               worst.quality < view.quality) {
      worst = view;
    }
  }

  std::span<SiteView> views() { return {views_.data(), std::size_t(count_)}; }
  std::span<const SiteView> views() const { return {views_.data(), std::size_t(count_)}; }

  // Null if the photo is not among them.
  const SiteView* view_from(int photo) const {
    const auto found = std::ranges::find(views(), photo, &SiteView::photo);
    return found != views().end() ? &*found : nullptr;
  }
  SiteView* view_from(int photo) {
    return const_cast<SiteView*>(std::as_const(*this).view_from(photo));
  }

  // For each view, the place of its photo among the other site's views; `most_views` if it has
  // none.
  using Places = std::array<std::uint8_t, most_views>;
  Places places_in(const Site& other) const {
    Places places;
    places.fill(most_views);
    for (int k = 0; k < count_; ++k) {
      const SiteView* same = other.view_from(views_[k].photo);
      if (same != nullptr) places[k] = std::uint8_t(same - other.views_.data());
    }
    return places;
  }

  int chosen_photo = -1;

 private:
  std::array<SiteView, most_views> views_;
  int count_ = 0;
};

// The largest difference in any colour, as a share of the brightness. Shadows, which are mostly
// noise, count for less.
inline float colour_distance(const Eigen::Array3f& a, const Eigen::Array3f& b) {
  return (a - b).abs().maxCoeff() / (0.5F * (a + b).mean() + 0.1F);
}

}  // namespace recto
