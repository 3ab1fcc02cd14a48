#include "pipeline/elements/image_ground.hpp"

#include "host/surface/overlay.hpp"
#include "pipeline/elements/element_reader.hpp"
#include "pipeline/render/relief_files.hpp"

namespace recto {
namespace {

Eigen::Vector2i nearest_pixel(const Eigen::Vector2d& px) {
  return (px.array().min(1e9).max(-1e9) + 0.5).floor().cast<int>();
}

float value_at(TiffMap& map, const Eigen::Vector2d& px) {
  const Eigen::Vector2i pixel = nearest_pixel(px);
  return map.at(pixel.x(), pixel.y());
}

}  // namespace

// They have the pixels of the surface's own image, which a layer or a view does not.
struct ImageGround::ReliefMaps {
  ReliefMaps(const std::filesystem::path& folder, const ElementResult& own,
             const ReliefFilesResult& files)
      : frame(own),
        range(own.planned.geometry->relief.value().range),
        heights(folder / files.heights),
        sigmas(folder / files.sigmas),
        bases(folder / files.bases) {}

  Eigen::Vector2d pixel_of(const Eigen::Vector3d& point) const {
    return frame.project(point).head<2>();
  }

  Spot::Basis basis_at(const Eigen::Vector2d& px) {
    const float stored = value_at(bases, px);
    return std::isnan(stored) ? Spot::Basis::empty : Spot::Basis(int(stored) / basis_map_step);
  }

  ImageFrame frame;
  std::array<double, 2> range;
  TiffMap heights, sigmas, bases;
};

ImageGround::ImageGround(const std::filesystem::path& file, const ElementResult& element)
    : frame(element),
      is_view(element.planned.geometry->direction.has_value()),
      has_depth(is_view || element.planned.relief_of),
      folder_(file.parent_path()),
      units_(element.units),
      depth_map_name_(element.depth_map),
      blank_(folder_ / element.pages.value().at(0), element.background) {
  if (is_view) {
    surfaces_ = element.planned.geometry->surfaces.value_or(surfaces_);
  } else if (element.planned.relief_of) {
    surfaces_ = {*element.planned.relief_of};
  }
}

ImageGround::~ImageGround() = default;

void ImageGround::open_maps() {
  if (has_opened_maps_) return;
  if (depth_map_name_) depth_map_.emplace(folder_ / *depth_map_name_);
  reliefs_.clear();
  for (const std::string& surface : surfaces_) {
    // A plane without a mosaic has no element.
    const std::filesystem::path file = folder_ / (surface + ".json");
    if (is_view && !exists(file)) continue;
    const ElementResult own = read_element_in_units(file, units_);
    if (own.relief_files)
      reliefs_.push_back(std::make_unique<ReliefMaps>(folder_, own, *own.relief_files));
  }
  has_opened_maps_ = true;
}

bool ImageGround::contains(const Eigen::Vector2d& px) const {
  const Rect& picture = frame.picture();
  return px.allFinite() && px.minCoeff() >= -0.5 && px.x() < picture.width - 0.5 &&
         px.y() < picture.height - 0.5;
}

double ImageGround::reach() const {
  return usual_behind_share * pixel_size_of(frame.grid()) *
         std::hypot(frame.picture().width, frame.picture().height);
}

double ImageGround::stored_height(const Eigen::Vector2d& px, const Eigen::Vector3d& base) {
  if (!has_depth) return 0;
  open_maps();
  if (is_view) return depth_map_ ? -value_at(*depth_map_, px) : NAN;
  return reliefs_.empty() ? NAN : value_at(reliefs_[0]->heights, reliefs_[0]->pixel_of(base));
}

double ImageGround::height_at(const Eigen::Vector2d& px) {
  if (!contains(px)) return NAN;
  const std::lock_guard lock(mutex_);
  return stored_height(px, frame.point_at(px).position);
}

Spot ImageGround::spot_at(const Eigen::Vector2d& px) {
  const SurfacePoint base = frame.point_at(px);
  Spot spot{.position = base.position, .normal = base.normal};
  if (!contains(px)) return spot;
  const std::lock_guard lock(mutex_);
  const double height = stored_height(px, base.position);
  if (!std::isnan(height)) spot.position += height * base.normal;
  const Eigen::Vector2i pixel = nearest_pixel(px);
  // An overlay's lines are painted also where a view shows nothing.
  if (blank_.contains(pixel.x(), pixel.y()) || (depth_map_ && std::isnan(height))) return spot;
  spot.basis = std::isnan(height) ? Spot::Basis::guessed : Spot::Basis::measured;
  for (const std::unique_ptr<ReliefMaps>& relief : reliefs_) {
    const Eigen::Vector3d on_it = relief->frame.project(spot.position);
    const Eigen::Vector2d at = on_it.head<2>();
    const Spot::Basis basis = relief->basis_at(at);
    // A view may show something else here. A guessed height is only known to lie in the range.
    const double own_height = value_at(relief->heights, at);
    const double nearest = std::isnan(own_height)
                               ? std::clamp(on_it.z(), relief->range[0], relief->range[1])
                               : own_height;
    if (basis == Spot::Basis::empty || (is_view && std::abs(nearest - on_it.z()) > reach()))
      continue;
    spot.basis = basis;
    if (!spot.is_known() || is_view) break;
    spot.height = own_height;
    spot.sigma = value_at(relief->sigmas, at);
  }
  return spot;
}

}  // namespace recto
