// report.html: the page of web/report, with a run's data inside it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "host/base/file.hpp"
#include "pipeline/results/findings.hpp"

namespace recto {

// An item of the report. Its JSON is in two objects, each on one line.
struct ReportEntry {
  StoredJson head;    // What every item has: name, status, warnings and so on.
  StoredJson fields;  // Its figures, which the page unpacks only when they are looked at.
  std::string preview_key;
  double interest = 0;  // The previews of the most interesting items go into the page itself.
};

// Writes as the entries come, and holds only a few hundred of them.
class ReportPage {
 public:
  ReportPage(File& file, std::filesystem::path output, std::string_view summary_json);

  void add(const ReportEntry& entry);
  void finish();

 private:
  void write_batch();
  void write_previews();

  File& file_;
  std::filesystem::path output_;
  std::string heads_, fields_;
  int batch_size_ = 0;
  std::multimap<double, std::string, std::greater<>> previews_;
};

}  // namespace recto
