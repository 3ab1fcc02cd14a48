// What lies under each pixel of a finished image: its frame, its depths and its blank parts.
#pragma once

#include <mutex>

#include "host/io/image/tiff_map.hpp"
#include "pipeline/elements/blank_pixels.hpp"
#include "pipeline/elements/finished_image.hpp"
#include "pipeline/elements/image_frame.hpp"

namespace recto {

// Its files are opened when they are first needed. Safe from several threads.
class ImageGround {
 public:
  ImageGround(const std::filesystem::path& file, const ElementResult& element);
  ~ImageGround();

  const ImageFrame frame;
  const bool is_view, has_depth;

  [[nodiscard]] bool contains(const Eigen::Vector2d& px) const;
  [[nodiscard]] Spot spot_at(const Eigen::Vector2d& px);

  // Of what lies at that pixel, over the frame, also if no photo shows it. Else not a number.
  [[nodiscard]] double height_at(const Eigen::Vector2d& px);

  // How far a point may lie from the surface and still be on it.
  [[nodiscard]] double reach() const;

 private:
  struct ReliefMaps;

  void open_maps();
  double stored_height(const Eigen::Vector2d& px, const Eigen::Vector3d& base);

  std::filesystem::path folder_;
  std::string units_;
  std::optional<std::string> depth_map_name_;
  std::vector<std::string> surfaces_;  // Whose reliefs it may show.

  std::mutex mutex_;
  BlankPixels blank_;
  bool has_opened_maps_ = false;
  std::optional<TiffMap> depth_map_;
  std::vector<std::unique_ptr<ReliefMaps>> reliefs_;
};

}  // namespace recto
