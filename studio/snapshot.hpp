// A job's files at one moment. Unlike a run, it makes do with whatever there is so far.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipeline/job/job.hpp"
#include "pipeline/job/job_table.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/photos/survey.hpp"

namespace recto::studio {

struct FileState {
  std::filesystem::path path;        // Empty for a table that the job does without.
  std::optional<std::string> bytes;  // Nothing while there is no such file.

  [[nodiscard]] static FileState read(const std::filesystem::path& path);

  // Whether it is a table with a header, or yet to be written, and not another program's format.
  [[nodiscard]] bool is_table() const;
};

struct TablePaths {
  std::filesystem::path points, marks, groups;

  explicit TablePaths(const JobTable& root);
};

class Snapshot {
 public:
  // The photos are searched for again unless `earlier` has the same job text.
  Snapshot(const std::filesystem::path& file, const Snapshot* earlier);

  // By sizes and times, which is cheap enough for every request.
  [[nodiscard]] bool seems_current() const { return stamp_ == stamp_now(); }

  // All that the studio edits or watches, whether they exist or not.
  [[nodiscard]] std::set<std::filesystem::path> files() const;

  bool has_job() const { return job_.has_value(); }

  // These throw if the job file cannot be read, or has no such photo.
  [[nodiscard]] const JobHeader& job() const;
  [[nodiscard]] const JobTable& root() const;  // Its other tables may be unfinished.
  [[nodiscard]] std::size_t index_of_photo(const std::string& name) const;

  FileState job_file, points_file, marks_file, groups_file;
  std::string revision;  // A hash of those four, of the mapping and of the takes' edits.
  std::vector<std::string> errors;

  Survey survey;  // Without its groups.
  std::vector<GroupMember> members;
  MarkFile marks;
  std::shared_ptr<const std::vector<Photo>> photos = std::make_shared<std::vector<Photo>>();
  std::vector<std::vector<Mark>> marks_by_photo;

 private:
  void read_tables();
  void find_the_photos(const Snapshot* earlier);
  std::set<std::filesystem::path> drawn_files() const;
  std::uint64_t stamp_now() const;

  std::optional<JobHeader> job_;
  JobTable root_;
  std::uint64_t stamp_ = 0;
};

}  // namespace recto::studio
