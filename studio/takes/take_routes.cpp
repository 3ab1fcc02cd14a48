#include "studio/takes/take_routes.hpp"

#include "studio/takes/edited_take.hpp"

namespace recto::studio {
namespace {

// Call it only once the take is open, which shows that a take has this name.
FileState edits_file_of(const Snapshot& snapshot, const std::string& name) {
  return FileState::read(snapshot.job_file.path.parent_path() /
                         (name + std::string(track_edits_ending)));
}

FrameRange frames_asked(const PlayedTake& take, const Request& request) {
  const std::int64_t start = take.windows()[0].first;
  return {start + std::int64_t(request.number("first")),
          start + std::int64_t(request.number("last"))};
}

}  // namespace

Reply TakeRoutes::tracks(const Snapshot& snapshot, const Request& request) {
  const std::string& name = request.text("take");
  const Opened take = open(snapshot, name);
  return EditedTake(*take, edits_file_of(snapshot, name)).answer();
}

Reply TakeRoutes::frames(const Snapshot& snapshot, const Request& request) {
  const Opened take = open(snapshot, request.text("take"));
  return take->frames_reply(frames_asked(*take, request), std::int64_t(request.number("most")));
}

Reply TakeRoutes::filled(const Snapshot& snapshot, const Request& request) {
  const TakeResultFiles files = files_of(snapshot, request.text("take"));
  return open({.csv = files.csv}, last_written_)
      ->filled_reply(frames_asked(*open(files, last_), request));
}

std::vector<FileChange> TakeRoutes::change_for(const Snapshot& snapshot, const Json& request) {
  const auto name = request.at("take").get<std::string>();
  const Opened take = open(snapshot, name);
  const EditedTake edited(*take, edits_file_of(snapshot, name));
  if (!request.contains("trial")) return {edited.change_for(request)};
  const FileState& job = snapshot.job_file;
  // The job comes last, so that it never names a trial that is not there yet.
  std::vector changes{edited.trial_for(request)};
  const auto text = request.at("job").get<std::string>();
  if (text != job.bytes) changes.push_back({job.path, job.bytes, text});
  return changes;
}

TakeResultFiles TakeRoutes::files_of(const Snapshot& snapshot, const std::string& name) const {
  const auto find = [&](const std::string& file) -> std::optional<std::filesystem::path> {
    try {
      return results_.find(snapshot.job().output, file);
    } catch (const HttpError&) {
      return std::nullopt;
    }
  };
  return {find(kept_tracks_path(name)), find(name + ".csv")};
}

TakeRoutes::Opened TakeRoutes::open(const Snapshot& snapshot, const std::string& name) {
  return open(files_of(snapshot, name), last_);
}

TakeRoutes::Opened TakeRoutes::open(const TakeResultFiles& files, Opened& last) {
  const std::lock_guard lock(mutex_);
  if (!last || last->version() != files.version()) last = std::make_shared<PlayedTake>(files);
  return last;
}

}  // namespace recto::studio
