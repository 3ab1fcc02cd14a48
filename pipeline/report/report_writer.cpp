#include "pipeline/report/report_writer.hpp"

#include <algorithm>
#include <iterator>

#include "pipeline/json/results.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {

// report.json comes first, and no earlier page outlives it, should the disk fill up in between.
void write_whole_report(const OutputFolder& folder, RunSummary summary,
                        const std::function<void(const ItemSink&)>& list_items) {
  SetAside aside(folder.path(), SetAside::Mode::moving);
  set_aside_foreign_report(folder.job(), aside);
  std::ranges::copy(aside.warnings(), std::back_inserter(summary.warnings));
  std::ranges::copy(aside.moved(), std::back_inserter(summary.set_aside.value()));
  for (const char* name : report_names) std::filesystem::remove(folder.path() / name);
  write_report_file(folder, ReportFile::json, [&](File& file) {
    LineWriter writer(file);
    const std::string head = json_of(summary, JsonStyle::key_per_line);
    writer.add(head.substr(0, head.rfind("\n}")) + ",\n \"items\": [");
    const char* separator = "\n  ";
    list_items([&](const ReportEntry& entry) {
      writer.add(std::exchange(separator, ",\n  "));
      writer.add(JsonObject().merge(entry.head).merge(entry.fields).text());
    });
    writer.add("\n ]\n}\n");
    writer.flush();
  });
  summary.set_aside.reset();  // It may be long, and the warnings tell of it.
  write_report_file(folder, ReportFile::html, [&](File& file) {
    ReportPage page(file, folder.path(), json_of(summary));
    list_items([&](const ReportEntry& entry) { page.add(entry); });
    page.finish();
  });
}

}  // namespace recto
