#include "pipeline/job/cameras_settings.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

std::optional<std::array<int, 2>> read_size_of_images(const JobTable& table) {
  const std::optional<std::vector<double>> size = table.numbers("image_size");
  if (!size) return std::nullopt;
  const auto is_fit = [](double n) { return n >= 16 && n <= 1e6 && n == std::floor(n); };
  if (size->size() == 2 && std::ranges::all_of(*size, is_fit)) {
    return std::array{int(size->front()), int(size->back())};
  }
  throw Error(table.location("image_size"),
              "`image_size` must be two whole numbers from 16 to 1000000",
              "Write [width, height].");
}

}  // namespace

CamerasSettings read_cameras_table(const JobTable& table) {
  table.allow_only({"file", "units", "names", "exclude", "first_pixel", "intrinsics", "image_size",
                    "y_from", "undistorted"});
  const std::optional<std::string> units = read_units(table, "units");
  table.require("file", "\"calibration.toml\"");
  return {.place = table.place(),
          .files = read_stated_names(table, "file"),
          .names = read_stated_names(table, "names"),
          .excluded = read_stated_names(table, "exclude"),
          .units = units,
          .intrinsics = read_stated_names(table, "intrinsics"),
          .image_size = read_size_of_images(table),
          .y_from_bottom = table.choice<bool>("y_from", {{"top", false}, {"bottom", true}}),
          .tracks_are_undistorted = table.flag("undistorted").value_or(false)};
}

}  // namespace recto
