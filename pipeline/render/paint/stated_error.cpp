#include "pipeline/render/paint/stated_error.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "host/base/length_text.hpp"
#include "host/base/text.hpp"
#include "pipeline/render/paint/displacement.hpp"
#include "pipeline/render/paint/texture_quality.hpp"

namespace recto {
namespace {

// A photo on one surface, with its share of what is textured.
struct UsedPhoto {
  const std::string* name;
  const PhotoFit* fit;
  double share;
};

// The largest share first.
std::vector<UsedPhoto> used_photos(const Painter& painter, std::span<const Paint> paints) {
  std::map<std::pair<int, int>, double> counts;
  double all = 0;
  for (std::size_t i = 0; i < paints.size(); ++i) {
    if (paints[i].photo < 0) continue;
    ++counts[{paints[i].photo, painter.survey.probes[i].surface}];
    ++all;
  }
  std::vector<UsedPhoto> used;
  for (const auto& [key, count] : counts) {
    const RenderSource& source = painter.lookup.task().sources[key.first];
    const auto projector = std::ranges::find(source.projectors, key.second, &Projector::surface);
    if (projector->fit) used.push_back({&source.name, projector->fit.get(), count / all});
  }
  std::ranges::stable_sort(used, std::greater(), &UsedPhoto::share);
  return used;
}

struct SharedFigure {
  double rms = NAN;
  double share = 0;  // That of the photos that have it.
};

SharedFigure by_shares(std::span<const UsedPhoto> used, double PhotoFit::*figure) {
  double squares = 0, share = 0;
  for (const UsedPhoto& photo : used) {
    const double value = photo.fit->*figure;
    if (std::isnan(value)) continue;
    squares += photo.share * value * value;
    share += photo.share;
  }
  return {std::sqrt(squares / share), share};
}

// Each text once, with its photos.
void carry_warnings(std::span<const UsedPhoto> used, std::vector<std::string>& warnings) {
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> names;
  for (const UsedPhoto& photo : used) {
    for (const std::string& text : photo.fit->warnings) {
      const auto has_it = [&](const std::string& said) { return said.ends_with(text); };
      if (std::ranges::any_of(warnings, has_it)) continue;
      std::vector<std::string>& own = names[text];
      if (own.empty()) texts.push_back(text);
      if (std::ranges::count(own, *photo.name) == 0) own.push_back(*photo.name);
    }
  }
  for (const std::string& text : texts) {
    warnings.push_back(fmt::format("from {}: {}", list_in_words(names[text], "and", 5), text));
  }
}

// The few largest lengths may be false matches, so they count as the next one.
double trimmed_rms(std::vector<float> lengths) {
  constexpr double trimmed_share = 0.02;
  if (lengths.empty()) return NAN;
  std::ranges::sort(lengths);
  const float most = lengths[std::size_t((1 - trimmed_share) * double(lengths.size() - 1))];
  double squares = 0;
  for (const float length : lengths) squares += std::pow(std::min(length, most), 2);
  return std::sqrt(squares / double(lengths.size()));
}

// `expected` is what the marks and the pixels lead one to expect.
std::optional<std::string> disagreement(const DisplacementSample& found, const SeamsResult& seams,
                                        double expected, const RenderTask& task) {
  constexpr double most_median = 4, most_p95 = 12, most_at_seams = 12, most_unlike_share = 0.6;
  constexpr int fewest_places = 10, fewest_for_p95 = 60, fewest_at_seams = 5;
  const auto length = [&](double value) { return length_in_words(value, task.settings->units); };
  const SpreadResult spread = spread_of(found.lengths).value_or(SpreadResult());
  const double at_seams = seams.misregistration_units.value_or(SpreadResult()).median;
  const int matched = found.matched;
  if ((matched >= fewest_places && spread.median > most_median * expected) ||
      (matched >= fewest_for_p95 && spread.p95 > most_p95 * expected)) {
    return fmt::format(
        "its photos disagree about where details lie: half are displaced by over {}, and a "
        "twentieth by over {}, where its marks show only {}. The surface has relief that its "
        "geometry lacks, or a photo is out of place.{}",
        length(spread.median), length(spread.p95), length(expected), task.relief_advice);
  }
  if (int(seams.patches_matched) >= fewest_at_seams && at_seams > most_at_seams * expected) {
    return fmt::format(
        "its photos are {} apart at the seams, where its marks show only {}. The surface has "
        "relief that its geometry lacks, or a photo is out of place.{}",
        length(at_seams), length(expected), task.relief_advice);
  }
  if (found.tried >= fewest_places && found.unlike > most_unlike_share * found.tried) {
    return fmt::format(
        "its photos show different things at {} of {} places where they overlap, so its error may "
        "be far above the stated one. Check that each photo shows this surface, and is in place.{}",
        found.unlike, found.tried, task.relief_advice);
  }
  return std::nullopt;
}

}  // namespace

void state_error(const Painter& painter, std::span<const Paint> paints, TextureResult& texture,
                 Findings& findings) {
  if (!texture.resolution_units) return;
  const double resolved = texture.resolution_units->median;
  const RenderTask& task = painter.lookup.task();
  const std::string& units = task.settings->units;
  const std::vector<UsedPhoto> used = used_photos(painter, paints);
  const SharedFigure check_px = by_shares(used, &PhotoFit::check_rms_px),
                     check = by_shares(used, &PhotoFit::check_rms_units),
                     of_photos = by_shares(used, &PhotoFit::error_units);
  const auto [found, without_margins] =
      measure_displacements(painter.survey, painter.lookup, resolved);
  const std::optional<SpreadResult> spread = spread_of(found.lengths);
  texture.displacement = {spread, found.tried, found.matched};
  texture.fit = {shortened(check_px.rms), shortened(check.rms),
                 shortened(check.rms / task.object_size), shortened(check.share)};

  carry_warnings(used, findings.warnings);
  const double of_marks = std::isnan(check.rms) ? of_photos.rms : check.rms;
  const double expected = std::fmax(of_marks, std::max(resolved, task.chart.texel_size) / 2);
  if (auto warning = disagreement(without_margins, texture.seams, expected, task)) {
    findings.warnings.push_back(std::move(*warning));
  }

  const double error = std::fmax(std::fmax(of_photos.rms, check.rms), trimmed_rms(found.lengths));
  if (std::isnan(error)) {
    findings.summary += "unchecked, ";
  } else {
    findings.error_units = shortened(error);
  }
  if (check.share > 0) {
    findings.error_px = shortened(check_px.rms);
    findings.summary += fmt::format("check {}, ", length_in_words(check.rms, units));
  }
  if (spread)
    findings.summary += fmt::format("95% within {}, ", length_in_words(spread->p95, units));
}

}  // namespace recto
