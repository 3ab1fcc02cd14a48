// The camera profile of easyWand, DLTdv and Argus, with a row for each camera:
//
//   number  focal  width  height  cx  cy  [aspect  [k1  k2  p1  p2  k3]]
//
// Argus also writes the adjusted lenses without their images' size:
//
//   1  focal  cx  cy  aspect  k1  k2  p1  p2  k3                       (one camera's)
//   focal  cx  cy  aspect  skew  k1  k2  p1  p2  k3  quaternion  shift  (its "sba-profile")
//
// The latter's poses are those before the axes and the scale were set, and are not read.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/io/cameras/camera_builder.hpp"
#include "host/io/cameras/formats.hpp"
#include "host/io/cameras/number_rows.hpp"

namespace recto {
namespace {

struct ProfileRow {
  double number = 1, focal_px = 0, width_px = 0, height_px = 0, cx = 0, cy = 0, aspect = 1;
  std::vector<double> distortion;
  std::int64_t line = 0;
};

bool is_an_aspect(double value) { return value > 0.5 && value < 1.5; }

// Nothing for numbers that no lens has, such as a row of DLT coefficients.
std::optional<ProfileRow> profile_row(const NumberRow& row) {
  std::vector<double> n = row.numbers;
  if (!row.label.empty() && n.size() < 12) n.insert(n.begin(), 1);
  ProfileRow lens;
  if (n.size() == 17) {
    lens = {1, n[0], 0, 0, n[1], n[2], n[3], {n.begin() + 5, n.begin() + 10}};
    if (!is_an_aspect(lens.aspect)) return std::nullopt;
  } else if (n.size() == 10 && is_an_aspect(n[4])) {
    lens = {n[0], n[1], 0, 0, n[2], n[3], n[4], {n.begin() + 5, n.end()}};
  } else if (n.size() >= 6 && n.size() <= 12) {
    n.resize(12);
    // Up to version 5, easyWand marks a camera here as primary (1) or secondary.
    if (n[6] < 0 || n[6] > 2) return std::nullopt;
    lens = {n[0],
            n[1],
            n[2],
            n[3],
            n[4],
            n[5],
            is_an_aspect(n[6]) ? n[6] : 1,
            {n.begin() + 7, n.end()}};
    if (lens.cx >= lens.width_px || lens.cy >= lens.height_px) return std::nullopt;
  }
  constexpr double least_px = 16;
  const bool is_numbered = lens.number >= 0 && lens.number < 1000 && std::fmod(lens.number, 1) == 0;
  if (!is_numbered || std::min({lens.focal_px, lens.cx, lens.cy}) < least_px) return std::nullopt;
  lens.line = row.line;
  return lens;
}

// easyWand 6 and Argus export twice the principal point as the size, also once it has moved.
bool has_true_size(const ProfileRow& lens) {
  const bool is_doubled =
      std::abs(lens.width_px - 2 * lens.cx) < 0.11 && std::abs(lens.height_px - 2 * lens.cy) < 0.11;
  return !is_doubled || (std::fmod(lens.width_px, 2) == 0 && std::fmod(lens.height_px, 2) == 0);
}

// Most rows must be lenses, so that a mistyped one is refused and not read as a matrix.
bool is_profile(std::string_view head) {
  try {
    const NumberRows rows = read_number_rows(Table(std::string(head), {}));
    const auto is_lens = [](const NumberRow& row) { return profile_row(row).has_value(); };
    return !rows.empty() && 2 * std::ranges::count_if(rows, is_lens) >= std::ssize(rows);
  } catch (const Error&) {
    return false;
  }
}

CameraFile read_profile(const std::string& text, const std::filesystem::path& file) {
  const NumberRows rows = read_number_rows(Table(text, file));
  std::vector<ProfileRow> lenses;
  std::set<double> numbers;
  for (const NumberRow& row : rows) {
    const std::optional<ProfileRow> lens = profile_row(row);
    if (!lens) {
      throw Error(
          {file, row.line}, "this row of the camera profile describes no lens",
          "Write the camera's number, its focal length, width, height, cx and cy in pixels, "
          "1, and k1, k2, p1, p2 and k3.");
    }
    lenses.push_back(*lens);
    numbers.insert(lens->number);
  }
  // easyWand goes by the numbers. Argus goes by the order, so its users leave copied rows at 1.
  const bool is_numbered = numbers.size() == lenses.size();
  if (is_numbered) std::ranges::sort(lenses, {}, &ProfileRow::number);
  CameraFile found{.counts_like_tracks = true};
  for (std::size_t i = 0; i < lenses.size(); ++i) {
    const ProfileRow& lens = lenses[i];
    std::string name = rows[i].label;
    if (name.empty() && lenses.size() > 1) {
      name = fmt::format("cam{}", is_numbered ? std::size_t(lens.number) : i + 1);
    }
    CameraBuilder builder(name, {file, lens.line});
    if (has_true_size(lens)) builder.set_size(lens.width_px, lens.height_px);
    builder.set_lens(
        {.fx = lens.focal_px, .fy = lens.focal_px * lens.aspect, .cx = lens.cx, .cy = lens.cy},
        lens.distortion, false);
    builder.add_to(found);
  }
  return found;
}

}  // namespace

const CameraFormat profile_cameras{is_profile, read_profile};

}  // namespace recto
