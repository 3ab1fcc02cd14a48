// A generated archive of marked photos, and what runs of it leave behind.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "pipeline/json/json.hpp"
#include "tests/support/process.hpp"

namespace recto::test {

class Archive : public testing::Test {
 protected:
  // Photos 0.jpg, 1.jpg... of a wall of 4 x 3 m, each a little shifted. `tables` ends the job.
  void write_archive(int photos, double pixel_size, const std::string& tables = "");

  std::vector<std::string> command(const std::string& verb, const std::string& output,
                                   const std::vector<std::string>& options = {}) const;
  Ended run(const std::string& output = "out", const std::vector<std::string>& options = {}) const {
    return Process(command("run", output, options)).wait();
  }

  Json report(const std::string& output = "out") const;
  // "done skipped failed"
  std::string counts(const std::string& output = "out") const;
  // A hash of each file in the surface's folder.
  std::map<std::string, std::size_t> results(const std::string& output = "out") const;

  TempFolder folder;
};

}  // namespace recto::test
