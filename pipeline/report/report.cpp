#include "pipeline/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "host/base/fingerprint.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/report/report_content.hpp"
#include "pipeline/store/migration.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

constexpr int part_format = 2;

fs::path part_file(const OutputFolder& folder) {
  return folder.state() / ("report-" + folder.shard().label());
}

// A part is one line that says whose it is, then a line for each item: its place in the plan and
// the members of its entry, with tabs between them.
void write_part(const Plan& plan, const RunResult& result, const OutputFolder& folder,
                const ShortPaths& paths) {
  const Shard shard = folder.shard();
  const std::uint64_t sharded_plan = Fingerprint().add(plan.identity()).add(shard.count).value();
  const Json head{{"format", part_format},
                  {"plan", sharded_plan},
                  {"job", folder.job_hash()},
                  {"items", plan.items.size()},
                  {"shard", shard.index},
                  {"shards", shard.count},
                  {"summary", summary_of(plan, result, paths)}};
  folder.replace(part_file(folder), [&](File& file) {
    LineWriter writer(file);
    writer.add(to_text(head) + '\n');
    for (std::size_t index = 0; index < plan.items.size(); ++index) {
      const Outcome& outcome = result.outcomes[index];
      if (outcome.status == Status::pending) continue;
      const ReportEntry entry = entry_of(plan.items[index], outcome, paths);
      writer.add(fmt::format("{}\t{}\t{}\t{}\t{}\n", index, entry.interest, entry.head,
                             entry.preview_key, entry.fields));
    }
    writer.flush();
  });
}

struct Part {
  fs::path file;
  Json head;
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
    Json head = Json::parse(line, nullptr, false);
    if (!head.is_object() || head["format"] != part_format) continue;
    by_age.emplace(fs::last_write_time(file), Part{file, std::move(head)});
  }
  std::vector<Part> parts;
  for (auto& [age, part] : by_age) {
    if (parts.empty() || part.head["plan"] == parts[0].head["plan"])
      parts.push_back(std::move(part));
  }
  return parts;
}

std::map<std::size_t, ReportEntry> merged_items(const std::vector<Part>& parts) {
  std::map<std::size_t, ReportEntry> items;
  for (const Part& part : parts) {
    std::ifstream lines(part.file);
    std::string line;
    std::getline(lines, line);
    for (std::size_t index = 0; lines >> index;) {
      ReportEntry& entry = items[index];
      std::getline(lines >> entry.interest >> std::ws, entry.head, '\t');
      std::getline(lines, entry.preview_key, '\t');
      std::getline(lines, entry.fields);
    }
  }
  return items;
}

void add_shard(const Json& shard, Json& summary) {
  for (const char* key : {"decoded_by", "encoded_by"}) {
    const Json counts = shard.value(key, Json::object());
    for (const auto& [codec, count] : counts.items()) {
      Json& total = summary[key][codec];
      total = (total.is_null() ? 0 : total.get<std::size_t>()) + count.get<std::size_t>();
    }
  }
  for (const Json& moved : shard.value("set_aside", Json::array()))
    summary["set_aside"].push_back(moved);
  Json& warnings = summary["warnings"];
  for (const Json& warning : shard["warnings"]) {
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
      warnings.push_back(warning);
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
    for (std::size_t index = 0; index < plan.items.size(); ++index) {
      const Outcome& outcome = result.outcomes[index];
      if (outcome.status != Status::pending) sink(entry_of(plan.items[index], outcome, paths));
    }
  });
}

MergedReport merge_report(const OutputFolder& folder) {
  const std::vector<Part> parts = latest_parts(folder);
  if (parts.empty()) {
    throw Error({folder.path()}, "no shard of the latest run has left a report here",
                "Run the job with --shard I/N, and let the shards finish. For a Slurm array, read "
                "its tasks' logs.");
  }
  if (parts[0].head.value("job", folder.job_hash()) != folder.job_hash()) {
    throw Error({folder.job_file()},
                "this is not the job that the shards ran, or it has changed since",
                "Run or submit it again. What is up to date is not redone.");
  }
  MergedReport merged;
  Json summary = parts[0].head["summary"];
  std::vector<bool> finished(parts[0].head["shards"].get<int>());
  for (const Part& part : parts) {
    const Json& own = part.head["summary"];
    merged.done += own["counts"]["done"].get<std::size_t>();
    merged.skipped += own["counts"]["skipped"].get<std::size_t>();
    merged.failed += own["counts"]["failed"].get<std::size_t>();
    if (&part != parts.data()) add_shard(own, summary);
    summary["seconds"] = std::max(summary["seconds"], own["seconds"]);
    finished.at(part.head["shard"]) = own["state"] == name_of(Ending::complete);
  }
  for (int shard = 0; shard < std::ssize(finished); ++shard) {
    if (!finished[shard]) merged.unfinished_shards.push_back(shard + 1);
  }
  merged.not_reached =
      parts[0].head["items"].get<std::size_t>() - merged.done - merged.skipped - merged.failed;
  summary["counts"] = {
      {"done", merged.done}, {"skipped", merged.skipped}, {"failed", merged.failed}};
  summary["not_reached"] = merged.not_reached;
  if (!merged.unfinished_shards.empty()) {
    summary["state"] = "shards_unfinished";
    summary["unfinished_shards"] = merged.unfinished_shards;
  }
  const std::map<std::size_t, ReportEntry> items = merged_items(parts);
  write_whole_report(folder, summary, [&](const ItemSink& sink) {
    for (const auto& item : items) sink(item.second);
  });
  return merged;
}

}  // namespace recto
