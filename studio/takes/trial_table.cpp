#include "studio/takes/trial_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/base/text.hpp"
#include "host/io/motion/trajectory_encoding.hpp"
#include "host/io/table/cell.hpp"

namespace recto::studio {
namespace {

std::set<std::int64_t> trial_frames(const TrackEditor& tracks,
                                    std::span<const std::uint32_t> named) {
  constexpr std::int64_t even_frames = 200;
  FrameRange span;
  for (const std::uint32_t track : named) {
    span.include(tracks.pieces(track).front().frames.first);
    span.include(tracks.pieces(track).back().frames.last);
  }
  std::set<std::int64_t> frames;
  const std::int64_t step = (span.count() - 1) / even_frames + 1;
  for (std::int64_t frame = span.first; frame <= span.last; frame += step) frames.insert(frame);
  const auto is_sampled = [&](const TrackPiece& piece) {
    const auto next = frames.lower_bound(piece.frames.first);
    return next != frames.end() && *next <= piece.frames.last;
  };
  for (const std::uint32_t track : named) {
    const TrackPieces& pieces = tracks.pieces(track);
    if (std::ranges::none_of(pieces, is_sampled)) frames.insert(pieces[0].frames.first);
  }
  return frames;
}

}  // namespace

std::string trial_table(const PlayedTake& take, const TrackEditor& tracks,
                        std::span<const std::uint32_t> named) {
  if (named.size() < 3) {
    throw Error(fmt::format("the take has {}", counted(named.size(), "named track")),
                "Name at least three, and best all of the marker set.");
  }
  const std::string& units = take.header().output.units;
  const int decimals = decimals_for(units);
  const std::set<std::uint32_t> wanted(named.begin(), named.end());
  const SamplesOfFrame samples_of = take.samples_of();
  std::string text = fmt::format("frame,marker,X ({0}),Y ({0}),Z ({0})\n", units);
  for (const std::int64_t frame : trial_frames(tracks, named)) {
    for (const TrajectorySample& sample : samples_of(frame)) {
      const std::uint32_t track = tracks.owner(sample.marker, frame);
      if (!wanted.contains(track)) continue;
      text += fmt::format("{},{}", frame, csv_cell(tracks.name(track)));
      for (const double along : sample.position) append_fixed(text += ',', along, decimals);
      text += '\n';
    }
  }
  return text;
}

}  // namespace recto::studio
