// The files of recto's own: the job, the journal, the element, the report, a shard's part and the
// mapping.
#include "pipeline/job/job.hpp"

#include "host/io/mapping/mapping_file.hpp"
#include "pipeline/elements/element_reader.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/store/journal.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {
namespace {

std::string journal_of(const std::vector<JournalRecord>& records) {
  std::string lines = journal_header();
  for (const JournalRecord& record : records) lines += journal_line(record);
  return lines;
}

bool has_journal_records(const std::filesystem::path& file) {
  std::vector<JournalRecord> records;
  accepts([&] { records = read_journal(file); });
  const std::string written = journal_of(records);
  require(journal_of(read_journal(saved_as("journal", written))) == written,
          "a journal reads back as it was written");
  return !records.empty();
}

void save_mapping(std::string_view bytes, const std::filesystem::path& file) {
  const std::string text = MappingFile(bytes, file, "m").text();
  require(MappingFile(text, file, "m").text() == text, "a mapping reads back as it was written");
}

}  // namespace

bool job(std::string_view bytes) {
  const auto file = saved_as("job", bytes);
  if (!bytes.starts_with('{')) return accepts([&] { return read_job(file); });
  if (bytes.find("\"features\": [") != bytes.npos)
    return accepts([&] { save_mapping(bytes, file); });
  if (read_report_contents(file) || read_shard_summary(std::string(bytes))) return true;
  return has_journal_records(file) || accepts([&] {
           const Element element = read_element(file, "m");
           if (element.geometry.empty()) static_cast<void>(model_of(element));
         });
}

}  // namespace recto::fuzz
