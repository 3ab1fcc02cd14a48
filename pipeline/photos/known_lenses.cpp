#include "pipeline/photos/known_lenses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "host/base/text.hpp"
#include "host/io/cameras/camera_file.hpp"

namespace recto {
namespace {

constexpr int several_cameras = -1;

auto optics(const Camera& camera) {
  return std::tie(camera.width_px, camera.height_px, camera.lens);
}

std::string size_remedy(int width_px, int height_px, const Photo& photo) {
  return width_px == photo.info.height && height_px == photo.info.width
             ? "Lenses describe the pixels as they are stored, before any EXIF rotation. Calibrate "
               "on those, or remove `file` to have the lens estimated."
             : "A lens does not hold for resized or cropped photos. Use the originals, or remove "
               "`file` to have the lens estimated.";
}

}  // namespace

KnownLenses::KnownLenses(const LensSettings& settings, Plan& plan)
    : where_(settings.place.location("file")) {
  CameraFile file = read_cameras(settings.files);
  plan.inputs.insert(plan.inputs.end(), settings.files.begin(), settings.files.end());
  plan.warnings.insert(plan.warnings.end(), file.warnings.begin(), file.warnings.end());
  std::ranges::copy(file.notes(), std::back_inserter(plan.notes));
  cameras_ = std::move(file.cameras);
  refusals_ = std::move(file.refusals);
  for (int i = 0; i < std::ssize(cameras_); ++i) {
    const Camera& camera = cameras_[i];
    if (!camera.has_lens && !refusals_.contains(camera.name)) {
      throw Error(where_, fmt::format("camera \"{}\" in this file has no lens", camera.name),
                  "A bare projection matrix says nothing of distortion. Name a calibration, or "
                  "remove `file` to have the lens estimated.");
    }
    const auto enter = [&](auto& table, auto key) {
      int& entry = table.emplace(std::move(key), i).first->second;
      if (entry != several_cameras && optics(cameras_[entry]) != optics(camera)) {
        entry = several_cameras;
      }
    };
    enter(by_name_, composed(camera.name));
    enter(by_size_, std::pair(camera.width_px, camera.height_px));
  }
}

const Camera& KnownLenses::usable(const Camera* camera) const {
  if (!camera->has_lens) throw Error(refusals_.at(camera->name));
  return *camera;
}

// The longest ending of the photo's name wins.
const Camera* KnownLenses::named_after(const Photo& photo) const {
  for (std::string ending = photo.name;; ending.erase(0, ending.find('/') + 1)) {
    for (const std::string& spelling :
         {ending, std::filesystem::path(ending).replace_extension().string()}) {
      const auto found = by_name_.find(spelling);
      if (found != by_name_.end() && found->second != several_cameras) {
        return &cameras_[found->second];
      }
    }
    if (ending.find('/') == ending.npos) return nullptr;
  }
}

const Camera& KnownLenses::for_photo(const Photo& photo) const {
  const std::pair size(photo.info.width, photo.info.height), unstated(0, 0);
  if (const Camera* camera = named_after(photo)) {
    const std::pair lens_size(camera->width_px, camera->height_px);
    if (lens_size == size || lens_size == unstated) return usable(camera);
    throw Error(where_,
                fmt::format("the lens of {} is for {} x {} pixels, but the photo has {} x {}",
                            photo.name, lens_size.first, lens_size.second, size.first, size.second),
                size_remedy(lens_size.first, lens_size.second, photo));
  }
  const auto found = by_size_.find(by_size_.contains(size) ? size : unstated);
  if (found == by_size_.end() || found->second == several_cameras) throw no_lens_for(photo);
  return usable(&cameras_[found->second]);
}

void KnownLenses::add_to(Fingerprint& hash) const {
  for (const Camera& camera : cameras_) recto::add_to(hash, camera);
}

Error KnownLenses::no_lens_for(const Photo& photo) const {
  const int width = photo.info.width, height = photo.info.height;
  if (by_size_.contains({width, height}) || by_size_.contains({0, 0})) {
    return {where_, fmt::format("several lenses in this file could be that of {}", photo.name),
            "Name a camera after the photo, or keep one lens for each size of photo."};
  }
  std::vector<std::string> sizes;
  for (const auto& [size, camera] : by_size_) {
    sizes.push_back(fmt::format("{} x {}", size.first, size.second));
  }
  const bool has_turned = by_size_.contains({height, width});
  return {where_,
          fmt::format("{} has {} x {} pixels, but the lenses in this file are for {}", photo.name,
                      width, height, list_in_words(sizes)),
          size_remedy(has_turned ? height : 0, width, photo)};
}

}  // namespace recto
