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

  LogField times(const LogField& field) const {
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

// A view that was not chosen still fills what the chosen one cannot see. Its correction is a smooth
// version of the one that would make it look like the chosen view.
void follow_chosen(const SiteLattice& lattice, std::span<const Site> sites, int site,
                   const Eigen::Array4f& level, LogField& of_views) {
  const auto slot = [&](int at, const SiteView* view) {
    return of_views.col(at * Site::most_views + (view - sites[at].views().data()));
  };
  const SiteView* chosen = sites[site].view_from(sites[site].chosen_photo);
  for (const SiteView& view : sites[site].views()) {
    if (&view == chosen) {
      slot(site, &view) = level;
      continue;
    }
    float weight = 1e-3F;
    Eigen::Array4f sum = weight * level;
    if (is_trusted(&view) && is_trusted(chosen)) {
      const Eigen::Array4f step = step_between(view, *chosen);
      weight = 2 * seam_weight * trust_in(step);
      sum = weight * (level + step);
    }
    for (const int next : lattice.neighbours(site)) {
      const SiteView* same = next < 0 ? nullptr : sites[next].view_from(view.photo);
      if (same == nullptr) continue;
      sum += slot(next, same);
      ++weight;
    }
    slot(site, &view) = sum / weight;
  }
}

}  // namespace

void level_seams(const SiteLattice& lattice, std::span<Site> sites) {
  Levelling levelling{.right = LogField::Zero(4, lattice.size())};
  for (int site = 0; site < lattice.size(); ++site) {
    for (int forward = 1; forward < SiteLattice::directions; forward += 2) {
      const int next = lattice.neighbours(site)[forward];
      if (next >= 0) levelling.tie(sites, site, next);
    }
  }
  const LogField levels = levelling.solve();

  LogField of_views = LogField::Zero(4, Eigen::Index{lattice.size()} * Site::most_views);
  for (int round = 0; round < following_rounds; ++round) {
    throw_if_stopped();
    for (int site = 0; site < lattice.size(); ++site) {
      follow_chosen(lattice, sites, site, levels.col(site), of_views);
    }
  }
  for (int site = 0; site < lattice.size(); ++site) {
    int column = site * Site::most_views;
    for (SiteView& view : sites[site].views()) view.gain *= of_views.col(column++).head<3>().exp();
  }
}

}  // namespace recto
