#include <fmt/core.h>

#include <algorithm>

#include "cli/init/motion_tables.hpp"
#include "host/base/units.hpp"
#include "host/io/motion/observations.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// The one that `is_meant` and is nearest to `place`, with the others in comments.
template <typename Test>
const FoundRecording* choose_recording(const std::string& key,
                                       std::span<const FoundRecording> recordings, Test is_meant,
                                       const fs::path& place, JobText& job) {
  std::vector<const FoundRecording*> meant;
  for (const FoundRecording& recording : recordings) {
    if (is_meant(recording)) meant.push_back(&recording);
  }
  std::ranges::stable_sort(meant, std::greater(),
                           [&](const auto* one) { return nearness(one->files[0], place); });
  for (const FoundRecording* one : meant) {
    job.line((one == meant[0] ? "" : "# ") + key, toml_list(one->files));
  }
  if (meant.size() > 1) job.to_confirm.push_back('`' + key + "`: several files could be meant");
  return meant.empty() ? nullptr : meant[0];
}

void write_y_from(const fs::path& table, JobText& job) {
  const PixelConvention pixels = pixel_convention_of(find_sources(table)[0], 2);
  if (pixels.is_certain) return;
  const bool is_argus = pixels.first_pixel == 0;
  job.line(is_argus ? "y_from" : "# y_from", "\"bottom\"", "for Argus, and DLTdv up to version 7");
  if (!is_argus) job.to_confirm.emplace_back("`y_from`: y is taken to count from the top");
}

// The folder that holds the photos of a board, in which a folder or a name tells each camera.
std::optional<fs::path> folder_of_board_photos(std::vector<fs::path> photos) {
  const auto is_other = [](const fs::path& photo) { return !is_of_a_board({"", {photo}}); };
  if (!std::ranges::all_of(photos, is_other)) std::erase_if(photos, is_other);
  if (photos.empty()) return std::nullopt;
  fs::path folder;
  auto part = photos.front().begin();
  for (auto depth = nearness(photos.front(), photos.back()); depth > 0; --depth) folder /= *part++;
  return folder;
}

void write_board_keys(const std::optional<DescribedBoard>& board, JobText& job) {
  if (!board) {
    job.ask_for("squares", "[8, 11]", "the board's columns and rows");
    job.ask_for("square_size", "0.024", "the measured side of a square");
    job.line("# dictionary", "\"4X4_50\"", "for a ChArUco board");
    return;
  }
  job.line("squares", fmt::format("[{}, {}]", board->squares[0], board->squares[1]),
           "from " + toml_text(board->file));
  if (!board->dictionary.empty()) job.line("dictionary", toml_text(board->dictionary));
  if (!board->square_metres) {
    return job.ask_for("square_size", "0.024", "the measured side of a square");
  }
  const double square = *board->square_metres / metres_per_unit(job.units).value_or(1);
  job.line("square_size", fmt::format("{:.8g}", square), "measure it on the print");
  if (!board->dictionary.empty()) {
    job.line("marker_size", fmt::format("{:.8g}", square * board->marker_share));
  }
  if (board->is_unit_stated) return;
  job.to_confirm.push_back(
      fmt::format("`square_size`: {} is taken to be in millimetres", board->file.string()));
}

void write_images(std::span<const FoundRecording> recordings, const fs::path& folder,
                  JobText& job) {
  for (const FoundRecording& recording : recordings) {
    job.line(&recording == recordings.data() ? "images" : "# images",
             toml_files(recording, folder));
  }
  if (recordings.size() > 1) {
    job.to_confirm.emplace_back("`images`: several recordings could be meant");
  }
}

bool is_for_lenses(const FoundRecording& videos) { return videos.is_called({"intrinsic"}); }

// Returns whether there is a recording for them.
bool write_lenses_table(const FolderContents& contents, std::vector<FoundRecording> videos,
                        JobText& job) {
  std::erase_if(videos, std::not_fn(is_for_lenses));
  if (videos.empty()) return false;
  job.tables += "\n[calibration.lenses]   # from each camera's own recording\n";
  write_images(videos, contents.folder, job);
  return true;
}

}  // namespace

bool is_of_a_background(const FoundRecording& tracks) {
  return mentions(tracks.name, {"background", "bkg", "unpaired"});
}

bool is_of_axes(const FoundRecording& tracks) {
  return mentions(tracks.name, {"axis", "axes", "plumb"});
}

bool is_of_a_wand(const FoundRecording& tracks) {
  return !is_of_a_background(tracks) && !is_of_axes(tracks) &&
         (mentions(tracks.name, {"wand", "paired"}) ||
          std::ranges::all_of(tracks.files, [](const fs::path& file) {
            return mentions(file.filename(), {"wand"});
          }));
}

bool is_of_a_board(const FoundRecording& videos) {
  return videos.is_called({"calib", "intrinsic", "extrinsic", "charuco", "chessboard", "checker"});
}

bool write_wand_calibration(const FolderContents& contents, std::vector<FoundRecording> tracks,
                            std::span<const FoundCameras> lenses, JobText& job) {
  for (const fs::path& name : contents.bare_tracks) tracks.push_back({name.stem(), {name}});
  const auto first = std::ranges::find_if(tracks, is_of_a_wand);
  if (first == tracks.end()) return false;
  const fs::path place = first->files[0];
  job.tables += "\n[calibration]\n";
  if (lenses.empty()) {
    job.ask_for("image_size", "[1920, 1080]", "the images' width and height");
  } else {
    std::vector<FoundRecording> files;
    for (const FoundCameras& found : lenses) files.push_back({"", found.files});
    choose_recording(
        "intrinsics", files, [](const auto&) { return true; }, place, job);
  }
  job.tables += "\n[calibration.wand]\n";
  const FoundRecording* wand = choose_recording("observations", tracks, is_of_a_wand, place, job);
  choose_recording("background", tracks, is_of_a_background, place, job);
  job.ask_for("positions", "[0, 0.5]", "where each marker is along the wand");
  write_y_from(contents.folder / wand->files[0], job);
  if (const auto axes = std::ranges::find_if(tracks, is_of_axes); axes != tracks.end()) {
    job.tables += "\n# [calibration.origin]\n";
    job.line("# observations", toml_list(axes->files));
    job.line("# object", "\"plumb-line\"", R"(or "thrown"; or give the `markers` of a frame)");
    job.to_confirm.emplace_back("[calibration.origin]: say what the points of the axes are");
  }
  return true;
}

bool write_board_calibration(const FolderContents& contents, const OtherSettings& settings,
                             std::vector<FoundRecording>& videos,
                             std::span<const FoundCameras> lenses, JobText& job) {
  std::vector<FoundRecording> shared;
  std::ranges::copy_if(videos, std::back_inserter(shared),
                       [](const auto& one) { return is_of_a_board(one) && !is_for_lenses(one); });
  if (settings.board && videos.size() == 1 && !is_of_a_board(videos[0])) shared.swap(videos);
  const std::optional<fs::path> photos = settings.board && contents.marks.empty()
                                             ? folder_of_board_photos(contents.photos)
                                             : std::nullopt;
  if (shared.empty() && !photos) return false;

  job.tables += "\n[calibration]\n";
  if (!lenses.empty()) {
    job.line("# intrinsics", toml_list(lenses[0].files), "known lenses, which are then not solved");
  }
  write_lenses_table(contents, videos, job);
  job.tables += "\n[calibration.board]\n";
  if (photos && shared.empty()) job.line("images", toml_list({&*photos, 1}));
  write_images(shared, contents.folder, job);
  write_board_keys(settings.board, job);
  return true;
}

void write_lens_calibration(const FolderContents& contents, const OtherSettings& settings,
                            const std::vector<FoundRecording>& videos, JobText& job) {
  if (!write_lenses_table(contents, videos, job)) {
    const auto is_meant = [](const fs::path& photo) { return is_for_lenses({"", {photo}}); };
    if (contents.photos.empty() || !contents.marks.empty() ||
        !std::ranges::all_of(contents.photos, is_meant))
      return;
    const fs::path folder = folder_of_board_photos(contents.photos).value();
    job.tables += "\n[calibration.lenses]   # from each camera's own photos\n";
    job.line("images", toml_list({&folder, 1}));
  }
  write_board_keys(settings.board, job);
}

}  // namespace recto
