// A plan's items. An archive has millions, so those of a series are kept packed, and without their
// result and their work. Their planner makes these two again when they are asked for.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/base/boxed.hpp"
#include "host/base/hash_index.hpp"
#include "pipeline/plan/index_iterator.hpp"
#include "pipeline/plan/packed_rows.hpp"
#include "pipeline/plan/planned_item.hpp"

namespace recto {

// Any number of threads may read it.
class ItemList {
 public:
  // Gives the series' item of that number its `findings.result` and its `start`.
  using Completion = std::function<void(std::size_t, PlannedItem&)>;

  std::size_t size() const { return held_.size(); }
  bool empty() const { return held_.empty(); }

  PlannedItem& push_back(PlannedItem item);
  // `make` is called in parallel.
  void add_series(std::size_t count, const std::function<PlannedItem(std::size_t)>& make,
                  Completion complete);

  // A copy. It is const, so that a change to it does not compile.
  const PlannedItem operator[](std::size_t index) const;
  // A far cheaper copy, which may lack `findings.result` and `start`.
  [[nodiscard]] PlannedItem brief(std::size_t index) const;
  // From now on the item is held whole.
  PlannedItem& edit(std::size_t index);

  IndexIterator<ItemList> begin() const { return {this, 0}; }
  IndexIterator<ItemList> end() const { return {this, size()}; }

 private:
  struct Series {
    std::size_t first;
    PackedRows rows;
    Completion complete;
  };

  const Series& series_of(std::size_t index) const;

  std::vector<Boxed<PlannedItem>> held_;  // Empty for one that is packed.
  std::vector<std::shared_ptr<const Series>> series_;
};

// The names that a list's items have now.
class ItemNames {
 public:
  explicit ItemNames(const ItemList& items);
  [[nodiscard]] bool contains(const std::string& name) const;

 private:
  PackedTexts names_;
  HashIndex index_;
};

}  // namespace recto
