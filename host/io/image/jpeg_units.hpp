// The units of a scan, one after another, which are decoded ahead in several walks at a time.
#pragma once

#include <memory>
#include <vector>

#include "host/io/image/jpeg_scan.hpp"

namespace recto {

// Any function may throw FlawedScan.
class UnitReader {
 public:
  static constexpr int most_walk_blocks = 3072;
  static constexpr std::size_t most_bytes = sizeof(JBLOCK) * walks_at_once * most_walk_blocks;

  // It decodes little beyond `end_unit` before that is asked for.
  UnitReader(JpegScan& scan, int first_unit, int end_unit);

  void skip_to(int unit);
  void read(JBLOCKROW* blocks);

 private:
  struct BlockRange {
    int first, end;
  };

  void go_on(int end_unit, bool stores);
  void walk_segments(int count, bool stores);
  void walk_stretches(int end_unit, bool stores);
  void walk(std::span<Walk> walks, std::span<const WalkPlan> plans, bool stores);
  void accept(const Walk& walk, int first_block, bool stores);

  JpegScan& scan_;
  int end_unit_;
  ScanPosition ahead_;  // The end of what has been walked.
  double block_bits_;   // Of late.
  int walk_blocks_;     // The room for each walk.

  std::unique_ptr<JBLOCK[]> blocks_;  // Zero outside `used_`.
  std::vector<BlockRange> used_;
  std::vector<BlockRange> unread_;  // The next is the last.
};

}  // namespace recto
