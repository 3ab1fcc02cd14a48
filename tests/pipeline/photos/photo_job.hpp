// A job on a generated 4 x 3 m wall, whose photos tell in their colours where each pixel lies.
#pragma once

#include <Eigen/Core>
#include <map>
#include <string>

#include "pipeline/json/json.hpp"
#include "pipeline/plan/plan.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/picture.hpp"

namespace recto::test {

// Where the wall stands: its point (u, v) is at origin + u right + v top, and the photos look at it
// along top x right.
struct WallPose {
  Eigen::Vector3d origin{0, 0, 0}, right{1, 0, 0}, top{0, 0, 1};
};

struct PhotoOptions {
  int marks = 8;  // Of the points A, B, C and D in the corners, and E to L inside.
  int orientation = 1;
  bool stored_marks = false;
};

class PhotoJob {
 public:
  explicit PhotoJob(const WallPose& pose = {});

  // A TIFF under photos/, whatever its name, of 320 x 240 pixels when upright.
  void add_photo(const std::string& name, const PhotoOptions& options = {});

  // Writes the tables as they now stand, and the job.
  Plan plan(const std::string& job = "") const;
  std::string error(const std::string& job) const;

  // The largest distance on the wall between what the image shows and what its element says.
  double image_error_m(const std::string& stem) const;

  TempFolder folder;
  std::map<std::string, Eigen::Vector3d> points;
  std::map<std::string, std::map<std::string, Eigen::Vector2d>> marks;  // By photo, then point.

 private:
  WallPose pose_;
};

Plan plan_job(const std::filesystem::path& file);
void run_into(Plan plan, const std::filesystem::path& output);

// An image in the output folder, with its element.
struct Rectified {
  explicit Rectified(const std::filesystem::path& tiff);

  Eigen::Vector3d vector(const std::string& key) const;
  Eigen::Vector3d position(double column, double row) const;
  bool shows(int column, int row) const;

  Picture picture;
  Json element;
};

Json fields_of(const PlannedItem& item);
std::vector<std::string> item_names(const Plan& plan);

}  // namespace recto::test
