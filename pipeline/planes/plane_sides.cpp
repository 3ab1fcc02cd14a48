#include "pipeline/planes/oriented_photos.hpp"

#include <fmt/core.h>

#include <Eigen/LU>
#include <set>

#include "host/base/text.hpp"
#include "host/geometry/resection.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "host/surface/polygon_faces.hpp"
#include "host/surface/shadows.hpp"
#include "pipeline/photos/photo_names.hpp"

namespace recto {
namespace {

// How much speaks for each side.
struct SideVotes {
  int front = 0, back = 0;

  void add(bool is_front, int count = 1) { (is_front ? front : back) += count; }
  bool any() const { return front + back > 0; }
  // Whether it is the front. Nothing unless one side has over `majority` times the other's votes.
  std::optional<bool> winner(int majority) const {
    if (front > majority * back || back > majority * front) return front > back;
    return std::nullopt;
  }
  std::optional<bool> only_side() const {
    return (front > 0) != (back > 0) ? std::optional(front > 0) : std::nullopt;
  }
};

// By whether its marks run round as their points do, which needs neither a camera nor a readable
// photo. Marks along one line tell nothing: the corner of a wall is seen from behind it too.
SideVotes side_by_own_marks(const Photo& photo, const PlaneSurface& surface, const Survey& survey) {
  constexpr double least_breadth_share = 0.05;
  Eigen::Matrix<double, 5, 5> moments = Eigen::Matrix<double, 5, 5>::Zero();
  for (const PhotoMark& mark : photo.marks) {
    if (!surface.roles.contains(mark.point) ||
        std::ranges::binary_search(surface.mean.strays, mark.point)) {
      continue;
    }
    Eigen::Matrix<double, 5, 1> values;
    values << surface.plane().to_plane(survey.positions[mark.point]), mark.px, 1;
    moments += values * values.transpose();
  }
  SideVotes votes;
  const double count = moments(4, 4);
  if (count < 3) return votes;
  const Eigen::Matrix<double, 5, 5> scatter = moments - moments.col(4) * moments.row(4) / count;
  const Eigen::Matrix2d on_plane = scatter.topLeftCorner<2, 2>(), mixed = scatter.block<2, 2>(0, 2);
  if (on_plane.determinant() > std::pow(least_breadth_share * on_plane.trace(), 2)) {
    votes.add((mixed.determinant() < 0) != photo.frame().is_mirrored(), int(count));
  }
  return votes;
}

class SideFinder {
 public:
  explicit SideFinder(const OrientedPhotos& state) : state_(state) {}

  // Whether its own side is the front. `posed` are its views by known cameras.
  std::optional<bool> own_side(const PlaneSurface& surface, std::span<KeptView* const> posed,
                               const SideVotes& by_marks) {
    if (by_marks.any()) return by_marks.winner(2);
    SideVotes cameras;
    for (const KeptView* view : posed) cameras.add(view->sees_front());
    if (const auto side = cameras.only_side()) return side;
    if (const auto side = by_lone_marks(posed).winner(2)) return side;
    if (const auto side = by_named_photos(surface, posed).only_side()) return side;
    return by_clear_sight(surface, posed).only_side();
  }

 private:
  // A point that two planes share may have been marked for the other.
  SideVotes by_lone_marks(std::span<KeptView* const> posed) const {
    SideVotes votes;
    for (const KeptView* view : posed) {
      for (const PhotoMark& mark : view->photo->marks) {
        const auto has_it = [&](const auto& plane) { return plane.roles.contains(mark.point); };
        if (has_it(*view->surface) && std::ranges::count_if(state_.planes, has_it) == 1)
          votes.add(view->sees_front());
      }
    }
    return votes;
  }

  SideVotes by_named_photos(const PlaneSurface& surface, std::span<KeptView* const> posed) {
    SideVotes votes;
    if (!surface.settings.mosaic) return votes;
    const Listed& photos = surface.settings.texture.photos;
    for (const std::string& name : photos.names) {
      const Photo* photo = &photo_named(state_.photos, name, photos.where);
      const auto view = std::ranges::find(posed, photo, &KeptView::photo);
      if (view != posed.end()) votes.add((*view)->sees_front());
    }
    return votes;
  }

  // The job's other surfaces may hide it from all the cameras on one side.
  SideVotes by_clear_sight(const PlaneSurface& surface, std::span<KeptView* const> posed) {
    constexpr double most_hidden_share = 0.7, least_gap_share = 0.01;
    if (meshes_.empty()) read_geometry();
    Obstacles others{.meshes = meshes_,
                     .tolerance = 3 * surface.mean.rms + least_gap_share * surface.mean.extent};
    others.meshes.erase(int(&surface - state_.planes.data()));
    const ViewGrid grid = coarse_grid(surface.plane(), surveyed_part(surface, state_.survey));
    SideVotes votes;
    for (const KeptView* view : posed) {
      others.eye = centre_of(*view->photo->camera);
      if (shadows_on(grid, others).share_of_image() < most_hidden_share)
        votes.add(view->sees_front());
    }
    return votes;
  }

  void read_geometry() {
    int number = 0;
    const auto add = [&](std::shared_ptr<const Mesh> mesh) {
      if (mesh) meshes_[number] = std::move(mesh);
      ++number;
    };
    for (const PlaneSurface& plane : state_.planes) {
      add(mesh_on(plane.plane(), {surveyed_part(plane, state_.survey)}));
    }
    for (const SurfaceSettings& other : state_.settings.surfaces) {
      if (other.is_photo_plane()) continue;
      if (other.mesh)
        add(std::make_shared<const Mesh>(read_mesh(*other.mesh, state_.survey.site()).mesh));
      Polyline ring;
      for (const int point : perimeter_points(other.outlines[0], state_.survey))
        ring.push_back(state_.survey.positions[point]);
      add(polygon_mesh({&ring, 1}));
    }
  }

  const OrientedPhotos& state_;
  SurfaceMeshes meshes_;  // Read only if nothing else tells.
};

void fail_as_two_sided(const PlaneSurface& surface, std::span<KeptView* const> posed) {
  std::vector<std::string> in_front, behind;
  for (const KeptView* view : posed)
    (view->sees_front() ? in_front : behind).push_back(view->photo->name);
  const Error error(
      surface.settings.place.location(),
      fmt::format(
          "nothing tells from which side \"{}\" is seen: the cameras stand on both, with {} "
          "on one and {} on the other",
          surface.settings.name, list_in_words(in_front, "and", 3),
          list_in_words(behind, "and", 3)),
      "Mark one of its points in a photo that shows it, or leave the other side's photos out.");
  for (KeptView* view : posed) {
    if (!view->failure) view->failure = error.what();
  }
}

}  // namespace

void drop_views_from_behind(OrientedPhotos& state, Plan& plan) {
  std::vector<std::vector<KeptView*>> posed(state.planes.size());
  for (KeptView& view : state.views) {
    if (view.is_posed()) posed[view.surface - state.planes.data()].push_back(&view);
  }
  SideFinder finder(state);
  std::set<std::pair<const Photo*, const PlaneSurface*>> dropped;
  for (std::size_t i = 0; i < posed.size(); ++i) {
    if (posed[i].empty()) continue;
    const PlaneSurface& surface = state.planes[i];
    SideVotes by_marks;
    for (const Photo& photo : state.photos) {
      const SideVotes own = side_by_own_marks(photo, surface, state.survey);
      by_marks = {by_marks.front + own.front, by_marks.back + own.back};
    }
    const std::optional<bool> front = finder.own_side(surface, posed[i], by_marks);
    // Marks from both sides are those of a screen, which both sides do show.
    if (!front && !by_marks.any()) fail_as_two_sided(surface, posed[i]);
    std::vector<std::string> names;
    for (const KeptView* view : posed[i]) {
      if (!front || view->sees_front() == *front ||
          side_by_own_marks(*view->photo, surface, state.survey).any()) {
        continue;
      }
      dropped.emplace(view->photo, &surface);
      names.push_back(view->photo->name);
    }
    if (names.empty()) continue;
    plan.notes.push_back(fmt::format("\"{}\" takes no photo from behind it, which leaves out {}.",
                                     surface.settings.name, list_in_words(names, "and", 5)));
  }
  std::erase_if(state.views, [&](const KeptView& view) {
    return dropped.contains({view.photo, view.surface});
  });
}

}  // namespace recto
