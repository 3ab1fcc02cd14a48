// What is wrong or doubtful in a block that stands.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/block/block_state.hpp"

namespace recto {
namespace {

std::string describe_blunder(const BlockState& state, const BlockBlunder& blunder) {
  const Survey& survey = state.survey;
  const std::string& id = survey.ids[blunder.mark];
  const Track& track = state.network->track_of_mark(blunder.mark);
  const Track& as_marked = state.marked.track_of_mark(blunder.mark);
  std::vector<int> photos;
  for (const TrackView& view : as_marked.views) photos.push_back(view.photo);
  if (blunder.kind == BlockBlunder::Kind::rays)
    return fmt::format(
        "the marks of {} in {} are not of one point, and are left out. Check them and their ids.",
        id, state.names(photos));
  if (blunder.kind == BlockBlunder::Kind::mark) {
    const double off_px =
        state.network->residual_px(*as_marked.view_in(blunder.photo), track.position).norm();
    return fmt::format("the mark of {} in {} is a blunder{}, and is left out. Check it{}.", id,
                       state.photos[blunder.photo].name,
                       std::isfinite(off_px) ? fmt::format(", {:.0f} px off", off_px) : "",
                       survey.has_position(blunder.mark) && photos.size() < 3
                           ? ", and the point's coordinates"
                           : " and its id");
  }
  const std::string file = survey.file.filename();
  if (!track.is_placed)
    return fmt::format(
        "{} fits none of its marks in {}, and is left out. Check them, and its coordinates in {}.",
        id, state.names(photos), file);
  const Eigen::Vector3d& at = track.position;
  return fmt::format(
      "the coordinates of {} are a blunder, and are left out: its marks put it {} away, at {:.3f}, "
      "{:.3f}, {:.3f}. Check {} for a typing error, and the marks' id.",
      id, survey.length((at - survey.positions[blunder.mark]).norm()), at.x(), at.y(), at.z(),
      file);
}

}  // namespace

void warn_of_blunders(BlockState& state) {
  constexpr std::size_t most_named = 20;
  const std::vector<BlockBlunder>& blunders = state.settlement.blunders;
  for (const BlockBlunder& blunder : blunders) {
    state.result.blunders.push_back(state.survey.ids[blunder.mark]);
    if (state.result.blunders.size() > most_named) continue;
    std::string& text = state.warnings.emplace_back(describe_blunder(state, blunder));
    if (!blunder.rivals.empty())
      text +=
          fmt::format(" A mistake in {} would look the same.", state.survey.names(blunder.rivals));
  }
  if (blunders.size() > most_named)
    state.warnings.push_back(fmt::format("report.json lists {} more points with blunders.",
                                         blunders.size() - most_named));
}

void warn_of_doubts(BlockState& state) {
  const BlockResult& result = state.result;
  const Survey& survey = state.survey;
  const auto warn = [&](std::string text) { state.warnings.push_back(std::move(text)); };
  if (!result.not_oriented.empty())
    warn(fmt::format("it lacks {}. Their own items say why.",
                     list_in_words(result.not_oriented, "and", 5)));
  if (state.settlement.control_factor > 2) {
    warn(
        fmt::format("the control fits the photos {:.1f} times worse than its sigmas say, which the "
                    "stated errors allow for. Check the survey, or raise `point_sigma`.",
                    state.settlement.control_factor));
  }
  if (state.settlement.mark_factor > 2)
    warn(
        fmt::format("the marks are {:.1f} px off, which the stated errors allow for. Check them, "
                    "or raise `mark_sigma_px`.",
                    result.mark_sigma_px));
  for (const BlockLensResult& lens : result.lenses) {
    const double share = lens.sigmas.empty() ? 0 : lens.sigmas[0].second / lens.terms[0].second;
    if (share < 0.02) continue;
    warn(fmt::format(
        "the focal length of {} is known only to {:.0f}%, and so are the cameras' distances. Add "
        "photos that are turned towards the wall's ends, or give `file` under [lens].",
        lens.camera, 100 * share));
  }
  std::vector<double> errors_px;
  for (const BlockPointResult& point : result.points) {
    if (std::isfinite(point.error_px)) errors_px.push_back(point.error_px);
  }
  const double far_px = 5 * std::fmax(quantile_of(errors_px, 0.4), result.mark_sigma_px);
  std::vector<std::string> far;
  for (const BlockPointResult& point : result.points) {
    if (point.role == std::string_view("check") && point.error_px > far_px &&
        !(point.error_units < 5 * state.point_sigma))
      far.push_back(fmt::format("{} by {}", point.id, survey.length(point.error_units)));
  }
  if (!far.empty())
    warn(
        fmt::format("it misses the check points {}. Check their marks and coordinates, and add "
                    "control near them.",
                    list_in_words(far, "and", 5)));
}

}  // namespace recto
