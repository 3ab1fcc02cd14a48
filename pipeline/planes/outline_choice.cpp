#include "pipeline/planes/outline_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/detect/outline.hpp"

namespace recto {
namespace {

using OutlineSolver = std::function<LineRectification(const OutlineCorners&)>;

// Shares by which an outline's proportions differ from the given ones.
constexpr double rounding_misfit = 0.007;  // As between a size that is measured and the true one.
constexpr double usual_misfit = 0.025;     // A lens and a rough focal length can add this.
constexpr double most_misfit = 0.08;

struct OutlineTrial {
  OutlineCorners corners;
  double misfit = 0;
  bool is_on_its_side = false;

  double diagonal_px() const { return (corners[2] - corners[0]).norm(); }
};

OutlineTrial try_outline(OutlineCorners corners, const OutlineSolver& solve) {
  OutlineTrial upright{corners, solve(corners).contradiction};
  if (upright.misfit <= most_misfit) return upright;
  std::ranges::rotate(corners, corners.begin() + 1);
  return {corners, solve(corners).contradiction, true};
}

// Not where only one side is given, or an oblique photo's focal length is unknown.
bool proportions_confirm(const OutlineTrial& trial, const OutlineSolver& solve) {
  const auto would_show = [&](int side) {
    OutlineCorners shorter = trial.corners;
    shorter[side + 1] += 2 * usual_misfit * (shorter[side] - shorter[side + 1]);
    shorter[side + 2] += 2 * usual_misfit * (shorter[(side + 3) % 4] - shorter[side + 2]);
    return solve(shorter).contradiction > rounding_misfit;
  };
  return trial.misfit <= 2 * rounding_misfit && would_show(0) && would_show(1);
}

}  // namespace

ChosenOutline choose_outline(ImageView upright, const OutlineSolver& solve) {
  const NestedOutlines found = find_outlines(upright);
  std::vector<OutlineTrial> trials;
  trials.reserve(found.outlines.size());
  for (const FoundOutline& outline : found.outlines)
    trials.push_back(try_outline(outline.corners, solve));
  const double least = std::ranges::min(trials, {}, &OutlineTrial::misfit).misfit;
  std::erase_if(trials, [&](const auto& trial) { return trial.misfit > least + rounding_misfit; });
  const OutlineTrial& outer = trials.front();

  const bool may_be_a_part = found.sides_around >= 2 && !proportions_confirm(outer, solve);
  if (may_be_a_part && (found.sides_around >= 3 || least > usual_misfit)) {
    throw Error("the outline that was found lies within a larger one, which the photo cuts off",
                "Photograph the whole object, or mark the corners of what has the given size.");
  }
  if (least > most_misfit) {
    throw Error("the outline that was found has other proportions than the given ones",
                "Check `width` and `height`, or mark the corners.");
  }
  ChosenOutline chosen{outer.corners};
  if (const double ratio = outer.diagonal_px() / trials.back().diagonal_px(); ratio > 1.01) {
    chosen.warnings.push_back(fmt::format(
        "the given size fits two outlines, as of a frame and its picture, and the outer one is "
        "taken. If the inner one is meant, lengths are {:.0f}% short: mark its corners.",
        100 * (1 - 1 / ratio)));
  } else if (may_be_a_part) {
    chosen.warnings.emplace_back(
        "two edges of something larger run beside the outline that was found. Check that the image "
        "shows the whole object.");
  } else if (outer.misfit > usual_misfit) {
    chosen.warnings.push_back(
        fmt::format("the outline that was found is {:.0f}% off the given proportions, and is "
                    "stretched to them. "
                    "Check that `width` and `height` are those of what the image shows.",
                    100 * outer.misfit));
  }
  if (outer.is_on_its_side) {
    chosen.warnings.emplace_back(
        "the rectangle lies on its side in it, and may come out upside down.");
  }
  return chosen;
}

}  // namespace recto
