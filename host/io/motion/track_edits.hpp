// "<take>.edits.csv": the names, joins and cuts that a user has given to a take's tracks.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/io/motion/observations.hpp"
#include "host/io/table/layout.hpp"

namespace recto {

inline constexpr std::string_view track_edits_ending = ".edits.csv";
inline constexpr std::size_t most_track_edits = 20'000;

enum class TrackEditKind { name, unname, cut, join, swap, remove };
inline constexpr std::array track_edit_words{"name", "unname", "cut", "join", "swap", "delete"};

// One point of a track. It finds the track again when the numbers have changed.
struct TrackAnchor {
  std::int64_t frame = 0;
  std::array<double, 3> position{};  // In the job's world, whatever the output's axes and units.
};

struct AnchoredTrack {
  std::string name;
  std::optional<TrackAnchor> anchor;
};

struct TrackEdit {
  std::int64_t line = 0;
  TrackEditKind kind = TrackEditKind::name;
  AnchoredTrack track, to;
  std::optional<std::int64_t> first, last;  // The frames that it applies to.
  std::optional<double> within;             // How far a point may be from its anchor.
  // The track's points in `first` and `last`. They show if it now jumps to another marker.
  std::array<std::optional<TrackAnchor>, 2> ends;

  [[nodiscard]] FrameRange frames() const;
};

// The places in track_edit_columns(). An anchor's frame is followed by its x, y and z.
struct EditColumn {
  static constexpr std::size_t edit = 0, track = 1, first = 2, last = 3, to = 4;
  static constexpr std::size_t anchor = 5, to_anchor = 9, within = 13;
  static constexpr std::array<std::size_t, 2> end_positions{14, 17};
};

[[nodiscard]] std::vector<WantedColumn> track_edit_columns();

// "track12": a track that nobody has named. Its number may change whenever the take is solved.
[[nodiscard]] std::optional<std::uint64_t> track_number(std::string_view name);

// Each throws an Error at `where` that says what is wrong.
[[nodiscard]] TrackEditKind track_edit_kind(const std::string& word, const Location& where);
void check_track_edit(const TrackEdit& edit, const Location& where);

// `text` is the content of `file`. It may be empty, or have no rows.
[[nodiscard]] std::vector<TrackEdit> read_track_edits(std::string_view text,
                                                      const std::filesystem::path& file);

}  // namespace recto
