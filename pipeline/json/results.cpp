#include "pipeline/json/results.hpp"

#include "pipeline/json/json.hpp"

namespace recto {

void add_members(JsonObject& out, const ItemResult& result) {
  std::visit(
      [&]<typename Kind>(const Kind& kind) {
        if constexpr (!std::same_as<Kind, std::monostate>) out.merge(kind);
      },
      result.held);
}

std::string fields_json(const Findings& findings) {
  if (findings.fields == "{}") return json_of(findings.result);
  Json all = Json::parse(json_of(findings.result));
  all.update(Json::parse(findings.fields));
  return to_text(all);
}

}  // namespace recto
