#include "pipeline/mapping/mapping_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/io/table/cell.hpp"

namespace recto {
namespace {

// A figure that is not known is not a number, and so is any sum that has it.
struct Quantity {
  double in_image = 0, sigma = 0, in_space = 0;

  void operator+=(const Quantity& other) {
    in_image += other.in_image;
    sigma += other.sigma;
    in_space += other.in_space;
  }
};

constexpr Quantity no_quantity{NAN, NAN, NAN};

Quantity length_of(const ShownFeature& shown) {
  if (!shown.is_measured || shown.feature.shape != MappedFeature::Shape::line) return no_quantity;
  const Extent& extent = shown.extent;
  return {extent.length, shown.length_sigma.value_or(NAN),
          shown.is_projected ? extent.length_in_space.value_or(NAN) : extent.length};
}

Quantity area_of(const ShownFeature& shown) {
  const Extent& extent = shown.extent;
  if (!extent.area) return no_quantity;
  return {*extent.area, shown.area_sigma.value_or(NAN),
          shown.is_projected ? extent.area_in_space.value_or(NAN) : *extent.area};
}

// Never with an exponent.
std::string figure_cell(double value, int digits = 6) {
  if (std::isnan(value)) return "";
  if (std::abs(value) < 1e-12) return "0";
  const int decimals = digits - 1 - int(std::floor(std::log10(std::abs(value))));
  std::string cell = fmt::format("{:.{}f}", value, std::max(decimals, 0));
  if (decimals > 0) cell.erase(cell.find_last_not_of('0') + 1);
  if (cell.ends_with('.')) cell.pop_back();
  return cell;
}

std::string cells_of(const Quantity& quantity) {
  return fmt::format("{},{},{}", figure_cell(quantity.in_image), figure_cell(quantity.sigma, 2),
                     figure_cell(quantity.in_space));
}

std::string quantity_headings(const std::string& units) {
  return fmt::format(
      "length_in_image_{0},length_sigma_{0},length_in_space_{0},"
      "area_in_image_{0}2,area_sigma_{0}2,area_in_space_{0}2",
      units);
}

std::string feature_row(const ShownFeature& shown) {
  const MappedFeature& feature = shown.feature;
  const bool has_figures = shown.is_measured && feature.shape != MappedFeature::Shape::pin;
  const Eigen::Vector3d& start = feature.rings[0][0];
  return fmt::format(
      "{},{},{},{},{},{},{},{},{},{},{},{},{}\n", csv_cell(feature.id),
      csv_cell(feature.class_name), csv_cell(feature.name), shape_name(feature.shape),
      csv_cell(feature.image),
      !has_figures         ? ""
      : shown.is_projected ? "in projection"
                           : "on the surface",
      cells_of(length_of(shown)), cells_of(area_of(shown)),
      figure_cell(shown.extent.area ? shown.extent.length : NAN),
      figure_cell(has_figures ? shown.extent.empty_share : NAN, 2),
      figure_cell(has_figures && shown.is_projected ? shown.extent.step : NAN, 3),
      shown.has_known_start ? fmt::format("{},{},{}", start.x(), start.y(), start.z()) : ",,",
      csv_cell(fmt::format("{}", fmt::join(shown.remarks, "; "))));
}

// Without it, Excel reads any letter beyond ASCII wrongly.
void mark_if_unicode(std::string& table) {
  if (std::ranges::any_of(table, [](unsigned char letter) { return letter > 127; }))
    table.insert(0, "\xEF\xBB\xBF");
}

}  // namespace

MappingTables::MappingTables(std::span<const ShownFeature> features,
                             std::span<const FeatureClass> classes,
                             std::span<const double> overlaps, const std::string& units)
    : classes_csv(fmt::format("class,colour,count,pins,lines,areas,{},overlap_{}2,not_measured,"
                              "across_a_step,partly_empty\n",
                              quantity_headings(units), units)),
      features_csv(fmt::format("id,class,name,shape,image,measured,{1},perimeter_{0},empty_share,"
                               "step_{0},X,Y,Z,remarks\n",
                               units, quantity_headings(units))) {
  std::map<std::string_view, std::vector<const ShownFeature*>> members;
  for (const ShownFeature& shown : features) {
    features_csv += feature_row(shown);
    members[shown.feature.class_name].push_back(&shown);
  }
  for (std::size_t i = 0; i < classes.size(); ++i) {
    std::array<int, 3> shapes{};
    int unmeasured = 0, projected = 0, stepped = 0, gappy = 0;
    Quantity length, area;
    for (const ShownFeature* member : members[classes[i].name]) {
      const ShownFeature& shown = *member;
      ++shapes[std::size_t(shown.feature.shape)];
      if (shown.feature.shape == MappedFeature::Shape::pin) continue;
      unmeasured += !shown.is_measured;
      projected += shown.is_measured && shown.is_projected;
      stepped += shown.extent.step > 0;
      gappy += shown.extent.empty_share > 0;
      if (shown.extent.area) area += area_of(shown);
      if (shown.is_measured && !shown.extent.area) length += length_of(shown);
    }
    const auto [pins, lines, areas] = shapes;
    const std::string colour = colour_text(classes[i].colour);
    classes_csv +=
        fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", csv_cell(classes[i].name),
                    csv_cell(colour), pins + lines + areas, pins, lines, areas, cells_of(length),
                    cells_of(area), figure_cell(overlaps[i], 3), unmeasured, stepped, gappy);
    totals.push_back({classes[i].name, colour, pins, lines, areas, shortened(length.in_image),
                      shortened(area.in_image), shortened(length.sigma), shortened(area.sigma),
                      unmeasured, projected, stepped, gappy});
  }
  mark_if_unicode(classes_csv);
  mark_if_unicode(features_csv);
}

}  // namespace recto
