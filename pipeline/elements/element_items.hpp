// Finding the items of a plan that write elements, for those that read them.
#pragma once

#include "pipeline/plan/plan.hpp"

namespace recto {

// Empty if the item writes none.
[[nodiscard]] std::string element_output(const PlannedItem& item);

// The item of that name; or, of a plane's photos, the one with most marks and then least error.
[[nodiscard]] std::optional<std::size_t> element_item(const std::string& name, const Plan& plan);

// The item of that name and those of its photos. Any of them may have to stand in for a damaged
// one, so what reads one goes to the shard of them all.
[[nodiscard]] std::vector<std::size_t> items_under(const std::string& name, const Plan& plan);

}  // namespace recto
