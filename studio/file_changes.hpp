// Replacing the user's files, and taking that back.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace recto::studio {

struct FileChange {
  std::filesystem::path path;
  std::optional<std::string> before, after;  // Nothing where there is no file.
};

// Each file is replaced whole or not at all, and keeps its permissions and any link to it. A step
// throws, having changed nothing, unless all its files still hold what it expects.
class EditHistory {
 public:
  struct Step {
    std::string label;
    std::vector<FileChange> changes;
  };

  void apply(Step step);
  void undo() { take_back(done_, undone_); }
  void redo() { take_back(undone_, done_); }

  // Empty where there is nothing to do.
  std::string undo_label() const { return done_.empty() ? "" : done_.back().label; }
  std::string redo_label() const { return undone_.empty() ? "" : undone_.back().label; }

 private:
  static void take_back(std::deque<Step>& from, std::deque<Step>& to);

  std::deque<Step> done_, undone_;
};

}  // namespace recto::studio
