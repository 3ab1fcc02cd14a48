#include "pipeline/job/sheet_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

const std::vector<Paper>& named_papers() {
  static const std::vector<Paper> papers{
      {"A4", 210, 297},          {"A3", 297, 420},          {"A2", 420, 594},
      {"A1", 594, 841},          {"A0", 841, 1189},         {"Letter", 215.9, 279.4},
      {"Legal", 215.9, 355.6},   {"Tabloid", 279.4, 431.8}, {"ANSI A", 215.9, 279.4},
      {"ANSI B", 279.4, 431.8},  {"ANSI C", 431.8, 558.8},  {"ANSI D", 558.8, 863.6},
      {"ANSI E", 863.6, 1117.6}, {"ARCH A", 228.6, 304.8},  {"ARCH B", 304.8, 457.2},
      {"ARCH C", 457.2, 609.6},  {"ARCH D", 609.6, 914.4},  {"ARCH E", 914.4, 1219.2},
      {"ARCH E1", 762, 1066.8}};
  return papers;
}

// In lower case, and without what people put between the parts of "ARCH-D" or "1 : 50".
std::string squeezed(std::string_view text) {
  std::string letters = folded(text);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_'; });
  return letters;
}

// Takes a positive number off the front of the text.
std::optional<double> take_positive(std::string_view& text) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  if (error != std::errc() || !(value > 0 && value < 1e9)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// "50", "1:50", "1/50" or "2:1". Nothing for "1:1.000", which is a thousand in much of Europe.
std::optional<double> scale_in(const std::string& written) {
  const std::string letters = squeezed(written);
  if (letters.ends_with(".000") || letters.ends_with(".500") || letters.ends_with(".250"))
    return std::nullopt;
  std::string_view text = letters;
  const std::optional<double> on_paper = take_positive(text);
  if (!on_paper || text.empty()) return on_paper;
  if (!take_prefix(text, ":") && !take_prefix(text, "/")) return std::nullopt;
  const std::optional<double> in_world = take_positive(text);
  return in_world && text.empty() ? std::optional(*in_world / *on_paper) : std::nullopt;
}

std::optional<double> read_sheet_scale(const JobTable& table) {
  if (!table.has("scale")) return std::nullopt;
  const std::optional<double> scale = table.holds_text("scale")
                                          ? scale_in(table.required_text("scale", "1:50"))
                                          : table.positive("scale");
  if (!scale || *scale < 1e-4 || *scale > 1e7) {
    throw Error(table.location("scale"), "\"scale\" must be a number or a ratio",
                "For 1:50, write scale = 50 or scale = \"1:50\", with no mark between thousands. "
                "A quarter of an inch to the foot is 48.");
  }
  return scale;
}

// "700x500", "700 x 500 mm" or "36x24in", as a width and a height in millimetres.
std::optional<std::pair<double, double>> paper_size_in(std::string letters) {
  std::ranges::replace(letters, ',', '.');
  std::string_view text = letters;
  const std::optional<double> width = take_positive(text);
  if (!width || !(take_prefix(text, "x") || take_prefix(text, "×"))) return std::nullopt;
  const std::optional<double> height = take_positive(text);
  const std::optional<double> metres = metres_per_unit(text.empty() ? "mm" : text);
  if (!height || !metres) return std::nullopt;
  return std::pair(*width * (*metres * 1000), *height * (*metres * 1000));
}

void read_paper(const JobTable& table, SheetSettings& sheet) {
  const std::optional<std::string> written = table.text("paper");
  if (!written) return;
  std::string letters = squeezed(*written);
  std::erase(letters, '-');
  std::vector<std::string> names;
  for (const Paper& paper : named_papers()) {
    if (squeezed(paper.name) == letters) sheet.paper = paper;
    names.push_back(paper.name);
  }
  if (sheet.paper) return;
  const auto size = paper_size_in(letters);
  if (!size) {
    throw Error(table.location("paper"), fmt::format("\"{}\" is not a known paper", *written),
                fmt::format("Choose among {}, or give a size such as \"700 x 500 mm\".",
                            list_in_words(names, "and", names.size())));
  }
  const auto [shorter, longer] = std::minmax(size->first, size->second);
  // The title block needs the least, and a PDF's page ends at 200 inches.
  if (shorter < 200 || longer < 270 || longer > 5080) {
    throw Error(table.location("paper"),
                fmt::format("a sheet cannot be {:g} × {:g} mm", size->first, size->second),
                "Give a size from 270 × 200 mm to 5080 × 5080 mm, in mm, cm or in.");
  }
  sheet.paper = {fmt::format("{:g} × {:g} mm", size->first, size->second), shorter, longer};
  sheet.orientation =
      size->first < size->second ? SheetOrientation::portrait : SheetOrientation::landscape;
}

// A drawing's number or a year is often typed without quotes, and a list is one line for each.
std::string read_title_field(const JobTable& table, std::string_view key) {
  std::string lines;
  for (const std::string& line : table.texts(key).value_or(std::vector<std::string>()))
    lines += (lines.empty() ? "" : "\n") + line;
  return lines;
}

SheetSettings read_sheet(const JobTable& table) {
  table.allow_only({"name", "image", "scale", "paper", "orientation", "overlap_mm", "grid", "dpi",
                    "mapping", "project", "title", "client", "author", "date", "number", "credit",
                    "notes"});
  SheetSettings sheet{.place = table.place(),
                      .image = table.text("image"),
                      .scale = read_sheet_scale(table),
                      .grid = table.positive("grid")};
  std::string after_image = sheet.image ? *sheet.image + "-sheet" : "sheet";
  std::ranges::replace(after_image, '/', '-');
  sheet.name = table.text("name").value_or(after_image);
  read_paper(table, sheet);
  set_if_given(sheet.orientation, table.choice<SheetOrientation>(
                                      "orientation", {{"auto", SheetOrientation::automatic},
                                                      {"landscape", SheetOrientation::landscape},
                                                      {"portrait", SheetOrientation::portrait}}));
  set_if_given(sheet.overlap_mm, table.integer("overlap_mm", 5, 60));
  set_if_given(sheet.dpi, table.integer("dpi", 72, 1200));
  set_if_given(sheet.shows_mapping, table.flag("mapping"));
  const auto field = [&](std::string_view key) { return read_title_field(table, key); };
  sheet.fields = {field("project"), field("title"),  field("client"), field("author"),
                  field("date"),    field("number"), field("credit"), field("notes")};
  return sheet;
}

}  // namespace

std::span<const Paper> iso_papers() { return std::span(named_papers()).first(5); }

void refuse_sheet_without_unit(const TablePlace& sheet, const std::string& units) {
  if (metres_per_unit(units)) return;
  throw Error(sheet.location(), "a sheet cannot be true to scale in a job without a true unit",
              "Set `units` at the top of the job to the survey's unit, such as \"m\". If there is "
              "no survey, give a measured distance too.");
}

SheetTables read_sheet_tables(const JobTable& root) {
  SheetTables tables;
  for (const JobTable& table : root.tables("sheet")) {
    tables.sheets.push_back(read_sheet(table));
    refuse_sheet_without_unit(table.place(), read_units(root, "units").value_or("m"));
  }
  return tables;
}

}  // namespace recto
