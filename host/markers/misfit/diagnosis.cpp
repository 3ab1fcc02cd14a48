#include "host/markers/misfit/diagnosis.hpp"

#include <algorithm>
#include <set>

#include "host/markers/misfit/camera_change.hpp"
#include "host/markers/misfit/examined_rig.hpp"
#include "host/markers/misfit/fault_words.hpp"
#include "host/markers/misfit/reading_trial.hpp"

namespace recto {
namespace {

class Examination {
 public:
  explicit Examination(const Footage& footage) : rig_(footage) {}

  Diagnosis run() {
    found_.faults = try_other_readings(rig_);
    judge_pairs();
    Blame blame = blame_cameras(links(&Examination::is_broken));
    name_faults(blame);
    doubt_the_rest(blame);
    std::set<int> spoiled;
    for (const TakeFault& fault : found_.faults) {
      spoiled.insert(fault.cameras.begin(), fault.cameras.end());
    }
    found_.spoiled_cameras = {spoiled.begin(), spoiled.end()};
    found_.has_sound_majority =
        spoiled.empty() || (blame.is_certain && 2 * spoiled.size() < rig_.active.size());
    std::erase_if(rig_.pairs, [&](const ExaminedPair& pair) {
      return spoiled.contains(pair.first) || spoiled.contains(pair.second);
    });
    if (found_.has_sound_majority) note_weaknesses();
    for (TakeFault& fault : found_.faults) {
      fault.cause = cause_of(fault, rig_.footage, rig_.active.size(), found_.has_sound_majority);
    }
    return found_;
  }

 private:
  void judge_pairs() {
    for (ExaminedPair& pair : rig_.pairs) {
      pair.verdict = judge_pair(rig_.views_of(pair), pair.evidence);
      if (pair.verdict.is_grave) worst_px_ = std::max(worst_px_, pair.verdict.given_px);
      for (int camera = 0; camera < rig_.camera_count(); ++camera) {
        if (camera != pair.second) rig_.views[camera].forget_frames();
      }
    }
  }

  // A shift along the epipolar lines hardly shows, so beside a grave fault a slight one counts too.
  // So do unlabelled dots that fit those of no other camera.
  bool is_broken(const ExaminedPair& pair) const {
    if (pair.verdict.is_grave || worst_px_ == 0) return pair.verdict.is_grave;
    if (is_weak(pair)) return pair.verdict.given_px > worst_px_ / 4;
    const auto is_alone = [&](int camera) {
      return std::ranges::none_of(rig_.pairs, [&](const ExaminedPair& other) {
        return other.holds(camera) && !other.evidence.is_implausible && !is_weak(other);
      });
    };
    return pair.evidence.is_implausible && (is_alone(pair.first) || is_alone(pair.second));
  }
  bool is_weak(const ExaminedPair& pair) const { return pair.verdict.fault != PairFault::none; }

  std::vector<CameraLink> links(bool (Examination::*test)(const ExaminedPair&) const) const {
    std::vector<CameraLink> found;
    for (const ExaminedPair& pair : rig_.pairs) {
      const bool fails = (this->*test)(pair);
      found.push_back({pair.first, pair.second, fails,
                       std::fmax(pair.verdict.given_px, pair.evidence.given_px)});
    }
    return found;
  }

  // Of its pairs with sound cameras, the one whose cause explains most.
  const ExaminedPair& clearest_pair(int camera, const Blame& blame) const {
    return *std::ranges::max_element(rig_.pairs, {}, [&](const ExaminedPair& pair) {
      if (!pair.holds(camera) || !blame.is_sound(pair.other_than(camera))) return -2.0;
      if (!is_weak(pair)) return -1.0;
      const double gain = std::fmax(pair.verdict.given_px / pair.verdict.mended_px, 0);
      // Other moments can look like another geometry, but hardly the reverse.
      return pair.verdict.fault == PairFault::geometry ? gain / 2 : gain;
    });
  }

  static TakeFault fault_in(const ExaminedPair& pair, int camera) {
    const PairVerdict& verdict = pair.verdict;
    TakeFault fault{
        .cameras = {camera},
        .other = pair.other_than(camera),
        .given_px = std::isnan(verdict.given_px) ? pair.evidence.given_px : verdict.given_px,
        .mended_px = verdict.mended_px};
    if (verdict.fault == PairFault::geometry) fault.kind = FaultKind::moved;
    if (verdict.frames) fault.stretches = {*verdict.frames};
    if (const std::optional<ClockFit>& fit = verdict.clock) {
      fault.clock = camera == pair.second ? fit->clock : fit->clock.reversed();
      fault.kind = !verdict.is_grave            ? FaultKind::part_frame
                   : !fault.clock.steps.empty() ? FaultKind::lost_frames
                   : fault.clock.drift != 0     ? FaultKind::rate
                                                : FaultKind::lag;
      fault.is_determined = fault.kind == FaultKind::lag && 1.2 * fit->rounded_px < fit->given_px;
    }
    return fault;
  }

  void name_faults(const Blame& blame) {
    std::optional<TakeFault> all_moved;
    for (const int camera : blame.suspects) {
      TakeFault fault = fault_in(clearest_pair(camera, blame), camera);
      const auto twin = std::ranges::find_if(rig_.footage.cameras, [&](const Camera& other) {
        return &other != &rig_.footage.cameras[camera] &&
               share_a_pose(other, rig_.footage.cameras[camera]);
      });
      if (twin != rig_.footage.cameras.end()) {
        fault.kind = FaultKind::copied_pose, fault.other = int(twin - rig_.footage.cameras.begin());
      } else if (fault.kind == FaultKind::moved && blame.sound.size() < 2) {
        // No two cameras agree, so none is known to be where it was.
        if (!all_moved) (all_moved = fault)->cameras = blame.sound;
        all_moved->cameras.push_back(camera);
        continue;
      } else if (fault.kind == FaultKind::moved) {
        if (!blame.is_certain) fault.cameras.push_back(fault.other);
        look_for_layouts(fault, blame.sound);
      }
      found_.faults.push_back(std::move(fault));
    }
    if (!all_moved) return;
    // Unlabelled dots show another geometry only where it is near enough to pair them.
    std::erase_if(found_.faults, [&](const TakeFault& fault) {
      const bool is_part = fault.kind == FaultKind::other_motion && !rig_.footage.is_labelled;
      if (is_part) all_moved->cameras.push_back(fault.cameras[0]);
      return is_part;
    });
    look_for_layouts(*all_moved, {});
    found_.faults.push_back(*all_moved);
  }

  // Where one camera has moved, all may have, and some then agree by accident. So the rest must
  // show no move of their own, and if only two remain they must agree very much better.
  void doubt_the_rest(Blame& blame) {
    constexpr double least_ratio_against_two = 10;
    const auto moved = std::ranges::find(found_.faults, FaultKind::moved, &TakeFault::kind);
    if (moved == found_.faults.end() || blame.sound.size() < 2 || !moved->stretches.empty()) return;
    int weak = 0, all = 0;
    for (const ExaminedPair& pair : rig_.pairs) {
      if (!blame.is_sound(pair.first) || !blame.is_sound(pair.second)) continue;
      ++all, weak += pair.verdict.fault == PairFault::geometry;
      if (blame.sound.size() > 2) continue;
      blame.is_certain &= moved->given_px > least_ratio_against_two * pair.evidence.given_px;
    }
    if (2 * weak < all && 2 * blame.sound.size() > rig_.active.size()) return;
    if (weak == 0 && blame.is_certain) return;
    blame.is_certain = false;
    TakeFault all_moved = *moved;
    all_moved.cameras = {rig_.active.begin(), rig_.active.end()};
    look_for_layouts(all_moved, {});
    std::erase_if(found_.faults,
                  [](const TakeFault& fault) { return fault.kind == FaultKind::moved; });
    found_.faults.push_back(std::move(all_moved));
  }

  // Turns a fault of kind `moved` into one of layout, if that explains it.
  void look_for_layouts(TakeFault& fault, std::vector<int> witnesses) const {
    constexpr std::size_t most_cameras_at_once = 12;
    std::ranges::sort(fault.cameras);
    if (!fault.stretches.empty() || fault.cameras.size() > most_cameras_at_once) return;
    std::vector<std::vector<int>> lists;
    for (const int camera : fault.cameras) {
      if (fault.cameras.size() <= 2) lists.push_back({camera});
      witnesses.push_back(camera);
    }
    if (fault.cameras.size() > 1) lists.push_back(fault.cameras);
    std::vector<MatchedPair> matched;
    for (const ExaminedPair& pair : rig_.pairs) {
      if (std::ranges::count(witnesses, pair.first) == 0) continue;
      if (std::ranges::count(witnesses, pair.second) == 0) continue;
      const ViewPair views = rig_.views_of(pair);
      FreeGeometry geometry = fit_free_geometry(views, 0, views.anchor_count());
      if (!rig_.footage.is_labelled && is_broken(pair) != pair.evidence.fits_other_geometry)
        continue;
      if (!rig_.footage.is_labelled && pair.evidence.is_implausible && !is_weak(pair)) continue;
      matched.push_back({pair.first, pair.second, views, std::move(geometry)});
    }
    const std::optional<LayoutChange> change = find_layout_change(matched, lists);
    if (!change) return;
    fault = {.kind = FaultKind::layout,
             .cameras = change->cameras,
             .given_px = change->given_px,
             .mended_px = change->mended_px,
             .is_determined = change->is_determined};
    for (const int camera : fault.cameras) {
      fault.readings.push_back({camera, change->layouts[fault.readings.size()]});
    }
  }

  void note_weaknesses() {
    const auto count = double(rig_.pairs.size());
    for (const ExaminedPair& pair : rig_.pairs) {
      const double share = std::fmax(1 - std::pow(pair.evidence.geometry.gain, -2), 0);
      // A few pairs may happen to show little of it.
      found_.systematic_weight += share * (1 + 3 / count) / count;
    }
    const Blame blame = blame_cameras(links(&Examination::is_weak));
    if (blame.suspects.empty()) return;
    TakeFault fault = fault_in(clearest_pair(blame.suspects[0], blame), blame.suspects[0]);
    if (fault.kind != FaultKind::moved && fault.kind != FaultKind::part_frame) return;
    fault.is_grave = false;
    if (fault.kind == FaultKind::moved) {
      const bool is_known = blame.is_certain && blame.sound.size() > blame.suspects.size();
      fault.cameras =
          is_known ? blame.suspects : std::vector(rig_.active.begin(), rig_.active.end());
    }
    found_.faults.push_back(std::move(fault));
  }

  ExaminedRig rig_;
  double worst_px_ = 0;  // Of the grave faults.
  Diagnosis found_;
};

}  // namespace

Diagnosis diagnose(const Footage& footage) { return Examination(footage).run(); }

}  // namespace recto
