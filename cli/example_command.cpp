#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "examples/examples.hpp"

namespace recto {

Exit example_command(const std::string& name, const std::string& folder) {
  write_example(name, folder);
  say(fmt::format("Wrote the {} example. Run it with: recto run {}", name,
                  (std::filesystem::path(folder) / "job.toml").string()));
  return Exit::all_done;
}

}  // namespace recto
