#include "pipeline/render/paint/texture_work.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <utility>

#include "host/io/mesh/mesh_file.hpp"
#include "pipeline/plan/card_codecs.hpp"
#include "pipeline/render/element_file.hpp"
#include "pipeline/render/image_dxf.hpp"
#include "pipeline/render/map_grid.hpp"
#include "pipeline/render/paint/blending.hpp"
#include "pipeline/render/paint/page_writing.hpp"
#include "pipeline/render/paint/stated_error.hpp"
#include "pipeline/render/paint/texture_maps.hpp"
#include "pipeline/render/paint/texture_preview.hpp"
#include "pipeline/render/paint/texture_quality.hpp"

namespace recto {
namespace {

// The names of a task's files.
struct TextureNames {
  const TextureTask& task;

  int pages() const { return int(task.chart.pages.size()); }
  std::string element() const { return task.name + ".json"; }
  std::string geometry() const { return task.name + ".mesh"; }
  std::string world_file() const {
    return task.name + extensions_of(task.settings->format).world_file;
  }
  const std::optional<ImageGrid>& flat() const {
    return task.grid ? task.grid : task.unrolled_grid;
  }
  bool has_world_file() const { return flat() && task.settings->world_file; }
  std::string drawing() const { return task.name + ".dxf"; }
  bool has_drawing() const { return flat() && task.settings->dxf; }

  std::string image(int page) const {
    return task.name + suffix(page) + extensions_of(task.settings->format).image;
  }
  std::string map(const std::string& kind, int page) const {
    const bool is_tiff = kind == "source" && task.settings->format == ImageFormat::tiff;
    return fmt::format("{}.maps/{}{}.{}", task.name, kind, suffix(page), is_tiff ? "tif" : "png");
  }
  static std::string suffix(int page) { return page == 0 ? "" : fmt::format(".page-{}", page + 1); }
};

// What the steps take, from the sizes of their arrays.
struct TextureMemory {
  explicit TextureMemory(const TextureTask& task) {
    constexpr std::uint64_t per_tile_texel = sizeof(Texel) + sizeof(Sight) + sizeof(Paint) + 48;
    // Its lines in the report; and with a reference, its histogram and its curves.
    const std::uint64_t per_photo =
        4096 + (task.blending.reference_file ? 2 * sizeof(Histogram) : 0);
    const std::uint64_t photos = task.sources.size();
    shared = survey_bytes(task) + 12 * task.chart.face_count + photos * per_photo;
    std::uint64_t writing = 0;
    for (int page = 0; page < std::ssize(task.chart.pages); ++page) {
      writing = std::max(writing, page_writing_bytes(page_options(task, page)));
    }
    shared += writing + TexturePreview::memory_bytes(task);
    per_worker = per_tile_texel * chart_tile_px * chart_tile_px + lookup_window_bytes;
    for (const TextureSource& source : task.sources) {
      const SourceBytes bytes = bytes_of(source);
      sources += bytes.held;
      per_worker = std::max(per_worker, bytes.loading);
    }
  }

  std::uint64_t shared = 0, per_worker = 0, sources = 0;
};

class TextureWork final : public Work {
 public:
  explicit TextureWork(std::shared_ptr<const TextureTask> task)
      : owner_(std::move(task)), task_(*owner_), names_{task_} {}

  void prepare(WorkContext& context) override {
    if (context.card_codecs() == nullptr) load(context);
  }

  void produce(WorkContext& context, Backend& backend) override {
    if (loaded_.empty()) load(context);
    for (const LoadedSource& source : loaded_) context.codecs() += source.codecs;
    context.codecs().encoded_by_cpu += names_.pages();
    for (const std::string& output : outputs_of(task_)) context.stage(output);
    Json fields = Json::parse(task_.element_fields);
    if (names_.pages() > 0) fields.update(paint_pages(context, backend));
    write_element(context, fields);
  }

  std::filesystem::path photo() const override {
    for (const TextureSource& source : task_.sources) {
      if (source.image.info.suits_gpu) return source.image.file;
    }
    return {};
  }

 private:
  // Threads get at most half of the room, unless the photos fit as well.
  void load(const WorkContext& context) {
    pages_.reset();
    headers_ = std::make_unique<SourceHeaders>(task_);
    const TextureMemory memory(task_);
    std::uint64_t room = context.memory_bytes() - memory.shared;
    const std::uint64_t for_threads = room - std::min(memory.sources, room / 2);
    workers_ = int(std::clamp<std::uint64_t>(for_threads / memory.per_worker, 1,
                                             tbb::this_task_arena::max_concurrency()));
    room -= workers_ * memory.per_worker;

    std::vector<PageFile*> places;
    for (const TextureSource& source : task_.sources) {
      const std::uint64_t bytes = bytes_of(source).held;
      if (bytes > room && !pages_) pages_ = std::make_unique<PageFile>(context.scratch_folder());
      places.push_back(bytes > room ? pages_.get() : nullptr);
      if (bytes <= room) room -= bytes;
    }
    std::vector<LoadedSource> loaded(places.size());
    for_each_with_workers(int(places.size()), workers_, [&](int i) {
      loaded[i] = load_source(task_.sources[i], task_, *headers_, context, places[i]);
    });
    loaded_ = std::move(loaded);
  }

  Json paint_pages(WorkContext& context, Backend& backend) const {
    constexpr double survey_share = 0.3;
    const Chart chart(task_.chart);
    PhotoLookup lookup(task_, loaded_, backend, workers_);
    SiteSurvey survey = survey_sites(chart, lookup);
    const Painter painter =
        decide_blending(survey, lookup, headers_->profile(), context.scratch_folder());
    const std::vector<Paint> paints = painter.paint_probes();
    Json quality = judge_texture(painter, paints);
    const Json fit = report(painter, paints, quality, context.findings());
    if (quality["resolution_units"].is_null()) {
      throw Error(fmt::format("no photo shows any part of \"{}\"", task_.name),
                  "Check that the photos, the points and the geometry share one coordinate system, "
                  "and that a view looks at the side that was photographed.");
    }
    TexturePreview preview(painter);
    for (int page = 0; page < names_.pages(); ++page) {
      PageFiles files{page_options(task_, page), context.stage(names_.image(page))};
      headers_->describe(files.options);
      files.preview = &preview;
      if (task_.blending.maps) {
        files.source_map = context.stage(names_.map("source", page));
        write_image(context.stage(names_.map("coverage", page)),
                    coverage_map(task_, survey, page).view(), {ImageFormat::png});
        write_image(context.stage(names_.map("resolution", page)),
                    resolution_map(task_, survey, paints, page).view(), {ImageFormat::png});
      }
      write_page(chart, page, painter, files, [&](double share) {
        context.set_progress(std::lerp(survey_share, 1, (page + share) / names_.pages()));
      });
    }
    preview.finish(paints, loaded_).stage(context, names_.image(0));
    if (!fit.is_null()) quality["fit"] = fit;
    quality["error_units"] = context.findings().error_units.value_or(NAN);
    return quality;
  }

  // Returns the element's `fit`. The image of a single photo has none, and keeps that photo's
  // figures.
  Json report(const Painter& painter, std::span<const Paint> paints, Json& quality,
              Findings& findings) const {
    Json fit, fields = Json::parse(findings.fields);
    if (task_.preview.is_of_one_photo) {
      findings.summary += ", ";
    } else if (!quality["resolution_units"].is_null()) {
      fit = state_error(painter, paints, quality, findings);
      fields.update(fit);
    }
    fields.update(quality);
    findings.fields = to_text(fields);
    findings.summary += fmt::format("{:.1f}% textured", 100 * quality["coverage"].get<double>());
    const std::vector<std::string>& warnings = headers_->warnings();
    findings.warnings.insert(findings.warnings.end(), warnings.begin(), warnings.end());
    return fit;
  }

  void write_element(WorkContext& context, Json fields) const {
    const std::string& units = task_.settings->units;
    const auto beside = [](const std::filesystem::path& file) { return file.filename().string(); };
    std::vector<std::string> pages(names_.pages());
    for (int page = 0; page < names_.pages(); ++page) pages[page] = beside(names_.image(page));
    if (const std::optional<ImageGrid>& flat = names_.flat()) {
      if (names_.has_drawing()) {
        write_file(context.stage(names_.drawing()), image_dxf_text(pages[0], *flat, units));
      }
      if (names_.has_world_file()) {
        write_file(context.stage(names_.world_file()),
                   world_file_text(on_map(*flat, units, task_.epsg)));
      }
    }
    if (task_.grid) {
      write_file(context.stage(names_.element()),
                 element_text(pages[0], *task_.grid, units, to_text(fields)));
      return;
    }
    if (!pages.empty()) {
      fields.update({{"image", pages[0]},
                     {"width", task_.chart.pages[0].width},
                     {"height", task_.chart.pages[0].height}});
    }
    fields["units"] = units;
    fields["pages"] = pages;
    if (task_.geometry) {
      fields["geometry"] = beside(names_.geometry());
      write_textured_mesh(context.stage(names_.geometry()), *task_.geometry->mesh,
                          task_.geometry->textures, pages);
    }
    write_file(context.stage(names_.element()), element_text(to_text(fields)));
  }

  std::shared_ptr<const TextureTask> owner_;
  const TextureTask& task_;
  TextureNames names_;
  int workers_ = 1;
  std::unique_ptr<SourceHeaders> headers_;
  std::unique_ptr<PageFile> pages_;
  std::vector<LoadedSource> loaded_;
};

}  // namespace

std::vector<std::string> outputs_of(const TextureTask& task) {
  const TextureNames names{task};
  std::vector<std::string> outputs;
  for (int page = 0; page < names.pages(); ++page) outputs.push_back(names.image(page));
  outputs.insert(outputs.begin() + std::min(names.pages(), 1), names.element());
  if (task.geometry) outputs.push_back(names.geometry());
  if (names.has_world_file()) outputs.push_back(names.world_file());
  if (names.has_drawing()) outputs.push_back(names.drawing());
  for (int page = 0; page < names.pages() && task.blending.maps; ++page) {
    for (const char* kind : {"source", "coverage", "resolution"}) {
      outputs.push_back(names.map(kind, page));
    }
  }
  return outputs;
}

Cost cost_of(const TextureTask& task) {
  const TextureMemory memory(task);
  double texels = 0, raw_bytes = 0;
  for (int page = 0; page < std::ssize(task.chart.pages); ++page) {
    const auto area = double(task.chart.pages[page].area());
    texels += area;
    raw_bytes += area * page_options(task, page).format.pixel_bytes();
  }
  // Nanoseconds, and the share of raw size that a photograph keeps, from typical runs.
  double faces = 0;
  for (const auto& [surface, mesh] : task.occluders) faces += double(mesh->faces.size());
  const auto photos = double(task.sources.size());
  const auto probes = double(probe_density(task).most_probes);
  const double matching_ns = photos > 1 ? std::min(2e3 * texels, 4e8) : 0;
  const double ns = matching_ns + 3.0 * double(memory.sources) + 60 * faces * (photos + 5) +
                    probes * (600 + 60 * std::min(photos, 20.0)) + 100 * texels;
  const double kept = task.settings->format == ImageFormat::jpeg ? 0.1 : 0.45;
  const double geometry_bytes =
      task.geometry ? 54.0 * double(task.geometry->mesh->faces.size()) : 0;
  GpuCost gpu;
  for (const TextureSource& source : task.sources) {
    if (!source.image.info.suits_gpu) continue;
    ++gpu.photos;
    gpu.card_bytes = std::max(gpu.card_bytes, card_bytes_to_decode(source.image.info));
    gpu.host_bytes = std::max(gpu.host_bytes, source.image.info.file_bytes);
  }
  return {.peak_bytes = memory.shared + memory.sources +
                        memory.per_worker * tbb::this_task_arena::max_concurrency(),
          .least_bytes = memory.shared + memory.per_worker,
          .output_bytes = std::uint64_t(kept * raw_bytes + 0.1 * texels + geometry_bytes) + 8192,
          .core_seconds = 1e-3 + 1e-9 * ns,
          .gpu = gpu};
}

std::unique_ptr<Work> start_texturing(std::shared_ptr<const TextureTask> task) {
  return std::make_unique<TextureWork>(std::move(task));
}

}  // namespace recto
