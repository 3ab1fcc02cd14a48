// From the file's bytes to plain bits: finds the markers, and drops them and the stuffed zeros.
#include "kernels/cuda/jpeg/prefix_sum.cuh"

namespace recto {
namespace {

constexpr unsigned thread_bytes = chunk_bytes / scan_threads;
constexpr unsigned flag_byte = 0xFF, first_restart = 0xD0, end_of_image = 0xD9;

__shared__ std::uint8_t kept_bytes[chunk_bytes];
__shared__ unsigned kept_data_bytes;

// One thread's bytes, with a bit for each in the masks.
struct ByteRun {
  unsigned first;
  unsigned words[4];
  unsigned kept, restarts, ends;

  ON_CARD unsigned byte(unsigned i) const { return words[i / 4] >> i % 4 * 8 & 255; }
  ON_CARD Tally tally() const { return {unsigned(__popc(kept)), {unsigned(__popc(restarts))}}; }

  // A bit for each byte that has this value under the mask.
  ON_CARD unsigned matching(unsigned value, unsigned mask = 255) const {
    unsigned bits = 0;
    RECTO_UNROLL
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned apart = (words[i] & mask * 0x01010101) ^ value * 0x01010101;
      const unsigned zeros = ~(((apart & 0x7F7F7F7F) + 0x7F7F7F7F) | apart) & 0x80808080;
      bits |= zeros * 0x00204081 >> 28 << 4 * i;  // The product gathers the four top bits.
    }
    return bits;
  }
};

ON_CARD unsigned first_bits(int count) { return (1U << clamped(count, 0, int{thread_bytes})) - 1; }

// Of the bytes before `end`.
ON_CARD ByteRun classify(const Scan& scan, unsigned end) {
  const unsigned first = thread_in_grid() * thread_bytes;
  const uint4 words = *reinterpret_cast<const uint4*>(scan.bytes + first);
  ByteRun run{first, {words.x, words.y, words.z, words.w}};
  const unsigned flags = run.matching(flag_byte), zeros = run.matching(0);
  // The first has no flag before it, since the scan's header ends in a byte of its own.
  const unsigned earlier =
      first == 0 ? 0 : *reinterpret_cast<const unsigned*>(scan.bytes + first - 4);
  const unsigned flags_before = flags << 2 | unsigned(earlier >> 24 == flag_byte) << 1 |
                                unsigned((earlier >> 16 & 255) == flag_byte);
  const unsigned after_flag = flags_before >> 1, after_two_flags = after_flag & flags_before;
  const bool zero_follows = first + thread_bytes < end && scan.bytes[first + thread_bytes] == 0;
  const unsigned before_zero = zeros >> 1 | unsigned(zero_follows) << (thread_bytes - 1);

  const unsigned present = first_bits(int(end - first)), codes = present & after_flag & ~flags;
  run.kept = present & ((flags & before_zero) | (~flags & ~after_flag));
  run.restarts = codes & run.matching(first_restart, 0xF8);
  // Only a marker may have more flags before it.
  run.ends = codes & ~run.restarts & (~zeros | after_two_flags);
  return run;
}

__global__ void __launch_bounds__(scan_threads) marker_count_kernel(const Scan scan) {
  const ByteRun run = classify(scan, scan.byte_count);
  if (run.ends != 0) atomicMin(&scan.findings->end_byte, run.first + __ffs(int(run.ends)) - 1);
  const Tally total = prefix_in_block<1>(run.tally()).total;
  if (threadIdx.x == 0) scan.chunk_tallies[blockIdx.x] = total;
}

// One block turns the tallies into what comes before each.
__global__ void __launch_bounds__(scan_threads) prefix_sum_kernel(Tally* tallies, unsigned count) {
  Tally so_far{};
  for (unsigned i = threadIdx.x; i - threadIdx.x < count; i += scan_threads) {
    const Prefix prefix = prefix_in_block(i < count ? tallies[i] : Tally{});
    if (i < count) tallies[i] = so_far + prefix.before;
    so_far = so_far + prefix.total;
  }
}

// Each marker ends a segment, and must be the one that is due.
ON_CARD void note_markers(const Scan& scan, const ByteRun& run, const Tally& before) {
  unsigned segment = before.sums[0];
  for (unsigned left = run.restarts | run.ends; left != 0; left &= left - 1, ++segment) {
    const int i = __ffs(int(left)) - 1;
    const unsigned bit = 8 * (before.count + __popc(run.kept & first_bits(i)));
    const bool is_last = segment + 1 == scan.segment_count;
    const unsigned due = is_last ? end_of_image : first_restart + segment % 8;
    if (segment >= scan.segment_count || scan.bytes[run.first + i] != due) {
      scan.findings->is_abandoned = 1;
      continue;
    }
    scan.segment_ends[segment] = bit;
    if (is_last) scan.findings->bits = bit;
  }
}

__global__ void __launch_bounds__(scan_threads) unstuffing_kernel(const Scan scan) {
  const ByteRun run = classify(scan, lesser(scan.findings->end_byte, scan.byte_count - 1) + 1);
  if (threadIdx.x == 0) kept_data_bytes = 0;
  const Prefix prefix = prefix_in_block<1>(run.tally());
  const Tally start = scan.chunk_tallies[blockIdx.x];
  note_markers(scan, run, start + prefix.before);

  unsigned place = prefix.before.count, data_bytes = 0;
  RECTO_UNROLL
  for (unsigned i = 0; i < thread_bytes; ++i) {
    if ((run.kept >> i & 1) == 0) continue;
    kept_bytes[place++] = run.byte(i);
    if (run.byte(i) != 0) data_bytes = start.count + place;
  }
  atomicMax(&kept_data_bytes, data_bytes);
  __syncthreads();  // The chunk's kept bytes are together.
  if (threadIdx.x == 0) atomicMax(&scan.findings->data_bytes, kept_data_bytes);
  for (unsigned i = threadIdx.x; i < prefix.total.count; i += scan_threads) {
    reinterpret_cast<std::uint8_t*>(scan.words)[(start.count + i) ^ 3] = kept_bytes[i];
  }
}

}  // namespace

cudaError_t launch_marker_count(const Scan& scan, cudaStream_t stream) {
  return launch(marker_count_kernel, scan.chunk_count(), scan_threads, stream, scan);
}

cudaError_t launch_prefix_sum(Tally* tallies, unsigned count, cudaStream_t stream) {
  return launch(prefix_sum_kernel, 1, scan_threads, stream, tallies, count);
}

cudaError_t launch_unstuffing(const Scan& scan, cudaStream_t stream) {
  return launch(unstuffing_kernel, scan.chunk_count(), scan_threads, stream, scan);
}

}  // namespace recto
