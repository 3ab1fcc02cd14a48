#include "cli/init/job_text.hpp"

#include <fmt/core.h>

#include "pipeline/json/json.hpp"

namespace recto {

void JobText::line(const std::string& key, const std::string& value, const std::string& comment) {
  tables += fmt::format("{} = {}{}\n", key, value, comment.empty() ? "" : "   # " + comment);
}

void JobText::ask_for(const std::string& key, const std::string& example,
                      const std::string& meaning) {
  line("# " + key, example, "FILL IN: " + meaning);
  to_confirm.push_back(fmt::format("`{}`, which must be filled in: {}", key, meaning));
  awaits_values = true;
}

void JobText::choose(const std::string& key, std::span<const std::filesystem::path> files,
                     const std::string& comment) {
  constexpr std::size_t most_offered = 5;
  line(key, toml_text(files[0]), comment);
  for (std::size_t i = 1; i < std::min(files.size(), most_offered); ++i) {
    line("# " + key, toml_text(files[i]));
  }
  if (files.size() > 1)
    to_confirm.push_back(fmt::format("`{}`: several files could be meant", key));
}

// JSON's strings are TOML's too.
std::string toml_text(const std::string& text) { return to_text(text); }

std::string toml_list(std::span<const std::filesystem::path> paths) {
  std::string list;
  for (const std::filesystem::path& path : paths) {
    list += (list.empty() ? "" : ", ") + toml_text(path.empty() ? "." : path);
  }
  return paths.size() == 1 ? list : '[' + list + ']';
}

}  // namespace recto
