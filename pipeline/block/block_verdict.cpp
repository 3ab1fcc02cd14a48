// What a block says in words: why it is refused, why a photo is not in it, and what is wrong.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/block/block_state.hpp"

namespace recto {
namespace {

constexpr const char* mark_manual_ties = "A mark whose id is not in the survey is a manual tie.";

bool is_oriented(const BlockState& state, int photo) {
  return state.network->photos[photo].is_oriented;
}

std::string part_of_photo(const Photo& photo, const TieTrouble& trouble) {
  const PhotoFrame frame = photo.frame();
  Eigen::Array2d size(frame.width_px, frame.height_px);
  if (frame.is_transposed()) size.reverseInPlace();
  const Eigen::Array2i third =
      (3 * frame.upright_from_stored({trouble.x_px, trouble.y_px}).array() / size)
          .cast<int>()
          .max(0)
          .min(2);
  constexpr std::array parts{"top left", "top",         "top right", "left",        "middle",
                             "right",    "bottom left", "bottom",    "bottom right"};
  return parts[3 * third.y() + third.x()];
}

// The oriented photos before and after it in the list, which were most likely taken beside it.
std::string neighbours_of(const BlockState& state, int photo) {
  const std::vector<int> oriented = state.network->oriented_photos();
  if (oriented.empty()) return "the others";
  const auto next = std::ranges::upper_bound(oriented, photo);
  return state.names(
      {next - (next == oriented.begin() ? 0 : 1), next + (next == oriented.end() ? 0 : 1)});
}

struct Reason {
  std::string problem, remedy;
};

Reason why_not_placed(const BlockState& state, const LooseGroup& group) {
  const Survey& survey = state.survey;
  const FrameFit& fit = group.fit;
  const std::string photos =
      fmt::format("the {} tied photos {}", group.photos.size(), state.names(group.photos));
  if (fit.outcome == FrameFit::Outcome::mirrored)
    return {fmt::format("{} show the survey mirrored", photos), survey.left_handed_remedy()};
  if (fit.outcome == FrameFit::Outcome::contradicted) {
    return {fmt::format("{} contradict their marks of {}", photos,
                        survey.names(fit.marked.size() > 4 ? fit.misfits : fit.marked)),
            "Check those marks, their ids and coordinates, and `pixel_grid`. If all are right, "
            "parts that look alike were taken for each other: "
            "set ties = \"marks\", and tie the photos by marks."};
  }
  const bool has_rest = std::ranges::any_of(state.network->oriented_photos(), [&](int photo) {
    return !std::ranges::binary_search(group.photos, photo);
  });
  const std::string marked =
      fit.marked.empty() ? "no control" : "marks of only " + survey.names(fit.marked);
  const std::string control =
      "Mark three control points that are not in line, each in two of these photos.";
  if (!has_rest) return {fmt::format("{} have {}", photos, marked), control};
  std::string near = neighbours_of(state, group.photos[0]);
  for (const int photo : group.photos) {
    const int partner = state.found.troubles[photo].partner;
    if (partner >= 0 && is_oriented(state, partner)) near = state.photos[partner].name;
  }
  return {
      fmt::format("{} overlap too little with the rest{}", photos,
                  state.frame == BlockFrame::survey ? ", and have " + marked : ""),
      fmt::format(
          "Add photos between them and {}, or mark three points in two photos of each group. {}",
          near,
          state.frame == BlockFrame::survey ? "Or give them their own control."
                                            : mark_manual_ties)};
}

Reason why_not_tied(const BlockState& state, int photo) {
  const Photo& own = state.photos[photo];
  const std::string by_marks = fmt::format(
      "mark four points in it that are surveyed, or are marked in two oriented photos. {}",
      mark_manual_ties);
  if (own.frame().is_mirrored())
    return {"its EXIF orientation makes it a mirror image", "Save it as viewers show it."};
  if (std::ranges::count(state.settlement.weak_photos, photo) > 0)
    return {"what it shares with the others lies along one line or in one small patch",
            "Add a photo that overlaps it more, or " + by_marks};
  for (const LooseGroup& group : state.loose) {
    if (std::ranges::binary_search(group.photos, photo)) return why_not_placed(state, group);
  }
  if (state.found.features.empty()) {
    return {own.marks.empty() ? "it has no marks"
                              : fmt::format("fewer than four of its {} agree with the other photos",
                                            counted(own.marks.size(), "mark")),
            "Check its marks, or " + by_marks};
  }
  const TieTrouble& trouble = state.found.troubles[photo];
  const FeatureSummary& features = state.found.features[photo];
  const std::string partner = trouble.partner < 0 ? "" : state.photos[trouble.partner].name;
  if (trouble.cause == TieTrouble::Cause::undecided) {
    return {fmt::format("the building repeats, and its photos fit together in more than one way: "
                        "{} and {} share {} details that the others put elsewhere",
                        partner, state.photos[trouble.rival].name, trouble.matches),
            "Add photos from further back that show what occurs only once, or " + by_marks};
  }
  if (features.repeated_share > 0.5) {
    return {
        fmt::format("{:.0f}% of what it shows repeats exactly, so nothing tells which part it is",
                    100 * features.repeated_share),
        "Add photos that also show what occurs only once, or " + by_marks};
  }
  if (trouble.cause == TieTrouble::Cause::one_spot)
    return {fmt::format("it was taken from the same spot as {}, which gives no baseline", partner),
            "Add a photo of the same part from a few steps to the side, or " + by_marks};
  if (trouble.cause == TieTrouble::Cause::too_little) {
    return {
        fmt::format(
            "it shares {} details at its {} with {}, but too few that a third photo shows as well",
            trouble.matches, part_of_photo(own, trouble), partner),
        fmt::format("Add a photo from between it and {}, or {}", partner, by_marks)};
  }
  return {features.count < 100 ? "it shows too little detail to be matched"
                               : "it matches no other photo",
          fmt::format(
              "Add photos that lead to it from {}, each overlapping the last by two thirds, or {}",
              neighbours_of(state, photo), by_marks)};
}

const Track& track_of(const Network& network, int mark) {
  return *std::ranges::find(network.tracks, mark, &Track::mark);
}

// Two typing errors are never alike. Such points lie in a part that is tied to the wrong bay.
std::vector<int> points_off_alike(const BlockState& state, const std::vector<int>& points) {
  const auto offset_of = [&](int point) -> Eigen::Vector3d {
    const Track& track = track_of(*state.network, point);
    return track.is_placed ? Eigen::Vector3d(track.position - state.survey.positions[point])
                           : Eigen::Vector3d::Zero();
  };
  std::vector<int> alike;
  for (const int point : points) {
    const Eigen::Vector3d own = offset_of(point);
    const auto count = std::ranges::count_if(
        points, [&](int other) { return (offset_of(other) - own).norm() < 0.2 * own.norm(); });
    if (count > 1 && own.norm() > state.marked.control_reach) alike.push_back(point);
  }
  return alike;
}

std::string describe_blunder(const BlockState& state, const BlockBlunder& blunder) {
  const Survey& survey = state.survey;
  const std::string& id = survey.ids[blunder.mark];
  const Track& track = track_of(*state.network, blunder.mark);
  const Track& as_marked = track_of(state.marked, blunder.mark);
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

std::string BlockState::names(std::span<const int> some_photos) const {
  std::vector<std::string> listed;
  for (const int photo : some_photos) listed.push_back(photos[photo].name);
  return list_in_words(listed, "and", 4);
}

std::optional<Error> why_refused(const BlockState& state) {
  const auto refusal = [&](const Reason& reason) {
    return Error(state.settings.place.location(), "the block is refused: " + reason.problem,
                 reason.remedy);
  };
  if (state.network->oriented_photos().empty()) {
    if (!state.loose.empty()) return refusal(why_not_placed(state, state.loose[0]));
    if (state.frame == BlockFrame::survey && !state.settlement.weak_photos.empty())
      return refusal(
          {"its control does not hold it in place",
           "Mark control points that are far apart and not in line, each in two photos."});
    const auto first =
        std::ranges::find_if(state.photos, [](const Photo& photo) { return !photo.failure; });
    if (first == state.photos.end())
      return refusal({"none of its photos can be used", "The photos' own items say why."});
    const Reason reason = why_not_tied(state, int(first - state.photos.begin()));
    return refusal(
        {fmt::format("no photo could be oriented. As for {}, {}", first->name, reason.problem),
         reason.remedy});
  }
  std::vector<int> wrong, named;
  for (const BlockBlunder& blunder : state.settlement.blunders) {
    if (blunder.kind != BlockBlunder::Kind::coordinates) continue;
    wrong.push_back(blunder.mark), named.push_back(blunder.mark);
    named.insert(named.end(), blunder.rivals.begin(), blunder.rivals.end());
  }
  const auto sound = std::ranges::count_if(state.network->tracks, [&](const Track& track) {
    return state.network->control.contains(track.mark) && track.used_views() > 0;
  });
  if (const std::vector<int> alike = points_off_alike(state, wrong); !alike.empty()) {
    return refusal(
        {fmt::format("the photos put {} elsewhere than the survey does, all by the same amount",
                     state.survey.names(alike)),
         "Check their coordinates. If those are right, parts that look alike were taken for each "
         "other: set ties = \"marks\", and tie the photos by marks."});
  }
  if (wrong.empty() || sound >= std::max<std::ptrdiff_t>(3, 2 * std::ssize(wrong)))
    return std::nullopt;
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return refusal(
      {fmt::format("the control contradicts the photos at {}, and too little is left without",
                   state.survey.names(named)),
       "Check the coordinates and the marks, or mark more control points."});
}

Error why_not_oriented(const BlockState& state, int photo) {
  const Reason reason = why_not_tied(state, photo);
  return {{state.photos[photo].file}, "it is not oriented: " + reason.problem, reason.remedy};
}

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
