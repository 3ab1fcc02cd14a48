// Finds where every block of a scan begins, and judges the scan on the way.
//
// A Huffman decoder that starts at a wrong place soon falls into step (Klein and Wiseman 2003;
// Weissenberger and Schmidt, arXiv 2111.09219). So every piece is walked from a guess, and again
// whenever the piece before it ends otherwise than was assumed, until nothing changes.
#include "kernels/cuda/jpeg/huffman.cuh"
#include "kernels/cuda/jpeg/prefix_sum.cuh"

namespace recto {
namespace {

__shared__ CodeTable scan_codes[3][2];
__shared__ unsigned group_entries[group_pieces + 1];
// The pieces to walk in this round and the next.
__shared__ std::uint8_t due_pieces[2][group_pieces];
__shared__ unsigned due_counts[2];

// Where the decoder stands at a piece's first code. All zeros is the start of a unit, and the
// guess.
struct Entry {
  unsigned bit;    // From the piece's start.
  unsigned block;  // Of the unit.
  unsigned place;  // Along the zigzag, of the next coefficient.

  ON_CARD static Entry of(unsigned packed) {
    return {packed & 255, packed >> 8 & 255, packed >> 16};
  }
  ON_CARD unsigned packed() const { return bit | block << 8 | place << 16; }
};

struct Segment {
  unsigned number, end;
};

// The first that ends at or after this bit.
ON_CARD Segment segment_at(const Scan& scan, unsigned bit) {
  unsigned low = 0, high = scan.segment_count - 1;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (scan.segment_ends[middle] < bit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {low, scan.segment_ends[low]};
}

ON_CARD unsigned piece_count(const Scan& scan) {
  return scan.findings->is_abandoned != 0 ? 0 : parts_of(scan.findings->bits, piece_bits);
}

// Decodes the codes that begin in one piece, and returns the entry of the next. A code that would
// cross its segment's end is padding.
template <typename Visitor>
ON_CARD Entry walk(const Scan& scan, unsigned piece, Entry at, Tally& tally, Visitor visitor) {
  const unsigned piece_end = (piece + 1) * piece_bits;
  BitReader reader(scan.words, piece * piece_bits + at.bit);
  Segment segment = segment_at(scan, reader.bit());
  while (reader.bit() < piece_end) {
    const unsigned component = scan.unit_components >> 2 * at.block & 3, window = reader.window();
    const CodeStep step = look_up(scan_codes[component][at.place == 0 ? 0 : 1], window);
    if (reader.bit() + step.bits() > segment.end) {
      if (++segment.number == scan.segment_count)
        return {greater(segment.end, piece_end) - piece_end};
      reader = BitReader(scan.words, segment.end);
      segment.end = scan.segment_ends[segment.number];
      tally = {Tally::restarted | segment.number * scan.segment_blocks};
      at = {};
      continue;
    }
    reader.skip(step.bits());
    if (at.place == 0) {
      const int difference = value_of(step, window);
      unsigned dc = 0;
      RECTO_UNROLL
      for (unsigned i = 0; i < 3; ++i) {
        if (i == component) dc = tally.sums[i] += difference;
      }
      visitor.begin_block(tally.count++ & ~Tally::restarted, segment, {reader.bit(), dc});
    }
    at.place += step.advance();
    if (at.place < 64) continue;
    const bool is_right = at.place == 64 || step.advance() == CodeStep::end_of_block;
    visitor.end_block((tally.count - 1) & ~Tally::restarted, segment, reader.bit(), is_right);
    at = {0, at.block + 1 == scan.unit_blocks ? 0 : at.block + 1, 0};
  }
  return {reader.bit() - piece_end, at.block, at.place};
}

struct OnlyCounting {
  ON_CARD void begin_block(unsigned, Segment, BlockStart) const {}
  ON_CARD void end_block(unsigned, Segment, unsigned, bool) const {}
};

struct Settled {
  unsigned exit, rounds;
};

// With all threads of the block. The first time, every piece is due; later, only the first one.
ON_CARD Settled settle_group(const Scan& scan, unsigned group, unsigned entry, bool is_first) {
  const unsigned first = group * group_pieces, thread = threadIdx.x;
  const unsigned count = lesser(piece_count(scan) - first, unsigned{group_pieces});
  unsigned* const exit = scan.group_exits + group;
  group_entries[thread + 1] = is_first             ? 0
                              : thread + 1 < count ? scan.entries[first + thread + 1]
                                                   : *exit;
  due_pieces[0][thread] = thread;
  if (thread == 0) {
    group_entries[0] = entry;
    due_counts[0] = is_first ? count : 1;
  }
  unsigned round = 0, walks = 0;
  for (;; ++round) {
    __syncthreads();  // The round's list and entries are written.
    const unsigned due = due_counts[round % 2], piece = due_pieces[round % 2][thread];
    if (due == 0) break;
    walks += due;
    const unsigned from = group_entries[piece];
    if (thread == 0) due_counts[1 - round % 2] = 0;
    __syncthreads();  // They are read, so the next round's may be written.
    if (thread >= due) continue;
    Tally tally{};
    const unsigned next =
        walk(scan, first + piece, Entry::of(from), tally, OnlyCounting()).packed();
    scan.piece_tallies[first + piece] = tally;
    if (next == group_entries[piece + 1]) continue;
    group_entries[piece + 1] = next;
    if (piece + 1 == count) continue;
    due_pieces[1 - round % 2][atomicAdd(&due_counts[1 - round % 2], 1)] = piece + 1;
  }
  scan.entries[first + thread] = group_entries[thread];
  const Settled settled{group_entries[count], round};
  const Tally own = thread < count ? scan.piece_tallies[first + thread] : Tally{};
  const Tally total = prefix_in_block(own).total;
  if (thread == 0) {
    scan.group_tallies[group] = total;
    *exit = settled.exit;
    atomicAdd(&scan.findings->walks, walks);
  }
  return settled;
}

// A launch reads the exits as the one before it left them, so no block races with its neighbour.
ON_CARD unsigned* exits_after(const Scan& scan, int turn) {
  return scan.group_exits + (1 + turn) * scan.most_groups();
}

__global__ void __launch_bounds__(scan_threads) sync_kernel(const Scan scan, int turn) {
  const unsigned group = blockIdx.x;
  if (group * group_pieces >= piece_count(scan)) return;
  const unsigned entry = turn == 0 || group == 0 ? 0 : exits_after(scan, turn - 1)[group - 1];
  if (turn == 0 || entry != scan.entries[group * group_pieces]) {
    copy_to_shared(scan.tables->codes, scan_codes);
    const unsigned rounds = settle_group(scan, group, entry, turn == 0).rounds;
    if (threadIdx.x == 0) atomicMax(&scan.findings->rounds[turn], rounds);
  }
  if (threadIdx.x == 0) exits_after(scan, turn)[group] = scan.group_exits[group];
}

// Flat regions repeat, and may keep a wrong guess in a wrong step for as long as they last.
__global__ void __launch_bounds__(scan_threads, 1) slow_sync_kernel(const Scan scan) {
  const unsigned groups = parts_of(piece_count(scan), group_pieces);
  bool is_unsettled = false;
  for (unsigned group = 1 + threadIdx.x; group < groups; group += scan_threads) {
    is_unsettled |= scan.entries[group * group_pieces] != scan.group_exits[group - 1];
  }
  if (__syncthreads_or(int(is_unsettled)) == 0) return;
  copy_to_shared(scan.tables->codes, scan_codes);
  for (unsigned group = 1, slow = 0, entry = scan.group_exits[0]; group < groups; ++group) {
    if (entry == scan.entries[group * group_pieces]) {
      entry = scan.group_exits[group];
      continue;
    }
    if (++slow > most_slow_groups) {
      if (threadIdx.x == 0) scan.findings->is_abandoned = 1;
      return;
    }
    const Settled settled = settle_group(scan, group, entry, false);
    entry = settled.exit;
    if (threadIdx.x != 0) continue;
    scan.findings->rounds[sync_launches] += settled.rounds;
    ++scan.findings->slow_groups;
  }
}

// With all threads of the block, once the groups' tallies are summed.
ON_CARD Tally tally_before(const Scan& scan, unsigned piece, unsigned pieces) {
  const Tally before = prefix_in_block(piece < pieces ? scan.piece_tallies[piece] : Tally{}).before;
  return scan.group_tallies[blockIdx.x] + before;
}

// Where all components have the same codes, no walk can tell which block of a unit it is in. So the
// pieces settle as if units were single blocks. Their counts then tell it, and they are tallied
// anew.
__global__ void __launch_bounds__(scan_threads) phasing_kernel(const Scan scan) {
  const unsigned piece = thread_in_grid(), pieces = piece_count(scan);
  if (blockIdx.x * group_pieces >= pieces) return;
  copy_to_shared(scan.tables->codes, scan_codes);
  const unsigned begun = tally_before(scan, piece, pieces).count & ~Tally::restarted;
  Tally tally{};
  if (piece < pieces) {
    Entry entry = Entry::of(scan.entries[piece]);
    entry.block = (entry.place == 0 ? begun : begun - 1) % scan.unit_blocks;
    scan.entries[piece] = entry.packed();
    walk(scan, piece, entry, tally, OnlyCounting());
    scan.piece_tallies[piece] = tally;
  }
  const Tally total = prefix_in_block(tally).total;
  if (threadIdx.x == 0) scan.group_tallies[blockIdx.x] = total;
}

// It follows the one true path, so what it sees of damage is there. Its rules are JpegScan's.
struct Indexing {
  const Scan& scan;

  ON_CARD unsigned blocks_up_to_end(Segment segment) const {
    return lesser((segment.number + 1) * scan.segment_blocks, scan.block_count);
  }

  ON_CARD void begin_block(unsigned block, Segment segment, BlockStart start) const {
    if (block < blocks_up_to_end(segment)) scan.block_starts[block] = start;
  }

  // Cameras pad with zeros. Zeros that were decoded as picture stand where data was lost.
  ON_CARD bool is_padded_after(unsigned bit) const {
    const unsigned used = parts_of(bit, 8);
    bool has_data = false;
    for (unsigned back = 1; bit >= 64 && back <= 8; ++back) {
      const unsigned byte = reinterpret_cast<const std::uint8_t*>(scan.words)[(used - back) ^ 3];
      has_data |= byte != 0 && byte != 0xFF;
    }
    return has_data && scan.findings->data_bytes <= used;
  }

  // A segment is whole if its last block ends where it does, and no block of it is bad.
  ON_CARD void end_block(unsigned block, Segment segment, unsigned bit, bool is_right) const {
    const unsigned end = blocks_up_to_end(segment);
    if (block < end && !is_right) scan.findings->has_bad_code = 1;
    if (block + 1 != end) return;
    if (segment.end - bit < 8 || (end == scan.block_count && is_padded_after(bit))) {
      atomicAdd(&scan.findings->whole_segments, 1);
    }
  }
};

__global__ void __launch_bounds__(scan_threads) indexing_kernel(const __grid_constant__ Scan scan) {
  const unsigned piece = thread_in_grid(), pieces = piece_count(scan);
  if (blockIdx.x * group_pieces >= pieces) return;
  copy_to_shared(scan.tables->codes, scan_codes);
  Tally tally = tally_before(scan, piece, pieces);
  if (piece < pieces) walk(scan, piece, Entry::of(scan.entries[piece]), tally, Indexing{scan});
}

}  // namespace

cudaError_t launch_sync(const Scan& scan, int turn, cudaStream_t stream) {
  return launch(sync_kernel, scan.most_groups(), scan_threads, stream, scan, turn);
}

cudaError_t launch_slow_sync(const Scan& scan, cudaStream_t stream) {
  return launch(slow_sync_kernel, 1, scan_threads, stream, scan);
}

cudaError_t launch_phasing(const Scan& scan, cudaStream_t stream) {
  return launch(phasing_kernel, scan.most_groups(), scan_threads, stream, scan);
}

cudaError_t launch_indexing(const Scan& scan, cudaStream_t stream) {
  return launch(indexing_kernel, scan.most_groups(), scan_threads, stream, scan);
}

}  // namespace recto
