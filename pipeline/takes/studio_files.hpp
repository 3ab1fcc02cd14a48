// The tables that the studio saves beside a job for its takes.
#pragma once

#include <filesystem>

#include "host/io/motion/track_edits.hpp"

namespace recto {

inline constexpr std::string_view trial_ending = ".trial.csv";

// A glob such as "*.csv" is not meant to make takes of them.
[[nodiscard]] inline bool is_saved_by_studio(const std::filesystem::path& file) {
  return file.native().ends_with(track_edits_ending) || file.native().ends_with(trial_ending);
}

}  // namespace recto
