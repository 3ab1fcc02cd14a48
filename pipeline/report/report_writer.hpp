// report.json and report.html, from a summary and the entries of the items.
#pragma once

#include <functional>

#include "pipeline/report/report_page.hpp"
#include "pipeline/results/run_result.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {

using ItemSink = std::function<void(const ReportEntry&)>;

void write_whole_report(const OutputFolder& folder, RunSummary summary,
                        const std::function<void(const ItemSink&)>& list_items);

}  // namespace recto
