#include "pipeline/photos/survey.hpp"

#include <fmt/core.h>

#include "host/base/length_text.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/surface/mesh.hpp"

namespace recto {
namespace {

double scale_to_job_units(const PointFile& file, const Survey& survey, Plan& plan) {
  const std::optional<double> from = metres_per_unit(file.units.value_or(""));
  const std::optional<double> to = metres_per_unit(survey.units);
  if (!from || !to || *from == *to) return 1;
  plan.notes.push_back(fmt::format("{} is in {}, and is converted to the job's {}.",
                                   survey.file.filename().string(), file.units.value_or(""),
                                   survey.units));
  return *from / *to;
}

// A slip in a group's name takes the point out of its surface, and makes a group of its own.
void warn_of_mistyped_groups(std::span<const GroupMember> members,
                             const std::filesystem::path& file, Plan& plan) {
  constexpr int least_points = 3;
  std::map<std::string, int> sizes;
  for (const GroupMember& member : members) ++sizes[member.group];
  std::unordered_set<std::string> seen;
  for (const GroupMember& member : members) {
    if (!seen.insert(member.group).second) continue;
    const int size = sizes[member.group];
    std::vector<std::string> meant;
    for (const auto& [name, other_size] : sizes) {
      const bool is_alike = size < least_points || folded(name) == folded(member.group);
      if (is_alike && other_size > size && other_size >= least_points) meant.push_back(name);
    }
    if (meant.empty()) continue;
    plan.warnings.push_back(fmt::format(
        "{}: \"{}\" is a group of its own, with only {} of the points. Did you mean \"{}\"?",
        to_string(Location{file, member.line}), member.group, size,
        nearest_name(member.group, meant).value()));
  }
}

}  // namespace

int Survey::add(const std::string& id, const Eigen::Vector3d& position) {
  ids.push_back(id);
  positions.push_back(position);
  return index_of[id] = static_cast<int>(ids.size()) - 1;
}

std::optional<int> Survey::find(const std::string& id) const {
  const auto found = index_of.find(id);
  return found == index_of.end() ? std::nullopt : std::optional(found->second);
}

void Survey::forget_points_without_position() {
  const auto lacks_it = [&](const auto& member) { return !has_position(member.first); };
  std::erase_if(roles, lacks_it);
  for (auto& [name, members] : groups) std::erase_if(members, lacks_it);
  std::erase_if(index_of, [&](const auto& entry) { return !has_position(entry.second); });
}

PointRoles Survey::all_points() const {
  PointRoles all = roles;
  for (const PointRole wanted : {PointRole::control, PointRole::check}) {
    for (const auto& [name, members] : groups) {
      for (const auto& [point, role] : members) {
        if (role == wanted) all[point] = role;
      }
    }
  }
  return all;
}

DrawingSite Survey::site() const {
  DrawingSite site{.units = units, .survey_units = file_units};
  site.bounds.add(positions);
  return site;
}

std::string Survey::left_handed_remedy() const {
  return fmt::format(
      "The axes of {} are left-handed, as in a grid whose X is the northing. Head that column N, "
      "and the other E.",
      file.filename().string());
}

std::string Survey::names(std::span<const int> points) const {
  std::vector<std::string> listed;
  for (const int point : points) listed.push_back(ids[point]);
  return list_in_words(listed);
}

std::string Survey::length(double value) const { return length_in_words(value, units); }

void find_usual_tables(ControlSettings& control) {
  const auto find = [&](std::filesystem::path& file, const std::string& key, bool is_needed) {
    const std::filesystem::path usual = control.place.start.file.parent_path() / (key + ".csv");
    if (std::error_code ignored; file.empty() && std::filesystem::exists(usual, ignored))
      file = usual;
    if (!file.empty() || !is_needed) return;
    throw Error(control.place.location(), fmt::format("the job names no table of {}", key),
                fmt::format("Photos are placed by surveyed points and their marks. Under "
                            "[control], add for example: {0} = \"{0}.csv\"",
                            key));
  };
  find(control.points, "points", control.needs_points);
  find(control.marks, "marks", control.needs_marks);
}

Survey read_survey(const ControlSettings& control, const std::string& units, Plan& plan) {
  Survey survey = read_survey_points(control, units, plan);
  if (!control.points.empty()) read_survey_groups(control, survey, plan);
  return survey;
}

Survey read_survey_points(const ControlSettings& control, const std::string& units, Plan& plan) {
  Survey survey{.file = control.points, .units = units};
  if (control.points.empty()) return survey;
  const PointFile file = read_points(control.points);
  plan.inputs.push_back(control.points);
  plan.warnings.insert(plan.warnings.end(), file.warnings.begin(), file.warnings.end());
  plan.notes.insert(plan.notes.end(), file.notes.begin(), file.notes.end());
  survey.file_units = file.units.value_or("");
  survey.map = file.map;
  survey.names_axes = file.names_axes;
  const double scale = scale_to_job_units(file, survey, plan);
  const auto of_sigmas = metres_per_unit(file.sigma_units.value_or("")),
             of_job = metres_per_unit(units);
  const double sigma_scale = of_sigmas && of_job ? *of_sigmas / *of_job : scale;
  survey.sigma_fault = file.sigma_fault;
  for (const SurveyPoint& point : file.points) {
    const int index = survey.add(point.id, scale * Eigen::Vector3d(point.position.data()));
    survey.roles[index] = point.role;
    const Eigen::Vector3d sigma(point.sigma.data());
    if (!sigma.array().isNaN().all()) survey.sigmas[index] = sigma_scale * sigma;
  }
  Bounds bounds;
  bounds.add(survey.positions);
  survey.object_size = bounds.diagonal();
  return survey;
}

void read_survey_groups(const ControlSettings& control, Survey& survey, Plan& plan) {
  if (!control.groups) return;
  plan.inputs.push_back(*control.groups);
  UnknownNames unknown;
  const std::vector<GroupMember> members = read_groups(*control.groups);
  for (const GroupMember& member : members) {
    PointRoles& group = survey.groups[member.group];
    if (const std::optional<int> point = survey.find(member.id)) {
      const bool has_own = !member.states_role && survey.roles.contains(*point);
      group[*point] = has_own ? survey.roles[*point] : member.role;
    } else {
      unknown.add(member.id, {*control.groups, member.line});
    }
  }
  unknown.warn(
      "point",
      "is not in " + (survey.file.empty() ? control.marks : survey.file).filename().string(),
      survey.ids, plan);
  warn_of_mistyped_groups(members, *control.groups, plan);
}

void UnknownNames::add(const std::string& name, const Location& where) {
  constexpr std::size_t most_listed = 10;
  if (seen_.insert(name).second && first_.size() < most_listed) first_.emplace_back(name, where);
}

void UnknownNames::warn(const std::string& kind, const std::string& problem,
                        std::span<const std::string> known, Plan& plan) const {
  for (const auto& [name, where] : first_) {
    plan.warnings.push_back(
        fmt::format("{}: {} \"{}\" {}, so its rows are not used. The nearest name is \"{}\".",
                    to_string(where), kind, name, problem, nearest_name(name, known).value_or("")));
  }
  if (seen_.size() > first_.size()) {
    plan.warnings.push_back(fmt::format("{}: the same goes for {} more {} names.",
                                        first_[0].second.file.string(),
                                        seen_.size() - first_.size(), kind));
  }
}

}  // namespace recto
