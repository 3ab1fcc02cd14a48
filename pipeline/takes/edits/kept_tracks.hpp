// A take's tracks as they were before edits, filling and filtering, for the studio to edit.
//
// The file lies among the previews. Where the take's own CSV holds just those tracks, it has only
// a header. Otherwise each frame follows, with 20 bytes for a point.
#pragma once

#include "host/base/file.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/tracks/tracks.hpp"

namespace recto {

struct KeptHeader {
  std::vector<std::string> markers;
  OutputFrame output;
  double rate_hz = 0;  // 0 if the take has none.
  bool has_marker_set = false;
  bool is_imported = false;  // Its labels are another system's.
  bool is_in_csv = true;
};

// Relative to the output folder.
[[nodiscard]] std::string kept_tracks_path(const std::string& take_name);

// The first is for tracks that stream past, and the second for tracks that are all there.
[[nodiscard]] std::unique_ptr<TrajectoryWriter> open_kept_tracks(
    const Take& take, const std::vector<std::string>& markers, WorkContext& context);
void keep_tracks(const Take& take, const Tracks& tracks, WorkContext& context);

// Samples come in whole frames, in their order. Views, sigmas and the kind of filling are not kept.
void append_kept_frames(File& file, std::span<const TrajectorySample> samples);

// Each reads at `offset`, moves that past what it has read, and throws if the file is damaged.
[[nodiscard]] KeptHeader read_kept_header(const File& file, std::uint64_t& offset);
[[nodiscard]] std::vector<TrajectorySample> read_kept_frame(const File& file, std::uint64_t& offset,
                                                            std::size_t markers);

}  // namespace recto
