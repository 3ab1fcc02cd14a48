#include "studio/edits.hpp"

#include <fmt/format.h>

#include "host/base/scratch_folder.hpp"
#include "host/base/text.hpp"
#include "host/io/control/formats.hpp"
#include "studio/http.hpp"
#include "studio/table_draft.hpp"

namespace recto::studio {
namespace {

// Places in mark_columns() and group_columns().
constexpr std::size_t mark_photo = 0, mark_id = 1, mark_x = 2, mark_y = 3;
constexpr std::size_t member_group = 0, member_id = 1, member_role = 2;

TableDraft::Fixed pixels(double value) { return {value, 2}; }

std::string name_in(const Json& entry, const char* key) {
  return composed(entry.at(key).get<std::string>());
}

class EditPlanner {
 public:
  explicit EditPlanner(const Snapshot& snapshot) : snapshot_(snapshot) {}

  std::vector<FileChange> plan(const Json& edit) {
    const std::optional<std::string> job_text =
        edit.contains("job") ? std::optional(edit["job"].get<std::string>()) : std::nullopt;
    const TablePaths paths = job_text ? paths_in(*job_text) : TablePaths(snapshot_.root());
    if (edit.contains("marks")) edit_marks(edit["marks"], paths.marks);
    if (edit.contains("members")) edit_members(edit["members"], paths.groups);
    // Last, so that the job never names a table that is not there yet.
    if (job_text) changes_.push_back({snapshot_.job_file.path, snapshot_.job_file.bytes, job_text});
    std::erase_if(changes_, [](const FileChange& change) { return change.before == change.after; });
    return std::move(changes_);
  }

 private:
  // The readers take files, so a draft is tried out as one.
  std::filesystem::path trial(const std::filesystem::path& file, const std::string& text) const {
    std::filesystem::path copy = scratch_.path() / file.filename();
    write_file(copy, text);
    return copy;
  }

  TablePaths paths_in(const std::string& job_text) const {
    const JobHeader& job = snapshot_.job();
    TablePaths paths(JobTable::read(trial(job.file, job_text)));
    for (std::filesystem::path* path : {&paths.points, &paths.marks, &paths.groups}) {
      const std::string folder = scratch_.path() / "";
      if (path->native().starts_with(folder)) {
        *path = snapshot_.root().resolve(path->native().substr(folder.size()));
      }
    }
    return paths;
  }

  // The job's present table, or else one that this edit creates.
  FileState target(const FileState& present, const std::filesystem::path& path) const {
    if (!snapshot_.errors.empty()) throw std::runtime_error(snapshot_.errors[0]);
    if (path.empty()) throw Error("the job names no such table", "Add it under [control].");
    if (path.lexically_normal() != present.path.lexically_normal()) {
      if (!FileState::read(path).bytes) return {path};
      throw Error({path}, "a new table would replace this file", "Move it away first.");
    }
    if (present.is_table()) return present;
    throw Error({path}, "this file is in another program's format, which the studio does not edit",
                "Copy its content to a table first.");
  }

  template <typename Reader>
  void keep(const FileState& file, const TableDraft& draft, std::vector<WantedColumn> columns,
            Reader read) {
    const std::string text = draft.text();
    if (TableDraft(text, file.path, std::move(columns)).has_rows()) {
      static_cast<void>(read(trial(file.path, text)));
    }
    changes_.push_back({file.path, file.bytes, text});
  }

  void edit_marks(const Json& edits, const std::filesystem::path& path) {
    const FileState file = target(snapshot_.marks_file, path);
    TableDraft draft(file.bytes.value_or(""), file.path, mark_columns());
    const auto add = [&](const std::string& photo, const std::string& id, double x, double y) {
      draft.add_row({{mark_photo, photo}, {mark_id, id}, {mark_x, pixels(x)}, {mark_y, pixels(y)}});
    };
    if (!file.bytes) {
      for (const Mark& mark : snapshot_.marks.marks) add(mark.photo, mark.id, mark.x_px, mark.y_px);
    }
    for (const Json& edit : edits) {
      const std::string photo = name_in(edit, "photo"), id = name_in(edit, "id");
      const std::vector<Mark>& marks = snapshot_.marks_by_photo[snapshot_.index_of_photo(photo)];
      const auto old = std::ranges::find(marks, id, &Mark::id);
      const bool is_in_file = old != marks.end() && file.bytes;
      if (!edit.contains("x")) {
        if (is_in_file) draft.remove_row(old->line);
        continue;
      }
      const double x = edit.at("x").get<double>(), y = edit.at("y").get<double>();
      is_in_file ? draft.change_row(old->line, {{mark_x, pixels(x)}, {mark_y, pixels(y)}})
                 : add(marks.empty() ? photo : marks[0].photo, id, x, y);
    }
    keep(file, draft, mark_columns(), read_marks);
  }

  void edit_members(const Json& edits, const std::filesystem::path& path) {
    const FileState file = target(snapshot_.groups_file, path);
    TableDraft draft(file.bytes.value_or(""), file.path, group_columns());
    draft.require_column(member_role, "control");
    std::map<std::pair<std::string, std::string>, std::int64_t> lines;
    std::set<std::int64_t> checks_of_survey;
    for (const GroupMember& member : snapshot_.members) {
      lines.emplace(std::pair(member.group, member.id), member.line);
      // The new column must keep the check points that the survey had named.
      if (file.bytes && !member.states_role && member.role == PointRole::check)
        checks_of_survey.insert(member.line);
    }
    for (const Json& edit : edits) {
      const std::string group = name_in(edit, "group"), id = name_in(edit, "id");
      const auto old = lines.find({group, id});
      const bool is_in_file = old != lines.end() && file.bytes;
      if (is_in_file) checks_of_survey.erase(old->second);
      if (!edit.contains("role")) {
        if (is_in_file) draft.remove_row(old->second);
        continue;
      }
      const std::string role = name_in(edit, "role");
      is_in_file ? draft.change_row(old->second, {{member_role, role}})
                 : draft.add_row({{member_group, group}, {member_id, id}, {member_role, role}});
    }
    for (const std::int64_t line : checks_of_survey)
      draft.change_row(line, {{member_role, std::string("check")}});
    keep(file, draft, group_columns(), read_groups);
  }

  const Snapshot& snapshot_;
  ScratchFolder scratch_{std::filesystem::temp_directory_path()};
  std::vector<FileChange> changes_;
};

}  // namespace

std::vector<FileChange> changes_for(const Snapshot& snapshot, const Json& edit) {
  return EditPlanner(snapshot).plan(edit);
}

}  // namespace recto::studio
