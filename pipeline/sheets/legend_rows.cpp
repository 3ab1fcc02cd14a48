#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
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
  if (total.areas > 0) {
    row.symbols.push_back(area);
    row.figures.push_back(fmt::format("{}: {}", counted(total.areas, "area"),
                                      with_sigma(area_text(total.area, units), total.area_sigma)));
  }
  if (total.lines > 0) {
    row.symbols.push_back(line);
    row.figures.push_back(
        fmt::format("{}: {}", counted(total.lines, "line"),
                    with_sigma(length_text(total.length, units), total.length_sigma)));
  }
  if (total.pins > 0) {
    row.symbols.push_back(pin);
    row.figures.push_back(counted(total.pins, "pin"));
  }
  if (total.overlap > 0.005 * total.area)
    row.figures.push_back(fmt::format("{} of the sum is overlap", area_text(total.overlap, units)));
  if (total.unmeasured > 0) row.figures.push_back(fmt::format("{} not measured", total.unmeasured));
  return row;
}

LegendRow measurement_row(const ShownFeature& shown, const std::string& units) {
  using enum MappedFeature::Shape;
  const MappedFeature& feature = shown.feature;
  LegendRow row{.symbols = {feature.shape}, .colour = shown.colour, .name = feature.name};
  if (feature.shape == pin) {
    const Eigen::Vector3d& at = feature.rings.at(0).at(0);
    row.figures = {fmt::format("X {}, Y {}, Z {}", length_text(at.x(), units),
                               length_text(at.y(), units), length_text(at.z(), units))};
  } else if (shown.is_measured && feature.shape == line) {
    row.figures = {with_sigma(length_text(shown.extent.length, units), shown.length_sigma)};
  } else if (shown.is_measured && shown.extent.area) {
    row.figures = {with_sigma(area_text(*shown.extent.area, units), shown.area_sigma)};
  }
  if (!shown.remarks.empty()) row.figures.push_back(list_in_words(shown.remarks));
  if (row.name.empty())
    row.name = feature.shape == pin ? "Point" : feature.shape == line ? "Length" : "Area";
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
