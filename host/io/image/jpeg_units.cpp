#include "host/io/image/jpeg_units.hpp"

#include <algorithm>
#include <cstring>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// Four stretches stay in the cache. After such a run-up, few guesses are still out of step.
constexpr int stretch_blocks = 768, run_up_blocks = 96;
// Where blocks are all alike, a wrong guess stays wrong.
constexpr double flat_block_bits = 8;

}  // namespace

UnitReader::UnitReader(JpegScan& scan, int first_unit, int end_unit)
    : scan_(scan), end_unit_(end_unit), ahead_(scan.start_before(first_unit)) {
  const double all_blocks = double(scan.unit_count_) * scan.unit_blocks();
  block_bits_ = double(scan.segment_ends_.back()) / all_blocks;
  const int room_units = parts_of(3 * stretch_blocks / 2, scan.unit_blocks());
  const bool holds_segments =
      scan.has_restarts() && scan.segment_units_ * scan.unit_blocks() <= most_walk_blocks;
  walk_blocks_ =
      scan.unit_blocks() *
      std::min(std::max(room_units, holds_segments ? scan.segment_units_ : 0), scan.unit_count_);
  skip_to(first_unit);
}

void UnitReader::skip_to(int unit) {
  unread_.clear();
  while (ahead_.unit < unit) go_on(unit, false);
}

void UnitReader::read(JBLOCKROW* blocks) {
  if (unread_.empty()) {
    if (ahead_.unit == scan_.unit_count_) throw FlawedScan();
    if (ahead_.unit >= end_unit_) end_unit_ = ahead_.unit + scan_.units_per_row_;
    if (!blocks_) blocks_ = std::make_unique<JBLOCK[]>(std::size_t{walks_at_once} * walk_blocks_);
    for (const auto& [first, end] : used_)
      std::memset(&blocks_[first], 0, sizeof(JBLOCK) * (end - first));
    used_.clear();
    go_on(std::min(end_unit_, scan_.unit_count_), true);
    std::ranges::reverse(unread_);
  }
  auto& [first, end] = unread_.back();
  for (const JBLOCK& block : std::span(&blocks_[first], scan_.unit_blocks()))
    std::memcpy(*blocks++, block, sizeof block);
  first += scan_.unit_blocks();
  if (first == end) unread_.pop_back();
}

// By one unit at least.
void UnitReader::go_on(int end_unit, bool stores) {
  throw_if_stopped();
  const int segment_units = scan_.segment_units_;
  const int room_units = walk_blocks_ / scan_.unit_blocks();
  if (scan_.has_restarts() && segment_units <= room_units && ahead_.unit % segment_units == 0 &&
      ahead_.unit + segment_units <= end_unit) {
    const int fitting = walks_at_once * (room_units / segment_units);
    return walk_segments(std::min(fitting, (end_unit - ahead_.unit) / segment_units), stores);
  }
  walk_stretches(std::min(end_unit, (ahead_.unit / segment_units + 1) * segment_units), stores);
  // While there is nowhere else to start from, there is only one reader.
  if (!scan_.is_checked_ && !scan_.is_indexed_ && !scan_.has_restarts() &&
      ahead_.unit < scan_.unit_count_) {
    scan_.starts_.push_back(ahead_);
  }
}

void UnitReader::walk_segments(int count, bool stores) {
  const int first = ahead_.unit / scan_.segment_units_;
  const int blocks = scan_.segment_units_ * scan_.unit_blocks();
  std::vector<WalkPlan> plans(count);
  for (int i = 0; i < count; ++i) {
    plans[i] = {.bit = i == 0 ? ahead_.bit : scan_.segment_ends_[first + i - 1],
                .block = i * blocks,
                .end_block = (i + 1) * blocks};
  }
  std::vector<Walk> walks(count);
  walk(walks, plans, stores);
  for (int i = 0; i < count; ++i) accept(walks[i], plans[i].block, stores);
}

// A stretch is believed if it begins where the one before it ends.
void UnitReader::walk_stretches(int end_unit, bool stores) {
  const ScanPosition from = ahead_;
  // Fewer than eight bits may follow a segment's last unit.
  const std::uint64_t end_bit = scan_.segment_ends_[from.unit / scan_.segment_units_];
  const double bits_left = double(end_bit - from.bit) - 7;
  const int wanted = int(std::min<std::int64_t>(
      std::int64_t{end_unit - from.unit} * scan_.unit_blocks(), walks_at_once * stretch_blocks));
  const double length = std::min(wanted * block_bits_, bits_left) / walks_at_once;
  const double run_up = run_up_blocks * block_bits_;
  const std::size_t count =
      length > run_up + 8 && block_bits_ > flat_block_bits ? walks_at_once : 1;
  JpegScan::Stretches plans{WalkPlan{from.bit}};
  if (count > 1)
    plans = scan_.guess_stretches(from.bit, std::uint64_t(length), std::uint64_t(run_up), true);
  for (int i = 0; i < walks_at_once; ++i) {
    plans[i].block = i * walk_blocks_;
    plans[i].end_block = plans[i].block + std::min(walk_blocks_, wanted);
  }
  std::array<Walk, walks_at_once> walks;
  walk(std::span(walks).first(count), plans, stores);

  accept(walks[0], 0, stores);
  for (std::size_t i = 1; i < count && plans[i].bit == ahead_.bit && !walks[i].is_flawed(); ++i) {
    const int end = scan_.after(ahead_, walks[i], plans[i].block).unit;
    if (end == ahead_.unit || end > end_unit) break;
    accept(walks[i], plans[i].block, stores);
  }
  block_bits_ = double(ahead_.bit - from.bit) / ((ahead_.unit - from.unit) * scan_.unit_blocks());
}

void UnitReader::walk(std::span<Walk> walks, std::span<const WalkPlan> plans, bool stores) {
  for (std::size_t i = 0; i < walks.size(); ++i) walks[i] = Walk(plans[i]);
  if (!stores) return scan_.code_.pass_over(scan_.data_, walks);
  scan_.code_.decode(scan_.data_, walks, blocks_.get());
  for (std::size_t i = 0; i < walks.size(); ++i)
    used_.push_back({plans[i].block, walks[i].block() + (walks[i].is_flawed() ? 1 : 0)});
}

// For the walk that began at `ahead_`.
void UnitReader::accept(const Walk& walk, int first_block, bool stores) {
  const int segment = ahead_.unit / scan_.segment_units_;
  if (walk.is_flawed() || walk.bit() > scan_.segment_ends_[segment]) throw FlawedScan();
  ahead_ = scan_.after(ahead_, walk, first_block);
  if (stores) {
    unread_.push_back({first_block, walk.block()});
    DcValues dc = ahead_.dc;
    for (int block = first_block; block < walk.block();) {
      for (const int component : scan_.code_.components()) {
        JCOEF& difference = blocks_[block++][0];
        difference = JCOEF(dc[component] += difference);
      }
    }
    ahead_.dc = dc;
  }
  if (ahead_.unit != std::min((segment + 1) * scan_.segment_units_, scan_.unit_count_)) return;
  scan_.check_segment_end(ahead_.bit, segment);
  ahead_ = {scan_.segment_ends_[segment], ahead_.unit};
}

}  // namespace recto
