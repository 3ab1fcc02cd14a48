// The hand-over from a sheet's plan to its work.
#pragma once

#include <array>
#include <filesystem>
#include <memory>

#include "pipeline/job/sheet_settings.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

struct SheetTask {
  SheetSettings settings;
  std::string image;    // The item's name.
  std::string element;  // Relative to the output folder.
  bool is_view = false;
  std::string units;
  std::array<double, 3> up{};
  std::array<float, 3> background{};  // What is empty in an image without transparency.
  std::optional<std::filesystem::path> mapping;

  std::string output() const { return settings.name + ".pdf"; }
};

[[nodiscard]] std::unique_ptr<Work> start_sheet(SheetTask task);

}  // namespace recto
