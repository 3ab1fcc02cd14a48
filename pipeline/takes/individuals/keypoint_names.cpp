#include "pipeline/takes/individuals/keypoint_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "host/base/text.hpp"
#include "host/geometry/statistics.hpp"
#include "host/io/motion/skeletons.hpp"

namespace recto {
namespace {

std::optional<std::size_t> number_of_part(const MarkerName& name) {
  std::size_t number = 0;
  std::from_chars(name.part.data(), name.part.data() + name.part.size(), number);
  return std::to_string(number) == name.part ? std::optional(number) : std::nullopt;
}

// Files that name their keypoints need no skeleton, but must not contradict it.
void require_names_of(const Take& take, std::span<const MarkerName> markers) {
  const std::string& wanted = take.settings.individuals.skeleton.value();
  for (const Skeleton& skeleton : known_skeletons()) {
    const auto is_known = [&](const MarkerName& name) {
      return std::ranges::count(skeleton.keypoints, folded(name.part), folded) > 0;
    };
    if (skeleton.name == wanted && std::ranges::all_of(markers, is_known)) return;
  }
  throw Error(take.settings.place.location("skeleton"),
              fmt::format("the take's markers are neither numbered nor named as in {}", wanted),
              "Remove `skeleton`. It names keypoints that the files number from 0.");
}

std::span<const std::string> skeleton_for(const Take& take, std::span<const MarkerName> markers) {
  if (!std::ranges::all_of(markers,
                           [](const auto& name) { return number_of_part(name).has_value(); })) {
    require_names_of(take, markers);
    return {};
  }
  std::size_t last = 0;
  for (const MarkerName& name : markers) last = std::max(last, number_of_part(name).value());
  const std::string& wanted = take.settings.individuals.skeleton.value();
  const auto& all = known_skeletons();
  // A table may leave out the last keypoints, and OpenPose never does.
  const bool may_be_short =
      take.sources[0].files.empty() && std::ranges::count(all, wanted, &Skeleton::name) == 1;
  std::vector<std::string> counts, fitting;
  for (const auto& [name, keypoints] : all) {
    const bool fits = last == keypoints.size() - 1;
    if (name == wanted && (fits || (may_be_short && last < keypoints.size()))) return keypoints;
    if (name == wanted) counts.push_back(std::to_string(keypoints.size()));
    if (fits) fitting.push_back('"' + name + '"');
  }
  throw Error(take.settings.place.location("skeleton"),
              fmt::format("{} has {} keypoints, and the take's are numbered 0 to {}", wanted,
                          list_in_words(counts, "or"), last),
              fitting.empty() ? "Name them with `marker_names` instead."
                              : fmt::format("Name the model that found them: {} has so many.",
                                            list_in_words(fitting, "or")));
}

std::string from_list(MarkerName name, std::span<const std::string> job_names) {
  if (job_names.empty()) return name.text();
  if (name.part.empty()) {
    throw Error("the take has no `marker` column for `marker_names` to name",
                "Remove `marker_names`. A [[body]] gives names to unlabelled markers.");
  }
  const std::size_t index = number_of_part(name).value_or(job_names.size());
  if (index >= job_names.size()) {
    throw Error(fmt::format("`marker_names` has no name for marker \"{}\"", name.part),
                "It names markers that are numbered from 0: list a name for each, or remove it.");
  }
  name.part = job_names[index];
  return name.text();
}

// By frame, camera, owner and keypoint.
using KeypointPixels =
    std::map<std::tuple<std::int64_t, int, std::string, std::size_t>, Eigen::Vector2d>;

KeypointPixels some_whole_frames(const Take& take, const Recording& recording,
                                 std::span<const MarkerName> markers) {
  constexpr std::size_t most_frames = 16;
  std::vector<std::int64_t> frames;
  for (const Observation& seen : recording.sample.observations()) frames.push_back(seen.frame);
  std::ranges::sort(frames);
  KeypointPixels pixels;
  for (std::size_t at = 0; at < frames.size(); at += frames.size() / most_frames + 1) {
    for (const Observation& seen :
         recording.ranked(recording.store.load({frames[at], frames[at]}))) {
      const MarkerName& name = markers[seen.marker];
      const std::optional<std::size_t> keypoint = number_of_part(name);
      if (!keypoint || seen.confidence < take.settings.min_confidence) continue;
      pixels[{seen.frame, seen.camera, name.owner, *keypoint}] = {seen.x_px, seen.y_px};
    }
  }
  return pixels;
}

// The median distance of its eyes and ears from its nose, which is keypoint 0. NaN if few are seen.
double face_size_px(const Skeleton& skeleton, const KeypointPixels& pixels) {
  constexpr std::size_t fewest = 20;
  std::vector<double> distances_px;
  for (const auto& [key, pixel] : pixels) {
    const auto& [frame, camera, owner, keypoint] = key;
    const std::string& name = skeleton.keypoints.at(keypoint);
    const auto nose = pixels.find({frame, camera, owner, 0});
    if (nose == pixels.end() || !(name.ends_with("Eye") || name.ends_with("Ear"))) continue;
    distances_px.push_back((pixel - nose->second).norm());
  }
  return distances_px.size() < fewest ? NAN : quantile_of(distances_px, 0.5);
}

}  // namespace

std::optional<std::string> doubt_skeleton(const Take& take, const Recording& recording,
                                          std::span<const MarkerName> markers) {
  constexpr double least_ratio = 3;
  const std::optional<std::string>& stated = take.settings.individuals.skeleton;
  if (stated != "BODY_25" && stated != "BODY_25B") return std::nullopt;
  const std::string other = stated == "BODY_25" ? "BODY_25B" : "BODY_25";
  const KeypointPixels pixels = some_whole_frames(take, recording, markers);
  const auto size_px = [&](const std::string& name) {
    return face_size_px(*std::ranges::find(known_skeletons(), name, &Skeleton::name), pixels);
  };
  if (!(size_px(*stated) > least_ratio * size_px(other))) return std::nullopt;
  return fmt::format(
      "as {}, the eyes and ears lie far from the nose, so the keypoints are probably "
      "misnamed. They fit skeleton = \"{}\".",
      *stated, other);
}

std::vector<std::string> as_the_job_calls(const Take& take, std::span<const MarkerName> markers) {
  const std::span<const std::string> job_names =
      take.settings.individuals.skeleton ? skeleton_for(take, markers) : take.settings.marker_names;
  std::vector<std::string> names;
  for (const MarkerName& name : markers) names.push_back(from_list(name, job_names));
  return names;
}

}  // namespace recto
