#include "pipeline/photos/photo.hpp"

namespace recto {

Image pixels_of(const Photo& photo) {
  return reopen_photo(photo.file, photo.info)->read({0, 0, photo.info.width, photo.info.height});
}

}  // namespace recto
