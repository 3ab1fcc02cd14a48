#include "host/base/stop.hpp"
#include "host/radiometry/conjugate_gradients.hpp"
#include "host/radiometry/gains.hpp"

namespace recto {
namespace {

constexpr float fading_sites = 24;  // A correction falls to 1/e this far from its seam.
// Weaker than the ties within a patch, so that a step is averaged along its seam.
constexpr float seam_weight = 0.25F;
// A step of this much, as a logarithm, is as likely a thing in one photo as a matter of light.
constexpr float doubtful_step = 0.3F;
constexpr int most_solver_steps = 300, following_rounds = 12;

using LogField = Eigen::Array<float, 4, Eigen::Dynamic>;  // The fourth row makes whole vectors.

// The logarithm of the factor that brings `from` to `to`.
Eigen::Array4f step_between(const SiteView& from, const SiteView& to) {
  constexpr float noise_floor = 0.01F;
  const Eigen::Array3f step =
      ((to.equalised() + noise_floor) / (from.equalised() + noise_floor)).log();
  return {step[0], step[1], step[2], 0};
}

bool is_trusted(const SiteView* view) {
  return view != nullptr && view->is_whole && !view->is_outvoted;
}

float trust_in(const Eigen::Array4f& step) {
  const float excess = step.abs().maxCoeff() / doubtful_step;
  return 1 / (1 + excess * excess * excess * excess);
}

// Asks that the field at `a` be `step` above that at `b`.
struct Tie {
  int a, b;
  float weight;
};

// The screened Poisson equation for the chosen views.
struct Levelling {
  std::vector<Tie> ties;
  LogField right;

  void tie(std::span<const Site> sites, int a, int b) {
    const int from = sites[a].chosen_photo, to = sites[b].chosen_photo;
    if (from < 0 || to < 0) return;
    if (from == to) return ties.push_back({a, b, 1});
    for (const int site : {a, b}) {
      const SiteView *first = sites[site].view_from(from), *second = sites[site].view_from(to);
      if (!is_trusted(first) || !is_trusted(second)) continue;
      const Eigen::Array4f step = step_between(*first, *second);
      const float weight = ties.emplace_back(Tie{a, b, seam_weight * trust_in(step)}).weight;
      right.col(a) += weight * step;
      right.col(b) -= weight * step;
    }
  }

  [[gnu::flatten]] LogField times(const LogField& field) const {
    LogField result = field / (fading_sites * fading_sites);
    for (const auto& [a, b, weight] : ties) {
      const Eigen::Array4f gradient = weight * (field.col(a) - field.col(b));
      result.col(a) += gradient;
      result.col(b) -= gradient;
    }
    return result;
  }

  LogField solve() const {
    return conjugate_gradients([&](const LogField& field) { return times(field); }, right, 1e-6F,
                               most_solver_steps);
  }
};

LogField levels_of_chosen(const SiteLattice& lattice, std::span<const Site> sites) {
  Levelling levelling{.right = LogField::Zero(4, lattice.size())};
  for (int site = 0; site < lattice.size(); ++site) {
    for (int forward = 1; forward < SiteLattice::directions; forward += 2) {
      const int next = lattice.neighbours(site)[forward];
      if (next >= 0) levelling.tie(sites, site, next);
    }
  }
  return levelling.solve();
}

// A view that was not chosen still fills what the chosen one cannot see. Its correction is a smooth
// version of the one that would make it look like the chosen view.
class Follower {
 public:
  Follower(const SiteLattice& lattice, std::span<const Site> sites, int site,
           const Eigen::Array4f& level)
      : count_(int(sites[site].views().size())) {
    const Site& own = sites[site];
    const SiteView* chosen = own.view_from(own.chosen_photo);
    for (int k = 0; k < count_; ++k) {
      const SiteView& view = own.views()[k];
      float weight = 1e-3F;
      Eigen::Array4f wanted = level;
      if (&view == chosen) {
        chosen_ = k;
        weight = 1;
      } else if (is_trusted(&view) && is_trusted(chosen)) {
        const Eigen::Array4f step = step_between(view, *chosen);
        weight = 2 * seam_weight * trust_in(step);
        wanted += step;
      }
      pulls_[k] = weight * wanted;
      pulls_[k][3] = weight;
    }
    for (int direction = 0; direction < SiteLattice::directions; ++direction) {
      const int next = lattice.neighbours(site)[direction];
      if (next >= 0) places_in_[direction] = own.places_in(sites[next]);
    }
  }

  // Each view has a column, whose fourth row is 1 and so sums the weights.
  [[gnu::flatten]] void follow(int site, const SiteLattice::Neighbours& neighbours,
                               LogField& of_views) const {
    for (int k = 0; k < count_; ++k) {
      Eigen::Array4f sum = pulls_[k];
      for (int direction = 0; k != chosen_ && direction < SiteLattice::directions; ++direction) {
        const int next = neighbours[direction], place = places_in_[direction][k];
        if (next >= 0 && place < Site::most_views)
          sum += of_views.col(next * Site::most_views + place);
      }
      of_views.col(site * Site::most_views + k) = sum / sum[3];
    }
  }

 private:
  std::array<Eigen::Array4f, Site::most_views> pulls_;  // A weighted correction, and its weight.
  std::array<Site::Places, SiteLattice::directions> places_in_{};
  int count_, chosen_ = -1;
};

}  // namespace

void level_seams(const SiteLattice& lattice, std::span<Site> sites) {
  const LogField levels = levels_of_chosen(lattice, sites);
  std::vector<Follower> followers;
  followers.reserve(sites.size());
  for (int site = 0; site < lattice.size(); ++site)
    followers.emplace_back(lattice, sites, site, levels.col(site));

  LogField of_views = LogField::Zero(4, Eigen::Index{lattice.size()} * Site::most_views);
  of_views.row(3).setOnes();
  for (int round = 0; round < following_rounds; ++round) {
    throw_if_stopped();
    for (int site = 0; site < lattice.size(); ++site)
      followers[site].follow(site, lattice.neighbours(site), of_views);
  }
  for (int site = 0; site < lattice.size(); ++site) {
    int column = site * Site::most_views;
    for (SiteView& view : sites[site].views()) view.gain *= of_views.col(column++).head<3>().exp();
  }
}

}  // namespace recto
