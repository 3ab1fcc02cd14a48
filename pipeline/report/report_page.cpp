#include "pipeline/report/report_page.hpp"

#include <fmt/core.h>

#include <memory>
#include <new>
#include <utility>

#include "host/io/deflate.hpp"
#include "pipeline/preview/preview.hpp"
#include "web/bundles.hpp"

namespace recto {
namespace {

constexpr int items_in_batch = 500;
// The page stays small enough to be mailed.
constexpr std::size_t most_own_previews = 400, most_own_preview_bytes = 16'000'000;

constexpr std::string_view page_start = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'self' file:">
<title>recto report</title>
<style>{}</style>
</head>
<body>
<noscript>This page needs JavaScript. The same figures are in report.json.</noscript>
<script>{}</script>
<script type="application/json" id="summary">{}</script>
)";

// In JSON a `<` can only be part of a string. Escaped, no name can end the element that holds it.
std::string without_tags(std::string_view json) {
  std::string text;
  for (std::size_t tag = 0; (tag = json.find('<')) != json.npos; json.remove_prefix(tag + 1)) {
    text.append(json.substr(0, tag)).append("\\u003c");
  }
  return text.append(json);
}

}  // namespace

ReportPage::ReportPage(File& file, std::filesystem::path output, std::string_view summary_json)
    : file_(file), output_(std::move(output)) {
  file_.write(fmt::format(page_start, web_bundle("report_css"), web_bundle("report_js"),
                          without_tags(summary_json)));
}

void ReportPage::add(const ReportEntry& entry) {
  const char separator = batch_size_ == 0 ? '[' : ',';
  heads_.append(1, separator).append("[\"").append(entry.preview_key).append("\",");
  heads_.append(entry.head.text).append("]\n");
  fields_.append(1, separator).append(entry.fields.text);
  if (++batch_size_ == items_in_batch) write_batch();

  if (entry.preview_key.empty()) return;
  previews_.emplace(entry.interest, entry.preview_key);
  if (previews_.size() > most_own_previews) previews_.erase(std::prev(previews_.end()));
}

void ReportPage::finish() {
  if (batch_size_ > 0) write_batch();
  write_previews();
  file_.write("</body>\n</html>\n");
}

void ReportPage::write_batch() {
  file_.write(
      fmt::format("<script type=\"application/json\" class=\"heads\">{}]</script>\n"
                  "<script type=\"text/plain\" class=\"fields\">{}</script>\n",
                  without_tags(heads_), base64(deflated(fields_ += ']'))));
  heads_.clear();
  fields_.clear();
  batch_size_ = 0;
}

void ReportPage::write_previews() {
  std::size_t bytes = 0;
  for (const auto& [interest, key] : previews_) {
    const std::filesystem::path file = output_ / preview_path(key);
    if (!std::filesystem::exists(file)) continue;
    const std::string script = read_file(file);
    if (bytes + script.size() > most_own_preview_bytes) continue;
    bytes += script.size();
    file_.write(fmt::format("<script>{}</script>\n", without_tags(script)));
  }
}

}  // namespace recto
