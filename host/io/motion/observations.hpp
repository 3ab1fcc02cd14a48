// 2D marker and keypoint tracks, as other programs write them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace recto {

// Limits that docs/inputs.md states. Time stamps in nanoseconds still pass as frames.
inline constexpr std::int64_t largest_frame = std::int64_t{1} << 61;
inline constexpr std::size_t most_markers = 1'000'000;

// A marker that a camera saw. What a file marks as missing is no observation.
struct Observation {
  std::int64_t frame;
  double x_px, y_px;
  float confidence;      // Above 0; 1 where the file has none.
  std::uint32_t marker;  // Its place in a list of names.
  std::uint32_t line;    // 0 in a file without lines.
  std::uint16_t camera;
  std::uint16_t source;  // Its place among the take's sources.
};

struct FrameRange {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = std::numeric_limits<std::int64_t>::min();

  bool empty() const { return last < first; }
  std::int64_t count() const { return empty() ? 0 : last - first + 1; }
  bool contains(std::int64_t frame) const { return frame >= first && frame <= last; }
  void include(std::int64_t frame) { first = std::min(first, frame), last = std::max(last, frame); }
};

struct MarkerName {
  std::string owner;  // The animal or object, where the file names one.
  std::string part;

  std::string text() const { return owner.empty() ? part : owner + ":" + part; }
  auto operator<=>(const MarkerName&) const = default;
};

// An object has one name in all cameras. SLEAP's tracks and DeepLabCut's individuals were told
// apart in each video alone.
enum class OwnerKind { object, track, individual };

// Part of a file.
struct ObservationBlock {
  std::vector<Observation> observations;
  std::vector<std::string> markers;  // With those that are always missing.
  std::vector<std::string> owners;   // Of each marker. Empty in a format that has none.
  OwnerKind owner_kind = OwnerKind::object;
  std::uint16_t source = 0;
  bool markers_are_ordered = true;  // False where their order is only that of the rows.
  FrameRange frames;                // With those in which everything is missing.
  std::uint64_t file_bytes = 0;     // That it was read from.
  std::vector<std::string> warnings;

  // Adds the observation unless it stands for a missing one: not a number, or without confidence.
  void add(const Observation& observation);
  MarkerName name_of(std::size_t marker) const {
    return {owners.empty() ? "" : owners[marker], markers[marker]};
  }
};

// One file, or one camera's OpenPose files.
struct ObservationSource {
  std::filesystem::path path;                // The file, or the folder and the start of the names.
  std::vector<std::filesystem::path> files;  // OpenPose's, one per frame.
  std::optional<int> camera;                 // For a source that holds one camera's tracks.
  int first_pixel = 0;                       // It is subtracted from x and y as they are read.
};

// How the program that writes a format counts its pixels.
struct PixelConvention {
  int first_pixel = 0;
  // False for a layout that several programs share, of which some also count y from the bottom.
  bool is_certain = true;
};

[[nodiscard]] PixelConvention pixel_convention_of(const ObservationSource& source,
                                                  int markers_without_header = 0);

// The sources at a path: itself, or for a folder the OpenPose files in it or in its subfolders.
[[nodiscard]] std::vector<ObservationSource> find_sources(const std::filesystem::path& path);

// From the role of a column (frame, camera, marker, x, y, confidence, object) to its heading.
using ColumnNames = std::map<std::string, std::string>;

// Whether the source's format has no place for a camera's name.
[[nodiscard]] bool holds_one_camera(const ObservationSource& source, const ColumnNames& columns);

// The cameras that a source of several names: in natural order for a long table, and cam1, cam2 and
// so on for DLTdv. None for a source of one camera.
[[nodiscard]] std::vector<std::string> cameras_named_in(const ObservationSource& source,
                                                        const ColumnNames& columns,
                                                        int markers_without_header = 0);

// Whether a file's first lines are in one of the formats. For guessing what a folder holds.
[[nodiscard]] bool looks_like_observations(const std::filesystem::path& file);

struct ObservationOptions {
  std::vector<std::string> cameras;
  ColumnNames columns;
  std::size_t block_bytes = 256 << 10;
  int blocks_in_flight = 4;
  bool allows_unlabelled = false;  // A long table may then lack markers, and calls them all "".
  int markers_without_header = 0;  // If above 0, a DLTdv table of so many needs no header.
};

// It is called from one thread at a time, in the order of the files.
using BlockSink = std::function<void(ObservationBlock&)>;

// Parses in parallel. Of several faults, the first one in the files is thrown.
void read_observations(std::span<const ObservationSource> sources,
                       const ObservationOptions& options, const BlockSink& sink);

}  // namespace recto
