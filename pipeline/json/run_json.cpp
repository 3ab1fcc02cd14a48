#include <fstream>

#include "pipeline/json/json.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/results/job_result.hpp"

namespace recto {
namespace {

constexpr int report_format = 1, part_format = 2;

RunSummary to_summary(const Json& json) {
  const Json &counts = json.at("counts"), &decoded = json.at("decoded_by"),
             &encoded = json.at("encoded_by");
  RunSummary run{json.at("version"),
                 json.at("state"),
                 {counts.at("done"), counts.at("skipped"), counts.at("failed")},
                 json.at("not_reached"),
                 json.at("device"),
                 json.value("device_reason", ""),
                 json.at("seconds"),
                 json.at("finished"),
                 json.at("warnings"),
                 json.at("notes"),
                 {decoded.at("cpu"), decoded.at("gpu_kernels"), decoded.at("gpu_hardware"),
                  encoded.at("cpu"), encoded.at("gpu")},
                 std::vector<MovedFile>()};
  for (const Json& moved : json.at("set_aside"))
    run.set_aside->push_back({moved.at("file"), moved.at("moved_to"), moved.at("why")});
  for (const char* key : {"job", "lenses", "surfaces"}) {
    if (json.contains(key)) run.stored_job.emplace_back(key, StoredJson{to_text(json[key])});
  }
  return run;
}

}  // namespace

JSON_STRUCT(ItemCounts, done, skipped, failed)
JSON_STRUCT(MovedFile, file, moved_to, why)

void add_members(JsonObject& out, const CodecCounts& counts) {
  out.add("decoded_by", [&](JsonObject& by) {
    by.add("cpu", counts.decoded_by_cpu)
        .add("gpu_kernels", counts.decoded_by_kernels)
        .add("gpu_hardware", counts.decoded_by_hardware);
  });
  out.add("encoded_by", [&](JsonObject& by) {
    by.add("cpu", counts.encoded_by_cpu).add("gpu", counts.encoded_by_gpu);
  });
}

void add_members(JsonObject& out, const RunSummary& run) {
  out.add("format", report_format);
  JSON_MEMBERS(out, run, version, state, counts, not_reached, device, seconds, finished, warnings,
               notes, set_aside);
  out.merge(run.codecs).add_if_any("device_reason", run.device_reason);
  if (run.job != nullptr) out.merge(*run.job);
  out.merge(run.stored_job).add_if_any("unfinished_shards", run.unfinished_shards);
}

void add_members(JsonObject& out, const ShardSummary& shard) {
  out.add("format", part_format);
  JSON_MEMBERS(out, shard, plan, job, items, shard, shards, summary);
}

std::optional<ShardSummary> read_shard_summary(const std::string& line) try {
  const Json head = Json::parse(line);
  if (head.at("format") != part_format) return std::nullopt;
  return ShardSummary{head.at("plan"),  head.at("job"),    head.at("items"),
                      head.at("shard"), head.at("shards"), to_summary(head.at("summary"))};
} catch (const Json::exception&) {
  return std::nullopt;
}

std::optional<ReportContents> read_report_contents(const std::filesystem::path& file) {
  // Only the items' names are kept, since there may be 100,000 of them.
  ReportContents contents;
  std::string section;
  const auto keeps = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) section = parsed;
    if (section != "items") return depth <= 2;
    if (depth == 3 && event == Json::parse_event_t::key) return parsed == "name";
    if (depth != 2 || event != Json::parse_event_t::object_end) return depth <= 3;
    if (parsed["name"].is_string()) contents.items.insert(parsed["name"].get<std::string>());
    return false;
  };
  Json report = Json::parse(std::ifstream(file), keeps, false);
  if (!report.is_object() || report["format"] != report_format ||
      !report["not_reached"].is_number())
    return std::nullopt;
  contents.is_complete = report["state"] == "complete";
  if (Json& job = report["job"]; job.is_object() && job["file"].is_string())
    contents.job_file = job["file"].get<std::string>();
  return contents;
}

std::string valid_utf8(const std::string& text) { return Json::parse(to_text(text)); }

}  // namespace recto
