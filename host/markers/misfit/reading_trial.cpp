#include "host/markers/misfit/reading_trial.hpp"

#include <algorithm>

#include "host/markers/misfit/reading_search.hpp"

namespace recto {
namespace {

class ReadingTrial {
 public:
  explicit ReadingTrial(ExaminedRig& rig) : rig_(rig) {}

  std::vector<TakeFault> run() {
    CameraPairs cameras;
    for (const ExaminedPair& pair : rig_.pairs) cameras.emplace_back(pair.first, pair.second);
    std::vector<CameraReading> readings =
        find_readings(rig_.footage, rig_.rig, cameras, reading_suspects());
    std::vector<ExaminedPair> after;
    for (bool is_settled = false; !is_settled;) {
      after = read_as(readings);
      is_settled = true;
      for (int camera = 0; camera < rig_.camera_count(); ++camera) {
        if (readings[camera] == rig_.given_reading(camera)) continue;
        int mended = 0, others = 0;
        for (std::size_t at = 0; at < rig_.pairs.size(); ++at) {
          if (rig_.pairs[at].holds(camera))
            ++(is_mended(rig_.pairs[at], after[at]) ? mended : others);
        }
        const auto takes_its_place = [&](int other) {
          return other != camera && readings[other].camera == readings[camera].camera;
        };
        if ((is_resized(camera) ? mended > others : 2 * mended >= std::max(others, 1)) &&
            std::ranges::none_of(rig_.active, takes_its_place)) {
          continue;
        }
        readings[camera] = rig_.given_reading(camera);
        is_settled = false;
      }
    }
    for (const int camera : rig_.active) note_reading(camera, after);
    rig_.pairs = std::move(after);
    return faults_;
  }

 private:
  std::vector<int> reading_suspects() const {
    std::vector<int> suspects;
    for (int camera = 0; camera < rig_.camera_count(); ++camera) {
      int balance = 0;
      for (const ExaminedPair& pair : rig_.pairs) {
        if (pair.holds(camera)) balance += pair.is_far_off() ? 1 : -1;
      }
      if (rig_.camera_count() <= most_cameras_in_all_pairs || balance > 0)
        suspects.push_back(camera);
    }
    return suspects;
  }

  // The pairs as they are with these readings.
  std::vector<ExaminedPair> read_as(std::span<const CameraReading> readings) {
    std::vector<ExaminedPair> pairs = rig_.pairs;
    for (int camera = 0; camera < rig_.camera_count(); ++camera) {
      if (readings[camera] == rig_.views[camera].reading()) continue;
      rig_.views[camera] = CameraViews(rig_.footage, rig_.rig, camera, readings[camera]);
    }
    for (ExaminedPair& pair : pairs) {
      if (readings[pair.first] == rig_.given_reading(pair.first) &&
          readings[pair.second] == rig_.given_reading(pair.second)) {
        continue;
      }
      pair.evidence = measure_pair(rig_.views_of(pair));
    }
    return pairs;
  }

  static double held_out_px(const ExaminedPair& pair) {
    return typical_px(pair.evidence.given, Half::held_out);
  }

  // Better by far, better than a mere shift makes it, and about as well as any calibration could.
  bool is_mended(const ExaminedPair& before, const ExaminedPair& after) const {
    if (!before.is_far_off() || after.evidence.is_implausible) return false;
    const FreeGeometry& geometry = before.evidence.geometry;
    const double after_px = held_out_px(after), gain = held_out_px(before) / after_px;
    const auto is_in_fractions = [&](int camera) {
      return rig_.views[camera].reading().layout.in_fractions;
    };
    // Dots within one pixel fit any shift.
    if (is_in_fractions(after.first) || is_in_fractions(after.second)) return gain > 8;
    if (after_px > 1.1 * geometry.steady_px) return false;
    // Dots that are drawn towards the epipole fit any line, so a new scale has more to prove.
    const bool has_new_scale = is_resized(after.first) || is_resized(after.second);
    if (!rig_.footage.is_labelled) {
      return gain > 2 &&
             (!has_new_scale || after.evidence.is_calm || after_px < after.evidence.chance_px / 8);
    }
    // The pair may have a second fault, such as a lag.
    if (geometry.gain < 2) return gain > 8 && !has_new_scale;
    const double least_px = geometry.least_px();
    return gain > 2 &&
           after_px < (has_new_scale ? 2 * least_px + 0.2 : 2.5 * least_px + harmless_residual_px);
  }

  bool is_resized(int camera) const {
    return rig_.views[camera].reading().layout.pixel_scale !=
           rig_.footage.layouts[camera].pixel_scale;
  }

  // Cameras with the same mistake share a fault.
  void note_reading(int camera, std::span<const ExaminedPair> after) {
    const CameraReading& reading = rig_.views[camera].reading();
    if (reading == rig_.given_reading(camera)) return;
    const FaultKind kind = reading.camera == camera ? FaultKind::layout : FaultKind::order;
    auto fault = std::ranges::find_if(faults_, [&](const TakeFault& other) {
      return other.kind == kind &&
             (kind == FaultKind::order || other.readings[0].layout == reading.layout);
    });
    if (fault == faults_.end()) {
      LogResiduals given, mended;
      for (std::size_t at = 0; at < rig_.pairs.size(); ++at) {
        if (!rig_.pairs[at].holds(camera) || !is_mended(rig_.pairs[at], after[at])) continue;
        given.push_back(std::log(held_out_px(rig_.pairs[at])));
        mended.push_back(std::log(held_out_px(after[at])));
      }
      fault = faults_.insert(fault, {.kind = kind,
                                     .given_px = typical_px(given),
                                     .mended_px = typical_px(mended),
                                     .is_determined = true});
    }
    fault->cameras.push_back(camera);
    fault->readings.push_back(reading);
  }

  ExaminedRig& rig_;
  std::vector<TakeFault> faults_;
};

}  // namespace

std::vector<TakeFault> try_other_readings(ExaminedRig& rig) {
  if (std::ranges::none_of(rig.pairs, &ExaminedPair::is_far_off)) return {};
  return ReadingTrial(rig).run();
}

}  // namespace recto
