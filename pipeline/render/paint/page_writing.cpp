#include "pipeline/render/paint/page_writing.hpp"

#include <cstring>

#include "host/base/units.hpp"
#include "kernels/shared/taps.hpp"
#include "pipeline/render/map_grid.hpp"
#include "pipeline/render/paint/texture_maps.hpp"

namespace recto {
namespace {

constexpr PixelFormat source_map_format{3, 1};

int strip_width(const WriteOptions& page) {
  constexpr int most_tiles = 32;
  const bool needs_whole_rows = piece_step(page.file_format).width == 0;
  return needs_whole_rows ? page.width : std::min(page.width, most_tiles * chart_tile_px);
}

template <typename Format>
void put_colour(const Eigen::Array3f& colour, std::uint8_t* pixel) {
  using Sample = typename Format::Sample;
  auto* samples = reinterpret_cast<Sample*>(pixel);
  for (int c = 0; c < Format::colours; ++c) samples[c] = std::lrint(colour[c] * Format::max_value);
  if constexpr (Format::has_alpha) samples[Format::colours] = Sample(Format::max_value);
}

void clear(MutableImageView view) {
  for (int y = 0; y < view.height; ++y) std::memset(view.row(y), 0, view.row_bytes());
}

template <typename Format>
void put_tile(std::span<const Texel> texels, std::span<const Paint> paints, const Rect& tile,
              const Eigen::Array3f& background, MutableImageView pixels) {
  if constexpr (Format::has_alpha) {
    clear(pixels);
  } else {
    for (int y = 0; y < tile.height; ++y) {
      for (int x = 0; x < tile.width; ++x) put_colour<Format>(background, pixels.at(x, y));
    }
  }
  for (std::size_t i = 0; i < texels.size(); ++i) {
    if (paints[i].photo < 0) continue;
    put_colour<Format>(paints[i].colour,
                       pixels.at(texels[i].column - tile.x, texels[i].row - tile.y));
  }
}

void put_sources(std::span<const Texel> texels, std::span<const Paint> paints, const Rect& tile,
                 MutableImageView map) {
  clear(map);
  for (std::size_t i = 0; i < texels.size(); ++i) {
    std::ranges::copy(source_colour(paints[i].photo),
                      map.at(texels[i].column - tile.x, texels[i].row - tile.y));
  }
}

std::unique_ptr<ImageWriter> create_source_map(const PageFiles& files) {
  if (!files.source_map) return nullptr;
  const WriteOptions& page = files.options;
  const bool is_tiff = page.file_format == ImageFormat::tiff;
  return create_image(*files.source_map, {is_tiff ? ImageFormat::tiff : ImageFormat::png,
                                          page.width, page.height, source_map_format});
}

}  // namespace

PixelFormat page_format(const TextureTask& task) {
  const ImageSettings& settings = *task.settings;
  const bool is_jpeg = settings.format == ImageFormat::jpeg;
  PixelFormat format{task.overlay ? 3 : 1, 1};
  for (const TextureSource& source : task.sources) {
    const PixelFormat own = source.image.info.format;
    format = {std::max(format.channels, own.colours()),
              is_jpeg ? 1 : std::max(format.sample_bytes, own.sample_bytes)};
  }
  if (!is_jpeg && settings.alpha != AlphaChannel::never) ++format.channels;
  return format;
}

WriteOptions page_options(const TextureTask& task, int page) {
  const ImageSettings& settings = *task.settings;
  WriteOptions options{settings.format,
                       task.chart.pages[page].width,
                       task.chart.pages[page].height,
                       page_format(task),
                       settings.quality,
                       settings.chroma,
                       settings.compress};
  if (const auto metres = metres_per_unit(settings.units)) {
    options.pixels_per_metre = 1 / (*metres * task.chart.texel_size);
  }
  if (task.grid && is_level(*task.grid))
    options.georeference = georeference_of(*task.grid, settings.units, task.epsg);
  return options;
}

std::uint64_t page_writing_bytes(const WriteOptions& page) {
  // A writer takes twice its piece.
  return std::uint64_t{3} * strip_width(page) * chart_tile_px *
         (page.format.pixel_bytes() + source_map_format.pixel_bytes());
}

void write_page(const Chart& chart, int page, const Painter& painter, const PageFiles& files,
                const std::function<void(double)>& on_progress) {
  const WriteOptions& options = files.options;
  const std::unique_ptr<ImageWriter> writer = create_image(files.image, options);
  const std::unique_ptr<ImageWriter> map_writer = create_source_map(files);
  const int width = strip_width(options);
  Image pixels(width, chart_tile_px, options.format), map(width, chart_tile_px, source_map_format);
  const auto put = with_layout(options.format, [](auto f) { return &put_tile<decltype(f)>; });
  const TextureTask& task = painter.lookup.task();
  const Eigen::Array3f background(task.settings->background.data());

  for (int y = 0; y < options.height; y += chart_tile_px) {
    for (int x = 0; x < options.width; x += width) {
      const Rect size{0, 0, std::min(width, options.width - x),
                      std::min(chart_tile_px, options.height - y)};
      const std::vector<Rect> parts = tiles_of(size);
      painter.lookup.in_parallel(int(parts.size()), [&](int i) {
        const Rect tile{x + parts[i].x, y, parts[i].width, parts[i].height};
        const std::vector<Texel> texels = chart.texels(page, tile);
        const std::vector<Paint> paints = painter.paint(texels);
        put(texels, paints, tile, background, pixels.view().crop(parts[i]));
        if (task.overlay) task.overlay->draw(texels, tile, pixels.view().crop(parts[i]));
        if (files.preview != nullptr)
          files.preview->add(texels, paints, tile, pixels.view().crop(parts[i]));
        if (map_writer) put_sources(texels, paints, tile, map.view().crop(parts[i]));
      });
      writer->write(pixels.view().crop(size));
      if (map_writer) map_writer->write(map.view().crop(size));
    }
    on_progress(double(y) / options.height);
  }
  writer->finish();
  if (map_writer) map_writer->finish();
}

}  // namespace recto
