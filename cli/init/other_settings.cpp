#include "cli/init/other_settings.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

constexpr int most_squares = 200;

// charuco.toml, or [charuco] in an older config.toml. Without the measured size of a square,
// Caliscope knows only that of the paper.
std::optional<DescribedBoard> caliscope_board(const JobTable& table) {
  const auto columns = table.integer("columns", 2, most_squares);
  const auto rows = table.integer("rows", 2, most_squares);
  if (!columns || !rows || !table.has("dictionary")) return std::nullopt;
  DescribedBoard board{.squares = {*columns, *rows},
                       .marker_share = table.number("aruco_scale").value_or(0.75),
                       .dictionary = table.text("dictionary").value_or(""),
                       .is_unit_stated = true};
  if (board.dictionary.starts_with("DICT_")) board.dictionary.erase(0, 5);
  for (const char* key : {"square_size_override_cm", "square_size_overide_cm"}) {
    if (table.has(key) && !table.holds_text(key)) board.square_metres = *table.positive(key) / 100;
  }
  return board;
}

DescribedBoard anipose_board(std::array<int, 2> squares, const JobTable& table,
                             const std::array<const char*, 4>& keys) {
  const auto [square_key, marker_key, bits_key, count_key] = keys;
  DescribedBoard board{.squares = squares};
  const std::optional<double> square = table.positive(square_key);
  if (square) board.square_metres = *square / 1000;
  const std::optional<double> marker = table.number(marker_key);
  board.marker_share = square && marker ? *marker / *square : 0.75;
  board.dictionary = fmt::format("{0}X{0}_{1}", table.integer(bits_key, 4, 7).value_or(4),
                                 table.integer(count_key, 50, 1000).value_or(50));
  return board;
}

// [calibration] in Anipose's config.toml, which counts a chessboard's inner corners.
std::optional<DescribedBoard> anipose_project_board(const JobTable& table) {
  const std::vector<double> size = table.numbers("board_size").value_or(std::vector<double>());
  const std::string type = folded(table.text("board_type").value_or(""));
  const auto is_count = [](double count) { return count >= 2 && count < most_squares; };
  if (size.size() != 2 || !is_count(size[0]) || !is_count(size[1]) || type == "aruco") return {};
  const int more = type == "checkerboard" ? 1 : 0;
  DescribedBoard board = anipose_board({int(size[0]) + more, int(size[1]) + more}, table,
                                       {"board_square_side_length", "board_marker_length",
                                        "board_marker_bits", "board_marker_dict_number"});
  if (more == 1) board.dictionary.clear();
  return board;
}

// sleap-anipose's board.toml.
std::optional<DescribedBoard> anipose_file_board(const JobTable& table) {
  const auto columns = table.integer("board_x", 2, most_squares);
  const auto rows = table.integer("board_y", 2, most_squares);
  if (!columns || !rows) return std::nullopt;
  return anipose_board({*columns, *rows}, table,
                       {"square_length", "marker_length", "marker_bits", "dict_size"});
}

std::optional<DescribedBoard> board_in(const JobTable& root) {
  if (auto board = caliscope_board(root.has("charuco") ? root.table("charuco") : root))
    return board;
  if (auto board = anipose_file_board(root)) return board;
  return anipose_project_board(root.table("calibration"));
}

}  // namespace

OtherSettings read_other_settings(const FolderContents& contents) {
  OtherSettings found;
  for (const std::filesystem::path& name : contents.descriptions) {
    try {
      const JobTable root = JobTable::read(contents.folder / name);
      if (!found.board) {
        found.board = board_in(root);
        if (found.board) found.board->file = name;
      }
      if (found.pose_model.empty()) {
        found.pose_model = folded(root.table("pose").text("pose_model").value_or(""));
      }
      const JobTable project = root.table("project");
      if (!found.rate_hz && !project.holds_text("frame_rate")) {
        found.rate_hz = project.positive("frame_rate");
      }
    } catch (const Error&) {
      continue;
    }
  }
  return found;
}

}  // namespace recto
