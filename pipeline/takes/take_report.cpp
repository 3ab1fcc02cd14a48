#include "pipeline/takes/take_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/text.hpp"
#include "host/markers/misfit/fault_words.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/take_faults.hpp"

namespace recto {
namespace {

struct StatusWords {
  const char* key;
  const char* phrase;
};

constexpr StatusWords status_words[point_status_count] = {
    {"solved", "solved"},
    {"too_few_views", "seen by fewer than two cameras"},
    {"parallel_rays", "seen along nearly parallel rays"},
    {"behind_camera", "behind a camera"},
    {"conflicting_views", "with views that conflict"}};

double percent(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * double(part) / double(whole);
}

class TakeReporter {
 public:
  TakeReporter(const Take& take, const Diagnosis& diagnosis, const RigAssessment& assessment,
               const TakeTally& tally)
      : take_(take), diagnosis_(diagnosis), assessment_(assessment), tally_(tally) {}

  // Sums depend on the chunks in their last digits, and the report must not.
  SolutionResult solution(const Recording& recording) const {
    SolutionResult result{
        .method = std::array{"dlt", "refined", "robust"}[int(take_.settings.method)],
        .rms_px = shortened(all_.rms_px()),
        .noise_px = shortened(assessment_.noise.noise_px),
        .units = take_.settings.output.units,
        .mean_sigma = shortened(mean_sigma() * take_.settings.output.scale),
        .first_frame = recording.frames.first,
        .last_frame = recording.frames.last,
        .markers = recording.markers.size()};
    if (is_robust_) result.gate_px = shortened(assessment_.noise.gate_px);
    for (int status = 0; status < point_status_count; ++status) {
      result.points.emplace_back(status_words[status].key, tally_.points[status]);
    }
    for (int camera = 0; camera < std::ssize(tally_.cameras); ++camera) {
      const CameraTally& own = tally_.cameras[camera];
      result.cameras.push_back({camera_at(camera).name, shortened(own.rms_px()), own.views,
                                own.used, own.dropped, shortened(own.dropped_share()), own.weak,
                                own.beyond_lens, disagrees(camera)});
    }
    return result;
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> found;
    std::set<int> explained;
    for (const TakeFault& fault : diagnosis_.faults) {
      found.push_back(describe(fault));
      if (is_outvoted(fault)) explained.insert(fault.cameras.begin(), fault.cameras.end());
    }
    for (const DisagreeingCamera& wrong : assessment_.disagreeing) {
      if (!explained.contains(wrong.camera)) found.push_back(describe(wrong));
    }
    for (int camera = 0; camera < std::ssize(tally_.cameras); ++camera)
      warn_of_camera(camera, found);
    warn_of_take(found);
    return found;
  }

  // A point's sigma takes its residuals for noise. But a steady misfit is a few unknowns for the
  // whole take, of which the views may happen to show little, so what they cannot check counts
  // again.
  double stated_error() const {
    const double variances = tally_.variances + unnoticed_variances() +
                             diagnosis_.systematic_weight * tally_.unchecked_variances;
    return shortened(std::sqrt(variances / double(solved_)));
  }

  std::string summary() const {
    return fmt::format("{} points, {:.2f} px", solved_, all_.rms_px());
  }

  std::string unsolved_in_words() const {
    std::vector<std::string> parts;
    for (int status = 1; status < point_status_count; ++status) {
      if (tally_.points[status] == 0) continue;
      parts.push_back(fmt::format("{} {}", tally_.points[status], status_words[status].phrase));
    }
    return list_in_words(parts);
  }

  void require_room_in_c3d() const {
    constexpr double float_step = 0x1p-23;
    const auto is_c3d = [](const auto& format) { return format.open == open_c3d; };
    if (std::ranges::none_of(take_.settings.formats, is_c3d) ||
        tally_.farthest * float_step < mean_sigma() ||
        tally_.farthest < 100 * rig_width(*take_.cameras)) {
      return;
    }
    const auto [x, y, z] = assessment_.rig.origin;
    throw Error(fmt::format("C3D's floats would round coordinates this large to steps of {:.2g} {}",
                            tally_.farthest * float_step * take_.settings.output.scale,
                            take_.settings.output.units),
                fmt::format("Set origin = [{:.0f}, {:.0f}, {:.0f}], near the cameras.", x, y, z));
  }

 private:
  // One of two views passes the gate however wrong it is, if it lies on the other's epipolar line.
  // For an error of m that has a chance of about gate / m, and adds m squared on one of three axes.
  double unnoticed_variances() const {
    const PixelNoise& noise = assessment_.noise;
    double errors_px = 0, views = 0;
    for (int camera = 0; camera < std::ssize(tally_.cameras); ++camera) {
      if (disagrees(camera)) continue;
      errors_px += tally_.cameras[camera].rejected_errors_px;
      views += double(tally_.cameras[camera].views);
    }
    const double squared_px = 2 * noise.gate_px * errors_px / views;
    return tally_.two_view_variances * squared_px / (3 * noise.noise_px * noise.noise_px);
  }

  double mean_sigma() const { return tally_.sigmas / double(solved_); }
  const Camera& camera_at(int index) const { return (*take_.cameras)[index]; }
  bool disagrees(int camera) const { return assessment_.rig.cameras[camera].left_out; }

  bool is_outvoted(const TakeFault& fault) const {
    return std::ranges::all_of(fault.cameras, [&](int camera) { return disagrees(camera); });
  }

  std::string consequence(std::span<const int> cameras) const {
    const bool is_one = cameras.size() == 1;
    return fmt::format("{} {} with the rest, and {}", cameras_in_words(cameras, *take_.cameras),
                       is_one ? "disagrees" : "disagree",
                       !is_robust_ ? "only method = \"robust\" leaves those views out"
                       : is_one    ? "is left out"
                                   : "are left out");
  }

  std::string describe(const TakeFault& fault) const {
    const std::string remedy = remedy_for(take_, {&fault, 1});
    if (!is_outvoted(fault)) {
      return fmt::format("{}. The stated error includes it. {}", fault_in_words(fault), remedy);
    }
    return fmt::format("{}: {}. {}", consequence(fault.cameras), fault_in_words(fault), remedy);
  }

  std::string describe(const DisagreeingCamera& wrong) const {
    return fmt::format("{}: its views miss their points by {:.1f} px where {:.2f} px is usual.",
                       consequence({&wrong.camera, 1}), wrong.residual_px, wrong.others_px);
  }

  void warn_of_camera(int index, std::vector<std::string>& found) const {
    const CameraTally& tally = tally_.cameras[index];
    const Camera& camera = camera_at(index);
    if (disagrees(index)) return;
    // A detector also places the keypoints of a subject who is partly out of the picture.
    if (percent(tally.beyond_image, tally.views) > 50) {
      found.push_back(fmt::format(
          "camera \"{}\" has {:.0f}% of its views beyond its image of {} x {} pixels, so the image "
          "size may not be that of the calibration.",
          camera.name, percent(tally.beyond_image, tally.views), camera.width_px,
          camera.height_px));
    }
    if (tally.beyond_lens > 0) {
      found.push_back(fmt::format(
          "camera \"{}\" has {} view(s) that cannot be undistorted and are not used: "
          "its lens model does not reach them. Calibrate with points nearer the corners.",
          camera.name, tally.beyond_lens));
    }
    const double others_percent = percent(all_.dropped - tally.dropped,
                                          all_.used + all_.dropped - tally.used - tally.dropped);
    const double own_percent = 100 * tally.dropped_share();
    if (tally.dropped >= 20 && own_percent > 15 + 3 * others_percent) {
      found.push_back(
          fmt::format("camera \"{}\" disagrees with the rest in {:.0f}% of its views, which are "
                      "dropped.",
                      camera.name, own_percent));
    }
  }

  void warn_of_take(std::vector<std::string>& found) const {
    constexpr double implausible_noise_px = 25;
    const std::uint64_t failed = tally_.count(PointStatus::parallel_rays) +
                                 tally_.count(PointStatus::behind_camera) +
                                 tally_.count(PointStatus::conflicting_views);
    const std::uint64_t lonely = tally_.count(PointStatus::too_few_views);
    if (solved_ > 0 && (percent(failed, solved_ + failed) > 5 || lonely > solved_)) {
      found.push_back(fmt::format("many points are unsolved: {}.", unsolved_in_words()));
    }
    if (percent(all_.weak, all_.views) > 25) {
      found.push_back(
          fmt::format("{:.0f}% of the views are below min_confidence = {} and not used.",
                      percent(all_.weak, all_.views), take_.settings.min_confidence));
    }
    if (assessment_.noise.typical_px > implausible_noise_px) {
      found.push_back(
          fmt::format("the views scatter by about {:.0f} px.", assessment_.noise.typical_px));
    }
  }

  const Take& take_;
  const Diagnosis& diagnosis_;
  const RigAssessment& assessment_;
  const TakeTally& tally_;
  CameraTally all_ = tally_.all_cameras();
  std::uint64_t solved_ = tally_.count(PointStatus::solved);
  bool is_robust_ = take_.settings.method == TriangulationMethod::robust;
};

}  // namespace

void report_take(const Take& take, const Recording& recording, const Diagnosis& diagnosis,
                 const RigAssessment& assessment, const TakeTally& tally, Findings& findings) {
  const TakeReporter reporter(take, diagnosis, assessment, tally);
  findings.result.edit<TakeResult>().solution = reporter.solution(recording);
  std::ranges::copy(reporter.warnings(), std::back_inserter(findings.warnings));
  if (tally.count(PointStatus::solved) == 0) {
    throw Error({take.sources[0].path},
                fmt::format("no point could be solved: {}", reporter.unsolved_in_words()),
                "Check that the calibration belongs to this take, and that all cameras use the "
                "same frame numbers and marker names.");
  }
  reporter.require_room_in_c3d();
  findings.error_px = tally.all_cameras().rms_px();
  findings.error_units = reporter.stated_error();
  findings.summary = reporter.summary();
  const std::optional<TimingResult>& timing = findings.result.get<TakeResult>()->timing;
  if (timing && !timing->clocks.empty()) {
    findings.summary += fmt::format(", {} put in step", counted(timing->clocks.size(), "camera"));
  }
}

}  // namespace recto
