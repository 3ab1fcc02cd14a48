#include "studio/snapshot.hpp"

#include <fmt/format.h>

#include "host/base/fingerprint.hpp"
#include "host/io/control/formats.hpp"
#include "host/io/motion/track_edits.hpp"
#include "pipeline/job/mapping_settings.hpp"
#include "pipeline/photos/photo_names.hpp"
#include "pipeline/photos/photo_search.hpp"
#include "studio/http.hpp"
#include "studio/table_draft.hpp"

namespace recto::studio {
namespace {

namespace fs = std::filesystem;

// A run refuses a table without rows, but marking has to start from one.
bool has_content(const FileState& file, std::vector<WantedColumn> columns) {
  return file.bytes &&
         (!file.is_table() || TableDraft(*file.bytes, file.path, std::move(columns)).has_rows());
}

}  // namespace

FileState FileState::read(const fs::path& path) {
  std::error_code ignored;
  return {path, fs::exists(path, ignored) ? std::optional(read_file(path)) : std::nullopt};
}

bool FileState::is_table() const {
  return !bytes || control_format_of(without_byte_order_mark(*bytes)) == &table_control;
}

TablePaths::TablePaths(const JobTable& root) {
  static_cast<void>(read_job_header(root));
  const JobTable control = root.table("control");
  points = control.path("points").value_or(root.resolve("points.csv"));
  marks = control.path("marks").value_or(root.resolve("marks.csv"));
  groups = control.path("groups").value_or("");
}

Snapshot::Snapshot(const fs::path& file, const Snapshot* earlier) : job_file{file} {
  const auto attempt = [this](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  };
  attempt([&] {
    job_file = FileState::read(file);
    root_ = JobTable::read(file);
    job_ = read_job_header(root_);
    const TablePaths paths(root_);
    points_file.path = paths.points;
    marks_file.path = paths.marks;
    groups_file.path = paths.groups;
  });
  stamp_ = stamp_now();
  // The job was read before its stamp was taken.
  attempt([&] { stamp_ += FileState::read(file).bytes == job_file.bytes ? 0 : 1; });
  if (job_) {
    attempt([&] { read_tables(); });
    attempt([&] { find_the_photos(earlier); });
  }
  Fingerprint hash;
  for (const FileState* state : {&job_file, &points_file, &marks_file, &groups_file}) {
    hash.add(state->bytes.has_value()).add(state->bytes.value_or(""));
  }
  for (const fs::path& edits : drawn_files()) {
    attempt([&] { hash.add(edits.native()).add(FileState::read(edits).bytes.value_or("")); });
  }
  revision = fmt::format("{:016x}", hash.value());
}

void Snapshot::read_tables() {
  for (FileState* state : {&points_file, &marks_file, &groups_file}) {
    *state = FileState::read(state->path);
  }
  if (points_file.bytes || root_.table("control").has("points")) {
    Plan unused;
    survey = read_survey({.points = points_file.path}, job().units, unused);
  }
  if (has_content(groups_file, group_columns())) members = read_groups(groups_file.path);
  for (GroupMember& member : members) {
    const std::optional<int> point = survey.find(member.id);
    if (point && !member.states_role) member.role = survey.roles.at(*point);
  }
  if (has_content(marks_file, mark_columns())) marks = read_marks(marks_file.path);
}

void Snapshot::find_the_photos(const Snapshot* earlier) {
  const JobTable& root = root_;
  if (!root.has("photos") && !root.has("control") && !root.has("target") && !root.has("block"))
    return;
  const bool is_known =
      earlier != nullptr && earlier->job_file.bytes == job_file.bytes && !earlier->photos->empty();
  photos =
      is_known
          ? earlier->photos
          : std::make_shared<std::vector<Photo>>(find_photos(read_archive(root), {job().output}));
  marks_by_photo.resize(photos->size());
  PhotoIndex index(*photos);
  for (const Mark& mark : marks.marks) {
    const std::vector<int> found = index.find(mark.photo);
    if (found.size() == 1) marks_by_photo[found[0]].push_back(mark);
  }
}

std::set<fs::path> Snapshot::drawn_files() const {
  std::set<fs::path> files;
  if (!job_) return files;
  try {
    if (root_.has("mapping")) files.insert(read_mapping_settings(root_.table("mapping")).file);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): planning reports it.
  }
  if (!root_.has("take")) return files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(absolute(job_file.path).parent_path(), ignored)) {
    if (entry.path().native().ends_with(track_edits_ending)) files.insert(entry.path());
  }
  return files;
}

std::set<fs::path> Snapshot::files() const {
  std::set<fs::path> all = drawn_files();
  all.insert({job_file.path, points_file.path, marks_file.path, groups_file.path});
  return all;
}

std::uint64_t Snapshot::stamp_now() const {
  Fingerprint stamp;
  for (const fs::path& file : files()) {
    std::error_code ignored;
    stamp.add(file.native()).add(fs::file_size(file, ignored));
    stamp.add(fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  return stamp.value();
}

const JobHeader& Snapshot::job() const {
  if (!job_) throw std::runtime_error(errors.at(0));
  return *job_;
}

const JobTable& Snapshot::root() const {
  if (!job_) throw std::runtime_error(errors.at(0));
  return root_;
}

std::size_t Snapshot::index_of_photo(const std::string& name) const {
  const auto found = std::ranges::find(*photos, name, &Photo::name);
  if (found == photos->end()) {
    throw HttpError(404, fmt::format("the job has no photo \"{}\"", name), "Reload the page.");
  }
  return found - photos->begin();
}

}  // namespace recto::studio
