// The hand-over from geometry to pixels: many photos, placed on the pages of one chart.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/geometry/camera.hpp"
#include "host/geometry/photo_frame.hpp"
#include "host/surface/chart_shapes.hpp"
#include "pipeline/render/paint/view_overlay.hpp"
#include "pipeline/render/rectification.hpp"

namespace recto {

// An image that lies over a photo's frame: the photo itself, a coloured-in copy, or a mask.
struct FrameImage {
  std::filesystem::path file;
  PhotoInfo info;
  bool is_upright = false;  // It was saved after the photo's EXIF rotation.
};

// What a photo's own item says of it on one surface. A figure that it lacks is not a number.
struct PhotoFit {
  double check_rms_px = NAN, check_rms_units = NAN, error_units = NAN;
  std::vector<std::string> warnings;
};

// How one surface appears in a photo. The camera of a homography is valid only on its plane.
struct Projector {
  int surface = 0;
  Camera camera;
  bool is_mirrored = false;
  double occlusion_tolerance = 0;
  std::shared_ptr<const PhotoFit> fit;  // Null in the image of a single photo.
  std::optional<Eigen::Vector3d> eye;   // Where the photo was taken, at least roughly.
};

struct TextureSource {
  std::string name;
  PhotoFrame frame;
  FrameImage image;
  std::optional<FrameImage> original;  // The photo itself, where `image` is a copy.
  std::optional<FrameImage> mask;      // Black where the photo is not to be used.
  std::vector<std::vector<Eigen::Vector2d>> masked_outlines;  // Nor is it inside any of these.
  std::vector<Projector> projectors;
  std::optional<Camera> viewpoint;                 // Without it, nothing is found to hide anything.
  std::shared_ptr<const SurfaceSlack> slack;       // Of the task's occluders.
  std::array<double, 2> depth_range{-1e30, 1e30};  // See depth_frame().
  std::shared_ptr<const ShownParts> shown_parts;   // As in Rectification.
  int page_sample_bytes = 1;  // If its colours are converted, they get at least this depth.
};

enum class Equalisation { off, overlaps, histogram };

struct Blending {
  Equalisation equalisation = Equalisation::overlaps;
  // The name of a source, or else an image whose histograms are to be matched.
  std::string reference_photo;
  std::optional<std::filesystem::path> reference_file;
  std::optional<PhotoPage> reference_page;
  bool outvote = true;
  double max_angle_deg = 85;
  bool maps = true;
};

struct PreviewStyle {
  std::optional<std::array<double, 3>> up_of_atlas;
  bool has_photos = false;  // They have items of their own, which show them.
  bool is_of_one_photo = false;
};

struct TexturedFaces {
  std::shared_ptr<const Mesh> mesh;
  FaceTextures textures = [](std::size_t) { return FaceTexture(); };
};

struct TextureTask {
  std::string name;
  std::shared_ptr<const ImageSettings> settings;
  Blending blending;
  ChartShape chart;  // Without pages for a surface that is left plain.
  std::vector<TextureSource> sources;
  SurfaceMeshes occluders;
  std::uint64_t geometry_fingerprint = 0;  // Of the chart's faces and the occluders.

  std::optional<ImageGrid> grid;          // For a flat image.
  std::optional<TexturedFaces> geometry;  // For any other that scenes can show.
  std::string element_fields = "{}";
  std::shared_ptr<const ViewOverlay> overlay;
  std::uint16_t epsg = 0;  // Of a level grid's X and Y, if it is known.
  PreviewStyle preview;
  double object_size = 0;                  // As in Survey.
  std::optional<ImageGrid> unrolled_grid;  // Where an unrolled image lies once it is laid flat.
};

// Whether it is a plan, which a GeoTIFF can place.
[[nodiscard]] bool is_level(const ImageGrid& grid);

[[nodiscard]] ViewGrid view_grid_of(const ImageGrid& grid);
[[nodiscard]] ImageGrid image_grid_of(const ViewGrid& grid);

// Fills in the item's outputs, fingerprint, cost and work. Throws if the format cannot hold it.
void plan_texture(TextureTask task, PlannedItem& item);

}  // namespace recto
