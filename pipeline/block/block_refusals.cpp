// Why a block is refused, or a photo is not in it.
#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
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
  if (!state.settings.adjusts_cameras && state.found.features.empty() && state.settings.finds_ties)
    return {"[photos] cameras has no camera for it",
            "Remove adjust_cameras = false, so that ties orient it."};
  if (state.found.features.empty()) {
    return {own.marks.size() < 4
                ? "it has " +
                      (own.marks.empty() ? "no marks" : "only " + counted(own.marks.size(), "mark"))
                : fmt::format("fewer than four of its {} marks agree with the other photos",
                              own.marks.size()),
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

// Two typing errors are never alike. Such points lie in a part that is tied to the wrong bay.
std::vector<int> points_off_alike(const BlockState& state, const std::vector<int>& points) {
  const auto offset_of = [&](int point) -> Eigen::Vector3d {
    const Track& track = state.network->track_of_mark(point);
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
           fmt::format(
               "Mark control points that are far apart and not in line, each in two photos. Check "
               "their coordinates, and that their sigma (`point_sigma`) is {}.",
               state.survey.length(state.point_sigma))});
    const auto first =
        std::ranges::find_if(state.photos, [](const Photo& photo) { return !photo.failure; });
    if (first == state.photos.end())
      return refusal({"none of its photos can be used", "The photos' own items say why."});
    const Reason reason = why_not_tied(state, int(first - state.photos.begin()));
    return refusal(
        {fmt::format("no photo could be oriented. As for {}, {}", first->name, reason.problem),
         reason.remedy});
  }
  const auto has_mesh = [](const SurfaceSettings& surface) { return surface.mesh.has_value(); };
  if (state.frame == BlockFrame::none &&
      std::ranges::any_of(state.job.photos.value().surfaces, has_mesh)) {
    return refusal(
        {"nothing places it in the coordinates of the mesh",
         "Add three or more control points of the mesh, each marked in two photos. If the mesh was "
         "made from an earlier "
         "result of this block, name a copy of that cameras.json as `cameras` under [photos]."});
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

}  // namespace recto
