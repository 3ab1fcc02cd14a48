#include "pipeline/render/warp/encoded_patches.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "host/base/error.hpp"
#include "pipeline/render/stream_image.hpp"

namespace recto {
namespace {

constexpr int patch_side = 64, block_side = 8;

// JPEG keeps a whole block's mean to a sixteenth of its first quantiser, whatever the detail in it.
// Ringing that is clipped at black or white moves it further, and so does the image's edge.
bool has_same_mean(ImageView found, ImageView expected, int quality) {
  int difference = 0;
  bool is_loose = found.width < block_side || found.height < block_side;
  for (int y = 0; y < found.height; ++y) {
    for (int x = 0; x < found.width; ++x) {
      difference += *found.at(x, y) - *expected.at(x, y);
      is_loose |= *found.at(x, y) == 0 || *found.at(x, y) == UINT8_MAX;
    }
  }
  const double scale = quality < 50 ? 50.0 / quality : 2 - quality / 50.0;
  return std::abs(difference) <= (2 + 8 * scale) * (is_loose ? 8 : 1) * block_side * block_side;
}

bool has_same_blocks(ImageView found, ImageView expected, int quality) {
  for (int y = 0; y < found.height; y += block_side) {
    for (int x = 0; x < found.width; x += block_side) {
      const Rect block{x, y, std::min(block_side, found.width - x),
                       std::min(block_side, found.height - y)};
      if (!has_same_mean(found.crop(block), expected.crop(block), quality)) return false;
    }
  }
  return true;
}

// The first is near the top, where it costs little to reach. The last is in the last rows, which a
// result taken too early lacks.
std::vector<Rect> patches_of(int width, int height, JpegCheck check, std::size_t seed) {
  std::mt19937_64 random(seed);
  const auto start = [&](int size) {
    return int(random() % (std::max(size - patch_side, 0) / 16 + 1)) * 16;
  };
  std::vector<Rect> patches{{.y = start(height / 12)}};
  if (check == JpegCheck::whole_file) {
    patches.push_back({.y = start(height)});
    patches.push_back({.y = std::max(height - patch_side + 15, 0) / 16 * 16});
  }
  for (Rect& patch : patches) {
    patch.x = start(width);
    patch.width = std::min(patch_side, width - patch.x);
    patch.height = std::min(patch_side, height - patch.y);
  }
  return patches;
}

}  // namespace

EncodedPatches::EncodedPatches(GpuWorkspace& workspace, std::span<const ImageView> planes,
                               const WriteOptions& image, JpegCheck check, std::size_t seed)
    : image_(image), check_(check) {
  for (const Rect& area : patches_of(image.width, image.height, check, seed)) {
    std::vector<Image>& copies = patches_.emplace_back(Patch{area}).planes;
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const ImageView part = planes[i].crop(in_plane(area, i));
      workspace.download(part, copies.emplace_back(part.width, part.height, part.format).view());
    }
  }
}

Rect EncodedPatches::in_plane(const Rect& area, std::size_t plane) const {
  return in_samples(area, plane == 0 ? ChromaStep() : image_.chroma);
}

std::optional<std::string> EncodedPatches::fault_in(const std::filesystem::path& file) const {
  try {
    const std::unique_ptr<PhotoReader> result = open_jpeg_file(file, check_);
    const PhotoInfo& info = result->info();
    if (info.width != image_.width || info.height != image_.height ||
        info.format != image_.format ||
        (info.format.channels == 3 && info.chroma != image_.chroma)) {
      return "its size or sampling is not the one asked for";
    }
    for (const Patch& patch : patches_) {
      if (!agrees_on(patch, *result)) return "it differs from what was encoded";
    }
  } catch (const Error& error) {
    return error.problem();
  }
  return std::nullopt;
}

bool EncodedPatches::agrees_on(const Patch& patch, PhotoReader& result) const {
  if (patch.planes.size() == 1) {
    return has_same_blocks(result.read(patch.area).view(), patch.planes[0].view(), image_.quality);
  }
  const std::array<Image, 3> rows = result.read_planes({patch.area.y, patch.area.bottom()});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Rect part = in_plane(patch.area, i);
    const ImageView found = rows[i].view().crop({part.x, 0, part.width, part.height});
    if (!has_same_blocks(found, patch.planes[i].view(), image_.quality)) return false;
  }
  return true;
}

}  // namespace recto
