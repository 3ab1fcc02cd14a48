// The work items of surfaces, layers and views.
#pragma once

#include <span>

#include "pipeline/models/model_surface.hpp"

namespace recto {

class ModelItems {
 public:
  // Any of `surfaces` may hide any other, but a plane not the surface that it yields to.
  ModelItems(const ModelJob& model, std::span<const ModelSurface> surfaces);

  // Adds a mosaic's item to the plan, and gives the items of its photos their work.
  void add(const ModelSurface& surface) const;

 private:
  void plan_image(const ModelSurface& surface, const std::string& name,
                  std::vector<RenderSource> sources, PlannedItem& item) const;
  PlannedItem mosaic_item(const ModelSurface& surface) const;

  void judge_pixels(const ModelSurface& surface, std::span<const RenderSource> sources,
                    PlannedItem& item) const;
  void attach_fits(std::span<RenderSource> sources) const;
  void drop_yielding_planes(RenderTask& task) const;

  const ModelJob& model_;
  // By the surfaces' numbers, which their layers share.
  std::map<int, std::map<std::string, std::shared_ptr<const PhotoFit>>> fits_;
  std::map<int, double> resolved_;
  std::map<int, std::string> names_;
  std::map<int, int> yields_to_;
  SurfaceMeshes occluders_;
  std::uint64_t geometry_fingerprint_ = 0;
};

}  // namespace recto
