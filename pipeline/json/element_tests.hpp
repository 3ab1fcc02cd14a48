// What an element says of how its image was tested, for a sheet to print.
#pragma once

#include <filesystem>
#include <optional>

namespace recto {

struct ElementTests {
  std::optional<double> check_rms_units;
  std::optional<double> resolution_units;  // The median, of an image of several photos.
};

[[nodiscard]] ElementTests read_element_tests(const std::filesystem::path& element);

}  // namespace recto
