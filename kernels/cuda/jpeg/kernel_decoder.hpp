// The host's side of recto's own JPEG decoder: it lays out one file and queues the passes.
#pragma once

#include <span>
#include <vector>

#include "kernels/cuda/bus.hpp"
#include "kernels/cuda/jpeg/scan.hpp"
#include "kernels/shared/gpu_workspace.hpp"

namespace recto {

// Room for a photo's planes, which either decoder may fill.
[[nodiscard]] std::vector<ImageView> new_planes(const JpegHeader& header, CardMemory& memory);

class KernelDecoder {
 public:
  // Finds the blocks, and waits for the verdict. `file` is pinned, and has a byte of coded data.
  KernelDecoder(const JpegHeader& header, std::span<const std::uint8_t> file, Bus& bus,
                CardMemory& memory);

  bool is_flawless() const;
  SyncEffort effort() const;

  // These need a flawless file. Only the second waits.
  void decode_into(std::span<const ImageView> planes);
  std::vector<std::int16_t> coefficients();

 private:
  void lay_out();
  void find_blocks();

  const JpegHeader& header_;
  Bus& bus_;
  CardMemory& memory_;
  std::vector<ScanPlane> planes_;
  Scan scan_{};
  ScanFindings findings_;
};

}  // namespace recto
