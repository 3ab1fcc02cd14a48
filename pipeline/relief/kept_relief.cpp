#include "pipeline/relief/kept_relief.hpp"

#include <fmt/core.h>

#include "pipeline/render/paint/texture_quality.hpp"
#include "pipeline/render/warp/coverage.hpp"

namespace recto {
namespace {

constexpr double mesh_tolerance_cells = 1.5;
constexpr std::size_t most_relief_faces = 1'000'000;

// A cell stays if any of its pixels is inside, as the image is cut by its own faces.
void cut_to_rings(std::span<const Ring> rings, Relief& relief) {
  if (rings.empty()) return;
  const ReliefGrid& grid = relief.grid;
  const int reduction = grid.reduction();
  for (int row = 0; row < grid.height(); ++row) {
    std::vector<bool> is_inside(grid.width());
    for (const auto& [first, last] :
         perimeter_spans(rings, {0, row * reduction, grid.width() * reduction, reduction}).spans) {
      std::fill(is_inside.begin() + first / reduction,
                is_inside.begin() + parts_of(last, reduction), true);
    }
    for (int column = 0; column < grid.width(); ++column) {
      if (!is_inside[column]) relief.set(grid.index(column, row), {});
    }
  }
}

void describe_cells(const Relief& relief, ReliefResult& result) {
  constexpr std::size_t most_sigmas = 200'000;
  const auto count = [&](HeightBasis basis) {
    return double(std::ranges::count(relief.bases, basis));
  };
  const double all = std::max(double(relief.grid.size()) - count(HeightBasis::none), 1.0);
  result.cell_size = relief.grid.cell_size();
  result.shares = {shortened(count(HeightBasis::measured) / all),
                   shortened(count(HeightBasis::filled) / all),
                   shortened(count(HeightBasis::guessed) / all)};
  std::vector<float> sigmas;
  for (std::size_t cell = 0; cell < relief.grid.size();
       cell += relief.grid.size() / most_sigmas | 1) {
    if (relief.bases[cell] == HeightBasis::measured) sigmas.push_back(relief.sigmas[cell]);
  }
  result.sigma_units = spread_of(std::move(sigmas));
}

// A point is often a corner, so the nearest height within two cells counts.
std::optional<SpreadResult> misses_of_points(const Relief& relief, const ReliefRequest& request) {
  constexpr int reach = 2, side = 2 * reach + 1;
  std::vector<float> misses;
  for (const int point : request.own_points) {
    const Eigen::Vector3d at = relief.grid.locate(request.survey.positions[point]);
    const ReliefSample own = relief.sample(at.x(), at.y());
    if (own.basis < HeightBasis::filled) continue;
    double miss = std::abs(own.height - at.z());
    for (int i = 0; i < side * side; ++i) {
      const int right = i % side - reach, down = i / side - reach;
      const float height = relief.sample(at.x() + right, at.y() + down).height;
      if (std::abs(height - own.height) > step_in_cells * relief.grid.cell_size())
        miss = std::min(miss, std::abs(height - at.z()));
    }
    misses.push_back(float(miss));
  }
  return spread_of(std::move(misses));
}

template <typename Visit>
void for_each_array(Relief& relief, Visit visit) {
  const std::size_t cells = relief.grid.size();
  visit(0, relief.heights.data(), cells * sizeof(float));
  visit(cells * sizeof(float), relief.sigmas.data(), cells * sizeof(float));
  visit(2 * cells * sizeof(float), relief.bases.data(), cells * sizeof(HeightBasis));
}

// The file stays open, since a run of a changed job may remove it.
void attach_cells(const ReliefGrid& image, const std::filesystem::path& path, KeptRelief& kept) {
  const ReliefGrid grid = image.reduced(kept.reduction);
  const auto load = [grid, file = std::make_shared<const File>(File::open(path))] {
    Relief relief(grid);
    for_each_array(relief, [&](std::size_t offset, void* bytes, std::size_t count) {
      if (file->read_at(offset, bytes, count) != count)
        throw Error({file->path()}, "this file has been cut short", "Run the job again.");
    });
    return relief;
  };
  kept.planned = std::make_shared<const PlannedRelief>(PlannedRelief{grid, kept.cells_hash, load});
}

}  // namespace

void pack(Packing& members, KeptRelief& kept) {
  members(kept.mesh.mesh.vertices, kept.mesh.mesh.faces, kept.mesh.places, kept.mesh.tolerance,
          kept.result, kept.warnings, kept.reduction, kept.cells_hash);
}

KeptRelief keep_relief(FoundRelief found, const ReliefRequest& request, std::span<const Ring> rings,
                       const KeptFiles& files, std::uint64_t key) {
  Relief& relief = found.relief;
  cut_to_rings(rings, relief);
  request.planning.show(fmt::format("simplifying the relief of \"{}\"", request.settings.name));
  KeptRelief kept{
      nullptr, mesh_of(relief, mesh_tolerance_cells * relief.grid.cell_size(), most_relief_faces),
      found.result, std::move(found.warnings), relief.grid.reduction()};
  describe_cells(relief, kept.result);
  kept.result.point_misses_units = misses_of_points(relief, request);
  kept.result.mesh_faces = kept.mesh.mesh.faces.size();
  kept.result.mesh_tolerance = kept.mesh.tolerance;

  const std::filesystem::path path = files.to_write(key_of_cells(key));
  std::filesystem::remove(path);  // Another shard may still be reading it.
  File cells = File::create(path);
  for_each_array(relief, [&](std::size_t offset, const void* bytes, std::size_t count) {
    cells.write_at(offset, bytes, count);
  });
  cells.close();
  kept.cells_hash = content_hash(path);
  files.put(key, kept);
  attach_cells(relief.grid.unreduced(), path, kept);
  return kept;
}

std::optional<KeptRelief> kept_relief(const ReliefGrid& image, const KeptFiles& files,
                                      std::uint64_t key) {
  std::optional<KeptRelief> kept = files.get<KeptRelief>(key);
  const std::filesystem::path path = files.to_read(key_of_cells(key));
  if (!kept || !exists(path) || content_hash(path) != kept->cells_hash) return std::nullopt;
  attach_cells(image, path, *kept);
  return kept;
}

}  // namespace recto
