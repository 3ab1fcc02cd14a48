// Finding the items of a plan that write elements, for those that read them.
#pragma once

#include "pipeline/plan/plan.hpp"

namespace recto {

// Empty if the item writes none.
[[nodiscard]] std::string element_output(const PlannedItem& item);

// The item of that name; or, of a plane's photos, the one with most marks and then least error.
[[nodiscard]] std::optional<std::size_t> element_item(const std::string& name, const Plan& plan);

}  // namespace recto
