// From the command line's arguments to a job that is ready to plan.
#pragma once

#include <memory>

#include "cli/commands.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/run/run_plan.hpp"

namespace recto {

// "512MB", "2 GB", "1.5GiB". MB is 1000 x 1000 bytes; MiB, and M as in Slurm, 1024 x 1024.
[[nodiscard]] std::uint64_t parse_memory(const std::string& text);

// "I/N". I is counted from 1 to N or from 0 to N - 1: 0/N is N/N, so either way covers the plan.
[[nodiscard]] Shard parse_shard(const std::string& text);

// The job, with the output folder that --output names.
[[nodiscard]] Job read_job(const JobArguments& arguments);

// Also sets the allocator up for --memory.
[[nodiscard]] RunOptions run_options(const JobArguments& arguments, const Job& job);

// Bounds TBB's threads for as long as it lives. 0 means every core.
[[nodiscard]] std::shared_ptr<void> limit_threads(int threads);

}  // namespace recto
