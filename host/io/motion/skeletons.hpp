// The keypoints of the usual pose estimators, whose files only number them.
//
// The order is that of each model. The names are Pose2Sim's, which its OpenSim set-ups expect, and
// in its manner for the keypoints that it does not use.
#pragma once

#include <string>
#include <vector>

namespace recto {

struct Skeleton {
  std::string name;
  std::vector<std::string> keypoints;
};

// Two are called COCO: the data set's 17 keypoints, and OpenPose's 18.
[[nodiscard]] const std::vector<Skeleton>& known_skeletons();

}  // namespace recto
