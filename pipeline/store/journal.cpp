#include "pipeline/store/journal.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "host/base/fingerprint.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {
namespace {

constexpr int journal_format = 2;

// JSON holds only UTF-8 and a file's name may be any bytes, so each byte above ASCII is stored as
// the code point of the same number.
std::string latin1_from_utf8(const std::string& text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned char lead = text[i];
    bytes += lead < 0x80 ? char(lead) : char(lead << 6 | (text[++i] & 0x3F));
  }
  return bytes;
}

JournalRecord to_record(const Json& line) {
  JournalRecord record{latin1_from_utf8(line.at("item")), line.at("fingerprint")};
  for (const Json& output : line.at("outputs")) {
    record.outputs.push_back(
        {latin1_from_utf8(output.at(0)), output.at(1), output.at(2), output.at(3), output.at(4)});
  }
  if (line.contains("job")) {
    record.job = latin1_from_utf8(line["job"]);
    record.serial = line.at("serial");
    record.program = line.at("program");
    record.inputs = {line.at("inputs").at(0), line.at("inputs").at(1)};
  }
  if (line.contains("findings")) {
    const Json& stored = line["findings"];
    Findings findings{.warnings = stored.at("warnings"), .summary = stored.at("summary")};
    findings.result.held = StoredJson{stored.at("fields")};
    if (stored.contains("error_px")) findings.error_px = stored["error_px"].get<double>();
    if (stored.contains("error_units")) findings.error_units = stored["error_units"].get<double>();
    findings.check_marks = stored.value("check_marks", 0);
    findings.worst_check_units = stored.value("worst_check_units", 0.0);
    record.findings = std::move(findings);
  }
  return record;
}

}  // namespace

void describe_file(const std::filesystem::path& file, OutputRecord& record) {
  record.bytes = File::open(file).size();
  record.changed_ns = changed_ns(file);
  record.hash = content_hash(file);
}

std::int64_t changed_ns(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return 0;
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

bool holds_recorded_bytes(const std::filesystem::path& file, const OutputRecord& record) {
  const std::int64_t changed = changed_ns(file);
  if (changed == 0 || changed == record.changed_ns) return changed != 0;
  try {
    return File::open(file).size() == record.bytes && content_hash(file) == record.hash;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::filesystem::path> journal_files(const std::filesystem::path& output) {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(state_folder(output), absent)) {
    if (entry.path().filename().native().starts_with("journal-")) files.push_back(entry.path());
  }
  return files;
}

std::vector<JournalRecord> read_journal(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  std::vector<JournalRecord> records;
  for (const auto line : std::views::split(text, '\n')) {
    throw_if_stopped();
    const Json parsed = Json::parse(line.begin(), line.end(), nullptr, false);
    if (!parsed.is_object()) continue;
    if (parsed.contains("format") && parsed["format"] > journal_format) {
      throw Error({file, 1}, fmt::format("this journal is in format {}", to_text(parsed["format"])),
                  "Use the newer recto that wrote it, or another output folder.");
    }
    try {
      if (parsed.contains("item")) records.push_back(to_record(parsed));
    } catch (const Json::exception&) {
      // A damaged record costs only its item, which is made again.
    }
  }
  return records;
}

std::string journal_header() { return to_text({{"format", journal_format}}) + '\n'; }

std::string journal_line(const JournalRecord& record) {
  Json line{{"item", utf8_from_latin1(record.item)},
            {"job", utf8_from_latin1(record.job)},
            {"serial", record.serial},
            {"program", record.program},
            {"fingerprint", record.fingerprint},
            {"inputs", Json::array({record.inputs.stamp, record.inputs.hash})}};
  line["outputs"] = Json::array();
  for (const OutputRecord& output : record.outputs) {
    line["outputs"].push_back(Json::array({utf8_from_latin1(output.path), output.bytes, output.hash,
                                           output.changed_ns, output.staged_as}));
  }
  if (const auto& findings = record.findings) {
    line["findings"] = {{"fields", fields_json(*findings)},
                        {"warnings", findings->warnings},
                        {"summary", findings->summary}};
    if (findings->error_px) line["findings"]["error_px"] = *findings->error_px;
    if (findings->error_units) line["findings"]["error_units"] = *findings->error_units;
    if (findings->check_marks > 0) {
      line["findings"]["check_marks"] = findings->check_marks;
      line["findings"]["worst_check_units"] = findings->worst_check_units;
    }
  }
  return to_text(line) + '\n';
}

JournalWriter::JournalWriter(const std::filesystem::path& file) : file_(File::append(file)) {
  const std::uint64_t size = file_.size();
  char last = '\n';
  if (size > 0) file_.read_at(size - 1, &last, 1);
  if (last != '\n') file_.write("\n");
  if (size == 0) file_.write(journal_header());
}

void JournalWriter::append(std::span<const JournalRecord> records) {
  std::string lines;
  for (const JournalRecord& record : records) lines += journal_line(record);
  file_.write(lines);
}

}  // namespace recto
