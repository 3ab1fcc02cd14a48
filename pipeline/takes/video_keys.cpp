#include "pipeline/takes/video_keys.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "pipeline/takes/take_cameras.hpp"

namespace recto {
namespace {

void set_crop(const StatedName& name, const std::vector<double>& box, const Camera& camera,
              VideoLayout& layout) {
  const bool has_size = box.size() == 4;
  layout.crop_corner_px = {box[0], box[1]};
  if (has_size) layout.crop_size_px = {box[2], box[3]};
  const bool is_whole = camera.width_px > 0 && box[0] == 0 && box[1] == 0;
  if (has_size || is_whole || !layout.needs_size()) return;
  throw Error(name.where,
              fmt::format("camera \"{}\" is turned, mirrored or counts y from the bottom, so its "
                          "crop needs a size",
                          name.text),
              "Write [x, y, width, height], as the crop was before it was turned.");
}

std::vector<int> true_cameras_of(const VideoKeys& keys, std::span<const std::string> names) {
  std::vector<int> cameras(names.size());
  std::iota(cameras.begin(), cameras.end(), 0);
  std::set<int> taken;
  for (const auto& [name, owner] : keys.true_cameras) {
    const int camera = named_camera({owner, name.where}, names);
    cameras[named_camera(name, names)] = camera;
    if (taken.insert(camera).second) continue;
    throw Error(name.where, fmt::format("`true_cameras` names \"{}\" twice", names[camera]),
                R"(Write, for example, true_cameras = { cam1 = "cam2", cam2 = "cam1" }.)");
  }
  return cameras;
}

// Such as: { "cam2" = 5 }. Cameras with an empty value are left out.
std::string table_by_camera(std::span<const std::string> values, std::span<const Camera> cameras) {
  std::vector<std::string> entries;
  for (std::size_t camera = 0; camera < values.size(); ++camera) {
    if (values[camera].empty()) continue;
    entries.push_back(fmt::format("{:?} = {}", cameras[camera].name, values[camera]));
  }
  return entries.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

std::vector<std::pair<std::string, std::string>> all_video_keys(const VideoSettings& settings,
                                                                std::span<const Camera> cameras) {
  const std::vector<VideoLayout>& layouts = settings.layouts;
  const bool has_one_scale = std::ranges::count(layouts, layouts[0].pixel_scale,
                                                &VideoLayout::pixel_scale) == std::ssize(layouts);
  std::vector<std::string> owners, crops, turns, scales, mirrored, offsets;
  for (int camera = 0; camera < std::ssize(cameras); ++camera) {
    const VideoLayout& layout = layouts[camera];
    const int owner = settings.true_cameras[camera];
    std::vector<double> box(layout.crop_corner_px.begin(), layout.crop_corner_px.end());
    if (layout.crop_size_px[0] > 0) {
      box.insert(box.end(), layout.crop_size_px.begin(), layout.crop_size_px.end());
    }
    const bool is_scaled = !has_one_scale && layout.pixel_scale != 1;
    owners.push_back(owner == camera ? "" : fmt::format("{:?}", cameras[owner].name));
    crops.push_back(std::ranges::max(box) > 0 ? fmt::format("[{}]", fmt::join(box, ", ")) : "");
    turns.push_back(layout.quarter_turns > 0 ? std::to_string(90 * layout.quarter_turns) : "");
    scales.push_back(is_scaled ? fmt::format("{:.6g}", layout.pixel_scale) : "");
    const int offset = settings.frame_offsets[camera];
    offsets.push_back(offset == 0 ? "" : std::to_string(offset));
    if (layout.is_mirrored) mirrored.push_back(fmt::format("{:?}", cameras[camera].name));
  }
  return {{"true_cameras", table_by_camera(owners, cameras)},
          {"crop", table_by_camera(crops, cameras)},
          {"turn", table_by_camera(turns, cameras)},
          {"mirror", fmt::format("[{}]", fmt::join(mirrored, ", "))},
          {"y_from", layouts[0].y_from_bottom ? "\"bottom\"" : "\"top\""},
          {"pixel_scale", fmt::format("{:.6g}", has_one_scale ? layouts[0].pixel_scale : 1)},
          {"pixel_scales", table_by_camera(scales, cameras)},
          {"frame_offsets", table_by_camera(offsets, cameras)}};
}

}  // namespace

VideoSettings videos_of(const TakeSettings& take, std::span<const Camera> cameras) {
  // A calibration that has failed already has no cameras.
  if (cameras.empty()) return {};
  const std::vector<std::string> names = names_of(cameras);
  const VideoKeys& keys = take.videos;
  const VideoLayout common{.y_from_bottom = take.recording.y_from_bottom.value_or(false),
                           .pixel_scale = keys.pixel_scale};
  VideoSettings settings{true_cameras_of(keys, names), std::vector(cameras.size(), common),
                         std::vector<int>(cameras.size())};
  const auto layout_of = [&](const StatedName& name) -> VideoLayout& {
    return settings.layouts[named_camera(name, names)];
  };
  for (const auto& [name, turns] : keys.quarter_turns) layout_of(name).quarter_turns = turns;
  for (const StatedName& name : keys.mirrored) layout_of(name).is_mirrored = true;
  for (const auto& [name, scale] : keys.pixel_scales) layout_of(name).pixel_scale = scale;
  for (const auto& [name, box] : keys.crops)
    set_crop(name, box, cameras[named_camera(name, names)], layout_of(name));
  for (const auto& [name, offset] : keys.frame_offsets)
    settings.frame_offsets[named_camera(name, names)] = offset;
  for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
    const VideoLayout& layout = settings.layouts[camera];
    if (!layout.needs_size() || cameras[camera].height_px > 0 || layout.crop_size_px[1] > 0)
      continue;
    if (layout.y_from_bottom) {
      throw Error(
          take.place.location("y_from"), "the calibration does not state the images' height",
          "Remove `y_from`: coefficients count y as the tracks do that they were made with.");
    }
    throw Error(
        take.place.location(layout.quarter_turns > 0 ? "turn" : "mirror"),
        fmt::format("the calibration does not state the image size of \"{}\"", names[camera]),
        fmt::format("Add crop = {{ {:?} = [0, 0, width, height] }}.", names[camera]));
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

}  // namespace recto
