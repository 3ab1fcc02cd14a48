// What the report says of a run and of each item, and the writing of its two files.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "pipeline/json/json.hpp"
#include "pipeline/plan/outcome.hpp"
#include "pipeline/report/report_page.hpp"
#include "pipeline/store/output_folder.hpp"
#include "pipeline/store/short_paths.hpp"

namespace recto {

// A report of 100,000 items is written line by line, and never held whole.
class LineWriter {
 public:
  explicit LineWriter(File& file) : file_(file) {}

  void add(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() > 1 << 20) flush();
  }
  void flush() { file_.write(std::exchange(buffer_, {})); }

 private:
  File& file_;
  std::string buffer_;
};

using ItemSink = std::function<void(const ReportEntry&)>;

[[nodiscard]] const char* name_of(Ending ending);

// As the members "decoded_by" and "encoded_by" of an object.
[[nodiscard]] Json json_of(const CodecCounts& counts);

[[nodiscard]] ReportEntry entry_of(const PlannedItem& item, const Outcome& outcome,
                                   const ShortPaths& paths);

// All of the report but its items.
[[nodiscard]] Json summary_of(const Plan& plan, const RunResult& result, const ShortPaths& paths);

void write_whole_report(const OutputFolder& folder, Json summary,
                        const std::function<void(const ItemSink&)>& list_items);

}  // namespace recto
