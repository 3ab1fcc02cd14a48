// Runs a job of takes through the program, and reads what it wrote.
#pragma once

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <map>
#include <sstream>

#include "host/base/file.hpp"
#include "pipeline/json/json.hpp"
#include "tests/support/process.hpp"

namespace recto::test {

using Positions = std::map<std::pair<int, std::string>, Eigen::Vector3d>;

class TakeRuns : public testing::Test {
 protected:
  Ended run(const std::string& job, const std::string& command = "run") {
    return run_recto({command, folder.write("job.toml", "format = 1\noutput = 'out'\n" + job)});
  }

  Json item(const std::string& name) const {
    const Json report = Json::parse(read_file(folder / "out/report.json"));
    for (const Json& found : report["items"]) {
      if (found["name"] == name) return found;
    }
    throw std::runtime_error("the report has no item " + name);
  }

  std::string csv(const std::string& name) const {
    return read_file(folder / ("out/" + name + ".csv"));
  }

  static Positions positions_in(std::string text) {
    std::ranges::replace(text, ',', ' ');
    std::istringstream rows(text);
    Positions positions;
    std::pair<int, std::string> key;
    for (std::string rest; std::getline(rows, rest) && rows >> key.first >> key.second;) {
      for (double& coordinate : positions[key]) rows >> coordinate;
    }
    return positions;
  }

  TempFolder folder;
};

}  // namespace recto::test
