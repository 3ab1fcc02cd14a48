// What the page can ask about a take. This keeps the takes' headers out of the other routes.
#pragma once

#include <mutex>

#include "pipeline/json/json.hpp"
#include "studio/file_changes.hpp"
#include "studio/results.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

class PlayedTake;
struct TakeResultFiles;

// Safe from several threads.
class TakeRoutes {
 public:
  explicit TakeRoutes(ResultFiles& results) : results_(results) {}

  [[nodiscard]] Reply tracks(const Snapshot& snapshot, const Request& request);

  // Its `first` and `last` count from the take's first frame.
  [[nodiscard]] Reply frames(const Snapshot& snapshot, const Request& request);

  // What the last run filled in, by the take's CSV. `first` and `last` are as in frames().
  [[nodiscard]] Reply filled(const Snapshot& snapshot, const Request& request);

  // An edit of tracks; or a new `trial`, with the text of the `job` that names it.
  [[nodiscard]] std::vector<FileChange> change_for(const Snapshot& snapshot, const Json& request);

 private:
  using Opened = std::shared_ptr<const PlayedTake>;

  TakeResultFiles files_of(const Snapshot& snapshot, const std::string& name) const;
  Opened open(const Snapshot& snapshot, const std::string& name);
  Opened open(const TakeResultFiles& files, Opened& last);

  ResultFiles& results_;
  std::mutex mutex_;
  Opened last_, last_written_;
};

}  // namespace recto::studio
