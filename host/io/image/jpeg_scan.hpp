// The coded data of a baseline JPEG, held in memory, and the places in it where decoding can start.
//
// With UnitReader it takes the place of libjpeg's Huffman decoder, which is the slowest part of
// reading a photo and can only start at the top. They accept flawless data alone: JpegDecoder
// judges the rest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "host/io/image/image.hpp"
#include "host/io/image/jpeg_walk.hpp"

namespace recto {

class FlawedScan : public std::exception {
 public:
  const char* what() const noexcept override { return "a JPEG's coded data has a flaw"; }
};

// The start of a unit.
struct ScanPosition {
  std::uint64_t bit = 0;
  int unit = 0;
  DcValues dc{};
};

// Any function may throw FlawedScan.
class JpegScan {
 public:
  // Null for a file of several scans, or with arithmetic coding.
  [[nodiscard]] static std::unique_ptr<JpegScan> read(const File& file);

  int unit_rows() const { return unit_count_ / units_per_row_; }
  int units_per_row() const { return units_per_row_; }
  int unit_height() const { return unit_height_; }

  // How many places a reader can start from. With more than one, several may read at once.
  int starts() const { return int(std::max(segment_ends_.size(), starts_.size())); }
  bool is_checked() const { return is_checked_; }
  // For a caller that has passed over every unit, or need not.
  void set_checked() { is_checked_ = true; }

  // Finds starts through nearly all of the data, on all cores, where it has no restart markers.
  void index_in_parallel();

 private:
  friend class UnitReader;
  using Stretches = std::array<WalkPlan, walks_at_once>;

  JpegScan(const File& file, JpegDecoder& jpeg);
  void read_segments(const File& file, std::uint64_t offset);
  int unit_blocks() const { return int(code_.components().size()); }
  bool has_restarts() const { return segment_ends_.size() > 1; }

  ScanPosition start_before(int unit) const;
  // Stretches of about this length, one after another. Each may begin at a wrong place, unless
  // `is_first_known` says that a unit begins at `bit`.
  Stretches guess_stretches(std::uint64_t bit, std::uint64_t length, std::uint64_t run_up,
                            bool is_first_known) const;
  // Where a walk ended that began at `at` and at block `first_block`.
  ScanPosition after(const ScanPosition& at, const Walk& walk, int first_block) const;
  void check_segment_end(std::uint64_t bit, int segment) const;

  UnitCode code_;
  int units_per_row_, unit_count_, unit_height_, segment_units_;
  Image memory_;                             // It has huge pages, which spare thousands of faults.
  std::uint8_t* data_ = nullptr;             // Without markers and stuffed bytes.
  std::vector<std::uint64_t> segment_ends_;  // In bits. Restart markers lie between segments.
  std::vector<ScanPosition> starts_{ScanPosition()};
  bool zeros_are_blank_ = true;
  bool is_checked_ = false, is_indexed_ = false;
};

}  // namespace recto
