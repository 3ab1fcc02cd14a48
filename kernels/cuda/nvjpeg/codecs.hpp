// nvJPEG's hardware decoder and its encoder, on the current GPU. Its other decoders work partly on
// the CPU, and are never asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "kernels/shared/pixels.hpp"

namespace recto {

class Bus;

struct HardwareTask {
  std::span<const std::uint8_t> file;  // It must be flawless: the hardware passes over damage.
  std::span<const ImageView> planes;   // On the card, and not in use by any queued work.
};

// Any number of threads may call it. Photos that come while it is busy form its next batch.
class HardwareDecoder {
 public:
  virtual ~HardwareDecoder() = default;

  virtual bool reads(std::span<const std::uint8_t> file) = 0;

  // Returns once the planes are whole. It throws DeviceError only for a failure of these tasks.
  virtual void decode(std::span<const HardwareTask> tasks) = 0;
};

// Null where the card has none.
[[nodiscard]] std::unique_ptr<HardwareDecoder> make_hardware_decoder();

class PlaneEncoder {
 public:
  virtual ~PlaneEncoder() = default;

  // Follows the bus's earlier work, and finishes it. The file lasts until the next call.
  virtual std::string_view encode(std::span<const ImageView> planes, ChromaStep chroma,
                                  int quality) = 0;
};

[[nodiscard]] std::unique_ptr<PlaneEncoder> make_plane_encoder(Bus& bus);

}  // namespace recto
