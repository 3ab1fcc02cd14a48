// A job that makes a scene of elements from an earlier one.
#pragma once

#include <gmock/gmock.h>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "pipeline/json/json.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace recto::test {

// The wall is 4 x 3 m at map coordinates and seen from the south. Its top half is red on the left
// and green on the right; below the red it is blue, and no photo showed the rest.
class SceneJob : public testing::Test {
 protected:
  SceneJob() {
    const Picture wall(400, 300, {4, 2}, [](int x, int y, int channel) {
      const int quarter = x / 200 + y / 150 * 2;
      return quarter < 3 && (channel == quarter || channel == 3) ? 65535 : 0;
    });
    write_image(folder / "wall.tif", wall.view(), {});
    add_element("wall", R"("origin": [512000.005, 4212000.25, 102.995], "x_step": [0.01, 0, 0])");
  }

  void add_element(const std::string& name, const std::string& fields) const {
    folder.write(name + ".json", R"({"format": 1, "image": "wall.tif", "units": "m", "width": 400,
        "height": 300, "y_step": [0, 0, -0.01], )" +
                                     fields + "}");
  }

  Ended run(const std::string& job) const {
    return run_recto({"run", folder.write("job.toml", job)});
  }

  Json last_item() const { return Json::parse(read_file(out("report.json")))["items"].back(); }
  std::filesystem::path out(const std::string& name) const { return folder / "out" / name; }

  static Picture picture_in(const std::filesystem::path& file) {
    const auto reader = open_photo(file);
    return Picture(reader->read({0, 0, reader->info().width, reader->info().height}).view());
  }

  TempFolder folder;
};

}  // namespace recto::test
