#include "host/markers/unlabelled/dot_matching.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "host/base/parallel.hpp"
#include "host/markers/unlabelled/frame_matcher.hpp"

namespace recto {

DotMatcher::DotMatcher(Backend& backend, const MatchingRig& rig)
    : backend_(backend), rig_(rig), matrices_(fundamental_matrices(rig.rig)) {}

std::vector<MatchedFrame> DotMatcher::match(std::span<DotFrame> frames) const {
  std::deque<FrameMatcher> matchers;
  for (const DotFrame& frame : frames) matchers.emplace_back(rig_, frame);

  NeighbourSearch search(matrices_);
  const auto play_round = [&](int seed_camera, std::span<const int> others, auto take_answers) {
    search.clear();
    for (FrameMatcher& matcher : matchers) matcher.ask(seed_camera, others, search);
    search.run(backend_, rig_.gate_px);
    for (FrameMatcher& matcher : matchers) (matcher.*take_answers)(search);
  };
  // The first few cameras explain nearly all dots, so the later rounds have little to search.
  for (int camera = 0; camera < std::ssize(rig_.partners); ++camera) {
    play_round(camera, rig_.partners[camera], &FrameMatcher::take_clear_points);
  }
  // A point that an earlier camera sees was found in that camera's round.
  std::vector<int> cameras(rig_.cameras.size());
  std::iota(cameras.begin(), cameras.end(), 0);
  for (int camera = 0; camera + 1 < std::ssize(cameras); ++camera) {
    play_round(camera, std::span(cameras).subspan(camera + 1), &FrameMatcher::take_best_points);
  }

  std::vector<MatchedFrame> matched;
  matched.reserve(frames.size());
  for (FrameMatcher& matcher : matchers) {
    matched.push_back({std::move(frames[matched.size()]), matcher.finish()});
  }
  return matched;
}

std::vector<MatchedFrame> match_dots(Backend& backend, const MatchingRig& rig,
                                     std::vector<DotFrame> frames) {
  constexpr std::size_t dots_per_group = 4096;  // Their rays stay in a core's cache.
  std::vector<std::size_t> starts{0};
  for (std::size_t past = 1, dots = 0; past <= frames.size(); ++past) {
    dots += frames[past - 1].dots.size();
    if (dots >= dots_per_group || past == frames.size()) starts.push_back(past), dots = 0;
  }
  const DotMatcher matcher(backend, rig);
  std::vector<MatchedFrame> matched(frames.size());
  for_each_in_parallel(int(starts.size()) - 1, [&](int group) {
    const std::size_t first = starts[group], count = starts[group + 1] - first;
    std::ranges::move(matcher.match(std::span(frames).subspan(first, count)), &matched[first]);
  });
  return matched;
}

}  // namespace recto
