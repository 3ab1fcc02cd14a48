// Generated inputs with known truth. Each writes job.toml and its input into an empty folder, with
// the same bytes every time.
#pragma once

#include <filesystem>
#include <string>

namespace recto {

void write_facade_example(const std::filesystem::path& folder);
void write_mesh_example(const std::filesystem::path& folder);
void write_column_example(const std::filesystem::path& folder);
void write_mocap_example(const std::filesystem::path& folder);
void write_wand_example(const std::filesystem::path& folder);

// The standard photo job, by which speed is measured.
void write_speed_example(const std::filesystem::path& folder);

// configs/<name>.toml, whose paths start with "<name>/", as a job that lies beside its input.
[[nodiscard]] std::string example_job(const std::string& name);

}  // namespace recto
