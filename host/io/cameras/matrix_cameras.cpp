// Tables of bare numbers: 3 x 4 projection matrices, or the 11 DLT coefficients of each camera,
// which are such a matrix row by row without its last entry, 1.
#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/io/cameras/camera_builder.hpp"
#include "host/io/cameras/formats.hpp"
#include "host/io/cameras/number_rows.hpp"

namespace recto {
namespace {

constexpr const char* expected_shapes =
    "Give 11 DLT coefficients for each camera, in a column or a row, or 3 x 4 matrices one below "
    "the other. Remove any row or column that only numbers them.";

enum class Shape { unknown, camera_columns, camera_rows, stacked_matrices };

bool is_counting(const std::vector<double>& numbers) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return numbers.size() > 1 &&
         std::adjacent_find(numbers.begin(), numbers.end(), skips) == numbers.end();
}

Shape shape_of(const NumberRows& rows) {
  if (rows.empty()) return Shape::unknown;
  const std::vector<double>& last = rows.back().numbers;
  const bool ends_in_ones = std::all_of(last.begin(), last.end(), [](double x) { return x == 1; });
  // A header 0,1,2,3 over 11 rows must not pass for four matrices.
  if (rows.size() == 12 && is_counting(rows[0].numbers)) return Shape::unknown;
  if (rows.size() == 11 || (rows.size() == 12 && ends_in_ones)) return Shape::camera_columns;
  if (last.size() == 11 || last.size() == 12) return Shape::camera_rows;
  if (last.size() == 4 && rows.size() % 3 == 0) return Shape::stacked_matrices;
  return Shape::unknown;
}

Camera camera_from_entries(const std::string& name, const Location& where,
                           std::vector<double> entries) {
  entries.resize(12, 1.0);
  CameraBuilder builder(name, where);
  builder.set_projection(Eigen::Matrix<double, 4, 3>(entries.data()).transpose());
  return builder.camera();
}

std::vector<Camera> cameras_in_columns(const NumberRows& rows, const std::filesystem::path& file) {
  const std::size_t count = rows[0].numbers.size();
  const std::size_t labels = rows[0].label.empty() ? 0 : 1;
  const bool has_names = count > 1 && rows[0].above.size() == labels + count;
  std::vector<Camera> cameras;
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> entries;
    for (const NumberRow& row : rows) entries.push_back(row.numbers[i]);
    const std::string unnamed = count > 1 ? fmt::format("cam{}", i + 1) : "";
    cameras.push_back(
        camera_from_entries(has_names ? rows[0].above[labels + i] : unnamed, {file}, entries));
  }
  return cameras;
}

// Each camera takes up `height` rows.
std::vector<Camera> cameras_in_rows(const NumberRows& rows, std::size_t height,
                                    const std::filesystem::path& file) {
  std::vector<Camera> cameras;
  for (std::size_t first = 0; first < rows.size(); first += height) {
    std::vector<double> entries;
    for (std::size_t i = first; i < first + height; ++i) {
      entries.insert(entries.end(), rows[i].numbers.begin(), rows[i].numbers.end());
    }
    const std::string name = height == 1 ? rows[first].label : "";
    cameras.push_back(camera_from_entries(name, {file, rows[first].line}, entries));
  }
  return cameras;
}

// A header with a column X marks a table of points or observations, whatever its shape.
bool is_number_table(std::string_view head) {
  try {
    const NumberRows rows = read_number_rows(Table(std::string(head), {}));
    const auto is_x = [](const std::string& name) { return parse_heading(name).key == "x"; };
    return shape_of(rows) != Shape::unknown &&
           std::none_of(rows[0].above.begin(), rows[0].above.end(), is_x);
  } catch (const Error&) {
    return false;
  }
}

CameraFile read_number_table(const std::string& text, const std::filesystem::path& file) {
  const NumberRows rows = read_number_rows(Table(text, file));
  switch (shape_of(rows)) {
    case Shape::camera_columns:
      return {.cameras = cameras_in_columns(rows, file), .counts_like_tracks = true};
    case Shape::camera_rows:
      return {.cameras = cameras_in_rows(rows, 1, file), .counts_like_tracks = true};
    case Shape::stacked_matrices:
      return {.cameras = cameras_in_rows(rows, 3, file), .counts_like_tracks = true};
    case Shape::unknown:
      break;
  }
  if (folded(file.filename().string()).find("profile") != std::string::npos) {
    throw Error({file}, "this camera profile is not of pinhole lenses",
                "Give rows of 7 or 12 numbers. Argus's omnidirectional models are not read.");
  }
  throw Error({file},
              fmt::format("{} rows of {} numbers describe no cameras", rows.size(),
                          rows.empty() ? 0 : rows[0].numbers.size()),
              expected_shapes);
}

}  // namespace

const CameraFormat matrix_cameras{is_number_table, read_number_table};

}  // namespace recto
