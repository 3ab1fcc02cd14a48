// JSON as a tree, for reading. What is written goes through writer.hpp.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string>

namespace recto {

using Json = nlohmann::ordered_json;

// Throws Error, or Json::exception if the text is not JSON.
[[nodiscard]] Json read_json(const std::filesystem::path& file);

// On one line unless indented. A file name that is not UTF-8 must not cost the report.
[[nodiscard]] std::string to_text(const Json& value, int indent = -1);

}  // namespace recto
