#include "host/io/cameras/camera_writer.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <array>
#include <nlohmann/json.hpp>
#include <vector>

#include "host/base/error.hpp"

namespace recto {
namespace {

// Python's toml package refuses an array that mixes integers and floats.
std::string float_list(const std::vector<double>& numbers) {
  std::string text;
  for (const double number : numbers) {
    std::string digits = fmt::format("{}", number);
    if (digits.find_first_of(".en") == digits.npos) digits += ".0";
    text += fmt::format("{}{}", text.empty() ? "" : ", ", digits);
  }
  return fmt::format("[{}]", text);
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    const bool is_special = letter < ' ' || letter == '"' || letter == '\\' || letter == 127;
    quoted += is_special ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

std::vector<double> distortion_of(const Lens<double>& lens) {
  if (lens.fisheye) return {lens.k1, lens.k2, lens.k3, lens.k4};
  if (!lens.is_rational()) return {lens.k1, lens.k2, lens.p1, lens.p2, lens.k3};
  return {lens.k1, lens.k2, lens.p1, lens.p2, lens.k3, lens.k4, lens.k5, lens.k6};
}

std::string toml_fields(const Camera& camera) {
  if (!camera.has_lens) {
    throw Error(fmt::format("camera \"{}\" is a bare projection matrix", camera.name),
                "Write it as DLT coefficients.");
  }
  const Lens<double>& lens = camera.lens;
  std::string text =
      fmt::format("name = {}\nsize = [{}, {}]\nmatrix = [{}, {}, {}]\ndistortions = {}\n",
                  toml_string(camera.name), camera.width_px, camera.height_px,
                  float_list({lens.fx, lens.skew, lens.cx}), float_list({0, lens.fy, lens.cy}),
                  float_list({0, 0, 1}), float_list(distortion_of(lens)));
  if (camera.has_pose) {
    const Eigen::AngleAxisd rotation(Eigen::Matrix3d(camera.camera_from_world.leftCols<3>()));
    const Eigen::Vector3d turn = rotation.angle() * rotation.axis();
    const Eigen::Vector3d shift = camera.camera_from_world.col(3);
    text += fmt::format("rotation = {}\ntranslation = {}\n", float_list({turn.begin(), turn.end()}),
                        float_list({shift.begin(), shift.end()}));
  }
  return text + fmt::format("fisheye = {}\n", lens.fisheye);
}

}  // namespace

std::string cameras_as_toml(std::span<const Camera> cameras, std::string_view units) {
  // Anipose sorts the tables by name, so cam_02 must come before cam_10.
  const std::size_t digits = std::to_string(cameras.size()).size();
  std::string text;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    text += fmt::format("[cam_{:0{}}]\n{}\n", i, digits, toml_fields(cameras[i]));
  }
  text += fmt::format("[metadata]\nformat = {}\nadjusted = false\n", camera_toml_format);
  if (!units.empty()) text += fmt::format("units = {}\n", toml_string(units));
  return text;
}

std::string cameras_as_json(std::span<const Camera> cameras, std::string_view units) {
  std::string text;
  for (const Camera& camera : cameras) {
    const Lens<double>& lens = camera.lens;
    const Pose& pose = camera.camera_from_world;
    const auto row = [&](int i) { return float_list({pose(i, 0), pose(i, 1), pose(i, 2)}); };
    text += fmt::format(
        R"({}  {}: {{"width": {}, "height": {}, "fx": {}, "fy": {}, "cx": {}, "cy": {}, )"
        R"("k1": {}, "k2": {}, "p1": {}, "p2": {}, "k3": {}, )",
        text.empty() ? "" : ",\n",
        nlohmann::json(camera.name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
        camera.width_px, camera.height_px, lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2,
        lens.p1, lens.p2, lens.k3);
    for (const auto& [key, value] :
         {std::pair("k4", lens.k4), {"k5", lens.k5}, {"k6", lens.k6}, {"skew", lens.skew}}) {
      if (value != 0) text += fmt::format(R"("{}": {}, )", key, value);
    }
    text += fmt::format(R"({}"R": [{}, {}, {}], "t": {}, "units": "{}"}})",
                        lens.fisheye ? R"("fisheye": true, )" : "", row(0), row(1), row(2),
                        float_list({pose(0, 3), pose(1, 3), pose(2, 3)}), units);
  }
  return "{\n" + text + "\n}\n";
}

std::string cameras_as_dlt(std::span<const Camera> cameras, int first_pixel) {
  std::array<std::string, 11> rows;
  for (const Camera& camera : cameras) {
    const Lens<double>& lens = camera.lens;
    const Eigen::Matrix3d pinhole{{lens.fx, lens.skew, lens.cx + first_pixel},
                                  {0, lens.fy, lens.cy + first_pixel},
                                  {0, 0, 1}};
    const Eigen::Matrix<double, 3, 4> projection = pinhole * camera.camera_from_world;
    // DLT coefficients are divided by the depth of the world's origin.
    if (!camera.has_pose || !(projection / projection(2, 3)).allFinite()) {
      throw Error(fmt::format("camera \"{}\" has no DLT coefficients", camera.name),
                  "Give it a pose, and put the world's origin in front of it.");
    }
    for (int i = 0; i < 11; ++i) {
      rows[i] += fmt::format("{}{}", rows[i].empty() ? "" : ",",
                             projection(i / 4, i % 4) / projection(2, 3));
    }
  }
  std::string text;
  for (const std::string& row : rows) text += row + '\n';
  return text;
}

}  // namespace recto
