// The space between eight sites, of which some may be absent, and what they mean for a texel in it.
#pragma once

#include <array>
#include <span>

#include "pipeline/render/paint/site_survey.hpp"

namespace recto {

class SiteCell {
 public:
  // `usual_gains` are those of each photo where the sites say nothing, or empty.
  SiteCell(const SiteSurvey& survey, const Eigen::Array3i& first,
           std::span<const Eigen::Array3f> usual_gains);

  bool holds(const Eigen::Vector3f& position) const {
    const Eigen::Array3f share = share_at(position);
    return share.minCoeff() >= 0 && share.maxCoeff() < 1;
  }

  int chosen_photo(const Eigen::Vector3f& position) const {
    return is_at_seam_ ? best_supported(position) : some_photo_;
  }

  // A factor on the photo's quality, for a texel that cannot have the one that was chosen for it.
  float preference(int photo) {
    if (photo != consulted_) consult(photo);
    return preference_;
  }

  // Interpolated between the sites that the photo sees. The fourth value is 1.
  Eigen::Array4f gain(int photo, const Eigen::Vector3f& position) {
    if (photo != consulted_) consult(photo);
    const Eigen::Array3f share = share_at(position);
    const auto in_row = [&](int i) { return terms_[i] + share.x() * terms_[i + 1]; };
    const auto in_layer = [&](int i) { return in_row(i) + share.y() * in_row(i + 2); };
    const Eigen::Array4f sum = in_layer(0) + share.z() * in_layer(4);
    return sum / sum[3];
  }

 private:
  // How far a position is from the first site's centre to the last's.
  Eigen::Array3f share_at(const Eigen::Vector3f& position) const {
    return lattice_->from_centres(position) - first_;
  }

  int best_supported(const Eigen::Vector3f& position) const;
  void consult(int photo);

  const SiteLattice* lattice_;
  Eigen::Array3f first_;
  int some_photo_;
  bool is_at_seam_;

  int consulted_ = -1;  // The photo that these two are for.
  float preference_ = 1;
  // Of the weighted gains and their weight. Term i is times the share along each axis in its bits.
  std::array<Eigen::Array4f, 8> terms_;

  std::array<const Site*, 8> sites_;
  std::array<int, 8> chosen_;
  std::array<int, 8> first_alike_;  // The first corner that chose the same photo.
  std::span<const Eigen::Array3f> usual_gains_;
};

}  // namespace recto
