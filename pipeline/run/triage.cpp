#include "pipeline/run/triage.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <mutex>

#include "host/base/stop.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/run/admission.hpp"

namespace recto {
namespace {

// The record with today's stamps and change times, if the item is up to date by it.
std::optional<JournalRecord> confirmed(const JournalRecord& known, const PlannedItem& item,
                                       InputHashes& inputs, const std::filesystem::path& output) {
  if (known.program != source_hash() || known.fingerprint != item.fingerprint.value())
    return std::nullopt;
  const std::optional<InputRecord> read = inputs.confirm(item.fingerprint.files(), known.inputs);
  if (!read) return std::nullopt;
  JournalRecord record = known;
  record.inputs = *read;
  for (OutputRecord& file : record.outputs) {
    if (is_preview(file.path)) continue;  // Not worth making the item again.
    const std::int64_t changed = changed_ns(output / file.path);
    if (changed != 0 && changed == file.changed_ns) continue;
    if (!holds_recorded_bytes(output / file.path, file)) return std::nullopt;
    file.changed_ns = changed;
  }
  return record;
}

// Another job's record will do, as when the job's file has been renamed.
std::optional<JournalRecord> current_record(const PlannedItem& item, const History& history,
                                            InputHashes& inputs,
                                            const std::filesystem::path& output) {
  for (const bool own : {true, false}) {
    for (const JournalRecord& known : history.records_of(item.name)) {
      if ((known.job == history.job()) != own) continue;
      std::optional<JournalRecord> record = confirmed(known, item, inputs, output);
      if (!record) continue;
      record->job = history.job();
      return record;
    }
  }
  return std::nullopt;
}

// Items are dealt out in turn, and those that need one another go together.
std::vector<bool> items_of(Shard shard, const Plan& plan) {
  std::vector<std::size_t> leader(plan.items.size());
  const auto first_of_group = [&](std::size_t item) {
    while (leader[item] != item) item = leader[item] = leader[leader[item]];
    return item;
  };
  for (std::size_t item = 0; item < leader.size(); ++item) {
    leader[item] = item;
    const auto join = [&](std::size_t earlier) {
      const std::size_t own = first_of_group(item), other = first_of_group(earlier);
      leader[std::max(own, other)] = std::min(own, other);
    };
    std::ranges::for_each(plan.items[item].needs, join);
    std::ranges::for_each(plan.items[item].shard_with, join);
  }
  std::vector<bool> held(leader.size());
  for (std::size_t item = 0, dealt = 0; item < held.size(); ++item) {
    const std::size_t first = first_of_group(item);
    held[item] = first == item ? int(dealt++ % shard.count) == shard.index : bool(held[first]);
  }
  return held;
}

std::string needs_more_memory(const PlannedItem& item, std::uint64_t memory_bytes) {
  return Error(fmt::format("{} needs {} of memory, and the limit leaves {}", item.name,
                           in_bytes(double(item.cost.least_bytes)), in_bytes(double(memory_bytes))),
               "Allow more with --memory.")
      .what();
}

}  // namespace

Triage triage(const Plan& plan, const RunOptions& options, const History& history,
              InputHashes& inputs, std::uint64_t memory_bytes) {
  Triage result{.outcomes = std::vector<Outcome>(plan.items.size())};
  const std::vector<bool> held = items_of(options.shard, plan);
  std::mutex touched_mutex;
  tbb::parallel_for(std::size_t{0}, plan.items.size(), [&](std::size_t index) {
    if (!held[index]) return;
    throw_if_stopped();
    const PlannedItem& item = plan.items[index];
    Outcome& outcome = result.outcomes[index];
    if (item.failure) {
      outcome = {Status::failed, *item.failure};
    } else if (auto record = options.force
                                 ? std::nullopt
                                 : current_record(item, history, inputs, options.output)) {
      outcome = {.status = Status::skipped, .findings = record->findings};
      for (const OutputRecord& file : record->outputs) {
        if (!is_preview(file.path)) outcome.outputs.push_back(file.path);
      }
      const JournalRecord* known = history.find(history.job(), item.name);
      if (known == nullptr || *known != *record) {
        const std::lock_guard lock(touched_mutex);
        result.touched.push_back(std::move(*record));
      }
    } else if (item.cost.least_bytes > memory_bytes) {
      outcome = {Status::failed, needs_more_memory(item, memory_bytes)};
    }
  });
  for (std::size_t index = 0; index < plan.items.size(); ++index) {
    if (held[index] && result.outcomes[index].status == Status::pending) {
      result.to_do.push_back(index);
    }
  }
  return result;
}

std::optional<std::string> failure_of_needs(const Plan& plan, std::span<const Outcome> outcomes,
                                            std::size_t index) {
  for (const std::size_t needed : plan.items[index].needs) {
    if (outcomes[needed].status != Status::failed) continue;
    return Error(fmt::format("{} needs {}, which failed", plan.items[index].name,
                             plan.items[needed].name),
                 "Mend that first.")
        .what();
  }
  return std::nullopt;
}

bool is_waiting(const PlannedItem& item, std::span<const Outcome> outcomes) {
  return std::ranges::any_of(
      item.needs, [&](std::size_t needed) { return outcomes[needed].status == Status::pending; });
}

}  // namespace recto
