#include "studio/file_changes.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "studio/http.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t most_history_bytes = 256 << 20;

// The new content, on the disk beside its file.
class StagedFile {
 public:
  explicit StagedFile(const FileChange& change)
      : change_(change), target_(std::filesystem::weakly_canonical(absolute(change.path))) {
    draft_ = target_.parent_path() / fmt::format(".{}.{}", target_.filename().string(), getpid());
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { unlink(draft_.c_str()); }

  void write() const {
    // A rename would pass over the file's own write protection.
    if (change_.before && access(target_.c_str(), W_OK) != 0 && errno != ENOENT) {
      throw_file_error(change_.path, "write", errno);
    }
    if (!change_.after) return;
    File file = File::create(draft_);
    std::error_code failure;
    const std::filesystem::file_status old = std::filesystem::status(target_, failure);
    if (!failure) std::filesystem::permissions(draft_, old.permissions(), failure);
    file.write(*change_.after);
    file.sync();
    file.close();
  }

  void check() const {
    if (FileState::read(target_).bytes == change_.before) return;
    throw HttpError(409, fmt::format("{} was changed outside the studio", change_.path.string()),
                    "That version is kept, and this step was not carried out.");
  }

  void commit() const {
    if (change_.after) return rename_file(draft_, target_);
    if (unlink(target_.c_str()) != 0) throw_file_error(change_.path, "remove", errno);
  }

 private:
  const FileChange& change_;
  std::filesystem::path target_, draft_;
};

void carry_out(const EditHistory::Step& step) {
  std::list<StagedFile> staged;
  try {
    for (const FileChange& change : step.changes) staged.emplace_back(change).write();
  } catch (const Error& error) {
    throw HttpError(cannot_store, error);
  }
  std::ranges::for_each(staged, &StagedFile::check);
  std::ranges::for_each(staged, &StagedFile::commit);
}

std::size_t bytes_held(const std::deque<EditHistory::Step>& steps) {
  std::size_t bytes = 0;
  for (const EditHistory::Step& step : steps) {
    for (const auto& [path, before, after] : step.changes) {
      bytes += (before ? before->size() : 0) + (after ? after->size() : 0);
    }
  }
  return bytes;
}

}  // namespace

void EditHistory::apply(Step step) {
  if (step.changes.empty()) return;
  carry_out(step);
  done_.push_back(std::move(step));
  undone_.clear();
  while (done_.size() > 1 && bytes_held(done_) > most_history_bytes) done_.pop_front();
}

void EditHistory::take_back(std::deque<Step>& from, std::deque<Step>& to) {
  if (from.empty()) return;
  Step step = from.back();
  std::ranges::reverse(step.changes);
  for (FileChange& change : step.changes) std::swap(change.before, change.after);
  carry_out(step);
  from.pop_back();
  to.push_back(std::move(step));
}

}  // namespace recto::studio
