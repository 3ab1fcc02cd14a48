#include "studio/next_run.hpp"

#include <algorithm>

#include "pipeline/json/writer.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/run/damage.hpp"
#include "pipeline/run/triage.hpp"
#include "pipeline/store/short_paths.hpp"

namespace recto::studio {
namespace {

constexpr std::uint64_t any_memory = UINT64_MAX;

// The journal has nothing on an item that failed, so this stands in for its fingerprint.
bool is_edited_since_report(const Snapshot& snapshot) {
  std::error_code absent;
  const auto reported = last_write_time(snapshot.job().output / "report.json", absent);
  return std::ranges::any_of(snapshot.files(), [&](const std::filesystem::path& file) {
    return last_write_time(file, absent) > reported;
  });
}

}  // namespace

Reply next_run_answer(const Snapshot& snapshot) {
  const Job job = read_job(snapshot.root());
  Plan plan = plan_job(job, {.ties = Planning::Ties::use_kept, .sweeps = false});
  leave_out(plan, find_damage(plan, suspected_photos(plan, job.output),
                              std::filesystem::temp_directory_path(), any_memory));
  const History history(job.output, job_name(job.file, job.output));
  InputHashes inputs;
  const Outcomes outcomes =
      triage(plan, {job.output, job.file}, history, inputs, any_memory).outcomes;

  const ShortPaths paths(job.file, job.output);
  std::vector<StoredJson> items;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Outcome outcome = outcomes[i];
    JsonObject item;
    item.add("name", plan.items.brief(i).name);
    item.add("is_up_to_date", outcome.status == Status::skipped);
    if (outcome.status == Status::failed) item.add("reason", paths.in(outcome.reason));
    items.push_back({item.text()});
  }
  JsonObject out;
  out.add("is_edited", is_edited_since_report(snapshot)).add("items", items);
  return {"application/json", out.text()};
}

}  // namespace recto::studio
