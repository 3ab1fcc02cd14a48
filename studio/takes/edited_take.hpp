// A take's tracks with its file of edits applied, just as the next run will have them.
#pragma once

#include "pipeline/json/json.hpp"
#include "pipeline/takes/edits/replay.hpp"
#include "studio/file_changes.hpp"
#include "studio/snapshot.hpp"
#include "studio/takes/played_take.hpp"

namespace recto::studio {

class EditedTake {
 public:
  // `take` must outlive it. If the file cannot be read, the tracks stay unedited.
  EditedTake(const PlayedTake& take, FileState file);

  // A TakeTracks of web/studio/takes/tracks.ts.
  [[nodiscard]] Reply answer() const;

  // `request` is a TrackChange of web/studio/types.ts. Writes nothing, and throws if the edit could
  // not be applied.
  [[nodiscard]] FileChange change_for(const Json& request) const;

  // The new file that holds the named tracks as a labelled trial. `request` has the `version` and
  // the `trial` that answer() gave.
  [[nodiscard]] FileChange trial_for(const Json& request) const;

 private:
  std::filesystem::path unused_trial_path() const;
  void require_current(const Json& request) const;
  std::string version() const;
  bool is_named(std::uint32_t track) const;
  TrackEdit anchored_edit(const Json& request) const;

  const PlayedTake& take_;
  FileState file_;
  std::optional<std::string> error_;
  std::vector<TrackEdit> edits_;
  std::vector<EditOutcome> outcomes_;
  TrackEditor tracks_;
};

}  // namespace recto::studio
