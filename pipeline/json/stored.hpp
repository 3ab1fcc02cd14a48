// The files that one run leaves for another: elements, journals and the parts of shards.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "host/base/error.hpp"
#include "pipeline/results/element_result.hpp"
#include "pipeline/results/journal_record.hpp"
#include "pipeline/results/run_result.hpp"

namespace recto {

// In the order of PlacedBy.
inline constexpr std::array placed_by_names{"marks",     "camera", "target", "alignment",
                                            "rectangle", "lines",  "block"};

class NotAnElement : public Error {
 public:
  using Error::Error;
};

// What places its images, and its stated error, which then includes that of an alignment. One that
// names no units is taken to be in `units`. It has a grid and a size, `geometry`, an
// unrolling, or several of these. Of a relief it tells only its range and its files.
[[nodiscard]] ElementResult read_element_file(const std::filesystem::path& file,
                                              const std::string& units);

[[nodiscard]] std::string journal_header();
[[nodiscard]] std::string journal_line(const JournalRecord& record);

// Nothing for the header, and for a line that is torn or damaged. Throws for a later format.
[[nodiscard]] std::optional<JournalRecord> read_journal_line(std::string_view line,
                                                             const std::filesystem::path& file);

struct JournalKey {
  std::string item, job;
};
// The same for only these two members. It is far faster, and may miss damage in the others.
[[nodiscard]] std::optional<JournalKey> key_of_journal_line(std::string_view line,
                                                            const std::filesystem::path& file);

// Nothing if it is damaged, or in another format.
[[nodiscard]] std::optional<ShardSummary> read_shard_summary(const std::string& line);

// Whose a report is, and what it lists. Its texts are valid UTF-8, even where the names were not.
struct ReportContents {
  std::optional<std::string> job_file;
  bool is_complete = false;
  std::unordered_set<std::string> items;
};
[[nodiscard]] std::optional<ReportContents> read_report_contents(const std::filesystem::path& file);

// The text as it reads back from JSON.
[[nodiscard]] std::string valid_utf8(const std::string& text);

}  // namespace recto
