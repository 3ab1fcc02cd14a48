// What planning keeps of a photo's header. All that an archive's photos have in common is held
// once.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "host/io/image/photo_reader.hpp"

namespace recto {

class PhotoHeader {
 public:
  PhotoHeader() = default;
  // Of the capture it keeps only what tells of the camera. Outputs get theirs from the file.
  PhotoHeader(PhotoInfo info);
  operator PhotoInfo() const;

  // The rest of it. It lacks the members that this class has.
  const PhotoInfo& common() const;

  int width = 0, height = 0, orientation = 1;
  PhotoPage page;
  std::uint64_t file_bytes = 0, decoder_bytes = 0;

 private:
  friend class HeaderPool;
  std::shared_ptr<const PhotoInfo> common_;
};

// Safe from several threads.
class HeaderPool {
 public:
  [[nodiscard]] PhotoHeader header_of(const PhotoInfo& info);

 private:
  std::mutex mutex_;
  std::unordered_multimap<std::uint64_t, std::shared_ptr<const PhotoInfo>> by_hash_;
};

}  // namespace recto
