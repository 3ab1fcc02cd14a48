// Writing a mapping's layers, drawings and tables from the finished images.
#pragma once

#include <memory>

#include "host/io/image/image_settings.hpp"
#include "host/io/mapping/mapping.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

struct MappedImage {
  std::string name;     // Of its item.
  std::string element;  // Relative to the output folder.
};

struct MappingTask {
  Mapping mapping;
  // Those that are drawn on; and if a feature's own is not among them, all that might show it.
  std::vector<MappedImage> images;
  std::shared_ptr<const ImageSettings> settings;
  std::array<double, 3> up{};
};

// All that it may write. An image on which nothing turns out to lie gets no files.
[[nodiscard]] std::vector<std::string> mapping_outputs(const MappingTask& task);

[[nodiscard]] std::unique_ptr<Work> start_mapping(std::shared_ptr<const MappingTask> task);

}  // namespace recto
