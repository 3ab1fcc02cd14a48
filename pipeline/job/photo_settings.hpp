// The job's [photos], [control], [lens] and [[surface]] tables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/geometry/lens_estimation.hpp"
#include "host/io/control/control.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/job/placing_settings.hpp"

namespace recto {

// Each of these keeps its table, so that later errors can point at a line.
struct ArchiveSettings {
  JobTable table;
  std::vector<std::string> patterns;
  std::uint64_t max_pixels = 0;
  std::vector<std::filesystem::path> cameras;
  std::vector<std::filesystem::path> masks;  // The files and folders that any `masks` key names.
  bool needs_cameras = false;                // The job has no other means to place a photo.
};

[[nodiscard]] ArchiveSettings read_archive(const JobTable& root);

struct ControlSettings {
  JobTable table;
  std::filesystem::path points, marks;  // Empty where the job can do without.
  std::optional<std::filesystem::path> groups;
  std::optional<PixelOrigin> origin;
  std::optional<PixelGrid> grid;
};

struct LensSettings {
  JobTable table;
  LensPolicy policy = LensPolicy::automatic;
  std::vector<std::filesystem::path> files;  // If there are any, no lens is estimated.
};

struct SurfaceSettings {
  JobTable table;
  std::string name;
  std::optional<std::string> group;
  std::optional<double> pixel_size, margin;
  std::string kind = "plane";
  bool mosaic = false;
  bool is_textured = true;
  bool takes_photos = true;  // Not if it is plain, or takes drawings.
  // For the RMS error of a photo's check points: a length, or a share of the object's size.
  std::optional<double> tolerance, tolerance_share;
};

struct PhotoSettings {
  ArchiveSettings archive;
  ControlSettings control;
  LensSettings lens;
  PlacingSettings placing;
  std::vector<SurfaceSettings> surfaces;        // The planes that take photos.
  std::vector<SurfaceSettings> other_surfaces;  // pipeline/models reads the rest of their keys.
  bool needs_photos = true;
};

// That of a [[surface]]: its `name`, or else its group, or else its kind.
[[nodiscard]] std::string surface_name(const JobTable& table);

// Nothing for a job that has none of these tables.
[[nodiscard]] std::optional<PhotoSettings> read_photo_settings(const Job& job);

}  // namespace recto
