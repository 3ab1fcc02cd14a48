// The job's surveyed points and their groups.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "host/io/mesh/drawing_units.hpp"
#include "pipeline/job/photo_settings.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// By the point's index, which is its place in the file.
using PointRoles = std::map<int, PointRole>;

// A point that a block has found by itself.
struct TiePoint {
  Eigen::Vector3d position;
  Eigen::Vector3d to_eyes;  // The mean direction to its photos, of length 1.
};

struct Survey {
  std::filesystem::path file;
  std::string units;
  std::vector<std::string> ids;
  std::vector<Eigen::Vector3d> positions;
  PointRoles roles;  // As the points file itself gives them.
  std::unordered_map<std::string, int> index_of;
  std::map<std::string, PointRoles> groups;
  double object_size = 0;  // The diagonal of the box around all the points.
  std::string file_units;  // Those that the points were in, if their file says.
  std::string map;         // As in PointFile.
  bool names_axes = false;
  std::map<int, Eigen::Vector3d> sigmas;  // Those that the file states; the rest are not a number.
  std::optional<Error> sigma_fault;
  std::vector<TiePoint> ties;  // Only where a relief wants them.

  // Returns its index. It has no role yet.
  int add(const std::string& id, const Eigen::Vector3d& position);
  [[nodiscard]] std::optional<int> find(const std::string& id) const;

  // A block's manual tie has none, until the block gives it one.
  bool has_position(int point) const { return !std::isnan(positions[point].x()); }
  // They keep their indices, but are in no group and are not found.
  void forget_points_without_position();

  // Every point. One that checks any group is a check point here too.
  [[nodiscard]] PointRoles all_points() const;

  // What a drawing of the same object is held against.
  [[nodiscard]] DrawingSite site() const;

  // For photos that all show the points mirrored, unless `names_axes` rules that cause out.
  [[nodiscard]] std::string left_handed_remedy() const;

  // "P1, P2 and P7", and "0.0031 m", for messages.
  [[nodiscard]] std::string names(std::span<const int> points) const;
  [[nodiscard]] std::string length(double value) const;
};

// Takes points.csv and marks.csv beside the job, where it names no others. Throws if one that is
// needed is not there.
void find_usual_tables(ControlSettings& control);

// Adds its files and warnings to the plan.
[[nodiscard]] Survey read_survey(const ControlSettings& control, const std::string& units,
                                 Plan& plan);

// The same in two steps, between which a block adds its manual ties.
[[nodiscard]] Survey read_survey_points(const ControlSettings& control, const std::string& units,
                                        Plan& plan);
void read_survey_groups(const ControlSettings& control, Survey& survey, Plan& plan);

// The names in one of the user's tables that match nothing, each with its first line.
class UnknownNames {
 public:
  void add(const std::string& name, const Location& where);

  // One warning for each of the first few, with the nearest of `known`, and one for the rest.
  void warn(const std::string& kind, const std::string& problem, std::span<const std::string> known,
            Plan& plan) const;

  bool empty() const { return seen_.empty(); }

 private:
  std::vector<std::pair<std::string, Location>> first_;
  std::unordered_set<std::string> seen_;
};

}  // namespace recto
