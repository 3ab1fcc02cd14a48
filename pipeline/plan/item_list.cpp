#include "pipeline/plan/item_list.hpp"

#include <algorithm>
#include <tuple>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

// All but its fingerprint and what a brief item lacks.
template <typename Item>
auto packed_members(Item& item) {
  auto& [peak_bytes, least_bytes, output_bytes, core_seconds, gpu] = item.cost;
  auto& [saved_seconds, card_bytes, host_bytes, photos, encodes] = gpu;
  auto& [warnings, error_px, summary, error_units, check_marks, worst_check_units, result] =
      item.findings;
  return std::tie(item.name, item.failure, peak_bytes, least_bytes, output_bytes, core_seconds,
                  saved_seconds, card_bytes, host_bytes, photos, encodes, error_px, summary,
                  error_units, check_marks, worst_check_units, item.needs, item.shard_with,
                  item.photos, item.outputs, warnings);
}

PackedRow packed_item(const PlannedItem& item) {
  PackedRow row;
  row.put(item.fingerprint.value(), item.fingerprint.files());
  std::apply([&](const auto&... members) { row.put(members...); }, packed_members(item));
  return row;
}

PlannedItem unpacked_item(PackedRow row) {
  PlannedItem item;
  std::uint64_t hash = 0;
  std::vector<std::string> files;
  row.take(hash, files);
  // It has another value than the one that was packed, but depends on the same.
  item.fingerprint.add(hash);
  for (const std::string& file : files) item.fingerprint.add_file(file);
  std::apply([&](auto&... members) { row.take(members...); }, packed_members(item));
  return item;
}

}  // namespace

PlannedItem& ItemList::push_back(PlannedItem item) { return *held_.emplace_back(std::move(item)); }

void ItemList::add_series(std::size_t count, const std::function<PlannedItem(std::size_t)>& make,
                          Completion complete) {
  constexpr std::size_t most_at_once = 1024;
  const auto series = std::make_shared<Series>(Series{size(), {}, std::move(complete)});
  for (std::size_t first = 0; first < count; first += most_at_once) {
    std::vector<PackedRow> rows(std::min(most_at_once, count - first));
    for_each_in_parallel(int(rows.size()), [&](int i) {
      throw_if_stopped();
      rows[i] = packed_item(make(first + i));
    });
    for (const PackedRow& row : rows) series->rows.add(row);
  }
  held_.resize(size() + count);
  series_.push_back(series);
}

const ItemList::Series& ItemList::series_of(std::size_t index) const {
  return *std::ranges::upper_bound(series_, index, {}, &Series::first)[-1];
}

PlannedItem ItemList::brief(std::size_t index) const {
  if (held_.at(index)) return *held_[index];
  const Series& series = series_of(index);
  return unpacked_item(series.rows[index - series.first]);
}

const PlannedItem ItemList::operator[](std::size_t index) const {
  PlannedItem item = brief(index);
  if (held_[index]) return item;
  const Series& series = series_of(index);
  series.complete(index - series.first, item);
  return item;
}

PlannedItem& ItemList::edit(std::size_t index) {
  if (!held_.at(index)) held_[index] = (*this)[index];
  return *held_[index];
}

ItemNames::ItemNames(const ItemList& items) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    throw_if_stopped();
    const std::string name = items.brief(i).name;
    names_.push_back(name);
    index_.add(name, i);
  }
  index_.sort();
}

bool ItemNames::contains(const std::string& name) const {
  return std::ranges::any_of(index_.candidates(name), [&](auto i) { return names_[i] == name; });
}

}  // namespace recto
