#include "pipeline/report/report_writer.hpp"

#include <algorithm>
#include <iterator>

#include "pipeline/json/results.hpp"
#include "pipeline/plan/packed_rows.hpp"
#include "pipeline/store/line_files.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {

namespace {

// What the page needs of each entry beside its line in report.json, so that none is made twice.
class WrittenEntries {
 public:
  void add(const ReportEntry& entry) {
    rows_.add(PackedRow().put(entry.head.text.size(), entry.preview_key, entry.interest));
  }

  // The entries' lines begin at `offset`.
  void read_back(const File& report, std::uint64_t offset, const ItemSink& sink) const {
    std::size_t index = 0;
    for_each_line(report, [&](std::string_view line, std::uint64_t start) {
      if (start < offset || index == rows_.size()) return;
      std::size_t head_size = 0;
      ReportEntry entry;
      rows_[index++].take(head_size, entry.preview_key, entry.interest);
      // The head without its closing brace, and then the fields without their opening one.
      line = line.substr(0, line.rfind('}')).substr(line.find('{'));
      entry.head.text.append(line.substr(0, head_size - 1)) += '}';
      entry.fields.text.append("{").append(line.substr(std::min(head_size, line.size()))) += '}';
      sink(entry);
    });
  }

 private:
  PackedRows rows_;
};

}  // namespace

// report.json comes first, and no earlier page outlives it, should the disk fill up in between.
void write_whole_report(const OutputFolder& folder, RunSummary summary,
                        const std::function<void(const ItemSink&)>& list_items) {
  SetAside aside(folder.path(), SetAside::Mode::moving);
  set_aside_foreign_report(folder.job(), aside);
  std::ranges::copy(aside.warnings(), std::back_inserter(summary.warnings));
  std::ranges::copy(aside.moved(), std::back_inserter(summary.set_aside.value()));
  for (const char* name : report_names) std::filesystem::remove(folder.path() / name);
  WrittenEntries written;
  std::uint64_t items_offset = 0;
  write_report_file(folder, ReportFile::json, [&](File& file) {
    LineWriter writer(file);
    const std::string head = json_of(summary, JsonStyle::key_per_line);
    writer.add(head.substr(0, head.rfind("\n}")) + ",\n \"items\": [");
    writer.flush();
    items_offset = file.size();
    const char* separator = "\n  ";
    list_items([&](const ReportEntry& entry) {
      writer.add(std::exchange(separator, ",\n  "));
      writer.add(JsonObject().merge(entry.head).merge(entry.fields).text());
      written.add(entry);
    });
    writer.add("\n ]\n}\n");
    writer.flush();
  });
  summary.set_aside.reset();  // It may be long, and the warnings tell of it.
  write_report_file(folder, ReportFile::html, [&](File& file) {
    ReportPage page(file, folder.path(), json_of(summary));
    written.read_back(File::open(folder.path() / report_names[int(ReportFile::json)]), items_offset,
                      [&](const ReportEntry& entry) { page.add(entry); });
    page.finish();
  });
}

}  // namespace recto
