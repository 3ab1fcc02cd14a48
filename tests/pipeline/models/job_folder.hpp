// Running a job as a user does, and reading back what it made.
#pragma once

#include <gmock/gmock.h>

#include "examples/shots.hpp"
#include "pipeline/elements/finished_image.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace recto::test {

[[nodiscard]] Picture picture_in(const std::filesystem::path& file);

// An image with its element.
struct Placed {
  explicit Placed(const std::filesystem::path& element_file);

  [[nodiscard]] Rgb colour(int column, int row) const;
  [[nodiscard]] bool shows(int column, int row) const;

  // Of a flat image.
  [[nodiscard]] Eigen::Vector3d point_at(double column, double row) const;
  [[nodiscard]] std::pair<int, int> pixel_of(const Eigen::Vector3d& point) const;
  [[nodiscard]] Rgb colour(const Eigen::Vector3d& point) const;
  [[nodiscard]] bool shows(const Eigen::Vector3d& point) const;

  Json element;
  Picture picture;
};

[[nodiscard]] double correlation(const Eigen::ArrayXXf& a, const Eigen::ArrayXXf& b);

class JobFolder : public testing::Test {
 protected:
  Ended run(const std::string& job, const std::vector<std::string>& options = {}) const;
  testing::AssertionResult succeeds(const std::string& job,
                                    const std::vector<std::string>& options = {}) const;

  // Of the last run's report.
  Json items() const;
  Json item(const std::string& name) const;

  std::filesystem::path out(const std::string& name) const { return folder / "out" / name; }
  Placed placed(const std::string& name) const { return Placed(out(name + ".json")); }
  FinishedImage finished(const std::string& name) const {
    return {out(name + ".json"), "m", {0, 0, 1}};
  }

  TempFolder folder;
};

}  // namespace recto::test
