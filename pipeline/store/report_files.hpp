// Whose report.json and report.html are. Shards rewrite them in turn, so they are in no journal:
// `.recto/last-report` holds their hashes and their job. Call these during a turn, or a whole run.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "pipeline/store/output_folder.hpp"
#include "pipeline/store/set_aside.hpp"

namespace recto {

enum class ReportFile { json, html };
inline constexpr std::array<const char*, 2> report_names{"report.json", "report.html"};

// Replaces one of the two, whole or not at all, and notes it as the job's.
void write_report_file(const OutputFolder& folder, ReportFile which,
                       const std::function<void(File&)>& fill);

// Notes the two files, as they are now, as the job's.
void claim_report(const OutputFolder& folder, const std::string& job);

// Sets aside those of the two that are not the job's own.
void set_aside_foreign_report(const std::string& job, SetAside& aside);

// Takes the job's own report out of sight, since it says nothing of the run that begins.
void withdraw_report(const OutputFolder& folder);
// For a run that was refused after all.
void restore_report(const OutputFolder& folder);
void forget_withdrawn_report(const OutputFolder& folder);

}  // namespace recto
