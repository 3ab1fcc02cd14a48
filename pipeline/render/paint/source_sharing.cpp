#include "pipeline/render/paint/source_sharing.hpp"

#include <map>
#include <mutex>

#include "host/base/run_state.hpp"
#include "pipeline/render/paint/photo_lookup.hpp"

namespace recto {
namespace {

struct SourceSlot {
  std::mutex loading;
  bool is_loaded = false;
  LoadedSource source;
};

std::vector<std::shared_ptr<SourceSlot>> slots_for(
    std::span<const std::optional<std::uint64_t>> keys) {
  static std::mutex mutex;
  static std::map<std::pair<const RunState*, std::uint64_t>, std::weak_ptr<SourceSlot>> in_use;
  const std::lock_guard lock(mutex);
  std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
  std::vector<std::shared_ptr<SourceSlot>> slots;
  for (const std::optional<std::uint64_t>& key : keys) {
    std::weak_ptr<SourceSlot> own;
    std::weak_ptr<SourceSlot>& known = key ? in_use[{current_run(), *key}] : own;
    std::shared_ptr<SourceSlot>& slot = slots.emplace_back(known.lock());
    if (!slot) known = slot = std::make_shared<SourceSlot>();
  }
  return slots;
}

}  // namespace

LoadedSources load_or_share(std::span<const std::optional<std::uint64_t>> keys, int workers,
                            const std::function<LoadedSource(int)>& load) {
  const std::vector<std::shared_ptr<SourceSlot>> slots = slots_for(keys);
  // A failure leaves the slot empty, so that each item meets it itself.
  const auto fill = [&](int i) {
    if (!slots[i]->is_loaded) slots[i]->source = load(i);
    slots[i]->is_loaded = true;
  };
  for_each_with_workers(int(slots.size()), workers, [&](int i) {
    const std::unique_lock lock(slots[i]->loading, std::try_to_lock);
    if (lock) fill(i);
  });
  // Only now does it wait, and only for a thread that is at work.
  LoadedSources sources;
  for (int i = 0; i < std::ssize(slots); ++i) {
    const std::lock_guard lock(slots[i]->loading);
    fill(i);
    sources.emplace_back(slots[i], &slots[i]->source);
  }
  return sources;
}

}  // namespace recto
