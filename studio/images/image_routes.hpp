// What the page can ask about a finished image: its points, its figures and what is drawn on it.
#pragma once

#include <optional>

#include "pipeline/json/json.hpp"
#include "studio/file_changes.hpp"
#include "studio/results.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// Safe from several threads.
class ImageRoutes {
 public:
  explicit ImageRoutes(ResultFiles& results) : results_(results) {}

  // For the paths under "images/".
  [[nodiscard]] Reply answer(const Snapshot& snapshot, const Request& request);

  // For an edit that has `mapping`.
  [[nodiscard]] std::vector<FileChange> changes_for(const Snapshot& snapshot, const Json& edit);

 private:
  ResultFiles& results_;
};

}  // namespace recto::studio
