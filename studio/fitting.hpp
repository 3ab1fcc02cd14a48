// The job's photos as a run would place them, by the run's own planning.
#pragma once

#include <functional>
#include <map>

#include "host/surface/chart_shapes.hpp"
#include "pipeline/models/model_surface.hpp"
#include "studio/sight.hpp"
#include "studio/snapshot.hpp"
#include "studio/taping.hpp"
#include "studio/tie_rays.hpp"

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
  std::optional<std::string> yields_to;  // The surface that this plane competes with.
};

struct PredictedMark {
  std::string id;
  double x = 0, y = 0;
};

// Where a photo should show a surface's points and outline.
struct SurfaceInPhoto {
  std::string name;
  bool is_rough = false;  // The marks are still too few for a run.
  bool has_camera = false;
  std::vector<PredictedMark> predicted;
  std::vector<std::vector<Eigen::Vector2d>> rings;
  std::optional<Placement> placement;
};

// What a job's block knows of one photo.
struct BlockInPhoto {
  bool is_oriented = false;
  std::string summary;
  std::optional<std::string> reason;  // Why the block is not solved, or lacks this photo.
  std::vector<std::string> warnings;
  std::vector<PredictedMark> predicted;  // Every point that it should show, ties too.
  std::vector<TieRay> rays;
};

class Fitting {
 public:
  using Items = std::vector<const PlannedItem*>;

  explicit Fitting(const Snapshot& snapshot);

  [[nodiscard]] std::vector<SurfaceInPhoto> surfaces_in(const std::string& name) const;

  // Nothing for a job without [block].
  [[nodiscard]] std::optional<BlockInPhoto> block_in(const std::string& name) const;

  // Nothing for a job without lines and distances.
  [[nodiscard]] std::optional<TapeInPhoto> tape_in(const std::string& name) const;

  // Throws if there is none.
  [[nodiscard]] PhotoOnSurface placed(const std::string& photo, const std::string& surface) const;

  [[nodiscard]] Sight sight_of(const Camera& camera) const;

  const std::vector<FittedSurface>& surfaces() const { return surfaces_; }
  const std::set<std::filesystem::path>& overlay_files() const { return overlay_files_; }
  const std::vector<std::string>& warnings() const { return plan_.warnings; }

  std::string revision;              // The snapshot's.
  std::optional<std::string> error;  // Why the job cannot be planned.
  std::map<std::string, Items> items_by_photo;

 private:
  void plan_photos(const Job& job);
  const Photo* photo_named(const std::string& name) const;
  bool has_own_planes() const { return oriented_ && oriented_->settings.placing.shape; }
  SurfaceInPhoto own_plane_of(const Photo& photo) const;
  void take_surfaces(const ModelJob& model);
  void take_plane(const ModelJob& model, int index);
  std::vector<PredictedMark> predictions(const FittedSurface& surface, const PhotoOnSurface& placed,
                                         const Photo& photo) const;

  Plan plan_;
  std::shared_ptr<const OrientedPhotos> oriented_;  // Null if planning did not get that far.
  std::optional<std::set<std::string>> unplaced_;   // Of a block's tape.
  TieRays rays_;
  std::set<std::filesystem::path> overlay_files_;
  std::vector<FittedSurface> surfaces_;
};

}  // namespace recto::studio
