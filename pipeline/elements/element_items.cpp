#include "pipeline/elements/element_items.hpp"

#include <algorithm>

namespace recto {

std::string element_output(const PlannedItem& item) {
  const auto found = std::ranges::find_if(
      item.outputs, [](const std::string& file) { return file.ends_with(".json"); });
  return found == item.outputs.end() || item.failure ? "" : *found;
}

std::optional<std::size_t> element_item(const std::string& name, const Plan& plan) {
  std::optional<std::size_t> best;
  std::pair<std::size_t, double> best_merit;
  for (std::size_t i = 0; i < plan.items.size(); ++i) {
    const PlannedItem& item = plan.items[i];
    if (element_output(item).empty()) continue;
    if (item.name == name) return i;
    if (!item.name.starts_with(name + '/')) continue;
    const auto* photo = item.findings.result.get<PhotoResult>();
    const std::pair merit(photo != nullptr && photo->points ? photo->points->size() : 0,
                          -item.findings.error_px.value_or(INFINITY));
    if (!best || merit > best_merit) std::tie(best, best_merit) = std::pair(i, merit);
  }
  return best;
}

std::vector<std::size_t> items_under(const std::string& name, const Plan& plan) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < plan.items.size(); ++i) {
    const std::string other = plan.items.brief(i).name;
    if (other == name || other.starts_with(name + '/')) found.push_back(i);
  }
  return found;
}

}  // namespace recto
