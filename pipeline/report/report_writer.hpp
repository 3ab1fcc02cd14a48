// report.json and report.html, from a summary and the entries of the items.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "pipeline/report/report_page.hpp"
#include "pipeline/results/run_result.hpp"
#include "pipeline/store/output_folder.hpp"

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

void write_whole_report(const OutputFolder& folder, RunSummary summary,
                        const std::function<void(const ItemSink&)>& list_items);

}  // namespace recto
