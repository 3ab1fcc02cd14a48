// What the kernels of the JPEG decoder share. docs/performance.md explains their passes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/shared/pixels.hpp"

namespace recto {

// A block of threads takes a chunk of the file's bytes, or a group of pieces of its bits.
inline constexpr unsigned scan_threads = 256;
inline constexpr unsigned chunk_bytes = 16 * scan_threads;
inline constexpr unsigned piece_bits = 1024, group_pieces = scan_threads;
// The groups settle side by side this often. One block then walks through any that are left.
inline constexpr int sync_launches = 3;
// Each may take 70 ms, and a card that drives a screen stops a kernel after two seconds.
inline constexpr unsigned most_slow_groups = 16;
// A reader looks this far past the last piece.
inline constexpr unsigned spare_words = 8;

// One code and the value after it: how many bits they take, and how far they move along the zigzag.
struct CodeStep {
  static constexpr unsigned end_of_block = 64, bad_code = 65;  // As advances.

  std::uint16_t packed;

  static constexpr CodeStep of(unsigned code_bits, unsigned value_bits, unsigned advance) {
    return {std::uint16_t((code_bits + value_bits) | value_bits << 5 | advance << 9)};
  }
  HOST_DEVICE unsigned bits() const { return packed & 31; }
  HOST_DEVICE unsigned value_bits() const { return packed >> 5 & 15; }
  HOST_DEVICE unsigned advance() const { return packed >> 9; }
};

struct alignas(16) CodeTable {
  static constexpr int lookup_bits = 10, longer_lengths = 16 - lookup_bits;

  CodeStep by_prefix[1 << lookup_bits];  // Without bits where the code is longer.
  CodeStep by_rank[257];                 // The last is for what is no code.
  // For each longer length: one past its last code, filled up to 16 bits, and what leads from a
  // code to its rank.
  unsigned ends[longer_lengths];
  int to_rank[longer_lengths];
};

struct Quantiser {
  std::uint16_t place, step;  // The place is in the block's rows.
};

struct ScanTables {
  CodeTable codes[3][2];        // For each component, of DC and of AC.
  Quantiser quantisers[3][64];  // Along the zigzag.
};

// What the passes find. The host reads it back to judge the file.
struct ScanFindings {
  unsigned end_byte = ~0U;    // Of the first marker that is no restart marker.
  unsigned bits = 0;          // Up to there, without markers and stuffed bytes.
  unsigned data_bytes = 0;    // Of those, up to the last that is not zero.
  unsigned is_abandoned = 0;  // For a wrong marker, or too many slow groups.
  unsigned has_bad_code = 0;
  unsigned whole_segments = 0;
  unsigned walks = 0, rounds[sync_launches + 1] = {}, slow_groups = 0;
};

// What a prefix sum adds up. A count with the flag stands for itself, whatever came before it.
struct alignas(16) Tally {
  static constexpr unsigned restarted = 1U << 31;

  unsigned count;
  unsigned sums[3];
};

struct alignas(8) BlockStart {
  unsigned bit;  // Of its first AC code.
  unsigned dc;
};

// Every pointer is to device memory.
struct Scan {
  const std::uint8_t* bytes;  // As in the file, with room up to a whole chunk.
  unsigned byte_count;
  const ScanTables* tables;
  ScanFindings* findings;

  unsigned unit_blocks;
  unsigned unit_components;  // Two bits for each block of a unit.
  unsigned block_count, segment_count, segment_blocks;

  Tally* chunk_tallies;    // The bytes that are kept, and as the first sum the restart markers.
  unsigned* words;         // The kept bytes, from the top of each word down.
  unsigned* segment_ends;  // In bits.
  unsigned* entries;       // For each piece, the state in which the decoder enters it.
  unsigned* group_exits;   // The state in which it leaves each group: now, and after each launch.
  Tally *piece_tallies, *group_tallies;  // The blocks that begin, and the DC differences.
  BlockStart* block_starts;

  HOST_DEVICE unsigned chunk_count() const { return byte_count / chunk_bytes + 1; }
  // No fewer than the kept bytes fill.
  HOST_DEVICE unsigned most_groups() const {
    return byte_count / (group_pieces * piece_bits / 8) + 1;
  }
};

// One component's blocks.
struct ScanPlane {
  MutableImageView samples;  // It has room for whole units.
  int blocks_across, blocks_down;
  int unit_across, unit_down;  // Its blocks in one unit.
  int first_block;             // Of a unit's.
  int component;
  std::int16_t* coefficients;  // If set, they are written in place of the samples.
};

// In the order of the passes.
[[nodiscard]] cudaError_t launch_marker_count(const Scan& scan, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_prefix_sum(Tally* tallies, unsigned count, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_unstuffing(const Scan& scan, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_sync(const Scan& scan, int turn, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_slow_sync(const Scan& scan, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_phasing(const Scan& scan, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_indexing(const Scan& scan, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_blocks(const Scan& scan, const ScanPlane& plane,
                                        cudaStream_t stream);

}  // namespace recto
