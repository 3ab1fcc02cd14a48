// What a decoder must know of a baseline JPEG, beside its coded data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

// The places of a file's bits are 32-bit numbers on a GPU.
inline constexpr std::uint64_t most_gpu_jpeg_bytes = 256 << 20;

// From a place along the zigzag to one in the block's rows. All that lies outside the block goes to
// the DC coefficient's place.
inline constexpr std::array<std::uint8_t, 256> block_places = [] {
  std::array<std::uint8_t, 256> places{};
  int next = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int i = 0; i <= diagonal; ++i) {
      const int row = diagonal % 2 == 1 ? i : diagonal - i, column = diagonal - row;
      if (row < 8 && column < 8) places[next++] = 8 * row + column;
    }
  }
  return places;
}();

// `counts[n]` codes are n + 1 bits long. They form a prefix code.
struct HuffmanCode {
  std::array<std::uint8_t, 16> counts;
  std::array<std::uint8_t, 256> symbols;  // Zero past the last.

  bool operator==(const HuffmanCode&) const = default;
};

struct JpegComponent {
  int blocks_across, blocks_down;            // In one unit.
  std::array<std::uint16_t, 64> quantisers;  // By rows.
  HuffmanCode dc, ac;
};

struct JpegHeader {
  int width = 0, height = 0;
  std::vector<JpegComponent> components;  // Grey, or Y with a Cb and a Cr that are sampled alike.
  int restart_interval = 0;               // In units.
  std::size_t scan_offset = 0;            // Of the coded data in the file.

  ChromaStep chroma() const {
    return {components.front().blocks_across / components.back().blocks_across,
            components.front().blocks_down / components.back().blocks_down};
  }
};

}  // namespace recto
