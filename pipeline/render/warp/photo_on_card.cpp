#include "pipeline/render/warp/photo_on_card.hpp"

#include <utility>

#include "host/base/stop.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/render/output_files.hpp"
#include "pipeline/render/warp/decoding.hpp"
#include "pipeline/render/warp/encoded_patches.hpp"

namespace recto {

bool is_small_jpeg(const WriteOptions& image) {
  constexpr std::uint64_t most_encoded_bytes = 512 << 20;
  return image.file_format == ImageFormat::jpeg &&
         bytes_of({0, 0, image.width, image.height}, image.format) <= most_encoded_bytes;
}

// It holds what the CPU would decode, so the two give the same image.
PhotoOnCard::PhotoOnCard(const RenderTask& task, DecodedOnCard photo, Thumbnail& of_photo)
    : workspace_(std::move(photo.workspace)) {
  const DecodedJpeg& jpeg = photo.jpeg;
  const Decoding decoding = choose_decoding(task);
  of_photo = Thumbnail(decoding.window);
  fetch_points(of_photo, jpeg.planes, jpeg.chroma);
  if (decoding.planes) {
    const ChromaStep held = decoding.planes->least_step;
    const ChromaStep coarser{held.x / jpeg.chroma.x, held.y / jpeg.chroma.y};
    layers_ = plane_layers(task, held);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      layers_[i].source.pixels =
          workspace_->averaged(jpeg.planes[i], i == 0 ? ChromaStep() : coarser);
    }
  } else {
    const int factor = decoding.reduction;
    layers_.emplace_back(whole_layer(task, factor)).source.pixels =
        workspace_->averaged(workspace_->pixels_of(jpeg), {factor, factor});
  }
}

PhotoOnCard::PhotoOnCard(GpuBackend::Lease workspace, std::span<const Layer> on_host)
    : workspace_(std::move(workspace)), layers_(on_host.begin(), on_host.end()) {
  for (Layer& layer : layers_) layer.source.pixels = workspace_->upload(layer.source.pixels);
}

void PhotoOnCard::write(ImageStream stream, const std::shared_ptr<const PixelRuns>& blank,
                        std::size_t seed, WorkContext& context, Thumbnail& of_result) {
  std::vector<CardSource> sources;
  for (Layer& layer : layers_) {
    layer.blank = blank;
    sources.push_back(workspace_->source_for(layer.source, layer.filter, stream.image.format));
  }
  stream.has_planes = layers_.size() > 1;
  const auto render = [&](const Rect& area, std::span<const MutableImageView> pixels) {
    throw_if_stopped();
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const TileRequest request(layers_[i], in_samples(area, layers_[i].step), pixels[i]);
      workspace_->warp_to_host(sources[i], request.tile());
    }
    workspace_->finish();
  };
  CardCodecs& card = *context.card_codecs();
  if (is_small_jpeg(stream.image) && card.encodes(stream.image)) {
    encode(stream, sources, seed, card, of_result);
    ++context.codecs().encoded_by_gpu;
  } else {
    stream_image(stream, context, of_result, render);
  }
  for (const auto& [thumbnail, planes] : pending_) thumbnail->set_points(planes);
}

void PhotoOnCard::encode(const ImageStream& stream, std::span<const CardSource> sources,
                         std::size_t seed, CardCodecs& card, Thumbnail& of_result) {
  const WriteOptions& image = stream.image;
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

  fetch_points(of_result, planes, image.chroma);
  const EncodedPatches patches(*workspace_, planes, image, card.next_check(), seed);
  const std::string_view jpeg = workspace_->encode(planes, image.chroma, image.quality);
  span.emplace("check result");
  const std::optional<std::string> fault = write_spliced_jpeg(stream.file, jpeg, image)
                                               ? patches.fault_in(stream.file)
                                               : "it is no whole JPEG";
  if (fault) {
    card.distrust_encoder();
    throw DeviceError("the GPU's JPEG encoder gave a wrong image (" + *fault + ")");
  }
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

}  // namespace recto
