// 3D trajectories as other systems and we write them: C3D, TRC and our CSV, recognised by content.
//
// Frames count from 0, so frame 1 of a C3D or TRC file is frame 0 here. A missing sample is absent.
// Where the file does not say, a sample has no views, and its sigma and RMS are NaN.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/io/motion/trajectories.hpp"

namespace recto {

using TrajectorySink = std::function<void(std::span<const TrajectorySample>)>;

// Streams in bounded memory. Samples come in whole frames, in the order of frame and marker.
// The header has the markers (samples index them), frames, rate_hz (0 if not stated) and units (as
// the job spells them; "" if not stated).
[[nodiscard]] TrajectoryHeader read_trajectories(const std::filesystem::path& file,
                                                 const TrajectorySink& sink,
                                                 std::vector<std::string>& warnings);

// Whether a file starts as one of the formats does. For guessing what a folder holds.
[[nodiscard]] bool looks_like_trajectories(const std::filesystem::path& file);

}  // namespace recto
