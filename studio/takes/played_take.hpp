// The unedited tracks of a take that has been run, with any frame at hand. The points stay on disk.
#pragma once

#include "pipeline/takes/edits/anchors.hpp"
#include "pipeline/takes/edits/kept_tracks.hpp"
#include "studio/http.hpp"
#include "studio/takes/error_peaks.hpp"

namespace recto::studio {

// A take that an earlier release has run has no kept tracks. Its CSV is played, but not edited.
struct TakeResultFiles {
  std::optional<std::filesystem::path> kept, csv;

  [[nodiscard]] std::uint64_t version() const;
};

// Safe from several threads.
class PlayedTake {
 public:
  explicit PlayedTake(const TakeResultFiles& files);

  std::uint64_t version() const { return version_; }
  bool is_editable() const { return is_editable_; }
  const KeptHeader& header() const { return header_; }
  const SourceStretches& stretches() const { return stretches_; }
  const ErrorPeaks& peaks() const { return peaks_; }
  [[nodiscard]] SamplesOfFrame samples_of() const;

  // All frames that have points, in ranges that the page can load at once.
  const std::vector<FrameRange>& windows() const { return windows_; }

  // At most `most` of those frames, evenly spread. The header has their numbers and their counts of
  // points, and an `offset`. A point is its source, X, Y and Z less that offset, and rms_px. That
  // is NaN where there is none, and negative for a point that came filled in.
  [[nodiscard]] Reply frames_reply(const FrameRange& frames, std::size_t most) const;

  // The points of those frames that were filled in, each as its frame, its track and its place.
  [[nodiscard]] Reply filled_reply(const FrameRange& frames) const;

 private:
  struct FramePlace {
    std::int64_t frame;
    std::uint64_t offset;
  };

  std::span<const FramePlace> places_in(const FrameRange& frames) const;
  void convert_csv(const std::filesystem::path& csv);
  void index_frames(std::uint64_t offset);
  std::vector<TrajectorySample> read(std::uint64_t& offset) const;
  std::vector<TrajectorySample> read(FramePlace place) const { return read(place.offset); }

  std::uint64_t version_;
  bool is_editable_;
  KeptHeader header_;
  std::optional<File> file_;
  std::vector<std::uint32_t> sources_in_csv_;  // By the order in which the CSV has them.
  std::vector<FramePlace> places_;
  SourceStretches stretches_;
  ErrorPeaks peaks_;
  std::vector<FrameRange> windows_;
};

}  // namespace recto::studio
