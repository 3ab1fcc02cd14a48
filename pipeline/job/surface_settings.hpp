// The job's [[surface]] and [[layer]] tables.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/surface/revolution_fit.hpp"
#include "pipeline/job/texture_settings.hpp"

namespace recto {

// A perimeter or a hole: through surveyed points, drawn on a photo, or left to the default.
struct OutlineSettings {
  Location where;  // Of its table.
  Listed points;
  std::optional<DrawnPixels> drawn;
};

// A photo that is oriented by the left and the right end of the surface at two levels.
struct SilhouetteSettings {
  DrawnPixels ends;
  std::array<double, 2> heights{};
  std::optional<double> angle_deg;
};

struct RevolutionSettings {
  RevolutionGivens givens;
  // They replace the extent of the points. A given profile has its own heights.
  std::optional<std::array<double, 2>> heights, angles_deg;
  std::optional<bool> is_inside;
  std::vector<SilhouetteSettings> outlines;
};

// The line of a [[surface]] that turns its relief on.
inline constexpr const char* relief_line = R"(relief = "photos")";

struct ReliefSettings {
  std::vector<std::filesystem::path> scans;  // Without any, it is found from the photos.
  std::optional<std::array<double, 2>> range;
  std::optional<std::vector<double>> horizontal_sections, vertical_sections;  // See SectionPlaces.
};

struct SurfaceSettings {
  TablePlace place;
  std::string name;
  std::optional<std::string> group;
  std::optional<double> pixel_size, margin;
  bool mosaic = false;
  bool is_textured = true;
  bool takes_photos = true;  // Not if it is plain, or takes drawings.
  // For the RMS error of a photo's check points: a length, or a share of the object's size.
  std::optional<double> tolerance, tolerance_share;
  Listed orient_by;

  // Without a mesh or a revolution, it is a plane.
  std::optional<std::filesystem::path> mesh;
  std::optional<RevolutionSettings> revolution;
  std::vector<OutlineSettings> outlines{1};  // The perimeter, and then the holes.

  std::optional<ReliefSettings> relief;

  TextureSettings texture;
  std::vector<DrawingSettings> drawings;
  Listed copies;  // Coloured in, which take the place of a layer's photos.

  bool is_photo_plane() const { return !mesh && !revolution && takes_photos; }
};

[[nodiscard]] SurfaceSettings read_surface(const JobTable& table, const JobTable& root,
                                           const JobHeader& job);

// Another texture for a surface.
struct LayerSettings {
  TablePlace place;
  std::string name;
  std::optional<std::string> surface;
  TextureSettings texture;
  std::vector<DrawingSettings> drawings;
  Listed copies;
};

[[nodiscard]] LayerSettings read_layer(const JobTable& table, const JobTable& root);

}  // namespace recto
