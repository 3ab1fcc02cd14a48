#include "host/detect/registration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/detect/detail/hypotheses.hpp"
#include "host/detect/detail/patch_fit.hpp"
#include "host/detect/grey_photo.hpp"
#include "host/geometry/polygon.hpp"

namespace recto {
namespace {

constexpr double least_share_of_view = 0.25;
constexpr double least_matched_share = 0.15;
constexpr double largest_corner_sigma_px = 1;

// The verdict of a small copy stands only where it is plain; otherwise a larger has the last word.
struct Stage {
  int pixels, least_support;
};
constexpr Stage quick_stage{120'000, 30}, full_stage{600'000, 10};
constexpr int most_photo_features = 5000;

struct Candidate {
  PatchFit fit;
  int support = 0;
};

// Whether the patches tell little between a rival and the leader.
bool looks_as_right(const PatchFit& rival, const PatchFit& leader) {
  return rival.share_of_view > 0.7 * leader.share_of_view &&
         1 - rival.correlation < 1.5 * (1 - leader.correlation) + 0.01;
}

struct Verdict {
  std::optional<PatchFit> fit;
  bool ambiguous = false;
};

Verdict choose_candidate(std::vector<Candidate> candidates, int least_support) {
  if (candidates.empty()) return {};
  const PatchFit closest =
      std::ranges::max(candidates, {}, [](const Candidate& candidate) {
        return candidate.fit.share_of_view / (1.01 - candidate.fit.correlation);
      }).fit;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return !looks_as_right(candidate.fit, closest);
  });
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::support);
  if (candidates.size() > 1 && candidates[0].support < decisive_lead * candidates[1].support) {
    return {.ambiguous = true};
  }
  if (candidates[0].support < least_support) return {};
  return {candidates[0].fit};
}

}  // namespace

struct Registration::Reference {
  Lens<double> lens;
  std::vector<Eigen::Vector2d> polygon, corners;  // In pixels, and normalised.
  std::vector<PatchLevel> levels;                 // Coarsest first.
  ReducedPhoto reduced;                           // For the full stage.
  SurfaceFeatures quick_features;

  // Most runs never need them. No lock is held while they are found, because OpenCV's parallel
  // loops could take up a task that asks for them too.
  std::shared_ptr<const SurfaceFeatures> full_features() const {
    std::shared_ptr<const SurfaceFeatures> features = full_cache.load();
    if (features) return features;
    features = std::make_shared<SurfaceFeatures>(find_features(reduced, polygon));
    full_cache = features;
    return features;
  }
  mutable std::atomic<std::shared_ptr<const SurfaceFeatures>> full_cache;

  // Whether two fits put most of the surface in the same place.
  bool coincide(const PatchFit& a, const PatchFit& b) const {
    const std::vector<Patch>& patches = levels[0].patches;
    const auto is_close = [&](const Patch& patch) {
      const Eigen::Vector2d point = normalised(lens, patch.centre_px);
      return residual_px(a.mapping(), {point, b.mapping().project(point).px}) < 3 * a.step_px;
    };
    return 2 * std::size_t(std::ranges::count_if(patches, is_close)) > patches.size();
  }

  // Tries each hypothesis of one stage against the coarsest patches.
  Verdict place_roughly(const GreyPyramid& photo, const Lens<double>& photo_lens,
                        const SurfaceFeatures& known, Stage stage) const {
    throw_if_stopped();
    const Features found = find_features(reduce_photo(photo, stage.pixels), most_photo_features);
    std::vector<Candidate> candidates;
    for (const Hypothesis& hypothesis : propose_mappings(known, lens, found, photo_lens)) {
      std::optional<PatchFit> fit = fit_patches(levels[0], lens, photo, hypothesis.mapping);
      // Features from one part of the surface place the other parts too badly for a first search.
      if (fit && fit->share_of_view < 0.8)
        fit = fit_patches(levels[0], lens, photo, fit->mapping());
      if (!fit || fit->share_of_view < least_share_of_view) continue;
      const auto same = std::ranges::find_if(
          candidates, [&](const Candidate& other) { return coincide(other.fit, *fit); });
      if (same == candidates.end()) {
        candidates.push_back({*fit, hypothesis.support});
      } else {
        same->support += hypothesis.support;
      }
    }
    return choose_candidate(candidates, stage.least_support);
  }

  // Stops where a finer level shows only blur and noise, or the surface's relief.
  PatchFit refine(const GreyPyramid& photo, PatchFit fit) const {
    for (const PatchLevel& level : std::span(levels).subspan(1)) {
      const std::optional<PatchFit> finer = fit_patches(level, lens, photo, fit.mapping());
      if (!finer || finer->share_of_view < 0.5 * fit.share_of_view ||
          finer->sigma_px(corners) > 1.2 * fit.sigma_px(corners)) {
        break;
      }
      fit = *finer;
    }
    return fit;
  }
};

Eigen::Vector2d Alignment::to_photo(const Eigen::Vector2d& reference_px) const {
  return homography_camera(photo_from_reference, photo_lens)
      .project(normalised(reference_lens, reference_px))
      .px;
}

Registration::Registration(ImageView reference, std::vector<Eigen::Vector2d> polygon,
                           const Lens<double>& lens) {
  const GreyPyramid pyramid(reference);
  auto prepared = std::make_shared<Reference>();
  prepared->lens = lens;
  // The coarsest level shows the surface 250 to 500 px wide.
  const double side_px =
      std::sqrt(std::min<double>(std::abs(polygon_area(polygon)), pyramid[0].total()));
  const int coarsest = std::clamp<double>(std::log2(side_px / 250), 0, pyramid.top_level());
  for (int level = coarsest; level >= 0 && polygon.size() >= 3 && !pyramid.is_tiny(); --level) {
    throw_if_stopped();
    std::vector<Patch> patches = choose_patches(pyramid, level, polygon);
    if (patches.size() >= least_patch_matches)
      prepared->levels.push_back({level, std::move(patches)});
  }
  if (prepared->levels.empty()) {
    throw Error(
        "the surface is too small or too plain in the reference photo to be followed",
        "Choose a reference that shows it larger, or a perimeter that takes in more detail.");
  }
  prepared->reduced = reduce_photo(pyramid, full_stage.pixels);
  prepared->quick_features = find_features(reduce_photo(pyramid, quick_stage.pixels), polygon);
  for (const Eigen::Vector2d& corner : polygon)
    prepared->corners.push_back(normalised(lens, corner));
  prepared->polygon = std::move(polygon);
  reference_ = std::move(prepared);
}

Alignment Registration::locate(ImageView photo, const Lens<double>& lens) const {
  const GreyPyramid pyramid(photo);
  Verdict verdict =
      reference_->place_roughly(pyramid, lens, reference_->quick_features, quick_stage);
  if (!verdict.fit)
    verdict = reference_->place_roughly(pyramid, lens, *reference_->full_features(), full_stage);
  if (verdict.ambiguous) {
    throw Error(
        "the surface's pattern repeats, and fits the photo equally well in several places",
        "Mark this photo, or choose a reference that also shows something that occurs once.");
  }
  if (!verdict.fit) {
    throw Error(
        "the surface of the reference photo was not found in this photo",
        "If it does show the surface, mark it, or choose a reference that is more like it.");
  }
  const double matched_share = verdict.fit->matched_share;
  const PatchFit fit = reference_->refine(pyramid, *verdict.fit);
  const double sigma_px = fit.sigma_px(reference_->corners);
  if (matched_share < least_matched_share || !(sigma_px <= largest_corner_sigma_px)) {
    throw Error(fmt::format("too little of the surface is seen clearly: {:.0f}% of it matches the "
                            "reference, which places its corners to {:.1f} px",
                            100 * matched_share, sigma_px),
                "Mark this photo, or leave it out.");
  }
  const PatchFit::Sigmas sigmas = fit.full_sigmas(reference_->corners);
  return {.photo_from_reference = fit.mapping().camera_from_plane(),
          .reference_lens = reference_->lens,
          .photo_lens = lens,
          .matches = int(fit.homography.residuals_px.size()),
          .matched_share = fit.matched_share,
          .rms_px = fit.homography.rms_px(),
          .corner_sigma_px = sigmas.worst_px,
          .surface_sigma_px = sigmas.surface_px};
}

std::uint64_t Registration::working_bytes(int width, int height) {
  return GreyPhoto::working_bytes(width, height, full_stage.pixels);
}

}  // namespace recto
