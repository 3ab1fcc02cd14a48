#include "host/surface/view_choice.hpp"

#include <vector>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// A site costs from 0 with its best view to 1 with a useless one.
constexpr float outvoted_cost = 8;
constexpr float least_seam_cost = 0.3F, most_seam_cost = 1.2F, seam_cost_per_distance = 4;
// A seam through a strong edge shows the least shift between two photos. The grain of stone hides
// it.
constexpr float grain_contrast = 0.08F, seam_cost_per_contrast = 4, most_edge_cost = 1.2F;
constexpr int sweeps = 16;

float disagreement(const Site& site) {
  float sum = 0, pairs = 0;
  for (const SiteView& a : site.views()) {
    for (const SiteView* b = site.views().data(); b != &a; ++b) {
      if (!a.is_whole || !b->is_whole) continue;
      sum += colour_distance(a.equalised(), b->equalised());
      ++pairs;
    }
  }
  return pairs > 0 ? sum / pairs : 0;
}

// A Potts model, minimised by sequential tree-reweighted message passing (Kolmogorov, 2006).
class ViewChooser {
 public:
  ViewChooser(const SiteLattice& lattice, std::span<Site> sites)
      : lattice_(lattice), sites_(sites), nodes_(sites.size()) {
    for (std::size_t i = 0; i < sites.size(); ++i) {
      const std::span<const SiteView> views = sites[i].views();
      if (views.empty()) continue;
      const SiteView& best = *std::ranges::max_element(views, {}, &SiteView::quality);
      nodes_[i].own.fill(INFINITY);
      for (int direction = 0; direction < SiteLattice::directions; ++direction) {
        const int next = lattice.neighbours(int(i))[direction];
        if (next < 0 || sites[next].views().empty()) continue;
        nodes_[i].neighbours[direction] = next;
        nodes_[i].places_in[direction] = sites[i].places_in(sites[next]);
      }
      for (std::size_t k = 0; k < views.size(); ++k) {
        nodes_[i].own[k] =
            1 - views[k].quality / best.quality + (views[k].is_outvoted ? outvoted_cost : 0);
      }
      nodes_[i].seam_cost =
          std::min(least_seam_cost + seam_cost_per_distance * disagreement(sites[i]),
                   most_seam_cost) +
          edge_cost(int(i), best);
    }
  }

  void sweep(bool forward) {
    throw_if_stopped();
    for (int i = 0; i < lattice_.size(); ++i) send(forward ? i : lattice_.size() - 1 - i, forward);
  }

  // Earlier sites count by their choice, later ones by their messages.
  void decide(int site) {
    const std::span<const SiteView> views = sites_[site].views();
    float least = INFINITY;
    for (std::size_t k = 0; k < views.size(); ++k) {
      float cost = nodes_[site].own[k];
      for (int back = 0; back < SiteLattice::directions; back += 2) {
        const int earlier = nodes_[site].neighbours[back];
        if (earlier >= 0 && sites_[earlier].chosen_photo != views[k].photo) {
          cost += seam_cost(site, earlier);
        }
        cost += nodes_[site].received[back + 1][k];
      }
      if (cost >= least) continue;
      least = cost;
      sites_[site].chosen_photo = views[k].photo;
    }
  }

 private:
  using Costs = std::array<float, Site::most_views>;
  // All that a sweep reads, since the sites themselves would not stay in the cache.
  struct Node {
    Costs own{};  // Infinite beyond the site's views.
    std::array<Costs, SiteLattice::directions> received{};
    SiteLattice::Neighbours neighbours{-1, -1, -1, -1, -1, -1};  // Those that have views.
    std::array<Site::Places, SiteLattice::directions> places_in{};
    float seam_cost = 0;
  };

  // An edge runs through the site, or between it and the next.
  float edge_cost(int site, const SiteView& view) const {
    const Eigen::Array3f colour = view.equalised();
    float contrast = view.contrast * view.gain.mean() / (colour.mean() + 0.1F);
    for (const int next : lattice_.neighbours(site)) {
      const SiteView* beside = next < 0 ? nullptr : sites_[next].view_from(view.photo);
      if (beside == nullptr) continue;
      contrast = std::max(contrast, colour_distance(colour, beside->equalised()) / 2);
    }
    return std::clamp(seam_cost_per_contrast * (contrast - grain_contrast), 0.0F, most_edge_cost);
  }

  float seam_cost(int a, int b) const { return (nodes_[a].seam_cost + nodes_[b].seam_cost) / 2; }

  [[gnu::flatten]] void send(int site, bool forward) {
    using Vector = Eigen::Array<float, Site::most_views, 1>;
    const Node& node = nodes_[site];
    Vector belief = Vector::Map(node.own.data());
    int edges[2] = {};
    for (int direction = 0; direction < SiteLattice::directions; ++direction) {
      if (node.neighbours[direction] < 0) continue;
      ++edges[direction % 2];
      belief += Vector::Map(node.received[direction].data());
    }
    const float share = 1.0F / float(std::max({edges[0], edges[1], 1}));
    for (int direction = forward ? 1 : 0; direction < SiteLattice::directions; direction += 2) {
      const int next = node.neighbours[direction];
      if (next < 0) continue;
      const Vector offer = share * belief - Vector::Map(node.received[direction].data());
      std::array<float, Site::most_views + 1> staying;
      Vector::Map(staying.data()) = offer - offer.minCoeff();
      staying.back() = INFINITY;
      const float leaving = seam_cost(site, next);
      float* message = nodes_[next].received[direction ^ 1].data();
      for (const int place : nodes_[next].places_in[direction ^ 1])
        *message++ = std::min(staying[place], leaving);
    }
  }

  const SiteLattice& lattice_;
  std::span<Site> sites_;
  std::vector<Node> nodes_;
};

}  // namespace

void choose_views(const SiteLattice& lattice, std::span<Site> sites) {
  ViewChooser chooser(lattice, sites);
  for (int sweep = 0; sweep < sweeps; ++sweep) chooser.sweep(sweep % 2 == 0);
  for (int site = 0; site < lattice.size(); ++site) chooser.decide(site);
}

}  // namespace recto
