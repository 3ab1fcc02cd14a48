#include "pipeline/job/job_table.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "host/base/file.hpp"
#include "host/base/text.hpp"
#include "host/io/table/nesting.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {

struct JobTable::Document {
  std::filesystem::path file;
  toml::table root;
};

struct JobTable::Access {
  static const toml::table& entries(const JobTable& table) {
    static const toml::table none;
    return table.exists() ? *static_cast<const toml::table*>(table.node_) : none;
  }

  static JobTable child(const JobTable& parent, const toml::table* node, std::string title) {
    JobTable table = parent;
    table.node_ = node;
    table.title_ = std::move(title);
    return table;
  }

  static std::string dotted(const JobTable& parent, std::string_view key) {
    std::string name = parent.title_;
    std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
    return name.empty() ? std::string(key) : fmt::format("{}.{}", name, key);
  }

  [[noreturn]] static void refuse(const JobTable& table, std::string_view key,
                                  std::string_view wanted, std::string_view example) {
    throw Error(table.location(key), fmt::format("\"{}\" must be {}", key, wanted),
                fmt::format("For example: {} = {}", key, example));
  }
};

namespace {

std::optional<double> finite_number(const toml::node& node) {
  const std::optional<double> value = node.is_number() ? node.value<double>() : std::nullopt;
  return value && std::isfinite(*value) ? value : std::nullopt;
}

// TOML allows \u0000, which would cut a path short.
bool is_usable_text(const toml::node& node) {
  return node.is_string() && !node.as_string()->get().empty() &&
         node.as_string()->get().find('\0') == std::string::npos;
}

}  // namespace

JobTable JobTable::read(const std::filesystem::path& file) {
  auto document = std::make_shared<Document>();
  document->file = file;
  const std::string text(without_end_mark(read_file(file)));
  refuse_deep_toml(text, file);
  try {
    document->root = toml::parse(text);
  } catch (const toml::parse_error& failure) {
    throw Error({file, failure.source().begin.line},
                fmt::format("this is not valid TOML: {}", failure.description()),
                "Write key = value, with text in straight quotes, decimals with a point and paths "
                "with forward slashes, and save the file as UTF-8.");
  }
  JobTable table;
  table.node_ = &document->root;
  table.document_ = std::move(document);
  return table;
}

void JobTable::allow_only(std::initializer_list<std::string_view> known) const {
  const std::vector<std::string> names(known.begin(), known.end());
  for (const std::string& key : keys()) {
    if (std::ranges::find(names, key) != names.end()) continue;
    throw Error(
        location(key),
        fmt::format("unknown key \"{}\"{}", key, title_.empty() ? "" : " in " + title_),
        fmt::format("Did you mean \"{}\"? The keys here are {}.",
                    nearest_name(key, names).value_or(""), list_in_words(names, "and", 40)));
  }
}

bool JobTable::has(std::string_view key) const { return Access::entries(*this).contains(key); }

bool JobTable::holds_text(std::string_view key) const {
  return Access::entries(*this)[key].is_string();
}

std::vector<std::string> JobTable::keys() const {
  std::vector<std::string> names;
  for (const auto& entry : Access::entries(*this)) names.emplace_back(entry.first.str());
  std::ranges::stable_sort(names, {}, [&](const std::string& key) { return location(key).line; });
  return names;
}

Location JobTable::location(std::string_view key) const {
  const toml::table& entries = Access::entries(*this);
  const toml::node* node = entries.get(key);
  return {document_->file, (node != nullptr ? node : &entries)->source().begin.line};
}

JobTable JobTable::table(std::string_view key) const {
  const toml::node* node = Access::entries(*this).get(key);
  const std::string title = fmt::format("[{}]", Access::dotted(*this, key));
  if (node != nullptr && !node->is_table()) {
    throw Error(location(key), fmt::format("\"{}\" must be one table", key),
                fmt::format("Write {} on a line of its own, with its keys below.", title));
  }
  return Access::child(*this, node != nullptr ? node->as_table() : nullptr, title);
}

std::vector<JobTable> JobTable::tables(std::string_view key) const {
  const toml::node* node = Access::entries(*this).get(key);
  if (node == nullptr || (node->is_array() && node->as_array()->empty())) return {};
  const std::string title = fmt::format("[[{}]]", Access::dotted(*this, key));
  if (!node->is_array_of_tables()) {
    throw Error(location(key), fmt::format("\"{}\" must be a list of tables", key),
                fmt::format("Start each with {}, in double brackets.", title));
  }
  std::vector<JobTable> children;
  for (const toml::node& entry : *node->as_array()) {
    children.push_back(Access::child(*this, entry.as_table(), title));
  }
  return children;
}

std::optional<bool> JobTable::flag(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = Access::entries(*this)[key].value_exact<bool>();
  if (!value) Access::refuse(*this, key, "true or false, without quotes", "true");
  return value;
}

std::optional<double> JobTable::number(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = finite_number(*Access::entries(*this).get(key));
  if (!value) Access::refuse(*this, key, "a number, without quotes or a unit", "0.5");
  return value;
}

std::optional<double> JobTable::positive(std::string_view key) const {
  const auto value = number(key);
  if (value && *value <= 0) Access::refuse(*this, key, "greater than zero", "0.5");
  return value;
}

std::optional<int> JobTable::integer(std::string_view key, int lowest, int highest) const {
  if (!has(key)) return std::nullopt;
  const auto value = finite_number(*Access::entries(*this).get(key));
  if (!value || *value != std::floor(*value) || *value < lowest || *value > highest) {
    Access::refuse(*this, key,
                   fmt::format("a whole number from {} to {}, without quotes", lowest, highest),
                   std::to_string(lowest));
  }
  return static_cast<int>(*value);
}

std::optional<std::vector<double>> JobTable::numbers(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::array* list = Access::entries(*this)[key].as_array();
  const auto is_number = [](const toml::node& entry) { return finite_number(entry).has_value(); };
  if (list == nullptr || !std::all_of(list->begin(), list->end(), is_number)) {
    Access::refuse(*this, key, "a list of numbers, without quotes", "[0, 0.5, 1]");
  }
  std::vector<double> values;
  for (const toml::node& entry : *list) values.push_back(*finite_number(entry));
  return values;
}

std::optional<std::array<double, 3>> JobTable::direction(std::string_view key) const {
  const auto values = numbers(key);
  if (!values) return std::nullopt;
  const std::vector<double>& xyz = *values;
  const double length = xyz.size() == 3 ? std::hypot(xyz[0], xyz[1], xyz[2]) : 0;
  if (length == 0) Access::refuse(*this, key, "three numbers that are not all zero", "[0, 0, 1]");
  return {{xyz[0] / length, xyz[1] / length, xyz[2] / length}};
}

std::optional<std::string> JobTable::text(std::string_view key) const {
  const toml::node* node = Access::entries(*this).get(key);
  if (node == nullptr) return std::nullopt;
  if (!is_usable_text(*node)) Access::refuse(*this, key, "text in quotes, not empty", "\"text\"");
  return node->as_string()->get();
}

std::optional<std::vector<std::string>> JobTable::texts(std::string_view key) const {
  const toml::node* node = Access::entries(*this).get(key);
  if (node == nullptr) return std::nullopt;
  const auto refuse = [&] {
    Access::refuse(*this, key, "text in quotes or a list of texts, not empty", R"(["a", "b"])");
  };
  std::vector<std::string> values;
  const auto add = [&](const toml::node& entry) {
    if (const auto date = entry.value_exact<toml::date>())
      return values.push_back(fmt::format("{:04}-{:02}-{:02}", date->year, date->month, date->day));
    if (!entry.is_integer() && !is_usable_text(entry)) refuse();
    values.push_back(entry.is_integer() ? std::to_string(entry.as_integer()->get())
                                        : entry.as_string()->get());
  };
  if (const toml::array* list = node->as_array()) {
    std::for_each(list->begin(), list->end(), add);
  } else {
    add(*node);
  }
  if (values.empty()) refuse();
  return values;
}

std::optional<std::filesystem::path> JobTable::path(std::string_view key) const {
  const auto written = text(key);
  return written ? std::optional(resolve(*written)) : std::nullopt;
}

Listed JobTable::listed(std::string_view key) const {
  return {location(key), texts(key).value_or(std::vector<std::string>())};
}

std::optional<std::array<float, 3>> JobTable::colour(std::string_view key) const {
  const std::optional<std::vector<double>> given = numbers(key);
  if (!given) return std::nullopt;
  const std::vector<double>& rgb = *given;
  if (rgb.size() != 3 || std::ranges::any_of(rgb, [](double v) { return v < 0 || v > 255; })) {
    throw Error(
        location(key), fmt::format("\"{}\" must be three numbers from 0 to 255", key),
        fmt::format("They are red, green and blue. For example: {} = [255, 255, 255]", key));
  }
  return std::array{float(rgb[0] / 255), float(rgb[1] / 255), float(rgb[2] / 255)};
}

std::vector<std::filesystem::path> JobTable::paths(std::string_view key) const {
  std::vector<std::filesystem::path> resolved;
  for (const std::string& written : listed(key).names) resolved.push_back(resolve(written));
  return resolved;
}

std::filesystem::path JobTable::resolve(const std::string& written) const {
  return document_->file.parent_path() / written;
}

std::optional<std::string> JobTable::keyword(std::string_view key,
                                             const std::vector<std::string>& choices) const {
  if (!has(key)) return std::nullopt;
  const std::string typed = Access::entries(*this)[key].value_or(std::string());
  std::vector<std::string> quoted;
  for (const std::string& name : choices) {
    if (folded(name) == folded(typed)) return name;
    quoted.push_back('"' + name + '"');
  }
  Access::refuse(*this, key, list_in_words(quoted, "or"),
                 '"' + nearest_name(typed, choices).value_or("") + '"');
}

void JobTable::require(std::string_view key, std::string_view example) const {
  if (!has(key)) throw place().missing(key, example);
}

std::string JobTable::required_text(std::string_view key, std::string_view example) const {
  require(key, fmt::format("\"{}\"", example));
  return text(key).value_or("");
}

TablePlace JobTable::place() const {
  TablePlace place{location(), title_};
  for (const std::string& key : keys()) place.key_lines.emplace_back(key, location(key).line);
  return place;
}

Location TablePlace::location(std::string_view key) const {
  for (const auto& [name, line] : key_lines) {
    if (name == key) return {start.file, line};
  }
  return start;
}

Error TablePlace::missing(std::string_view key, std::string_view example) const {
  return {start, fmt::format("{} needs the key \"{}\"", title.empty() ? "the job" : title, key),
          fmt::format("Add a line such as: {} = {}", key, example)};
}

}  // namespace recto
