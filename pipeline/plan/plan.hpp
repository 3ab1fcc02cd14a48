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
#include "host/base/fingerprint.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/results/job_result.hpp"

namespace recto {

struct GpuCost {
  double saved_seconds = 0;  // Of one core, beside what the copies take. `auto` goes by it.
  std::uint64_t card_bytes = 0,
                host_bytes = 0;  // Of the buffers that it leaves on a device thread.
  int photos = 0;                // That the card could decode.
  bool encodes = false;          // Whether the card could encode its image.
};

// Rough figures, for admission, the progress bar and `recto check`.
struct Cost {
  std::uint64_t peak_bytes = 0;   // The memory that the item would like.
  std::uint64_t least_bytes = 0;  // The memory that it cannot do without.
  std::uint64_t output_bytes = 0;
  double core_seconds = 0;  // On one core of a 3 GHz machine with AVX2.
  GpuCost gpu;
};

struct PlannedItem {
  std::string name;  // Unique in the plan.
  Findings findings;
  std::optional<std::string> failure;  // Known already: the item will not be started.
  std::vector<std::string> outputs;    // Relative to the output folder.
  Fingerprint fingerprint;             // Of all that the outputs depend on.
  // Earlier items whose outputs this one reads. It starts once they are in place, on the same
  // shard, and fails if one of them does. Its fingerprint must cover theirs.
  std::vector<std::size_t> needs;
  std::vector<std::size_t> shard_with;  // Further earlier items that go to the same shard.
  std::vector<std::string> photos;      // The names of those that it joins.
  Cost cost;
  std::function<std::unique_ptr<Work>()> start;
};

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
  std::vector<PlannedItem> items;
  std::vector<std::filesystem::path> inputs;  // Every file that is read; none may be overwritten.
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
