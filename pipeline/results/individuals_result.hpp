// The people or animals of a take.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace recto {

struct IndividualResult {
  std::string name;
  std::int64_t frames = 0;  // In which two or more cameras see it.
};

struct BystanderResult {
  std::int64_t first_frame = 0, last_frame = 0, frames = 0;
  std::size_t cameras = 0;  // That usually see it.
};

struct IndividualsResult {
  std::vector<IndividualResult> individuals;
  std::vector<BystanderResult> bystanders;
  // A detection is one individual in one frame of one camera.
  std::int64_t renamed_detections = 0, left_out_detections = 0;
};

}  // namespace recto
