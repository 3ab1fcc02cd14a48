// Surveyed points, their marks in photos, and the groups that they form.
// Ids and names are text in Unicode NFC: "007" is not "7".
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/error.hpp"

namespace recto {

enum class PointRole { control, check };

// Where (0, 0) lies in the first pixel.
enum class PixelOrigin { centre, corner };

// Whether marks were made before or after the EXIF rotation.
enum class PixelGrid { stored, upright };

struct SurveyPoint {
  std::string id;
  std::array<double, 3> position{};
  std::int64_t line = 0;
  PointRole role = PointRole::control;  // As the file itself says. A group's role overrides it.
  std::array<double, 3> sigma{NAN, NAN, NAN};  // East, north and up, where the file states them.
};

struct Mark {
  std::string photo;  // As written, with forward slashes. Metashape leaves out the extension.
  std::string id;
  double x_px = 0, y_px = 0;
  std::int64_t line = 0;
};

struct GroupMember {
  std::string group, id;
  PointRole role = PointRole::control;
  std::int64_t line = 0;
  bool states_role = true;  // Otherwise the point keeps the role that its own file gives it.
};

struct PointFile {
  std::vector<SurveyPoint> points;  // Each id once.
  std::vector<std::string> warnings;
  std::optional<std::string> units;  // Where the file states them: "mm".
  std::string map;                   // Their projected coordinate system, if the file names one.
  bool names_axes = false;           // The file says which coordinate is the easting.
  std::vector<std::string> notes;
  std::optional<std::string> sigma_units;  // Where they are not those of the coordinates.
  std::optional<Error> sigma_fault;        // It matters only to a job that uses the sigmas.
};

struct MarkFile {
  std::vector<Mark> marks;  // Each pair of photo and id once.
  // Set where the file's format fixes the convention; otherwise the job states it.
  std::optional<PixelOrigin> origin;
  std::optional<PixelGrid> grid;
  std::vector<std::string> warnings;
};

// The format is recognised from the content. Some hold both points and marks.
[[nodiscard]] PointFile read_points(const std::filesystem::path& file);
[[nodiscard]] MarkFile read_marks(const std::filesystem::path& file);
[[nodiscard]] std::vector<GroupMember> read_groups(const std::filesystem::path& file);

struct ControlContent {
  bool points = false, marks = false, groups = false;
};

// What a file seems to hold, judged by its first lines. Nothing for a file that cannot be read.
[[nodiscard]] ControlContent guess_control_content(const std::filesystem::path& file);

}  // namespace recto
