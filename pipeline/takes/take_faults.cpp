#include "pipeline/takes/take_faults.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <numeric>
#include "host/base/text.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {
namespace {

struct KindWords {
  const char* key;
  const char* remedy;  // Where no key mends it.
};

constexpr KindWords kind_words[] = {
    {"order", "Rename the files."},
    {"layout",
     "State how the videos were made from the calibrated images, with `crop`, `turn`, "
     "`mirror` or `pixel_scales`: the views do not fix the figures."},
    {"moved", "Calibrate the cameras as they stood in this take."},
    {"copied_pose", "Calibrate that camera again."},
    {"lag", "Synchronise the cameras."},
    {"part_frame", "Trigger the cameras together: whole frames cannot mend it."},
    {"rate", "Resample the tracks to one rate."},
    {"lost_frames", "Number the frames by their times, so that each lost one leaves a gap."},
    {"other_motion", "Check that the files are of one recording, and name the markers alike."}};

bool has_key(const TakeFault& fault) {
  const auto is_sayable = [](const CameraReading& reading) {
    const VideoLayout& layout = reading.layout;
    const bool lacks_size = layout.crop_corner_px != std::array<double, 2>{} &&
                            layout.crop_size_px[0] == 0 && layout.needs_size();
    return !layout.in_fractions && !lacks_size;
  };
  return fault.is_determined && std::ranges::all_of(fault.readings, is_sayable);
}

const char* general_remedy(const TakeFault& fault) {
  if (fault.kind == FaultKind::layout && fault.readings[0].layout.in_fractions) {
    return "Multiply them by the image's width and height.";
  }
  return kind_words[int(fault.kind)].remedy;
}

// A flip of every camera has a key of its own.
void prefer_y_from(std::vector<VideoLayout>& layouts) {
  const auto is_flipped = [](const VideoLayout& layout) {
    return layout.is_mirrored && layout.quarter_turns == 2;
  };
  if (!std::ranges::all_of(layouts, is_flipped)) return;
  for (VideoLayout& layout : layouts) {
    layout.is_mirrored = false, layout.quarter_turns = 0;
    layout.y_from_bottom = !layout.y_from_bottom;
  }
}

// The lines of the [[take]] that mend those of the faults that keys can.
std::vector<std::string> mending_keys(const Take& take, std::span<const TakeFault> faults) {
  const VideoSettings& given = take.videos;
  VideoSettings wanted = given;
  std::vector<int> owners(take.cameras->size());
  std::iota(owners.begin(), owners.end(), 0);
  for (const TakeFault& fault : faults) {
    if (!has_key(fault)) continue;
    for (std::size_t at = 0; at < fault.readings.size(); ++at) {
      const int camera = fault.cameras[at];
      if (fault.kind == FaultKind::order) owners[camera] = fault.readings[at].camera;
      wanted.layouts[owners[camera]] = fault.readings[at].layout;
    }
    if (fault.kind != FaultKind::lag) continue;
    wanted.frame_offsets[owners[fault.cameras[0]]] =
        given.frame_offsets[fault.cameras[0]] - int(std::lround(fault.clock.lag));
  }
  for (int& camera : wanted.true_cameras) camera = owners[camera];
  prefer_y_from(wanted.layouts);
  return video_keys(given, wanted, *take.cameras);
}

FaultResult result_of(const Take& take, const TakeFault& fault) {
  FaultResult result{.kind = kind_words[int(fault.kind)].key,
                     .cause = fault.cause,
                     .miss_px = std::round(100 * fault.given_px) / 100,
                     .mended_px = std::round(100 * fault.mended_px) / 100};
  for (const int camera : fault.cameras) result.cameras.push_back((*take.cameras)[camera].name);
  return result;
}

}  // namespace

std::string fault_in_words(const TakeFault& fault) {
  if (!std::isfinite(fault.mended_px)) {
    return fmt::format("{} (views miss each other by {:.1f} px)", fault.cause, fault.given_px);
  }
  return fmt::format(
      "{} (views miss each other by {:.1f} px, and by {:.1f} px once that is undone)", fault.cause,
      fault.given_px, fault.mended_px);
}

std::string remedy_for(const Take& take, std::span<const TakeFault> faults) {
  std::vector<std::string> sentences;
  for (const TakeFault& fault : faults) {
    if (has_key(fault) || std::ranges::count(sentences, general_remedy(fault)) > 0) continue;
    sentences.emplace_back(general_remedy(fault));
  }
  if (const std::vector<std::string> keys = mending_keys(take, faults); !keys.empty()) {
    sentences.push_back(fmt::format("Set {} in its [[take]].", list_in_words(keys)));
  }
  const auto is_of_timing = [](const TakeFault& fault) {
    using enum FaultKind;
    return fault.kind == lag || fault.kind == part_frame || fault.kind == rate ||
           fault.kind == lost_frames;
  };
  if (!take.settings.syncs && std::ranges::any_of(faults, is_of_timing)) {
    sentences.emplace_back(R"(Or remove sync = "off", so that the cameras are put in step.)");
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

void report_faults(const Take& take, const Diagnosis& diagnosis, Findings& findings) {
  if (diagnosis.faults.empty()) return;
  TakeResult& result = findings.result.edit<TakeResult>();
  std::vector<std::string> causes;
  for (const TakeFault& fault : diagnosis.faults) {
    result.faults.push_back(result_of(take, fault));
    causes.push_back(causes.empty() ? fault_in_words(fault) : fault.cause);
  }
  if (const auto keys = mending_keys(take, diagnosis.faults); !keys.empty()) result.advice = keys;
  if (diagnosis.has_sound_majority) return;
  throw Error({take.sources[0].path},
              fmt::format("the take does not fit: {}", fmt::join(causes, "; ")),
              remedy_for(take, diagnosis.faults));
}

}  // namespace recto
