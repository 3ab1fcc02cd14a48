// The tests and the measurement that a GPU's JPEG codecs pass before they are used.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kernels/cuda/cuda_backend.hpp"

namespace recto {

// Codecs differ over the last chroma samples of an odd size, and over grey, so those are tested
// apart.
enum class ImageKind { even_size, odd_size, grey };

// Each sends a few small photos through the card, compares every sample with the CPU's, and returns
// what is wrong, if anything. It keeps some files in a folder under `scratch` meanwhile.
[[nodiscard]] std::optional<std::string> test_decoder(GpuBackend& gpu, GpuDecoder decoder,
                                                      int tolerance,
                                                      const std::filesystem::path& scratch);
[[nodiscard]] std::optional<std::string> test_encoder(GpuBackend& gpu, ImageKind kind,
                                                      const std::filesystem::path& scratch);

// Another inverse DCT may round otherwise than libjpeg's.
inline constexpr int hardware_tolerance = 2;

// With so many threads decoding the photo over and over, for at least that long. It is 0 if this
// decoder does not take the photo.
[[nodiscard]] double photos_a_second(GpuBackend& gpu, GpuDecoder decoder,
                                     const std::filesystem::path& photo, int threads,
                                     double seconds);

}  // namespace recto
