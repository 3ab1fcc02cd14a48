#include "studio/taping.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/geometry/homography.hpp"
#include "pipeline/planes/marked_shape.hpp"
#include "pipeline/results/block_result.hpp"

namespace recto::studio {
namespace {

// With one distance of 1 along one of this photo's lines.
OrientedPhotos at_any_scale(const OrientedPhotos& job, const Photo& photo,
                            const std::vector<int>& line) {
  OrientedPhotos unscaled{job.settings, job.image, job.lenses, job.survey, job.planes, job.photos};
  const auto id_of = [&](int mark) { return job.survey.ids[photo.marks[mark].point]; };
  unscaled.settings.placing.shape.value().distances = {
      {id_of(line.front()), id_of(line.back()), 1}};
  SurfaceSettings& plane = unscaled.planes[0].settings;
  plane.pixel_size = plane.margin = std::nullopt;
  return unscaled;
}

bool can_do_without(LineEvidence evidence, std::size_t distance) {
  const std::optional<LineRectification> with_all = solve_lines(evidence);
  evidence.distances.erase(evidence.distances.begin() + std::ptrdiff_t(distance));
  if (!with_all || evidence.distances.empty()) return false;
  const std::optional<LineRectification> without = solve_lines(evidence);
  return without && without->proportions == with_all->proportions;
}

// From the marks of `other`, as if that were the plane, to those of `photo`.
std::vector<PlaneMatch> shared_marks(const Photo& photo, const Photo& other) {
  std::vector<PlaneMatch> shared;
  for (const auto& [point, px] : other.marks) {
    const auto own = std::ranges::find(photo.marks, point, &PhotoMark::point);
    if (own != photo.marks.end()) shared.push_back({px, own->px, point});
  }
  return shared;
}

}  // namespace

std::unique_ptr<const ShapeView> view_so_far(const Photo& photo, const OrientedPhotos& job) try {
  const MarkedShape marked(photo, job);
  const bool lacks_scale = marked.distances.empty() && !marked.evidence.horizontal.empty();
  if (photo.failure || !marked.has_lines_enough) return nullptr;
  auto view = lacks_scale ? std::make_unique<const ShapeView>(
                                photo, at_any_scale(job, photo, marked.evidence.horizontal[0]))
                          : std::make_unique<const ShapeView>(photo, job);
  if (!view->placed->layout) return nullptr;
  return view;
} catch (const Error&) {
  return nullptr;  // The photo's item says why.
}

TapeInPhoto tape_in_photo(const Photo& photo, const OrientedPhotos& job) {
  const MarkedShape marked(photo, job);
  const auto shape = marked.is_enough() ? view_so_far(photo, job) : nullptr;
  if (!shape) return {};
  const SurfaceView& view = shape->placed->view;
  TapeInPhoto tape{view.taped.value().error_units};
  for (std::size_t i = 0; i < marked.distances.size(); ++i) {
    const std::size_t place = marked.distances[i];
    const auto& [from, to, length] = job.settings.placing.shape.value().distances[place];
    tape.distances.push_back({from, to,
                              length + view.placing.proportions->distance_residuals[place],
                              can_do_without(shape->evidence, i)});
  }
  return tape;
}

TapeInPhoto tape_in_block(const PlannedItem& block) {
  const auto* result = block.findings.result.get<BlockResult>();
  if (result == nullptr || result->distances.empty() || block.failure) return {};
  TapeInPhoto tape{block.findings.error_units};
  for (const auto& [points, length, error_units, used] : result->distances) {
    tape.distances.push_back(
        {points[0], points[1], length + error_units, result->distances.size() > 1, used});
  }
  return tape;
}

std::vector<PhotoMark> marks_carried_over(const Photo& photo, const OrientedPhotos& job) {
  const Photo* best = nullptr;
  std::vector<PlaneMatch> most;
  for (const Photo& other : job.photos) {
    std::vector<PlaneMatch> shared = shared_marks(photo, other);
    if (other.failure || shared.size() <= most.size() || shared.size() == other.marks.size())
      continue;
    best = &other, most = std::move(shared);
  }
  if (best == nullptr || most.size() < 4 || find_degeneracy(most)) return {};
  const std::optional<HomographyFit> fit = fit_homography(most);
  if (!fit) return {};
  std::vector<PhotoMark> carried;
  for (const auto& [point, px] : best->marks) {
    const PhotoPoint shown = fit->view.camera.project(px);
    const bool is_new = std::ranges::count(most, point, &PlaneMatch::point) == 0;
    if (is_new && shown.in_front && photo.frame().contains(shown.px))
      carried.push_back({point, shown.px});
  }
  return carried;
}

std::set<std::string> set_aside_unplaced(ShapeSettings& tape, const Snapshot& snapshot) {
  std::unordered_map<std::string, int> photos_of;
  for (const std::vector<Mark>& marks : snapshot.marks_by_photo) {
    for (const Mark& mark : marks) ++photos_of[mark.id];
  }
  std::set<std::string> unplaced;
  const auto is_unplaced = [&](const std::string& id) {
    if (photos_of[id] < 2) unplaced.insert(id);
    return photos_of[id] < 2;
  };
  for (auto* lines : {&tape.horizontal, &tape.vertical}) {
    for (std::vector<std::string>& line : *lines) std::erase_if(line, is_unplaced);
    std::erase_if(*lines, [](const auto& line) { return line.size() < 2; });
  }
  std::erase_if(tape.distances, [&](const ShapeSettings::Distance& distance) {
    return std::ranges::count_if(std::array{distance.from, distance.to}, is_unplaced) > 0;
  });
  return unplaced;
}

}  // namespace recto::studio
