#include "pipeline/planes/marked_shape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"

namespace recto {
namespace {

constexpr std::size_t fewest_lines = 2;  // Of each kind, to meet in its vanishing point.

std::optional<int> mark_of(const std::string& id, const Photo& photo, const Survey& survey) {
  const auto mark = std::ranges::find(photo.marks, survey.index_of.at(id), &PhotoMark::point);
  return mark == photo.marks.end() ? std::nullopt : std::optional(int(mark - photo.marks.begin()));
}

std::vector<std::vector<int>> lines_marked(const std::vector<std::vector<std::string>>& lines,
                                           const Photo& photo, const Survey& survey) {
  std::vector<std::vector<int>> marked;
  for (const std::vector<std::string>& line : lines) {
    std::vector<int> marks;
    for (const std::string& id : line) {
      if (const std::optional<int> mark = mark_of(id, photo, survey)) marks.push_back(*mark);
    }
    if (marks.size() >= 2) marked.push_back(std::move(marks));
  }
  return marked;
}

}  // namespace

MarkedShape::MarkedShape(const Photo& photo, const OrientedPhotos& job) {
  const ShapeSettings& shape = job.settings.placing.shape.value();
  for (const PhotoMark& mark : photo.marks) evidence.points.emplace_back(mark.px);
  evidence.horizontal = lines_marked(shape.horizontal, photo, job.survey);
  evidence.vertical = lines_marked(shape.vertical, photo, job.survey);
  has_lines_enough = (shape.horizontal.empty() && shape.vertical.empty()) ||
                     std::min(evidence.horizontal.size(), evidence.vertical.size()) >= fewest_lines;
  for (std::size_t i = 0; i < shape.distances.size(); ++i) {
    const std::optional<int> from = mark_of(shape.distances[i].from, photo, job.survey),
                             to = mark_of(shape.distances[i].to, photo, job.survey);
    if (!from || !to) continue;
    evidence.distances.push_back({*from, *to, shape.distances[i].length});
    distances.push_back(i);
  }
}

std::optional<std::string> marks_lacking(const Photo& photo, const OrientedPhotos& job) {
  std::vector<std::string> ids;
  const auto require = [&](const std::string& id) {
    if (!mark_of(composed(id), photo, job.survey)) ids.push_back(id);
  };
  if (job.settings.placing.shape.value().is_rectangle) std::ranges::for_each(corner_ids, require);
  if (!ids.empty()) return fmt::format("Mark {} in it.", list_in_words(ids));

  const MarkedShape marked(photo, job);
  if (!marked.has_lines_enough) {
    return fmt::format("Mark two vertical and two horizontal lines in it; it has {} and {}.",
                       marked.evidence.vertical.size(), marked.evidence.horizontal.size());
  }
  if (marked.distances.empty()) return "Mark both ends of a distance in it.";
  for (const OutlineSettings& outline : job.planes[0].settings.outlines)
    std::ranges::for_each(outline.points.names, require);
  if (!ids.empty()) return fmt::format("Mark {} in it.", list_in_words(ids));
  return std::nullopt;
}

std::optional<Error> shape_fault(const ShapeSettings& shape) {
  const auto [fewer, more] = std::minmax({shape.vertical.size(), shape.horizontal.size()});
  if (more > 0 && fewer < fewest_lines) {
    return Error(
        shape.place.location("line"), "the lines are too few to undo the perspective",
        "Give at least two vertical and two horizontal ones, as far apart as they can be.");
  }
  if (!shape.distances.empty()) return std::nullopt;
  return Error(shape.place.location("line"), "lines alone give no scale",
               "Add a [[control.distance]] with two `points` and their `length`.");
}

}  // namespace recto
