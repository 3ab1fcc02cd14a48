#include "host/markers/misfit/examined_rig.hpp"

#include "host/base/parallel.hpp"

namespace recto {

ExaminedRig::ExaminedRig(const Footage& examined)
    : footage(examined), rig(make_rig(examined.cameras)) {
  for (int camera = 0; camera < camera_count(); ++camera) {
    views.emplace_back(footage, rig, camera, given_reading(camera));
  }
  std::vector<int> seen;
  for (int camera = 0; camera < camera_count(); ++camera) {
    for (std::size_t anchor = 0; anchor < footage.anchors.size(); ++anchor) {
      if (views[camera].at_anchor(anchor).empty()) continue;
      seen.push_back(camera);
      break;
    }
  }
  const int count = int(seen.size());
  for (int second = 0; second < count; ++second) {
    for (int first = 0; first < second; ++first) {
      const int apart = std::min(second - first, count + first - second);
      if (count > most_cameras_in_all_pairs && apart > 3) continue;
      if (share_a_pose(footage.cameras[seen[first]], footage.cameras[seen[second]])) continue;
      pairs.push_back({{seen[first], seen[second]}});
    }
  }
  // Labelled pairs read further frames, into their cameras' caches.
  for_each_in_parallel(int(pairs.size()), footage.is_labelled ? 1 : available_threads(),
                       [&](int at) { pairs[at].evidence = measure_pair(views_of(pairs[at])); });
  std::erase_if(pairs, [](const ExaminedPair& pair) { return !pair.evidence.is_measured; });
  for (const ExaminedPair& pair : pairs) active.insert({pair.first, pair.second});
}

}  // namespace recto
