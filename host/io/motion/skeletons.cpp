#include "host/io/motion/skeletons.hpp"

#include <iterator>
#include <sstream>

namespace recto {
namespace {

std::vector<std::string> keypoints_in(const std::string& words) {
  std::istringstream stream(words);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string numbered_keypoints(const std::string& stem, int count) {
  std::string words;
  for (int number = 1; number <= count; ++number) {
    words.append(stem).append(std::to_string(number)) += ' ';
  }
  return words;
}

std::string whole_body_face() {
  return numbered_keypoints("Jaw", 17) + numbered_keypoints("EyebrowR", 5) +
         numbered_keypoints("EyebrowL", 5) + numbered_keypoints("Nose", 9) +
         numbered_keypoints("REye", 6) + numbered_keypoints("LEye", 6) +
         numbered_keypoints("Mouth", 20);
}

std::string whole_body_hand(const std::string& side) {
  std::string words;
  for (const std::string& joint :
       keypoints_in("Hand Thumb1 Thumb Thumb3 Thumb4 Index Index2 Index3 Index4 " +
                    numbered_keypoints("Middle", 4) + numbered_keypoints("Ring", 4) +
                    "Pinky Pinky2 Pinky3 Pinky4")) {
    words.append(side).append(joint) += ' ';
  }
  return words;
}

std::vector<Skeleton> list_skeletons() {
  const std::string coco =
      "Nose LEye REye LEar REar LShoulder RShoulder LElbow RElbow LWrist RWrist LHip RHip LKnee "
      "RKnee LAnkle RAnkle ";
  const std::string top = "Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist ";
  const std::string rest = "RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar ";
  const std::string feet = "LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel ";
  return {{"BODY_25", keypoints_in(top + "MidHip " + rest + feet)},
          {"BODY_25B", keypoints_in(coco + "Neck Head " + feet)},
          {"HALPE_26",
           keypoints_in(coco + "Head Neck Hip LBigToe RBigToe LSmallToe RSmallToe LHeel RHeel")},
          {"COCO", keypoints_in(coco)},
          {"COCO", keypoints_in(top + rest)},
          {"COCO_17", keypoints_in(coco)},
          {"COCO_18", keypoints_in(top + rest)},
          {"COCO_133", keypoints_in(coco + feet + whole_body_face() + whole_body_hand("L") +
                                    whole_body_hand("R"))},
          {"BLAZEPOSE",
           keypoints_in(
               "Nose LEyeInner LEye LEyeOuter REyeInner REye REyeOuter LEar REar LMouth RMouth "
               "LShoulder RShoulder LElbow RElbow LWrist RWrist LPinky RPinky LIndex RIndex "
               "LThumb RThumb LHip RHip LKnee RKnee LAnkle RAnkle LHeel RHeel LBigToe RBigToe")}};
}

}  // namespace

const std::vector<Skeleton>& known_skeletons() {
  static const std::vector<Skeleton> skeletons = list_skeletons();
  return skeletons;
}

}  // namespace recto
