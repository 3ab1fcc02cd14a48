#include "pipeline/planes/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "host/base/stop.hpp"
#include "host/detect/aruco.hpp"
#include "host/detect/boards.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

using NamedMarks = std::vector<std::pair<std::string, Eigen::Vector2d>>;

// A marker's centre is the point "7", and its corners "7-TL" to "7-BL".
std::vector<int> marker_numbers(std::span<const std::string> ids) {
  std::set<int> numbers;
  for (const std::string& id : ids) {
    int number = -1;
    const std::string rest(std::from_chars(id.data(), id.data() + id.size(), number).ptr);
    const bool is_corner =
        rest.starts_with('-') && std::ranges::count(corner_ids, rest.substr(1)) > 0;
    if (number >= 0 && (rest.empty() || is_corner)) numbers.insert(number);
  }
  return {numbers.begin(), numbers.end()};
}

NamedMarks find_marks(const TargetSettings& target, std::span<const int> markers,
                      ImageView pixels) {
  NamedMarks marks;
  if (!target.is_board()) {
    for (const ArucoMarker& marker : find_aruco_markers(pixels, target.dictionary, markers)) {
      marks.emplace_back(std::to_string(marker.id), marker.centre);
      for (int i = 0; i < 4; ++i) {
        marks.emplace_back(fmt::format("{}-{}", marker.id, corner_ids[i]), marker.corners[i]);
      }
    }
    return marks;
  }
  const std::vector<BoardCorner> corners =
      target.kind == TargetSettings::Kind::chessboard
          ? find_board(pixels, Chessboard{target.columns, target.rows})
          : find_board(pixels,
                       CharucoBoard{target.columns, target.rows,
                                    target.marker_size / target.square_size, target.dictionary});
  for (const BoardCorner& corner : corners)
    marks.emplace_back(std::to_string(corner.id), corner.in_photo);
  return marks;
}

// Targets are told by their print, so they are searched for in the upright photo.
Photo with_target_marks(Photo photo, const TargetSettings& target, std::span<const int> markers,
                        const Survey& survey) {
  const PhotoFrame frame = photo.frame();
  for (const auto& [id, px] : find_marks(target, markers, upright_pixels_of(photo).view())) {
    if (const auto point = survey.find(id))
      photo.marks.push_back({*point, frame.stored_from_upright(px)});
  }
  if (photo.marks.empty()) {
    throw Error(
        target.is_board() ? "the board was not found in it" : "none of the markers was found in it",
        "Check [target] against the print, and that the photo shows it sharply.");
  }
  std::ranges::sort(photo.marks, {}, &PhotoMark::point);
  return photo;
}

}  // namespace

void add_board_points(const TargetSettings& board, Survey& survey) {
  // Points from the job's own table only serve perimeters: a photo cannot show where they are.
  survey.roles.clear();
  const auto add = [&](const std::string& id, int column, int row) {
    if (survey.find(id)) {
      throw Error({survey.file}, fmt::format("the id {} is that of one of the board's corners", id),
                  "Give your own points ids that start with a letter, such as P1.");
    }
    return survey.add(id, Eigen::Vector3d(column, board.rows - row, 0) * board.square_size);
  };
  for (int i = 0; i < (board.columns - 1) * (board.rows - 1); ++i) {
    const int point =
        add(std::to_string(i), i % (board.columns - 1) + 1, i / (board.columns - 1) + 1);
    survey.roles[point] = PointRole::control;
  }
  survey.object_size = board.square_size * std::hypot(board.columns, board.rows);
  for (int i = 0; i < 4; ++i)
    add(corner_ids[i], i == 1 || i == 2 ? board.columns : 0, i >= 2 ? board.rows : 0);
}

void mark_by_targets(const TargetSettings& target, const Survey& survey, std::span<Photo> photos) {
  const std::vector<int> markers = marker_numbers(survey.ids);
  // One by one, since planning has no share of the memory limit.
  for (Photo& photo : photos) {
    throw_if_stopped();
    if (!photo.is_unmarked()) continue;
    try {
      photo = with_target_marks(photo, target, markers, survey);
    } catch (const Error& error) {
      photo.failure = Error({photo.file}, error.problem(), error.remedy()).what();
    }
  }
}

LatePlacer target_placer(const TargetSettings& target, const PlaneSurface& surface,
                         std::shared_ptr<const OrientedPhotos> job) {
  const Survey& survey = job->survey;
  std::vector<std::string> ids;
  for (const auto& [point, role] : surface.roles) ids.push_back(survey.ids[point]);
  std::vector<int> markers = target.is_board() ? std::vector<int>() : marker_numbers(ids);
  if (!target.is_board() && markers.empty()) {
    throw Error(target.place.location(),
                fmt::format("no point of \"{}\" is named after a marker", surface.settings.name),
                "In the table of points, call a marker's centre by its number, such as 7, and its "
                "corners 7-TL, 7-TR, 7-BR and 7-BL.");
  }
  LatePlacer placer{
      .surface = surface.settings.name, .image = job->image, .seconds_a_megapixel = 0.03};
  Fingerprint& hash = placer.inputs;
  hash.add(target.kind).add(target.dictionary).add(target.columns).add(target.marker_size);
  for (std::size_t point = 0; point < survey.ids.size(); ++point) {
    hash.add(survey.ids[point]);
    for (const double coordinate : survey.positions[point]) hash.add(coordinate);
  }
  for (const auto& [point, role] : surface.roles) hash.add(point).add(role);
  for (const double coordinate : surface.plane().top) hash.add(coordinate);
  add_to(hash, surface.settings, *job);

  PlaneSurface plane = surface;
  // The marks are a board's inner corners, and the image should show its outer squares too.
  if (target.is_board() && plane.perimeter.empty()) {
    plane.settings.margin = plane.settings.margin.value_or(target.square_size);
  }
  placer.place = [target, markers = std::move(markers), plane = std::move(plane),
                  job = std::move(job)](const Photo& photo) {
    const LoneView placed(with_target_marks(photo, target, markers, job->survey), plane,
                          job->survey, *job, {PlacedBy::target});
    return plan_view(placed.view, placed.layout, job->survey, job->image);
  };
  return placer;
}

}  // namespace recto
