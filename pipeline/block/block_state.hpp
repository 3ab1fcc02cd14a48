// All that the steps of orienting a job's block share.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/block/assembly.hpp"
#include "host/block/settling.hpp"
#include "pipeline/block/found_ties.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/photos/survey.hpp"
#include "pipeline/results/block_result.hpp"

namespace recto {

// What gives the block its place and its scale.
enum class BlockFrame { survey, cameras, tape, none };

struct BlockState {
  const Job& job;
  const BlockSettings& settings;
  std::span<Photo> photos;
  Survey& survey;  // Its manual ties have no position until the block gives them one.

  BlockFrame frame = BlockFrame::none;
  double point_sigma = 0;
  Network marked;  // As assemble() takes it.
  FoundTies found;
  std::vector<LooseGroup> loose;
  std::shared_ptr<Network> network = std::make_shared<Network>();
  Settlement settlement;
  BlockResult result;
  std::vector<std::string> warnings;

  // "a.jpg, b.jpg and 7 more".
  [[nodiscard]] std::string names(std::span<const int> some_photos) const;
};

// block_start.cpp: the lenses, any cameras that are given, and the marks but for those of checks.
[[nodiscard]] Network start_network(std::span<Photo> photos, const LensSettings& settings,
                                    const class KnownLenses* lenses);
void add_marks(const Survey& survey, std::span<const Photo> photos, std::optional<double> sigma_px,
               double point_sigma, Network& network);

// local_frame.cpp: stands a block without a survey upright, and scales it by the tape.
void move_to_local_frame(BlockState& state);
void warn_if_upside_down(BlockState& state);

// block_refusals.cpp
[[nodiscard]] std::optional<Error> why_refused(const BlockState& state);
[[nodiscard]] Error why_not_oriented(const BlockState& state, int photo);

// block_warnings.cpp
void warn_of_blunders(BlockState& state);
void warn_of_doubts(BlockState& state);

// block_report.cpp: fills in the result.
void report_block(BlockState& state);

// block_item.cpp
[[nodiscard]] PlannedItem block_item(const BlockState& state);

}  // namespace recto
