// What the settings of Caliscope, Anipose and Pose2Sim say about a recording.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "cli/init/folder_contents.hpp"

namespace recto {

struct DescribedBoard {
  std::filesystem::path file;
  std::array<int, 2> squares{};
  std::optional<double> square_metres;
  double marker_share = 0;
  std::string dictionary;       // Empty for a chessboard.
  bool is_unit_stated = false;  // Anipose has none, and millimetres are usual.
};

struct OtherSettings {
  std::optional<DescribedBoard> board;
  std::optional<double> rate_hz;
  std::string pose_model;  // As Pose2Sim calls it, in lower case.
};

// The file nearest the top of the folder counts. One that cannot be read says nothing.
[[nodiscard]] OtherSettings read_other_settings(const FolderContents& contents);

}  // namespace recto
