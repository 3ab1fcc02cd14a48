#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "examples/examples.hpp"
#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"
#include "host/base/text.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

struct Example {
  const char* name;
  void (*write)(const fs::path& folder);
};

constexpr Example examples[] = {
    {"facade", write_facade_example}, {"mesh", write_mesh_example},
    {"column", write_column_example}, {"mocap", write_mocap_example},
    {"speed", write_speed_example},   {"wand", write_wand_example},
};

// All or nothing, and never over a file that differs: it may be the user's edited copy.
void move_contents(const fs::path& from, const fs::path& to) {
  std::vector<fs::path> names;
  for (const auto& entry : fs::recursive_directory_iterator(from)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(from));
  }
  for (const fs::path& name : names) {
    if (fs::exists(to / name) && read_file(to / name) != read_file(from / name)) {
      throw Error({to / name}, "the example would overwrite this file", "Choose a new folder.");
    }
  }
  for (const fs::path& name : names) {
    create_folder((to / name).parent_path());
    if (!fs::exists(to / name)) rename_file(from / name, to / name);
  }
}

}  // namespace

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const Example& example : examples) names.emplace_back(example.name);
  return names;
}

Exit example_command(const std::string& name, const std::string& folder) {
  const Example* example = std::ranges::find(examples, name, &Example::name);
  if (example == std::end(examples)) {
    throw Error(fmt::format("there is no example \"{}\"", name),
                fmt::format("Choose {}.", list_in_words(example_names(), "or")));
  }
  create_folder(folder);
  const ScratchFolder draft(folder);
  example->write(draft.path());
  move_contents(draft.path(), folder);
  say(fmt::format("Wrote the {} example. Run it with: recto run {}", name,
                  (fs::path(folder) / "job.toml").string()));
  return Exit::all_done;
}

}  // namespace recto
