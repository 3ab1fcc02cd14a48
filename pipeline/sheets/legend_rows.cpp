#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "pipeline/mapping/feature_texts.hpp"
#include "pipeline/sheets/panel.hpp"

namespace recto {
namespace {

// Makes "1.204 ± 0.004 m" of "1.204 m". No error is rounded to nothing.
std::string with_sigma(std::string figure, const std::optional<double>& sigma) {
  if (!sigma) return figure;
  const std::size_t end = figure.find(' '), point = figure.find('.');
  const int decimals = point < end ? int(end - point - 1) : 0;
  return figure.insert(
      end, fmt::format(" ± {:.{}f}", std::max(*sigma, std::pow(10, -decimals)), decimals));
}

LegendRow class_row(const ClassTotal& total, const std::string& units) {
  using enum MappedFeature::Shape;
  LegendRow row{.colour = total.of.colour, .name = total.of.name};
  const auto add_sum = [&](MappedFeature::Shape shape, int count, const std::string& sum) {
    if (count == 0) return;
    row.symbols.push_back(shape);
    row.figures.push_back(counted(count, shape_name(shape)) + sum);
  };
  const auto sum_text = [&](double sum, std::string figure, const std::optional<double>& sigma) {
    return sum == 0 ? ""
                    : fmt::format(": {}{}", with_sigma(std::move(figure), sigma),
                                  total.in_projection > 0 ? " in projection" : "");
  };
  add_sum(area, total.areas, sum_text(total.area, area_text(total.area, units), total.area_sigma));
  add_sum(line, total.lines,
          sum_text(total.length, length_text(total.length, units), total.length_sigma));
  add_sum(pin, total.pins, "");
  if (total.overlap > 0.005 * total.area)
    row.figures.push_back(fmt::format("{} of the sum is overlap", area_text(total.overlap, units)));
  for (const auto& [count, remark] : {std::pair(total.across_a_step, "across a step in depth"),
                                      {total.partly_empty, "partly where nothing is shown"},
                                      {total.unmeasured, "not measured"}}) {
    if (count > 0) row.figures.push_back(fmt::format("{} {}", count, remark));
  }
  return row;
}

LegendRow measurement_row(const ShownFeature& shown, const std::string& units) {
  LegendRow row{.symbols = {shown.feature.shape},
                .colour = shown.colour,
                .name = measurement_title(shown.feature),
                .figures = figure_texts(shown, units)};
  if (!row.figures.empty()) {
    row.figures[0] =
        with_sigma(row.figures[0], shown.extent.area ? shown.area_sigma : shown.length_sigma);
  }
  if (!shown.remarks.empty()) row.figures.push_back(list_in_words(shown.remarks));
  return row;
}

}  // namespace

std::vector<LegendRow> legend_rows(const ShownMapping& mapping, const std::string& units,
                                   bool is_split) {
  std::vector<LegendRow> rows;
  for (const ClassTotal& total : mapping.totals) rows.push_back(class_row(total, units));
  const std::size_t classes = rows.size();
  for (const ShownFeature& shown : mapping.features) {
    if (shown.feature.class_name.empty()) rows.push_back(measurement_row(shown, units));
  }
  if (classes > 0) rows[0].heading = is_split ? "LEGEND, WITH THE TOTALS OF ALL SHEETS" : "LEGEND";
  if (rows.size() > classes) rows[classes].heading = "MEASUREMENTS";
  return rows;
}

}  // namespace recto
