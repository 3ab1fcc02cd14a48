#include "pipeline/report/report.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <sstream>

#include "host/base/fingerprint.hpp"
#include "host/base/parallel.hpp"
#include "host/base/run_state.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/report/report_writer.hpp"
#include "pipeline/store/line_files.hpp"
#include "pipeline/store/migration.hpp"
#include "pipeline/store/report_files.hpp"
#include "pipeline/store/short_paths.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

ReportEntry entry_of(const PlannedItem& item, const Outcome& outcome, const ShortPaths& paths) {
  constexpr std::array statuses{"pending", "done", "skipped", "failed"};
  const Findings& findings = findings_of(item, outcome);
  JsonObject head;
  head.add("name", item.name).add("status", statuses[int(outcome.status)]);
  if (outcome.status == Status::failed) head.add("reason", paths.in(outcome.reason));
  head.add("warnings", paths.in(findings.warnings)).add("outputs", outcome.outputs).merge(findings);
  ReportEntry entry{{head.text()}, {json_of(findings.result)}};
  if (outcome.outputs.empty()) return entry;
  entry.preview_key = preview_key(outcome.outputs[0]);
  // Mosaics, views and takes are few, and come before the worst of the single photos.
  const bool is_single_photo = outcome.outputs[0].find('/') != std::string::npos;
  entry.interest = is_single_photo ? std::max(0.0, findings.error_units.value_or(0))
                                   : std::numeric_limits<float>::max();
  return entry;
}

// Those of the items that the run has reached, in the plan's order.
void list_entries(const Plan& plan, const Outcomes& outcomes, const ShortPaths& paths,
                  const std::function<void(std::size_t index, const ReportEntry&)>& sink) {
  constexpr std::size_t most_at_once = 1024;
  // Outside the run, since one that is stopping still writes its report.
  work_for(nullptr, 0, [&] {
    for (std::size_t first = 0; first < outcomes.size(); first += most_at_once) {
      std::vector<std::optional<ReportEntry>> entries(
          std::min(most_at_once, outcomes.size() - first));
      for_each_in_parallel(int(entries.size()), [&](int i) {
        if (outcomes.status(first + i) != Status::pending)
          entries[i] = entry_of(plan.items[first + i], outcomes[first + i], paths);
      });
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries[i]) sink(first + i, *entries[i]);
      }
    }
  });
}

RunSummary summary_of(const Plan& plan, const RunResult& result, const ShortPaths& paths) {
  constexpr std::array states{"complete", "interrupted", "disk_full"};
  RunSummary summary{.version = version(),
                     .state = states[int(result.ending)],
                     .counts = {result.count(Status::done), result.count(Status::skipped),
                                result.count(Status::failed)},
                     .not_reached = result.count(Status::pending),
                     .device = result.device,
                     .device_reason = result.device_reason,
                     .seconds = result.seconds,
                     .finished = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                     .notes = paths.in(plan.notes),
                     .set_aside = result.set_aside,
                     .job = &plan.result};
  for (const auto* warnings : {&plan.warnings, &result.device_warnings, &result.warnings})
    std::ranges::move(paths.in(*warnings), std::back_inserter(summary.warnings));
  for (const Outcome& outcome : result.outcomes) summary.codecs += outcome.codecs;
  return summary;
}

fs::path part_file(const OutputFolder& folder) {
  return folder.state() / ("report-" + folder.shard().label());
}

// A part is one line that says whose it is, then a line for each item: its place in the plan and
// the members of its entry, with tabs between them.
void write_part(const Plan& plan, const RunResult& result, const OutputFolder& folder,
                const ShortPaths& paths) {
  const Shard shard = folder.shard();
  const std::uint64_t sharded_plan = Fingerprint().add(plan.identity()).add(shard.count).value();
  const ShardSummary head{sharded_plan, folder.job_hash(), plan.items.size(),
                          shard.index,  shard.count,       summary_of(plan, result, paths)};
  folder.replace(part_file(folder), [&](File& file) {
    LineWriter writer(file);
    writer.add(json_of(head) + '\n');
    list_entries(plan, result.outcomes, paths, [&](std::size_t index, const ReportEntry& entry) {
      writer.add(fmt::format("{}\t{}\t{}\t{}\t{}\n", index, entry.interest, entry.head.text,
                             entry.preview_key, entry.fields.text));
    });
    writer.flush();
  });
}

struct Part {
  fs::path file;
  ShardSummary head;
};

std::vector<fs::path> part_files(const OutputFolder& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder.state())) {
    if (entry.path().filename().native().starts_with("report-")) files.push_back(entry.path());
  }
  return files;
}

// The newest part first, then the others of the same plan.
std::vector<Part> latest_parts(const OutputFolder& folder) {
  std::multimap<fs::file_time_type, Part, std::greater<>> by_age;
  for (const fs::path& file : part_files(folder)) {
    std::string line;
    std::getline(std::ifstream(file), line);
    if (auto head = read_shard_summary(line))
      by_age.emplace(fs::last_write_time(file), Part{file, std::move(*head)});
  }
  std::vector<Part> parts;
  for (auto& [age, part] : by_age) {
    if (parts.empty() || part.head.plan == parts[0].head.plan) parts.push_back(std::move(part));
  }
  return parts;
}

void list_merged_entries(const std::vector<Part>& parts, const ItemSink& sink) {
  LineFiles files;
  std::vector<LinePlace> places(parts[0].head.items);
  for (const Part& part : parts) {
    files.add(part.file, [&](std::string_view line, LinePlace place) {
      std::size_t index = places.size();
      std::from_chars(line.data(), line.data() + line.size(), index);
      if (index < places.size()) places[index] = place;
    });
  }
  for (const LinePlace& place : places) {
    if (place.length == 0) continue;
    std::istringstream line(files.line_at(place));
    std::size_t index = 0;
    ReportEntry entry;
    std::getline(line >> index >> entry.interest >> std::ws, entry.head.text, '\t');
    std::getline(line, entry.preview_key, '\t');
    std::getline(line, entry.fields.text);
    sink(entry);
  }
}

void add_shard(const RunSummary& shard, RunSummary& all) {
  all.counts.done += shard.counts.done;
  all.counts.skipped += shard.counts.skipped;
  all.counts.failed += shard.counts.failed;
  all.seconds = std::max(all.seconds, shard.seconds);
  all.codecs += shard.codecs;
  std::ranges::copy(shard.set_aside.value(), std::back_inserter(all.set_aside.value()));
  for (const std::string& warning : shard.warnings) {
    if (std::ranges::count(all.warnings, warning) == 0) all.warnings.push_back(warning);
  }
}

}  // namespace

void begin_report(const OutputFolder& folder) {
  migrate(folder);
  folder.take_turn([&] {
    withdraw_report(folder);
    const Shard shard = folder.shard();
    if (!shard.is_whole()) forget_withdrawn_report(folder);  // The others go on, and outdate it.
    const std::string same_split = fmt::format("-of-{}", shard.count);
    for (const fs::path& part : part_files(folder)) {
      if (part == part_file(folder) || !part.native().ends_with(same_split)) fs::remove(part);
    }
  });
}

void write_report(const Plan& plan, const RunResult& result, const OutputFolder& folder) {
  const TraceSpan span("report");
  const ShortPaths paths(folder.job_file(), folder.path());
  if (!folder.shard().is_whole()) {
    write_part(plan, result, folder, paths);
    folder.take_turn([&] { merge_report(folder); });
    return;
  }
  write_whole_report(folder, summary_of(plan, result, paths), [&](const ItemSink& sink) {
    list_entries(plan, result.outcomes, paths,
                 [&](std::size_t, const ReportEntry& entry) { sink(entry); });
  });
}

RunSummary merge_report(const OutputFolder& folder) {
  const std::vector<Part> parts = latest_parts(folder);
  if (parts.empty()) {
    throw Error({folder.path()}, "no shard of the latest run has left a report here",
                "Run the job with --shard I/N, and let the shards finish. For a Slurm array, read "
                "its tasks' logs.");
  }
  if (parts[0].head.job != folder.job_hash()) {
    throw Error({folder.job_file()},
                "this is not the job that the shards ran, or it has changed since",
                "Run or submit it again. What is up to date is not redone.");
  }
  RunSummary summary = parts[0].head.summary;
  std::vector<bool> finished(parts[0].head.shards);
  for (const Part& part : parts) {
    if (&part != parts.data()) add_shard(part.head.summary, summary);
    finished.at(part.head.shard) = part.head.summary.state == "complete";
  }
  for (int shard = 0; shard < std::ssize(finished); ++shard) {
    if (!finished[shard]) summary.unfinished_shards.push_back(shard + 1);
  }
  const auto [done, skipped, failed] = summary.counts;
  summary.not_reached = parts[0].head.items - done - skipped - failed;
  if (!summary.unfinished_shards.empty()) summary.state = "shards_unfinished";
  write_whole_report(folder, summary,
                     [&](const ItemSink& sink) { list_merged_entries(parts, sink); });
  return summary;
}

}  // namespace recto
