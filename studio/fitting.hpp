// The job's photos as a run would place them, by the run's own planning.
#pragma once

#include <functional>
#include <map>

#include "host/surface/chart_shapes.hpp"
#include "pipeline/models/model_surface.hpp"
#include "studio/sight.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// To the photo's stored grid. Nothing for a point that it cannot see.
using ToPhoto = std::function<std::optional<Eigen::Vector2d>(const Eigen::Vector3d&)>;

struct PhotoOnSurface {
  ToPhoto to_photo;
  std::optional<Camera> camera;        // On a mesh or a surface of revolution.
  std::optional<Placement> placement;  // On a plane.
  double resolved_size = 0;
};

struct FittedSurface {
  std::string name;
  PointRoles roles;
  std::optional<Plane> plane;
  std::vector<Polyline> rings;  // A plane's perimeter and holes.
  std::shared_ptr<const Mesh> mesh;
  std::optional<Revolution> revolution;
  bool is_default_box = false;
  std::map<std::string, PhotoOnSurface> photos;
};

class Fitting {
 public:
  // A job that cannot be planned leaves its error in the JSON.
  explicit Fitting(const Snapshot& snapshot);

  // A verdict for each photo, and the warnings about the job.
  [[nodiscard]] Json overview_json() const;

  // The photo's items as the report will have them, and where it should show each surface.
  [[nodiscard]] Json photo_json(const std::string& photo) const;

  // Throws if there is none.
  [[nodiscard]] const PhotoOnSurface& placed(const std::string& photo,
                                             const std::string& surface) const;

  [[nodiscard]] Sight sight_of(const Camera& camera) const;

  const std::vector<FittedSurface>& surfaces() const { return surfaces_; }
  const std::set<std::filesystem::path>& overlay_files() const { return overlay_files_; }

 private:
  void take_surfaces(const ModelJob& model);
  void take_plane(const ModelJob& model, int index);
  Json predictions(const FittedSurface& surface, const PhotoOnSurface& placed,
                   const Photo& photo) const;
  Json surface_json(const FittedSurface& surface, const Photo& photo) const;

  std::string revision_;
  std::optional<std::string> error_;
  Plan plan_;
  std::set<std::filesystem::path> overlay_files_;
  Survey survey_;
  std::vector<Photo> photos_;
  std::vector<FittedSurface> surfaces_;
  std::map<std::string, std::vector<const PlannedItem*>> items_by_photo_;
};

}  // namespace recto::studio
