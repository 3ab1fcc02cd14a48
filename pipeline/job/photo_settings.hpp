// All of the job's tables that bear on photos.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "host/geometry/lens_estimation.hpp"
#include "host/io/control/control.hpp"
#include "pipeline/job/block_settings.hpp"
#include "pipeline/job/view_settings.hpp"

namespace recto {

struct ArchiveSettings {
  TablePlace place;
  Listed files;
  std::uint64_t max_pixels = 0;
  std::vector<std::filesystem::path> cameras;
  std::vector<Listed> masks;  // Every `masks` key of the job: what they name are not photos.
};

[[nodiscard]] ArchiveSettings read_archive(const JobTable& root);

struct ControlSettings {
  TablePlace place;
  std::filesystem::path points, marks;  // Empty unless the job names them.
  bool needs_points = false, needs_marks = false;
  std::optional<std::filesystem::path> groups;
  std::optional<PixelOrigin> origin;
  std::optional<PixelGrid> grid;
};

struct LensSettings {
  TablePlace place;
  LensPolicy policy = LensPolicy::automatic;
  std::vector<std::filesystem::path> files;  // If there are any, no lens is estimated.
};

struct PhotoSettings {
  ArchiveSettings archive;
  ControlSettings control;
  LensSettings lens;
  PlacingSettings placing;
  std::optional<BlockSettings> block;
  std::vector<SurfaceSettings> surfaces;
  SurfaceSettings default_plane;  // For a job that has none, but for its name and group.
  std::vector<LayerSettings> layers;
  std::vector<ViewSettings> views;
  bool needs_photos = true, has_texture_table = false;

  // Whether anything but the single images of planes is asked for.
  [[nodiscard]] bool has_mosaics_or_models() const;
};

// Nothing for a job that has none of these tables.
[[nodiscard]] std::optional<PhotoSettings> read_photo_settings(const JobTable& root,
                                                               const JobHeader& job);

}  // namespace recto
