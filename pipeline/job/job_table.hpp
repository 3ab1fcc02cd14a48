// One table of a job file. Every error names the file, the line and what to write instead.
#pragma once

#include <array>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/job/table_place.hpp"

namespace recto {

// A getter returns nothing for an absent key, and throws for a value of the wrong kind.
class JobTable {
 public:
  [[nodiscard]] static JobTable read(const std::filesystem::path& file);

  // Call it first, so that a misspelt key is reported as such and not as a missing one.
  void allow_only(std::initializer_list<std::string_view> known) const;

  bool exists() const { return node_ != nullptr; }
  bool has(std::string_view key) const;
  bool holds_text(std::string_view key) const;
  std::vector<std::string> keys() const;

  // The key's line, or the table's own where the key is absent.
  Location location(std::string_view key = {}) const;

  // What settings keep of it.
  TablePlace place() const;

  // An absent table is an empty one.
  JobTable table(std::string_view key) const;
  std::vector<JobTable> tables(std::string_view key) const;

  std::optional<bool> flag(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  std::optional<double> positive(std::string_view key) const;
  std::optional<int> integer(std::string_view key, int lowest, int highest) const;
  std::optional<std::vector<double>> numbers(std::string_view key) const;
  std::optional<std::array<double, 3>> direction(std::string_view key) const;  // Of length 1.
  std::optional<std::string> text(std::string_view key) const;

  // One text or a list. A whole number counts as its digits, since ids often look like numbers.
  std::optional<std::vector<std::string>> texts(std::string_view key) const;

  Listed listed(std::string_view key) const;

  // Red, green and blue from 0 to 1. The job gives them from 0 to 255.
  std::optional<std::array<float, 3>> colour(std::string_view key) const;

  // Resolved against the job file's folder.
  std::optional<std::filesystem::path> path(std::string_view key) const;
  std::vector<std::filesystem::path> paths(std::string_view key) const;
  std::filesystem::path resolve(const std::string& written) const;

  // One of `choices`, in any letter case; returned as the choice spells it.
  std::optional<std::string> keyword(std::string_view key,
                                     const std::vector<std::string>& choices) const;

  template <typename Value>
  std::optional<Value> choice(std::string_view key,
                              std::initializer_list<std::pair<const char*, Value>> choices) const {
    std::vector<std::string> names;
    for (const auto& entry : choices) names.emplace_back(entry.first);
    const std::optional<std::string> chosen = keyword(key, names);
    for (const auto& [name, value] : choices) {
      if (chosen == name) return value;
    }
    return std::nullopt;
  }

  // Throws if the key is absent. `example` is a value as the user would type it.
  void require(std::string_view key, std::string_view example) const;
  std::string required_text(std::string_view key, std::string_view example) const;

 private:
  struct Document;
  struct Access;

  std::shared_ptr<const Document> document_;
  const void* node_ = nullptr;  // A toml::table, whose header is too heavy to include here.
  std::string title_;           // As the file spells it: "[photos]".
};

// A setting keeps its default unless the job gives it.
template <typename Setting, typename Value>
void set_if_given(Setting& setting, const std::optional<Value>& given) {
  if (!given) return;
  const Value& value = *given;
  setting = value;
}

}  // namespace recto
