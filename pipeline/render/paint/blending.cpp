#include "pipeline/render/paint/blending.hpp"

#include "host/base/stop.hpp"
#include "host/geometry/resection.hpp"
#include "host/io/image/colour_converter.hpp"
#include "host/radiometry/gains.hpp"
#include "host/surface/view_choice.hpp"
#include "host/surface/view_merit.hpp"
#include "host/surface/view_vote.hpp"

namespace recto {
namespace {

Histogram histogram_of_file(const std::filesystem::path& file, std::optional<PhotoPage> page,
                            const std::string& profile,
                            const std::filesystem::path& scratch_folder) {
  constexpr int rows_at_once = 64;
  std::unique_ptr<PhotoReader> stored =
      open_photo(file, {.max_pixels = UINT64_MAX, .scratch_folder = scratch_folder, .page = page});
  const ColourConverter converter(stored->icc_profile(), stored->info().format.colours(), profile);
  const std::unique_ptr<PhotoReader> reader = converter.applied_to(std::move(stored));
  const PhotoInfo& info = reader->info();
  Histogram histogram;
  for (int top = 0; top < info.height; top += rows_at_once) {
    throw_if_stopped();
    const Image band =
        reader->read({0, top, info.width, std::min(rows_at_once, info.height - top)});
    histogram.add(band.view());
  }
  return histogram;
}

// The named one, if it shows any of the chart.
std::optional<int> reference_photo(const RenderTask& task, const SiteSurvey& survey) {
  const auto found =
      std::ranges::find(task.sources, task.blending.reference_photo, &RenderSource::name);
  const auto photo = int(found - task.sources.begin());
  if (found == task.sources.end() || survey.histograms[photo].empty()) return std::nullopt;
  return photo;
}

template <typename Gain>
void set_gains(SiteSurvey& survey, Gain gain_of) {
  for (Site& site : survey.sites) {
    for (SiteView& view : site.views()) view.gain = gain_of(view);
  }
}

// What a photo shows around a point in the plane of a probe, over about the size of a probe.
std::optional<Eigen::Array3f> colour_around(Texel probe, const Eigen::Vector3f& point, int photo,
                                            const Painter& painter) {
  const auto texels = float(painter.survey.stride);
  probe.position = point;
  probe.across *= texels;
  probe.down *= texels;
  const int only = 0;
  TexelSubset subset({&probe, 1}, {&only, 1});
  subset.may_be_hidden = false;
  std::vector<Sight> sights = painter.lookup.project(photo, subset);
  painter.lookup.sample(photo, sights);
  if (sights.empty()) return std::nullopt;
  return sights[0].colour() * painter.gains[photo];
}

SiteGeometry geometry_of(const Painter& painter) {
  const SiteSurvey& survey = painter.survey;
  const RenderTask& task = painter.lookup.task();
  SiteGeometry geometry;
  geometry.place_of = [&survey](int site) {
    const std::span<const int> own = survey.probes_of(site, site + 1);
    SiteGeometry::Place place{Eigen::Vector3f::Zero(), Eigen::Vector3f::Zero()};
    for (const int probe : own) {
      const Texel& texel = survey.probes[probe];
      place.position += texel.position / float(own.size());
      place.normal += texel.across.cross(texel.down);
    }
    place.normal.normalize();
    return place;
  };
  geometry.colour_beyond = [&painter](int photo, int site, const Eigen::Vector3f& point) {
    const int probe = painter.survey.probes_of(site, site + 1)[0];
    return colour_around(painter.survey.probes[probe], point, photo, painter);
  };
  for (const RenderSource& source : task.sources) {
    std::optional<Eigen::Vector3f>& local = geometry.eyes.emplace_back();
    if (!source.projectors[0].eye) continue;
    const Eigen::Vector3d eye =
        source.viewpoint ? centre_of(*source.viewpoint) : *source.projectors[0].eye;
    local = (eye - task.chart.origin).cast<float>();
  }
  return geometry;
}

}  // namespace

Painter decide_blending(SiteSurvey& survey, PhotoLookup& lookup, const std::string& profile,
                        const std::filesystem::path& scratch_folder) {
  const Blending& blending = lookup.task().blending;
  const std::optional<int> reference = reference_photo(lookup.task(), survey);
  // Photos are compared at equal exposure, also where they are then left as they are.
  Painter painter{lookup, survey, solve_gains(survey.sites, lookup.photo_count(), reference)};
  set_gains(survey, [&](const SiteView& view) { return painter.gains[view.photo]; });
  if (weighs_photos(lookup.task())) weigh_views(survey.sites, lookup.photo_count());
  std::vector<FixedObject> objects;
  if (blending.outvote) objects = outvote_views(survey.lattice, survey.sites, geometry_of(painter));
  choose_views(survey.lattice, survey.sites);
  show_each_once(objects, survey.lattice, survey.sites);

  Histogram target;
  if (reference) {
    target = survey.histograms[*reference];
  } else if (blending.reference_file) {
    target = histogram_of_file(*blending.reference_file, blending.reference_page, profile,
                               scratch_folder);
  }
  if (blending.equalisation == Equalisation::overlaps) {
    level_seams(survey.lattice, survey.sites);
    if (reference || target.empty()) return painter;
    Histogram finished;
    for (const Paint& paint : painter.paint_probes()) {
      if (paint.photo >= 0) finished.add(paint.colour);
    }
    std::ranges::fill(lookup.curves, matching_curves(finished, target));
    return painter;
  }

  painter.gains.clear();
  for (int photo = 0; photo < lookup.photo_count(); ++photo) {
    if (blending.equalisation == Equalisation::off || photo == reference) continue;
    lookup.curves[photo] = matching_curves(survey.histograms[photo], target);
  }
  // So that the seams are judged as they will look.
  set_gains(survey, [&](const SiteView& view) -> Eigen::Array3f {
    return apply_curves(lookup.curves[view.photo], view.colour) / view.colour.max(1e-6F);
  });
  return painter;
}

}  // namespace recto
