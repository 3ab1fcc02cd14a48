#include "host/calibration/timing/rough_clocks.hpp"

#include <algorithm>
#include <numeric>

#include "host/base/parallel.hpp"
#include "host/calibration/chain.hpp"
#include "host/calibration/timing/pair_clock.hpp"

namespace recto::calibration {
namespace {

struct RigClocks {
  std::vector<CameraClock> clocks;
  int changed = 0;     // Or not matched.
  double oddness = 0;  // Cameras drop frames more often than they repeat them.
};

class RigSearch {
 public:
  RigSearch(const Timeline& timeline, std::span<const Camera> cameras)
      : trails_(cameras.size()),
        shared_(count_shared_frames(timeline.as_recorded(), int(cameras.size()))) {
    for_each_in_parallel(int(cameras.size()), [&](int camera) {
      if (timeline.is_continuous(camera))
        trails_[camera] = trail_of(timeline.as_recorded(), cameras[camera], camera);
    });
    for (int camera = 0; camera < std::ssize(cameras); ++camera) {
      if (trails_[camera].frames.size() >= least_timed_frames) timed_.push_back(camera);
    }
  }

  // From the first of the cameras that may keep their clocks, or the second if that is plainer.
  std::vector<CameraClock> run(std::span<const CameraClock> clocks, std::vector<int> references,
                               Reach reach) const {
    std::erase_if(references, [&](int camera) { return std::ranges::count(timed_, camera) == 0; });
    if (references.empty()) return {clocks.begin(), clocks.end()};
    const RigClocks first = grown_from(references[0], clocks, reach);
    const bool is_plain =
        2 * first.changed <= std::ssize(timed_) && first.oddness <= first.changed + 1;
    if (is_plain || references.size() < 2) return first.clocks;
    const RigClocks second = grown_from(references[1], clocks, reach);
    return second.oddness < first.oddness ? second.clocks : first.clocks;
  }

 private:
  // Each camera is timed against the one, of those that are done, with which it shares most frames.
  RigClocks grown_from(int reference, std::span<const CameraClock> given, Reach reach) const {
    // Until their lag is known, the frames that two cameras share are only a guess.
    constexpr int most_partners = 8;
    RigClocks rig{{given.begin(), given.end()}};
    std::vector<int> done{reference}, waiting = timed_, failures(given.size());
    std::erase(waiting, reference);
    for (Eigen::MatrixXi untried = shared_.array() + 1;;) {
      int partner = -1, camera = -1, most = 0;
      for (const int one : done) {
        for (const int other : waiting) {
          if (failures[other] < most_partners && untried(one, other) > most)
            partner = one, camera = other, most = untried(one, other);
        }
      }
      if (most == 0) break;
      untried(partner, camera) = 0;
      const ClockTrial found = search_pair_clock(trails_[partner], rig.clocks[partner],
                                                 trails_[camera], given[camera], reach);
      if (!(found.residual < matching_residual)) {
        ++failures[camera];
        continue;
      }
      std::erase(waiting, camera), done.push_back(camera);
      rig.clocks[camera] = found.clock;
      rig.changed += found.clock != given[camera];
      rig.oddness += (found.clock != given[camera]) + (found.clock.drift != 0);
      for (const CameraClock::Step& step : found.clock.steps)
        rig.oddness += step.lost_frames > 0 ? 1 : 2;
    }
    rig.changed += int(waiting.size()), rig.oddness += 3 * double(waiting.size());
    return rig;
  }

  std::vector<Trail> trails_;
  std::vector<int> timed_;
  Eigen::MatrixXi shared_;
};

}  // namespace

std::vector<CameraClock> search_clocks(const Timeline& timeline, std::span<const Camera> cameras,
                                       std::span<const CameraClock> clocks) {
  std::vector<int> all(cameras.size());
  std::iota(all.begin(), all.end(), 0);
  return RigSearch(timeline, cameras).run(clocks, all, Reach::far);
}

std::vector<CameraClock> review_clocks(const Timeline& timeline, std::span<const Camera> cameras,
                                       std::span<const CameraClock> clocks,
                                       std::span<const CameraClock> given) {
  std::vector<int> unmoved;
  for (int camera = 0; camera < std::ssize(cameras); ++camera) {
    if (clocks[camera] == given[camera]) unmoved.push_back(camera);
  }
  return RigSearch(timeline, cameras).run(clocks, unmoved, Reach::near);
}

}  // namespace recto::calibration
