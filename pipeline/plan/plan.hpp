// Everything that a job will do, worked out before anything is written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/error.hpp"
#include "pipeline/plan/item_list.hpp"
#include "pipeline/results/job_result.hpp"

namespace recto {

// Why each cannot be read, by the photos' names.
using UnreadablePhotos = std::map<std::string, std::string>;

// Thrown by a planner that cannot read the masks or copies of photos that are already fitted. The
// job is then planned again without those photos.
struct PhotosLost : std::exception {
  explicit PhotosLost(UnreadablePhotos lost) : photos(std::move(lost)) {}
  UnreadablePhotos photos;
};

// Reading an image through, to see whether it is damaged.
struct ImageTrial {
  static constexpr int band_rows = 64;

  std::uint64_t memory_bytes = 0;
  std::uint64_t page_offset = 0;  // That of its PhotoPage.
};

struct PhotoInfo;
[[nodiscard]] ImageTrial trial_of(const PhotoInfo& image);

// Says of a joined result which photos it lacks, if any.
void warn_of_left_out(const std::vector<std::string>& photos, Findings& findings);

// In the output folder, for files that are in a run's way.
inline constexpr const char* set_aside_folder = "set-aside";

// What the caller lends to the steps of planning that are long: finding a block's ties, and a
// surface's relief.
struct Planning {
  enum class Ties {
    find,      // Those that the output folder does not hold, and write nothing there.
    keep,      // Find them, and keep them there.
    use_kept,  // Do without the block unless they are there.
  };
  Ties ties = Ties::find;
  bool is_forced = false;  // What is kept does not count.
  bool sweeps = true;      // A plan that will not be run does without a relief that is not kept.
  // For a search that would take one core so long. Without it the CPU searches.
  std::function<Backend&(double core_seconds)> backend;
  // Is called from one thread at a time.
  std::function<void(const std::string& doing)> show = [](const std::string&) {};
};

struct Plan {
  Planning planning;
  ItemList items;
  std::vector<std::filesystem::path> inputs;  // Every file that is read; none may be overwritten.
  PackedTexts photo_inputs;                   // The same for the photos, which may be millions.
  std::vector<std::string> warnings;          // About the job as a whole.
  std::vector<std::string> notes;             // Decisions taken for the user, such as on lenses.
  JobResult result;
  double seconds = 0;  // That planning took, which for a block is nearly all of the work.

  // For going on without damaged photos; see damage.hpp. Only a job that joins photos lists their
  // files: the photo, its masks and its copies.
  UnreadablePhotos unreadable;
  std::map<std::string, std::map<std::filesystem::path, ImageTrial>> photo_files;
  std::function<Plan(const UnreadablePhotos&)> plan_again;
  std::optional<std::uint64_t> first_identity;

  // The same for all shards of one job, whatever damage each of them has found.
  [[nodiscard]] std::uint64_t identity() const;

  // Reserves the name of a surface or a take in the output folder. Throws if it cannot be a file's
  // name, or collides with another when case is ignored.
  void claim_name(const std::string& name, const Location& where);

 private:
  std::map<std::string, Location> claimed_;
};

}  // namespace recto
