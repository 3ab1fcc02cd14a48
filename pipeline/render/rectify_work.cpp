#include "pipeline/render/rectify_work.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "host/base/file.hpp"
#include "host/base/units.hpp"
#include "host/io/image/carried_metadata.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/preview/shown_parts.hpp"
#include "pipeline/render/blank_parts.hpp"
#include "pipeline/render/coverage.hpp"
#include "pipeline/render/decoding.hpp"
#include "pipeline/render/element_file.hpp"
#include "pipeline/render/image_dxf.hpp"
#include "pipeline/render/photo_on_card.hpp"

namespace recto {
namespace {

constexpr std::uint64_t megabyte = 1 << 20;
// A piece of this size stays in the cache between rendering and encoding.
constexpr std::uint64_t cached_piece_bytes = 4 * megabyte;
// A larger photo is read by region, however much memory there is.
constexpr std::uint64_t most_held_bytes = 2000 * megabyte;
// Bounds the memory of one call to a backend, and the time for which it cannot be stopped.
constexpr std::uint64_t most_window_bytes = 128 * megabyte;
constexpr std::uint64_t least_window_bytes = 4 * megabyte;

std::uint64_t bytes_of(const Rect& area, PixelFormat format) {
  return area.area() * format.pixel_bytes();
}

// Whether the alpha channel is needed is found later, so this has one wherever it may be.
WriteOptions widest_image(const Rectification& task) {
  const ImageSettings& settings = *task.settings;
  const bool is_jpeg = settings.format == ImageFormat::jpeg;
  const bool alpha = !is_jpeg && settings.alpha != AlphaChannel::never;
  WriteOptions image{.file_format = settings.format,
                     .width = task.placement.grid.width,
                     .height = task.placement.grid.height,
                     .format = {task.info.format.colours() + (alpha ? 1 : 0),
                                is_jpeg ? 1 : task.info.format.sample_bytes},
                     .quality = settings.quality,
                     .chroma = settings.chroma,
                     .compress = settings.compress};
  if (const auto metres = metres_per_unit(settings.units)) {
    image.pixels_per_metre = 1 / (*metres * pixel_size_of(task.placement.grid));
  }
  return image;
}

int threads_allowed() { return tbb::this_task_arena::max_concurrency(); }

// A huge image may be alone in the run, so its pieces have some bands for each thread.
std::uint64_t piece_bytes_for(const WriteOptions& image) {
  constexpr std::int64_t huge_pixels = 50'000'000;
  if (std::int64_t{image.width} * image.height < huge_pixels) return cached_piece_bytes;
  return std::clamp(bytes_of({0, 0, image.width, 128 * threads_allowed()}, image.format),
                    cached_piece_bytes, 128 * megabyte);
}

std::uint64_t piece_memory(const WriteOptions& image, std::uint64_t piece_bytes) {
  return pieces_of_memory * bytes_of(piece_size(image, piece_bytes), image.format);
}

// All that is held beside the photo's pixels and the pieces.
std::uint64_t fixed_memory(const Rectification& task, const Rect& window) {
  const ImageGrid& grid = task.placement.grid;
  return task.info.decoder_bytes + Thumbnail::memory_bytes(window, ThumbnailKind::photo) +
         Thumbnail::memory_bytes({0, 0, grid.width, grid.height}, ThumbnailKind::photo);
}

// Photos between reading and landing. With fewer than there are threads, some cores are idle.
std::atomic<int> photos_in_flight = 0;

class RectifyWork final : public Work {
 public:
  explicit RectifyWork(Rectification task) : task_(std::move(task)), image_(widest_image(task_)) {
    ++photos_in_flight;
  }
  ~RectifyWork() override { --photos_in_flight; }

  void prepare(WorkContext& context) override {
    const CardCodecs* const card = context.card_codecs();
    fits_card_ = card != nullptr && fits(*card, context.memory_bytes());
    if (fits_card_ && card->decodes(task_.info)) {
      open({});
      piece_bytes_ = std::min(context.memory_bytes() / pieces_of_memory, piece_bytes_for(image_));
    } else {
      decode_on_cpu(context);
    }
    find_blank_parts(context);
  }

  void produce(WorkContext& context, Backend& backend) override {
    const std::filesystem::path file = context.stage(outputs_of(task_)[0]);
    std::optional<Thumbnail> result = write_from_card(context, file);
    if (!result) result = write_by_tiles(context, backend, file);
    std::ranges::copy(metadata_warnings_, std::back_inserter(context.findings().warnings));
    report_blank_parts(context.findings());
    if (task_.shown_parts) task_.shown_parts->blank_rest(photo_thumbnail_);
    write_companions(context, Preview().add("photo", photo_thumbnail_).add("result", *result));
  }

  std::filesystem::path photo() const override { return task_.photo; }

 private:
  // Whether a photo stays on a card depends on it and the card alone, never on what else is there.
  bool fits(const CardCodecs& card, std::uint64_t memory_bytes) const {
    const Cost cost = cost_of(task_);
    const bool fits_host =
        memory_bytes >= std::min(cost.peak_bytes, cost.least_bytes + cost.gpu.host_bytes);
    return fits_host && card.has_room_for(cost.gpu.card_bytes);
  }

  void find_blank_parts(const WorkContext& context) {
    const PhotoAtHand photo{decoded_[0].view(), reader_.get()};
    const BlackBorder border = black_border_of(task_, photo, context.scratch_folder());
    has_black_border_ = !border.empty();
    PixelRuns blank = hidden_pixels(task_.placement);
    hidden_share_ = blank.share_of_image();
    blank.add(border_pixels(task_.placement, border));
    if (blank.empty()) return;
    task_.placement.blank = std::make_shared<const PixelRuns>(std::move(blank));
    for (Layer& layer : layers_) layer.blank = task_.placement.blank;
  }

  void report_blank_parts(Findings& findings) const {
    constexpr double all_but_nothing = 0.95;
    Json fields = Json::object();
    if (hidden_share_ > 0) fields["hidden_share"] = std::ceil(1e4 * hidden_share_) / 1e4;
    if (has_black_border_) fields["black_border"] = true;
    if (!fields.empty()) findings.fields = join_objects(findings.fields, to_text(fields));
    if (hidden_share_ < all_but_nothing) return;
    findings.warnings.push_back(fmt::format(
        "other surfaces hide {:.0f}% of the plane from this photo, so its image is all but blank. "
        "Leave the photo out.",
        100 * hidden_share_));
  }

  // The alpha channel is dropped where no pixel needs it.
  WriteOptions final_image() const {
    WriteOptions image = image_;
    if (image.format.has_alpha() && task_.settings->alpha == AlphaChannel::when_needed &&
        !task_.info.format.has_alpha() &&
        is_fully_covered(task_.placement, task_.info.width, task_.info.height)) {
      --image.format.channels;
    }
    return image;
  }

  std::optional<Thumbnail> write_from_card(WorkContext& context,
                                           const std::filesystem::path& file) {
    CardCodecs* const card = context.card_codecs();
    if (card == nullptr || !fits_card_) return std::nullopt;
    if (layers_.empty()) {
      PhotoOnCard on_card(task_, *card, context);
      if (on_card.decode(photo_thumbnail_)) return on_card.write(file, final_image(), piece_bytes_);
    }
    if (layers_.empty()) decode_on_cpu(context);
    if (reader_) return std::nullopt;
    PhotoOnCard on_card(task_, *card, context);
    on_card.upload(layers_);
    context.codecs().decoded_by_cpu = 1;
    return on_card.write(file, final_image(), piece_bytes_);
  }

  Thumbnail write_by_tiles(WorkContext& context, Backend& backend,
                           const std::filesystem::path& file) {
    if (layers_.empty()) decode_on_cpu(context);
    context.codecs().decoded_by_cpu = 1;
    const std::uint64_t most_bytes = context.wants_small_tiles() ? megabyte : UINT64_MAX;
    const auto render = [&](const Rect& area, std::span<const MutableImageView> pixels) {
      for (std::size_t i = 0; i < layers_.size(); ++i) {
        render_tile(backend, layers_[i], in_samples(area, layers_[i].step), pixels[i],
                    std::min(window_bytes_, most_bytes));
      }
    };
    return stream_image(file, final_image(), layers_, std::min(piece_bytes_, most_bytes), context,
                        render);
  }

  void decode_on_cpu(const WorkContext& context) {
    const Decoding decoding = choose_decoding(task_);
    const Rect& window = decoding.window;
    const std::uint64_t memory = context.memory_bytes() - fixed_memory(task_, window);
    const std::uint64_t room = std::min(memory - piece_memory(image_, 0), most_held_bytes);
    std::uint64_t held = decoding.held_bytes;
    if (held <= room) {
      decode(decoding, memory - held);
    } else if (held = bytes_of(window, task_.info.format); held <= room) {
      decode({window}, memory - held);
    } else {
      held = window_bytes_ = std::min(room / 2, most_window_bytes);
      open_by_region(window, context.scratch_folder());
    }
    piece_bytes_ = std::min((memory - held) / pieces_of_memory, piece_bytes_for(image_));
  }

  std::unique_ptr<PhotoReader> open(const ReadOptions& options) {
    std::unique_ptr<PhotoReader> reader = reopen_photo(task_.photo, task_.info, options);
    image_.icc_profile = reader->icc_profile();
    CarriedMetadata metadata(task_.settings->disclosure);
    metadata_warnings_ = metadata.add(reader->metadata());
    metadata.write_into(image_);
    return reader;
  }

  // The file is let go before there are any pieces, so it may have their memory.
  void decode(const Decoding& decoding, std::uint64_t spare_bytes) {
    const std::unique_ptr<PhotoReader> reader =
        open({.may_hold_file = task_.info.file_bytes <= spare_bytes,
              .has_idle_cores = 2 * photos_in_flight <= threads_allowed()});
    const Rect& window = decoding.window;
    photo_thumbnail_ = Thumbnail(window);
    if (const int factor = decoding.reduction; factor > 1) {
      decoded_[0] = reader->read_reduced(factor);
      layers_ = {reduced_layer(task_, decoded_[0].view(), factor)};
      photo_thumbnail_.add_reduced(decoded_[0].view(), factor);
    } else if (const std::optional<PlaneRequest>& rows = decoding.planes) {
      decoded_ = reader->read_planes(*rows);
      layers_ = plane_layers(task_, rows->least_step);
      hold_planes(layers_, decoded_, rows->top, rows->least_step);
      photo_thumbnail_.add_planes({decoded_[0].view(), decoded_[1].view(), decoded_[2].view()},
                                  rows->least_step, 0, rows->top);
    } else {
      decoded_[0] = reader->read(window);
      WarpSource& source = layers_.emplace_back(whole_layer(task_)).source;
      source.pixels = decoded_[0].view();
      source.x = window.x;
      source.y = window.y;
      photo_thumbnail_.add(source.pixels, window.x, window.y);
    }
  }

  void open_by_region(const Rect& window, const std::filesystem::path& scratch_folder) {
    reader_ = open({.scratch_folder = scratch_folder});
    photo_thumbnail_ = Thumbnail(window);
    layers_.emplace_back(whole_layer(task_)).read = [this](const Rect& region) {
      Image pixels = reader_->read(region);
      photo_thumbnail_.add(pixels.view(), region.x, region.y);
      return pixels;
    };
  }

  void write_companions(WorkContext& context, const Preview& preview) const {
    const std::vector<std::string> outputs = outputs_of(task_);
    const Placement& placement = task_.placement;
    const std::string image_name = std::filesystem::path(outputs[0]).filename();
    write_file(
        context.stage(outputs[1]),
        element_text(image_name, placement.grid, task_.settings->units, placement.element_fields));
    if (task_.settings->world_file) {
      write_file(context.stage(outputs[2]), world_file_text(placement.grid));
    }
    if (task_.settings->dxf) {
      write_file(context.stage(outputs.back()),
                 image_dxf_text(image_name, placement.grid, task_.settings->units));
    }
    preview.stage(context, outputs[0]);
  }

  Rectification task_;
  WriteOptions image_;
  std::vector<std::string> metadata_warnings_;
  bool fits_card_ = false, has_black_border_ = false;
  double hidden_share_ = 0;
  std::uint64_t piece_bytes_ = 0, window_bytes_ = most_window_bytes;
  std::unique_ptr<PhotoReader> reader_;
  std::array<Image, 3> decoded_;
  std::vector<Layer> layers_;  // Empty until the CPU has decoded the photo.
  Thumbnail photo_thumbnail_{Rect()};
};

}  // namespace

std::vector<std::string> outputs_of(const Rectification& rectification) {
  const std::string& stem = rectification.output_stem;
  const Extensions extensions = extensions_of(rectification.settings->format);
  std::vector<std::string> outputs{stem + extensions.image, stem + ".json"};
  if (rectification.settings->world_file) outputs.push_back(stem + extensions.world_file);
  if (rectification.settings->dxf) outputs.push_back(stem + ".dxf");
  return outputs;
}

Cost cost_of(const Rectification& rectification) {
  const PhotoInfo& info = rectification.info;
  const WriteOptions image = widest_image(rectification);
  const Decoding decoding = choose_decoding(rectification);
  const Rect& window = decoding.window;
  const std::uint64_t held =
      decoding.held_bytes <= most_held_bytes ? decoding.held_bytes : 2 * most_window_bytes;
  const std::uint64_t fixed = fixed_memory(rectification, window);
  const std::uint64_t held_file = info.file_format == ImageFormat::jpeg ? info.file_bytes : 0;

  // Nanoseconds a sample, and the share of raw size that a photograph keeps, from typical runs.
  const bool is_jpeg = image.file_format == ImageFormat::jpeg;
  const bool deflates = !is_jpeg && (image.compress || image.file_format == ImageFormat::png);
  const double output_pixels = double(image.width) * image.height;
  const double raw_bytes = output_pixels * image.format.pixel_bytes();
  const double decode_ns = 3.0 * double(bytes_of({0, 0, info.width, info.height}, info.format));
  const double warp_ns = info.format.channels * (double(window.area()) > 1.2 * output_pixels
                                                     ? 5.0 * double(window.area())
                                                     : 2.2 * output_pixels);
  const double encode_ns = raw_bytes * (deflates ? 7 : 1.3);
  return {
      .peak_bytes = fixed + held + std::max(piece_memory(image, piece_bytes_for(image)), held_file),
      .least_bytes = fixed + std::min(held, 2 * least_window_bytes) + piece_memory(image, 0),
      .output_bytes = std::uint64_t(raw_bytes * (is_jpeg    ? 0.1
                                                 : deflates ? 0.45
                                                            : 1)) +
                      8192,
      .core_seconds = 1e-3 + 1e-9 * (decode_ns + warp_ns + encode_ns),
      .gpu = gpu_cost_of(rectification, image, decoding,
                         {1e-9 * (decode_ns + warp_ns), 1e-9 * encode_ns})};
}

std::unique_ptr<Work> start_rectifying(Rectification rectification) {
  return std::make_unique<RectifyWork>(std::move(rectification));
}

}  // namespace recto
