#include "pipeline/planes/photo_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace recto {
namespace {

constexpr std::size_t most_lens_notes = 8;

const char* model_name(LensModel model) {
  switch (model) {
    case LensModel::k1:
      return "k1";
    case LensModel::k1_k2:
      return "k1 k2";
    case LensModel::k1_k2_centre:
      return "k1 k2 centre";
    case LensModel::k1_k2_k3_centre:
      return "k1 k2 k3 centre";
    default:
      break;
  }
  return "none";
}

std::string estimate_reason(const LensEstimate& estimate) {
  if (estimate.policy == LensPolicy::none) return "no lens model, as the job asks";
  if (estimate.from_lines) {
    if (estimate.trials.empty())
      return "no lens model: the lines have too few marks to estimate one";
    if (estimate.model == LensModel::none) {
      return fmt::format("no lens model: the marks are {:.2f} px from straight lines without one",
                         estimate.trials[0].left_out_rms_px);
    }
    return fmt::format(
        "lens estimated from the lines: their marks are {:.2f} px from straight with it, and "
        "{:.2f} px without",
        estimate.trials[1].left_out_rms_px, estimate.trials[0].left_out_rms_px);
  }
  if (estimate.trials.size() < 2) return "no lens model: the marks are too few to estimate one";
  const double without_px = estimate.trials[0].left_out_rms_px;
  if (estimate.model == LensModel::none) {
    const LensTrial best = *std::ranges::min_element(
        estimate.trials.begin() + 1, estimate.trials.end(), {}, &LensTrial::left_out_rms_px);
    return fmt::format(
        "no lens model: left-out points are predicted to {:.2f} px without one, and not clearly "
        "better with one ({:.2f} px)",
        without_px, best.left_out_rms_px);
  }
  return fmt::format(
      "lens estimated ({}) from {} marks: left-out points are predicted to {:.2f} px with it, and "
      "to {:.2f} px without",
      model_name(estimate.model), estimate.marks,
      std::ranges::find(estimate.trials, estimate.model, &LensTrial::model)->left_out_rms_px,
      without_px);
}

struct LensUse {
  const KeptView* first;
  const Photo* latest = nullptr;
  int photos = 0;
};

std::vector<LensUse> lenses_in_use(std::span<const KeptView> views) {
  std::vector<LensUse> uses;
  std::unordered_map<const void*, std::size_t> index_of;
  for (const KeptView& view : views) {
    if (view.failure || view.photo->block_error) continue;
    const void* lens = view.lens_estimate();
    if (view.known_camera() != nullptr) lens = view.known_camera();
    const auto [entry, is_new] = index_of.emplace(lens, uses.size());
    if (is_new) uses.push_back({&view});
    LensUse& use = uses[entry->second];
    if (std::exchange(use.latest, view.photo) != view.photo) ++use.photos;
  }
  return uses;
}

}  // namespace

LensResult describe_lens(const SurfaceView& view) {
  if (view.photo->block_error) return {"block", view.mapping().lens, "solved with the block"};
  if (view.known_camera != nullptr) {
    return {"file", view.mapping().lens,
            fmt::format("known lens, that of camera \"{}\" in the file", view.known_camera->name)};
  }
  const LensEstimate& estimate = *view.fit.lens_estimate;
  LensResult lens{.model = model_name(estimate.model), .reason = estimate_reason(estimate)};
  if (estimate.model != LensModel::none) lens.terms = view.mapping().lens;
  return lens;
}

void report_lenses(std::span<const KeptView> views, const Survey& survey, Plan& plan) {
  auto& section = plan.result.lenses.emplace();
  std::size_t decisions = 0;
  for (const LensUse& use : lenses_in_use(views)) {
    section.push_back({describe_camera(use.first->photo->info), use.photos,
                       describe_lens(use.first->whole(survey))});
    const LensEstimate* estimate = use.first->lens_estimate();
    if (estimate == nullptr) continue;
    for (const LensTrial& trial : estimate->trials)
      section.back().left_out_rms_px.emplace_back(model_name(trial.model), trial.left_out_rms_px);
    if (estimate->policy == LensPolicy::none) continue;
    if (++decisions > most_lens_notes) continue;
    const bool is_unmet =
        estimate->policy == LensPolicy::estimate && estimate->model == LensModel::none;
    (is_unmet ? plan.warnings : plan.notes)
        .push_back(fmt::format(
            "{} ({}): {}.",
            use.photos == 1 ? use.first->photo->name : fmt::format("{} photos", use.photos),
            describe_camera(use.first->photo->info), estimate_reason(*estimate)));
  }
  if (decisions > most_lens_notes) {
    plan.notes.push_back(fmt::format("report.json has the decisions on {} more lenses.",
                                     decisions - most_lens_notes));
  }
}

}  // namespace recto
