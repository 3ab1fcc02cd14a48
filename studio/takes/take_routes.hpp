// What the page can ask about a take. This keeps the takes' headers out of the other routes.
#pragma once

#include <mutex>

#include "pipeline/json/json.hpp"
#include "studio/file_changes.hpp"
#include "studio/results.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

class PlayedTake;

// Safe from several threads.
class TakeRoutes {
 public:
  explicit TakeRoutes(ResultFiles& results) : results_(results) {}

  [[nodiscard]] Reply tracks(const Snapshot& snapshot, const Request& request);

  // Its `first` and `last` count from the take's first frame.
  [[nodiscard]] Reply frames(const Snapshot& snapshot, const Request& request);

  // An edit of tracks; or a new `trial`, with the text of the `job` that names it.
  [[nodiscard]] std::vector<FileChange> change_for(const Snapshot& snapshot, const Json& request);

 private:
  std::shared_ptr<const PlayedTake> open(const Snapshot& snapshot, const std::string& name);

  ResultFiles& results_;
  std::mutex mutex_;
  std::shared_ptr<const PlayedTake> last_;
};

}  // namespace recto::studio
