// What a photo's header tells of the camera that took it.
#pragma once

#include <optional>
#include <string>

#include "host/io/image/photo_reader.hpp"

namespace recto {

// "Canon EOS 5D at 24 mm, 5616 x 3744 pixels".
[[nodiscard]] std::string describe_camera(const PhotoInfo& info);

// Equal for photos that share a lens. It holds the serial number, so it is not for the report.
[[nodiscard]] std::string camera_key(const PhotoInfo& info);

// The focal length that the photo's EXIF data imply, if they do.
[[nodiscard]] std::optional<double> nominal_focal_px(const PhotoInfo& info);

}  // namespace recto
