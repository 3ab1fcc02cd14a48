#include <fmt/core.h>

#include "pipeline/models/relief_cameras.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/relief/from_photos.hpp"
#include "pipeline/relief/kept_relief.hpp"

namespace recto {
namespace {

constexpr double least_measured_share = 0.02, enough_known_share = 0.7;

ReliefGrid image_cells_of(const ModelSurface& surface) {
  const Rect& page = surface.chart.pages[0];
  return surface.revolution ? ReliefGrid(*surface.revolution, page.width, page.height)
                            : ReliefGrid(view_grid_of(surface.grid.value()));
}

// The perimeter and the holes of a plane, in its image's pixels.
std::vector<Ring> rings_in_image(const ModelSurface& surface, const ReliefGrid& image) {
  std::vector<Ring> rings;
  if (surface.revolution) return rings;
  const auto add = [&](const std::vector<Xyz>& corners) {
    Ring& ring = rings.emplace_back();
    for (const Xyz& corner : corners) {
      const Eigen::Vector3d at = image.locate(Eigen::Vector3d(corner.data()));
      ring.push_back({at.x(), at.y()});
    }
  };
  add(surface.described.perimeter);
  std::ranges::for_each(surface.described.holes, add);
  return rings;
}

// Not those on the far side of the building.
std::vector<Eigen::Vector3d> ties_before(const ReliefGrid& grid, const Survey& survey) {
  constexpr double least_facing = 0.3;
  std::vector<Eigen::Vector3d> ties;
  for (const auto& [position, to_eyes] : survey.ties) {
    const Eigen::Vector3d at = grid.locate(position);
    if (grid.base_at(at.x(), at.y()).normal.dot(to_eyes) > least_facing) ties.push_back(position);
  }
  return ties;
}

std::uint64_t key_of_relief(const ModelJob& model, const ModelSurface& surface,
                            const ReliefRequest& request, std::span<const Ring> rings) {
  const ReliefSettings& settings = surface.settings.relief.value();
  Fingerprint hash;
  add_to(hash.add_all(source_hash(), settings.range, rings, model.job.up, model.job.units),
         request.grid);
  hash.add_all(request.own_points, request.survey.positions, request.ties);
  for (const std::filesystem::path& scan : settings.scans) hash.add(key_of_file(scan));
  if (!settings.scans.empty()) return hash.value();
  for (const RenderSource& source : surface.sources) {
    hash.add_all(key_of_file(source.image.file), source.image.info.page.number,
                 source.masked_outlines, source.projectors[0].fit->check_rms_px);
    if (source.mask) hash.add_all(key_of_file(source.mask->file), source.mask->is_upright);
    add_to(hash, source.projectors[0].camera);
  }
  return hash.value();
}

void judge_relief(const ReliefResult& result, ModelSurface& surface) {
  const char* remedy =
      result.is_from_photos
          ? "Each place needs two sharp photos, taken a few steps apart. Check the cameras and "
            "`relief_range`."
          : "Check that the scan covers this surface, and `relief_range`.";
  if (result.shares.measured < least_measured_share || result.mesh_faces == 0) {
    const Error error(
        surface.settings.place.location("relief"),
        fmt::format(
            "the relief of \"{}\" cannot be measured: {}", surface.settings.name,
            result.is_from_photos ? "its photos agree nowhere" : "hardly any points lie on it"),
        remedy);
    surface.failure = error.what();
    surface.warnings.emplace_back("it has no relief, so what stands out of it is displaced.");
  } else if (result.shares.guessed > 1 - enough_known_share) {
    surface.warnings.push_back(
        fmt::format("{:.0f}% of it has no height, and is painted where the heights around suggest, "
                    "so details there may be out of place. {}",
                    100 * result.shares.guessed, remedy));
  }
}

void stand_on_relief(KeptRelief kept, ModelSurface& surface) {
  std::ranges::copy(kept.warnings, std::back_inserter(surface.warnings));
  judge_relief(kept.result, surface);
  if (surface.failure) return;
  const auto simplified = std::make_shared<const ReliefMesh>(std::move(kept.mesh));
  surface.relief = kept.planned;
  surface.owns_relief = true;
  surface.described.relief = kept.result;
  surface.mesh = surface.occluder = {simplified, &simplified->mesh};
  surface.roughness =
      simplified->tolerance + 2 * kept.result.sigma_units.value_or(SpreadResult()).median;
  surface.geometry = {surface.mesh, [simplified](std::size_t face) {
                        const auto& [a, b, c] = simplified->mesh.faces[face];
                        const std::vector<Eigen::Vector2f>& places = simplified->places;
                        return FaceTexture{0, {places[a], places[b], places[c]}};
                      }};
  for (RenderSource& source : surface.sources) {
    source.projectors[0].occlusion_tolerance =
        surface.settings.texture.occlusion_tolerance.value_or(surface.roughness);
  }
}

class ReliefPlanner {
 public:
  explicit ReliefPlanner(const ModelJob& model)
      : model_(model),
        planning_(model.plan.planning),
        files_(model.job.output, model.job.file, "relief") {
    planning_.ties == Planning::Ties::keep ? files_.open_to_keep() : files_.open_for_now();
  }

  void add(ModelSurface& surface) {
    const ReliefGrid image = image_cells_of(surface);
    const std::vector<Eigen::Vector3d> ties = ties_before(image, model_.survey());
    const auto reduction = int(std::ceil(std::sqrt(double(image.size()) / most_relief_cells)));
    ReliefRequest request{surface.settings, image.reduced(reduction), model_.survey(), {}, ties,
                          planning_};
    for (const auto& [point, role] : members_of(surface.settings, model_.survey()))
      request.own_points.push_back(point);
    const std::vector<Ring> rings = rings_in_image(surface, image);
    const std::uint64_t key = key_of_relief(model_, surface, request, rings);
    keys_.insert({key, key_of_cells(key)});
    std::optional<KeptRelief> kept =
        planning_.is_forced ? std::nullopt : kept_relief(image, files_, key);
    const bool is_scanned = !surface.settings.relief.value().scans.empty();
    if (!kept && !is_scanned && !planning_.sweeps) {
      surface.seconds_to_sweep = seconds_to_sweep(request.grid, surface.sources);
      return;
    }
    if (!kept) {
      const ReliefPhotos photos{surface.sources, Eigen::Vector3d(model_.job.up.data()),
                                files_.to_write(key).parent_path()};
      kept =
          keep_relief(is_scanned ? relief_from_scans(request) : relief_from_photos(request, photos),
                      request, rings, files_, key);
    }
    stand_on_relief(std::move(*kept), surface);
  }

  void finish() const {
    if (planning_.ties == Planning::Ties::keep) files_.remove_all_but(keys_);
  }

 private:
  const ModelJob& model_;
  const Planning& planning_;
  KeptFiles files_;
  std::set<std::uint64_t> keys_;
};

}  // namespace

void add_reliefs(const ModelJob& model, std::span<ModelSurface> surfaces, std::size_t first_layer) {
  ask_for_block_if_fits_failed(model);
  std::vector<ModelSurface*> in_relief;
  for (ModelSurface& surface : surfaces) {
    if (!surface.settings.relief || surface.chart.pages.empty()) continue;
    std::ranges::copy(surface.settings.relief->scans, std::back_inserter(model.plan.inputs));
    if (surface.settings.drawings.empty()) orient_for_relief(model, surface);
    in_relief.push_back(&surface);
  }
  if (in_relief.empty()) return;
  ReliefPlanner planner(model);
  for (ModelSurface* surface : in_relief) {
    const ModelSurface& own = surfaces[surface->number];
    if (std::size_t(surface - surfaces.data()) < first_layer) {
      if (!surface->sources.empty()) planner.add(*surface);
      continue;
    }
    std::tie(surface->relief, surface->described.relief, surface->mesh, surface->failure) =
        std::tie(own.relief, own.described.relief, own.mesh, own.failure);
    if (own.relief) surface->geometry = own.geometry;
    for (RenderSource& source : surface->sources)
      source.projectors[0].occlusion_tolerance = own.roughness;
  }
  planner.finish();
}

}  // namespace recto
