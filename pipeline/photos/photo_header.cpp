#include "pipeline/photos/photo_header.hpp"

#include <utility>

#include "host/base/fingerprint.hpp"

namespace recto {

PhotoHeader::PhotoHeader(PhotoInfo info)
    : width(std::exchange(info.width, 0)),
      height(std::exchange(info.height, 0)),
      orientation(std::exchange(info.orientation, 1)),
      page(std::exchange(info.page, {})),
      file_bytes(std::exchange(info.file_bytes, 0)),
      decoder_bytes(std::exchange(info.decoder_bytes, 0)) {
  const Capture& all = info.capture;
  info.capture = {.make = all.make,
                  .model = all.model,
                  .lens_model = all.lens_model,
                  .serial_number = all.serial_number,
                  .focal_length_mm = all.focal_length_mm,
                  .focal_length_35mm = all.focal_length_35mm,
                  .digital_zoom = all.digital_zoom};
  common_ = std::make_shared<const PhotoInfo>(std::move(info));
}

PhotoHeader::operator PhotoInfo() const {
  PhotoInfo info = common();
  info.width = width, info.height = height, info.orientation = orientation;
  info.page = page;
  info.file_bytes = file_bytes, info.decoder_bytes = decoder_bytes;
  return info;
}

const PhotoInfo& PhotoHeader::common() const {
  static const PhotoInfo unread;
  return common_ ? *common_ : unread;
}

PhotoHeader HeaderPool::header_of(const PhotoInfo& info) {
  PhotoHeader header(info);
  const Capture& capture = info.capture;
  const std::uint64_t hash = Fingerprint()
                                 .add_all(capture.model, capture.serial_number,
                                          capture.focal_length_mm, capture.digital_zoom)
                                 .add_all(info.pixel_aspect, info.warnings)
                                 .value();
  const std::lock_guard lock(mutex_);
  auto [known, last] = by_hash_.equal_range(hash);
  while (known != last && *known->second != *header.common_) ++known;
  if (known == last) known = by_hash_.emplace(hash, header.common_);
  header.common_ = known->second;
  return header;
}

}  // namespace recto
