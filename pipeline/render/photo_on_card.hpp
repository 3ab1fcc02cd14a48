// One photo that goes to a GPU once, and stays there until its image is written.
#pragma once

#include <span>
#include <vector>

#include "pipeline/plan/card_codecs.hpp"
#include "pipeline/render/decoding.hpp"
#include "pipeline/render/stream_image.hpp"

namespace recto {

// `cpu_seconds` are what the CPU would take to decode and warp the photo, and to encode it.
struct CpuSeconds {
  double to_warp, to_encode;
};
[[nodiscard]] GpuCost gpu_cost_of(const Rectification& task, const WriteOptions& image,
                                  const Decoding& decoding, CpuSeconds cpu_seconds);

class PhotoOnCard {
 public:
  PhotoOnCard(const Rectification& task, CardCodecs& card, WorkContext& context)
      : task_(task), card_(card), context_(context), workspace_(card.workspace()) {}

  // Returns false for a file that is left to libjpeg. The thumbnail is filled by write().
  bool decode(Thumbnail& of_photo);
  // In place of decode(): layers whose pixels are on the host.
  void upload(std::span<const Layer> layers);

  // Returns the image's thumbnail. Throws DeviceError if the card's encoder made a wrong file.
  Thumbnail write(const std::filesystem::path& file, const WriteOptions& image,
                  std::uint64_t piece_bytes);

 private:
  struct PendingPoints {
    Thumbnail* thumbnail;
    std::vector<Image> planes;
  };

  void fetch_points(Thumbnail& thumbnail, std::span<const ImageView> planes, ChromaStep chroma);
  void fill_thumbnails();
  Thumbnail encode(const std::filesystem::path& file, const WriteOptions& image,
                   std::span<const CardSource> sources);

  const Rectification& task_;
  CardCodecs& card_;
  WorkContext& context_;
  GpuBackend::Lease workspace_;
  std::vector<Layer> layers_;  // Their pixels are on the card.
  std::vector<PendingPoints> pending_;
};

}  // namespace recto
