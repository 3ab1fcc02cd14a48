// What the page can ask about a finished image: its points, its figures and what is drawn on it.
// web/studio/mapping/types.ts has the shapes. The page's pixels count from the picture's corner.
#pragma once

#include <list>
#include <mutex>

#include "pipeline/elements/finished_image.hpp"
#include "pipeline/json/json.hpp"
#include "studio/file_changes.hpp"
#include "studio/images/feature_keys.hpp"
#include "studio/results.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// Safe from several threads.
class ImageRoutes {
 public:
  explicit ImageRoutes(ResultFiles& results) : results_(results) {}

  // For the paths under "images/".
  [[nodiscard]] Reply answer(const Snapshot& snapshot, const Request& request);

  // The job's own lines over the image.
  [[nodiscard]] Reply model(const Snapshot& snapshot, const class Fitting& fitting,
                            const Request& request);

  // For an edit that has `mapping`.
  [[nodiscard]] std::vector<FileChange> changes_for(const Snapshot& snapshot, const Json& edit);

 private:
  // Throws unless the image is still the one whose pixels the page means.
  std::shared_ptr<const FinishedImage> open(const Snapshot& snapshot, const std::string& element,
                                            const std::string& version);

  ResultFiles& results_;
  FeatureKeys keys_;
  std::mutex mutex_;
  std::list<std::pair<std::uint64_t, std::shared_ptr<const FinishedImage>>> recent_;
};

}  // namespace recto::studio
