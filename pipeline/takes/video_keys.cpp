#include "pipeline/takes/video_keys.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "pipeline/json/json.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto {
namespace {

void read_crop(const JobTable& crops, const std::string& name, const Camera& camera,
               VideoLayout& layout) {
  const std::vector<double> box = crops.numbers(name).value();
  const bool has_size = box.size() == 4 && box[2] >= 1 && box[3] >= 1;
  if (box.size() != 2 && !has_size) {
    throw Error(crops.location(name), fmt::format("the crop of camera \"{}\" is not a box", name),
                "Write [x, y] or [x, y, width, height], in the pixels of the calibrated image.");
  }
  layout.crop_corner_px = {box[0], box[1]};
  if (has_size) layout.crop_size_px = {box[2], box[3]};
  const bool is_whole = camera.width_px > 0 && box[0] == 0 && box[1] == 0;
  if (has_size || is_whole || !layout.needs_size()) return;
  throw Error(crops.location(name),
              fmt::format("camera \"{}\" is turned, mirrored or counts y from the bottom, so its "
                          "crop needs a size",
                          name),
              "Write [x, y, width, height], as the crop was before it was turned.");
}

std::vector<int> read_true_cameras(const JobTable& table, std::span<const std::string> names) {
  std::vector<int> cameras(names.size());
  std::iota(cameras.begin(), cameras.end(), 0);
  std::set<int> taken;
  for (const std::string& name : table.keys()) {
    const int camera = named_camera(table, name, table.text(name).value(), names);
    cameras[named_camera(table, name, name, names)] = camera;
    if (taken.insert(camera).second) continue;
    throw Error(table.location(name),
                fmt::format("`true_cameras` names \"{}\" twice", names[camera]),
                R"(Write, for example, true_cameras = { cam1 = "cam2", cam2 = "cam1" }.)");
  }
  return cameras;
}

std::vector<std::pair<std::string, std::string>> all_video_keys(const VideoSettings& settings,
                                                                std::span<const Camera> cameras) {
  const std::vector<VideoLayout>& layouts = settings.layouts;
  const bool has_one_scale = std::ranges::count(layouts, layouts[0].pixel_scale,
                                                &VideoLayout::pixel_scale) == std::ssize(layouts);
  std::vector<std::string> owners, crops, turns, scales, mirrored;
  for (int camera = 0; camera < std::ssize(cameras); ++camera) {
    const VideoLayout& layout = layouts[camera];
    const int owner = settings.true_cameras[camera];
    std::vector<double> box(layout.crop_corner_px.begin(), layout.crop_corner_px.end());
    if (layout.crop_size_px[0] > 0) {
      box.insert(box.end(), layout.crop_size_px.begin(), layout.crop_size_px.end());
    }
    const bool is_scaled = !has_one_scale && layout.pixel_scale != 1;
    owners.push_back(owner == camera ? "" : to_text(cameras[owner].name));
    crops.push_back(std::ranges::max(box) > 0 ? fmt::format("[{}]", fmt::join(box, ", ")) : "");
    turns.push_back(layout.quarter_turns > 0 ? std::to_string(90 * layout.quarter_turns) : "");
    scales.push_back(is_scaled ? fmt::format("{:.6g}", layout.pixel_scale) : "");
    if (layout.is_mirrored) mirrored.push_back(to_text(cameras[camera].name));
  }
  return {{"true_cameras", table_by_camera(owners, cameras)},
          {"crop", table_by_camera(crops, cameras)},
          {"turn", table_by_camera(turns, cameras)},
          {"mirror", fmt::format("[{}]", fmt::join(mirrored, ", "))},
          {"y_from", layouts[0].y_from_bottom ? "\"bottom\"" : "\"top\""},
          {"pixel_scale", fmt::format("{:.6g}", has_one_scale ? layouts[0].pixel_scale : 1)},
          {"pixel_scales", table_by_camera(scales, cameras)}};
}

}  // namespace

VideoSettings read_video_settings(const JobTable& take, const VideoLayout& common,
                                  std::span<const Camera> cameras) {
  // A calibration that has failed already has no cameras.
  if (cameras.empty()) return {};
  const std::vector<std::string> names = names_of(cameras);
  VideoSettings settings{read_true_cameras(take.table("true_cameras"), names),
                         std::vector(cameras.size(), common)};
  const JobTable turns = take.table("turn"), scales = take.table("pixel_scales");
  for (const std::string& name : turns.keys()) {
    const int degrees = turns.integer(name, -270, 270).value();
    if (degrees % 90 != 0) {
      throw Error(turns.location(name), fmt::format("the turn of \"{}\" is {}", name, degrees),
                  "Write 90, 180 or 270: the degrees by which the video was turned clockwise.");
    }
    settings.layouts[named_camera(turns, name, name, names)].quarter_turns = (degrees / 90 + 4) % 4;
  }
  for (const std::string& name : take.texts("mirror").value_or(std::vector<std::string>())) {
    settings.layouts[named_camera(take, "mirror", name, names)].is_mirrored = true;
  }
  for (const std::string& name : scales.keys()) {
    settings.layouts[named_camera(scales, name, name, names)].pixel_scale =
        scales.positive(name).value();
  }
  const JobTable crops = take.table("crop");
  for (const std::string& name : crops.keys()) {
    const int camera = named_camera(crops, name, name, names);
    read_crop(crops, name, cameras[camera], settings.layouts[camera]);
  }
  for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
    const VideoLayout& layout = settings.layouts[camera];
    if (!layout.needs_size() || cameras[camera].height_px > 0 || layout.crop_size_px[1] > 0)
      continue;
    if (layout.y_from_bottom) {
      throw Error(
          take.location("y_from"), "the calibration does not state the images' height",
          "Remove `y_from`: coefficients count y as the tracks do that they were made with.");
    }
    throw Error(
        take.location(layout.quarter_turns > 0 ? "turn" : "mirror"),
        fmt::format("the calibration does not state the image size of \"{}\"", names[camera]),
        fmt::format("Add crop = {{ {} = [0, 0, width, height] }}.", to_text(names[camera])));
  }
  return settings;
}

std::vector<std::string> video_keys(const VideoSettings& given, const VideoSettings& wanted,
                                    std::span<const Camera> cameras) {
  const auto before = all_video_keys(given, cameras), after = all_video_keys(wanted, cameras);
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (after[at] != before[at]) lines.push_back(after[at].first + " = " + after[at].second);
  }
  return lines;
}

std::string table_by_camera(std::span<const std::string> values, std::span<const Camera> cameras) {
  std::vector<std::string> entries;
  for (std::size_t camera = 0; camera < values.size(); ++camera) {
    if (values[camera].empty()) continue;
    entries.push_back(to_text(cameras[camera].name) + " = " + values[camera]);
  }
  return entries.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

}  // namespace recto
