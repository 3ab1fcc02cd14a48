// What one GPU does with JPEGs in a run, as its tests at the start have shown that it may.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "host/io/image/other_codec.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

// Nothing if the card does not read this kind of file, if it finds a flaw that libjpeg must judge,
// or if the file is no longer the one that was `planned` for.
[[nodiscard]] std::optional<DecodedJpeg> decode_file(GpuWorkspace& workspace,
                                                     const std::filesystem::path& photo,
                                                     GpuDecoder decoder,
                                                     const PhotoInfo* planned = nullptr);

// Those on which the codecs are tested. The hardware decoder gets no other.
inline constexpr ChromaStep tested_samplings[] = {{2, 2}, {2, 1}, {1, 1}};

// The memory on the card for a photo's file, tables, planes and pixels.
[[nodiscard]] std::uint64_t card_bytes_to_decode(const PhotoInfo& photo);

struct CodecPermits {
  bool decodes = false, encodes_even_sizes = false, encodes_odd_sizes = false, encodes_grey = false;
  double hardware_share = 0;  // Of the photos.
};

// Any number of threads may use it.
class CardCodecs {
 public:
  CardCodecs(GpuBackend& backend, CodecPermits permits) : backend_(backend), permits_(permits) {}

  GpuBackend::Lease workspace() { return backend_.workspace(); }
  bool has_room_for(std::uint64_t bytes) const { return bytes <= room_on(backend_.gpu()); }
  // The driver and the codecs need the rest.
  static std::uint64_t room_on(const Gpu& gpu) { return gpu.memory_bytes / 5 * 3; }

  bool decodes() const { return permits_.decodes; }
  bool decodes(const PhotoInfo& photo) const { return permits_.decodes && photo.suits_gpu; }
  // As decode_file(), with the decoder whose turn it is. A photo that it gives is counted.
  std::optional<DecodedJpeg> decode(GpuWorkspace& workspace, const std::filesystem::path& photo,
                                    const PhotoInfo& planned, CodecCounts& counts);

  bool encodes(const WriteOptions& image) const;
  // Decoding every result to its end would take more cores than the GPU leaves time for.
  JpegCheck next_check();
  // From now on, every result is checked to its end.
  void distrust_encoder() { is_distrusted_ = true; }

 private:
  GpuBackend& backend_;
  CodecPermits permits_;
  std::atomic<std::uint64_t> photos_ = 0, results_ = 0;
  std::atomic<bool> is_distrusted_ = false;
};

}  // namespace recto
