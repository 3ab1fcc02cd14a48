#include "pipeline/report/report_content.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <limits>

#include "pipeline/json/results.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {
namespace {

constexpr int report_format = 1;

const char* name_of(Status status) {
  return status == Status::done ? "done" : status == Status::skipped ? "skipped" : "failed";
}

void add_moves(std::span<const MovedFile> moved, Json& summary) {
  for (const MovedFile& file : moved) {
    summary["set_aside"].push_back(
        {{"file", file.file}, {"moved_to", file.moved_to}, {"why", file.why}});
  }
}

void add_warnings(const std::vector<std::string>& warnings, Json& summary) {
  for (const std::string& warning : warnings) summary["warnings"].push_back(warning);
}

}  // namespace

const char* name_of(Ending ending) {
  return ending == Ending::complete      ? "complete"
         : ending == Ending::interrupted ? "interrupted"
                                         : "disk_full";
}

Json json_of(const CodecCounts& counts) {
  return {{"decoded_by",
           {{"cpu", counts.decoded_by_cpu},
            {"gpu_kernels", counts.decoded_by_kernels},
            {"gpu_hardware", counts.decoded_by_hardware}}},
          {"encoded_by", {{"cpu", counts.encoded_by_cpu}, {"gpu", counts.encoded_by_gpu}}}};
}

ReportEntry entry_of(const PlannedItem& item, const Outcome& outcome, const ShortPaths& paths) {
  const Findings& findings = findings_of(item, outcome);
  Json entry{{"name", item.name}, {"status", name_of(outcome.status)}};
  if (outcome.status == Status::failed) entry["reason"] = paths.in(outcome.reason);
  entry["warnings"] = paths.in(findings.warnings);
  entry["outputs"] = outcome.outputs;
  if (!findings.summary.empty()) entry["summary"] = findings.summary;
  if (findings.error_px) entry["error_px"] = *findings.error_px;
  if (findings.error_units) entry["error_units"] = *findings.error_units;
  if (findings.check_marks > 0) {
    entry["check_marks"] = findings.check_marks;
    entry["worst_check_units"] = findings.worst_check_units;
  }
  if (outcome.outputs.empty()) return {to_text(entry), fields_json(findings)};

  // Mosaics, views and takes are few, and come before the worst of the single photos.
  const std::string& first = outcome.outputs[0];
  const bool is_single_photo = first.find('/') != std::string::npos;
  const double interest = is_single_photo ? std::max(0.0, findings.error_units.value_or(0))
                                          : std::numeric_limits<float>::max();
  return {to_text(entry), fields_json(findings), preview_key(first), interest};
}

Json summary_of(const Plan& plan, const RunResult& result, const ShortPaths& paths) {
  CodecCounts codecs;
  for (const Outcome& outcome : result.outcomes) codecs += outcome.codecs;
  Json summary{{"format", report_format},
               {"version", version()},
               {"state", name_of(result.ending)},
               {"counts",
                {{"done", result.count(Status::done)},
                 {"skipped", result.count(Status::skipped)},
                 {"failed", result.count(Status::failed)}}},
               {"not_reached", result.count(Status::pending)},
               {"device", result.device},
               {"seconds", result.seconds},
               {"finished", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
               {"warnings", paths.in(plan.warnings)},
               {"notes", paths.in(plan.notes)},
               {"set_aside", Json::array()}};
  summary.update(json_of(codecs));
  if (!result.device_reason.empty()) summary["device_reason"] = result.device_reason;
  add_warnings(paths.in(result.device_warnings), summary);
  add_warnings(paths.in(result.warnings), summary);
  add_moves(result.set_aside, summary);
  summary.update(Json::parse(json_of(plan.result)));
  return summary;
}

// report.json comes first, and no earlier page outlives it, should the disk fill up in between.
void write_whole_report(const OutputFolder& folder, Json summary,
                        const std::function<void(const ItemSink&)>& list_items) {
  SetAside aside(folder.path(), SetAside::Mode::moving);
  set_aside_foreign_report(folder.job(), aside);
  add_warnings(aside.warnings(), summary);
  add_moves(aside.moved(), summary);
  for (const char* name : report_names) std::filesystem::remove(folder.path() / name);
  write_report_file(folder, ReportFile::json, [&](File& file) {
    LineWriter writer(file);
    writer.add("{\n");
    for (const auto& [key, value] : summary.items()) {
      writer.add(fmt::format(" \"{}\": {},\n", key, to_text(value)));
    }
    writer.add(" \"items\": [");
    const char* separator = "\n  ";
    list_items([&](const ReportEntry& entry) {
      writer.add(std::exchange(separator, ",\n  "));
      writer.add(join_objects(entry.head, entry.fields));
    });
    writer.add("\n ]\n}\n");
    writer.flush();
  });
  summary.erase("set_aside");  // It may be long, and the warnings tell of it.
  write_report_file(folder, ReportFile::html, [&](File& file) {
    ReportPage page(file, folder.path(), to_text(summary));
    list_items([&](const ReportEntry& entry) { page.add(entry); });
    page.finish();
  });
}

}  // namespace recto
