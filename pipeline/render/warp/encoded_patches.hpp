// A check on a GPU's JPEG encoder: some patches of the planes that it was given are fetched from
// the card, and compared with what its file holds there.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "host/io/image/other_codec.hpp"
#include "kernels/shared/gpu_workspace.hpp"

namespace recto {

class EncodedPatches {
 public:
  // Queues their copies, which the encoder's own wait completes.
  EncodedPatches(GpuWorkspace& workspace, std::span<const ImageView> planes,
                 const WriteOptions& image, JpegCheck check, std::size_t seed);

  // What is wrong with the file, if anything.
  [[nodiscard]] std::optional<std::string> fault_in(const std::filesystem::path& file) const;

 private:
  struct Patch {
    Rect area;
    std::vector<Image> planes;
  };

  Rect in_plane(const Rect& area, std::size_t plane) const;
  bool agrees_on(const Patch& patch, PhotoReader& result) const;

  const WriteOptions& image_;
  JpegCheck check_;
  std::vector<Patch> patches_;
};

}  // namespace recto
