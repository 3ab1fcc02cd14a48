#include "pipeline/json/element_tests.hpp"

#include "pipeline/json/json.hpp"

namespace recto {

ElementTests read_element_tests(const std::filesystem::path& element) {
  const Json json = read_json(element);
  const auto figure = [&](const char* path) -> std::optional<double> {
    const Json::json_pointer place(path);
    if (!json.contains(place) || !json[place].is_number()) return std::nullopt;
    return json[place].get<double>();
  };
  return {figure("/fit/check_rms_units"), figure("/resolution_units/median")};
}

}  // namespace recto
