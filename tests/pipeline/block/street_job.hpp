// Jobs on a generated street front, whose true cameras are known.
#pragma once

#include <map>
#include <random>

#include "examples/street.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {

using Centres = std::map<std::string, Eigen::Vector3d>;

[[nodiscard]] Eigen::Vector3d vector_of(const Json& numbers);
[[nodiscard]] Centres centres_in(const std::filesystem::path& cameras_json);

// The distances from the true centres, after the similarity that fits best; the least first.
[[nodiscard]] std::vector<double> errors_in_any_frame(const Centres& found, const Centres& truth);

class StreetJob : public JobFolder {
 protected:
  static constexpr const char* plain_job =
      "[photos]\n[block]\npoint_sigma = 0.001\nmark_sigma_px = 0.3\n";

  // Blank photos, 25 manual ties a photo, and the points marked in two photos; all with this noise.
  void write_marks_only(double noise_px = 0.3, double survey_noise = 0.001);
  [[nodiscard]] std::string row_of(int photo, const std::string& id, const Eigen::Vector3d& point,
                                   double noise_px = 0);

  void replace(const std::string& file, const std::string& old, const std::string& text) const;
  void append(const std::string& file, const std::string& text) const;

  Centres true_centres() const;
  Centres found_centres() const { return centres_in(out("cameras.json")); }
  double worst_camera_error() const;
  // The largest error of a coordinate, in its stated sigmas.
  double worst_camera_sigmas(const Eigen::Vector3d& origin = Eigen::Vector3d::Zero()) const;
  std::string warnings() const { return item("block")["warnings"].dump(); }

  Street street;
  std::mt19937 engine;
};

}  // namespace recto::test
