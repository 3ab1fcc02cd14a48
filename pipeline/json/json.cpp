#include "pipeline/json/json.hpp"

#include "host/base/limits.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {

Json read_json(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  refuse_deep_nesting(text, file);
  return Json::parse(text);
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace recto
