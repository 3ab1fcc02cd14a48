#include "studio/takes/take_routes.hpp"

#include "studio/takes/edited_take.hpp"

namespace recto::studio {
namespace {

// Call it only once the take is open, which shows that a take has this name.
FileState edits_file_of(const Snapshot& snapshot, const std::string& name) {
  return FileState::read(snapshot.job_file.path.parent_path() /
                         (name + std::string(track_edits_ending)));
}

}  // namespace

Reply TakeRoutes::tracks(const Snapshot& snapshot, const Request& request) {
  const std::string& name = request.text("take");
  const std::shared_ptr<const PlayedTake> take = open(snapshot, name);
  return EditedTake(*take, edits_file_of(snapshot, name)).answer();
}

Reply TakeRoutes::frames(const Snapshot& snapshot, const Request& request) {
  const std::shared_ptr<const PlayedTake> take = open(snapshot, request.text("take"));
  const auto whole = [&](const char* key) { return std::int64_t(request.number(key)); };
  const std::int64_t start = take->windows()[0].first;
  return take->frames_reply({start + whole("first"), start + whole("last")}, whole("most"));
}

std::vector<FileChange> TakeRoutes::change_for(const Snapshot& snapshot, const Json& request) {
  const auto name = request.at("take").get<std::string>();
  const std::shared_ptr<const PlayedTake> take = open(snapshot, name);
  const EditedTake edited(*take, edits_file_of(snapshot, name));
  if (!request.contains("trial")) return {edited.change_for(request)};
  const FileState& job = snapshot.job_file;
  // The job comes last, so that it never names a trial that is not there yet.
  std::vector changes{edited.trial_for(request)};
  const auto text = request.at("job").get<std::string>();
  if (text != job.bytes) changes.push_back({job.path, job.bytes, text});
  return changes;
}

std::shared_ptr<const PlayedTake> TakeRoutes::open(const Snapshot& snapshot,
                                                   const std::string& name) {
  const auto find = [&](const std::string& file) -> std::optional<std::filesystem::path> {
    try {
      return results_.find(snapshot.job().output, file);
    } catch (const HttpError&) {
      return std::nullopt;
    }
  };
  const TakeResultFiles files{find(kept_tracks_path(name)), find(name + ".csv")};
  const std::lock_guard lock(mutex_);
  if (!last_ || last_->version() != files.version()) last_ = std::make_shared<PlayedTake>(files);
  return last_;
}

}  // namespace recto::studio
