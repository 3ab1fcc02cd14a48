#include "pipeline/render/photo_on_card.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/render/encoded_patches.hpp"

namespace recto {
namespace {

std::uint64_t raw_bytes_of(const WriteOptions& image) {
  return std::uint64_t(image.width) * image.height * image.format.pixel_bytes();
}

// A larger image passes through the host in pieces, and is encoded there.
bool is_small_jpeg(const WriteOptions& image) {
  constexpr std::uint64_t most_encoded_bytes = 512 << 20;
  return image.file_format == ImageFormat::jpeg && raw_bytes_of(image) <= most_encoded_bytes;
}

}  // namespace

GpuCost gpu_cost_of(const Rectification& task, const WriteOptions& image, const Decoding& decoding,
                    CpuSeconds cpu_seconds) {
  const PhotoInfo& info = task.info;
  const std::uint64_t output = raw_bytes_of(image);
  GpuCost cost{.photos = info.suits_gpu ? 1 : 0, .encodes = is_small_jpeg(image)};
  const std::uint64_t held = info.suits_gpu ? card_bytes_to_decode(info) : decoding.held_bytes;
  // A texture is one more copy of the pixels. The encoder keeps coefficients beside the planes.
  cost.card_bytes = (task.settings->filter == Filter::linear ? held / 3 * 7 : held) +
                    (cost.encodes ? 4 * output : std::min<std::uint64_t>(output, 128 << 20));
  cost.host_bytes = (info.suits_gpu ? info.file_bytes : 0) + (cost.encodes ? output / 3 : 0);
  if (!info.suits_gpu) return cost;

  // The CPU's times are halved, since a plain photo takes it less than the estimate.
  constexpr double seconds_a_photo = 4e-3, bus_bytes_a_second = 3e9;
  const double spared = (cpu_seconds.to_warp + (cost.encodes ? cpu_seconds.to_encode : 0)) / 2;
  const auto copied = double(cost.host_bytes + (cost.encodes ? 0 : output));
  cost.saved_seconds = std::max(spared - seconds_a_photo - copied / bus_bytes_a_second, 0.0);
  return cost;
}

// It holds what the CPU would decode, so the two give the same image.
bool PhotoOnCard::decode(Thumbnail& of_photo) {
  const std::optional<DecodedJpeg> jpeg =
      card_.decode(*workspace_, task_.photo, task_.info, context_.codecs());
  if (!jpeg) return false;
  const Decoding decoding = choose_decoding(task_);
  of_photo = Thumbnail(decoding.window);
  fetch_points(of_photo, jpeg->planes, jpeg->chroma);
  if (const int factor = decoding.reduction; factor > 1) {
    const ImageView means = workspace_->averaged(workspace_->pixels_of(*jpeg), {factor, factor});
    layers_ = {reduced_layer(task_, means, factor)};
  } else if (decoding.planes) {
    const ChromaStep held = decoding.planes->least_step;
    const ChromaStep coarser{held.x / jpeg->chroma.x, held.y / jpeg->chroma.y};
    layers_ = plane_layers(task_, held);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      layers_[i].source.pixels =
          workspace_->averaged(jpeg->planes[i], i == 0 ? ChromaStep() : coarser);
    }
  } else {
    layers_.emplace_back(whole_layer(task_)).source.pixels = workspace_->pixels_of(*jpeg);
  }
  return true;
}

void PhotoOnCard::upload(std::span<const Layer> layers) {
  for (const Layer& layer : layers) {
    layers_.emplace_back(layer).source.pixels = workspace_->upload(layer.source.pixels);
  }
}

Thumbnail PhotoOnCard::write(const std::filesystem::path& file, const WriteOptions& image,
                             std::uint64_t piece_bytes) {
  std::vector<CardSource> sources;
  for (const Layer& layer : layers_) {
    sources.push_back(workspace_->source_for(layer.source, layer.filter, image.format));
  }
  if (is_small_jpeg(image) && card_.encodes(image)) return encode(file, image, sources);

  const auto render = [&](const Rect& area, std::span<const MutableImageView> pixels) {
    throw_if_stopped();
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const TileRequest request(layers_[i], in_samples(area, layers_[i].step), pixels[i]);
      workspace_->warp_to_host(sources[i], request.tile());
    }
    workspace_->finish();
  };
  Thumbnail of_result = stream_image(file, image, layers_, piece_bytes, context_, render);
  fill_thumbnails();
  return of_result;
}

Thumbnail PhotoOnCard::encode(const std::filesystem::path& file, const WriteOptions& image,
                              std::span<const CardSource> sources) {
  std::optional<TraceSpan> span("warp and encode on GPU");
  const Rect whole{0, 0, image.width, image.height};
  std::vector<ImageView> planes;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Rect area = in_samples(whole, layers_[i].step);
    const MutableImageView pixels = workspace_->new_image(
        area.width, area.height, layers_.size() == 1 ? image.format : PixelFormat{1, 1});
    workspace_->warp(sources[i], TileRequest(layers_[i], area, pixels).tile());
    planes.push_back(pixels);
  }
  if (planes.size() == 1) planes = workspace_->planes_of(planes[0], image.chroma);

  Thumbnail of_result(whole);
  fetch_points(of_result, planes, image.chroma);
  const EncodedPatches patches(*workspace_, planes, image, card_.next_check(),
                               task_.info.file_bytes);
  const std::string_view jpeg = workspace_->encode(planes, image.chroma, image.quality);
  span.emplace("check result");
  const std::optional<std::string> fault =
      write_spliced_jpeg(file, jpeg, image) ? patches.fault_in(file) : "it is no whole JPEG";
  if (fault) {
    card_.distrust_encoder();
    throw DeviceError("the GPU's JPEG encoder gave a wrong image (" + *fault + ")");
  }
  span.reset();
  fill_thumbnails();
  ++context_.codecs().encoded_by_gpu;
  return of_result;
}

void PhotoOnCard::fetch_points(Thumbnail& thumbnail, std::span<const ImageView> planes,
                               ChromaStep chroma) {
  std::vector<Image>& points = pending_.emplace_back(PendingPoints{&thumbnail}).planes;
  for (const ImageView& plane : planes) {
    const ChromaStep step = points.empty() ? ChromaStep() : chroma;
    std::vector<int> columns = thumbnail.columns(), rows = thumbnail.rows();
    for (int& column : columns) column /= step.x;
    for (int& row : rows) row /= step.y;
    Image& on_host = points.emplace_back(int(columns.size()), int(rows.size()), plane.format);
    workspace_->download_points(plane, columns, rows, on_host.view());
  }
}

void PhotoOnCard::fill_thumbnails() {
  for (const auto& [thumbnail, planes] : pending_) thumbnail->set_points(planes);
}

}  // namespace recto
