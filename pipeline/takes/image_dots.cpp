#include "pipeline/takes/image_dots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/photo_reader.hpp"
#include "pipeline/takes/recording.hpp"
#include "pipeline/takes/take_sources.hpp"
#include "pipeline/takes/videos/video_dots.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// In fewer images, a slow marker cannot be told from a reflection.
constexpr std::size_t fewest_images_to_mask = 10, most_backdrop_images = 16;

std::vector<std::int64_t> frame_numbers(std::span<const fs::path> images) {
  constexpr const char* remedy =
      "Keep a folder for each camera, and end each image's name with its frame, as in 0042.png.";
  std::vector<std::int64_t> frames;
  std::map<std::int64_t, const fs::path*> taken;
  for (const fs::path& image : images) {
    constexpr const char* digits = "0123456789";
    std::string name = image.stem();
    name.erase(name.find_last_of(digits) + 1).erase(0, name.find_last_not_of(digits) + 1);
    std::int64_t& frame = frames.emplace_back();
    if (std::from_chars(name.data(), name.data() + name.size(), frame).ec != std::errc() &&
        images.size() > 1) {
      throw Error({image}, "the name holds no frame number", remedy);
    }
    const auto [earlier, is_new] = taken.emplace(frame, &image);
    if (is_new) continue;
    throw Error(
        {image},
        fmt::format("this is frame {}, and so is {}", frame, earlier->second->filename().string()),
        remedy);
  }
  return frames;
}

std::string describe_pixels(const PhotoInfo& info) {
  return fmt::format("{} x {} pixels of {} bits", info.width, info.height,
                     8 * info.format.sample_bytes);
}

// Reads the images of one camera, and passes over those that are damaged or unlike the rest.
class SequenceReader {
 public:
  explicit SequenceReader(std::optional<PhotoInfo> usual) : usual_(std::move(usual)) {}

  // Safe from several threads.
  std::optional<GreyLevels> read(const fs::path& file) {
    throw_if_stopped();
    try {
      const std::unique_ptr<PhotoReader> reader = open_photo(file);
      const PhotoInfo& info = reader->info();
      if (usual_ && describe_pixels(info) == describe_pixels(*usual_)) {
        return grey_levels(reader->read({0, 0, info.width, info.height}).view());
      }
      leave_out(file,
                fmt::format("it has {}, unlike the camera's other images", describe_pixels(info)));
    } catch (const Error& error) {
      leave_out(file, error.problem());
    }
    return std::nullopt;
  }

  // Nothing unless `fewest` of those that it tries can be read.
  std::optional<Backdrop> backdrop(std::span<const fs::path> images, std::size_t fewest,
                                   const DotLimits& limits) {
    const std::size_t count = std::min(images.size(), most_backdrop_images);
    BackdropBuilder builder;
    std::size_t added = 0;
    for (std::size_t step = 0; step < count; ++step) {
      const std::optional<GreyLevels> image =
          read(images[step * (images.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
      if (image) builder.add(*image), ++added;
    }
    return added < fewest ? std::nullopt : std::optional(builder.finish(limits));
  }

  const std::optional<PhotoInfo>& usual() const { return usual_; }
  const std::map<fs::path, std::string>& problems() const { return problems_; }
  // Those of a typical image, such as of further pages.
  std::vector<std::string> warnings() const { return usual_.value_or(PhotoInfo()).warnings; }

 private:
  void leave_out(const fs::path& file, const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    problems_[file] = problem;
  }

  std::optional<PhotoInfo> usual_;
  std::mutex mutex_;
  std::map<fs::path, std::string> problems_;
};

// `video` is the folder's, if it is one.
std::optional<Backdrop> backdrop_of(const ImageSequences& sequences, std::size_t folder,
                                    SequenceReader& reader, const std::optional<Video>& video) {
  constexpr const char* remedy = "Export all images of a camera alike, its background too.";
  if (sequences.backgrounds.empty()) {
    const std::vector<fs::path>& images = sequences.folders[folder].files;
    const std::size_t count = video ? video->frames.size() : images.size();
    if (!sequences.masks_fixed || count < fewest_images_to_mask) return std::nullopt;
    if (video) return video_backdrop(*video, most_backdrop_images, sequences.limits);
    return reader.backdrop(images, fewest_images_to_mask / 2, sequences.limits);
  }
  const std::vector<fs::path>& images = sequences.backgrounds[folder];
  const PhotoInfo usual = reader.usual().value_or(PhotoInfo());
  const int bits = video ? video->bits : 8 * usual.format.sample_bytes;
  if (is_video_file(images[0])) {
    const Video empty = open_video(images[0]);
    if (empty.width == usual.width && empty.height == usual.height && empty.bits == bits) {
      return video_backdrop(empty, most_backdrop_images, sequences.limits);
    }
    throw Error({images[0]},
                fmt::format("it has {} x {} pixels of {} bits, unlike the camera's other images",
                            empty.width, empty.height, empty.bits),
                remedy);
  }
  if (bits % 8 != 0) {
    throw Error({images[0]}, fmt::format("the camera's video has {} bits, and no image can", bits),
                "Record the background as a video too.");
  }
  if (auto backdrop = reader.backdrop(images, 1, sequences.limits)) return backdrop;
  throw Error({images[0]}, reader.problems().at(images[0]), remedy);
}

void warn_of_sequence(const SequenceResult& found, bool has_background,
                      std::vector<std::string>& warnings) {
  if (found.masked_dots > 0 && !has_background) {
    warnings.push_back(fmt::format(
        "in \"{}\", {} dot(s) never move and are masked as reflections. If they are markers, name "
        "a `background` in [dots], or set mask_fixed = false.",
        found.camera, found.masked_dots));
  }
  if (found.dots == 0 || found.wrong_size + found.not_round > found.dots) {
    warnings.push_back(fmt::format(
        "\"{}\" shows {} dot(s), {} bright patch(es) of the wrong size and {} that are not round. "
        "Check the limits in [dots].",
        found.camera, found.dots, found.wrong_size, found.not_round));
  }
}

}  // namespace

SequenceResult find_sequence_dots(const ImageSequences& sequences, std::size_t folder,
                                  std::vector<std::string>& warnings, const DotSink& sink) {
  constexpr std::size_t images_at_once = 128;
  const std::vector<fs::path>& images = sequences.folders[folder].files;
  const std::vector<std::int64_t> frames = frame_numbers(images);
  std::optional<Video> video;
  if (images.empty()) video = open_video(sequences.folders[folder].path);
  SequenceReader reader(video ? std::optional(video->info()) : usual_image(images));
  const std::optional<Backdrop> backdrop = backdrop_of(sequences, folder, reader, video);
  const Backdrop* behind = backdrop ? &*backdrop : nullptr;

  SequenceResult all{.camera = sequences.cameras()[folder],
                     .images = video ? video->frames.size() : images.size(),
                     .masked_dots = backdrop ? backdrop->masked_dots : 0};
  const auto count = [&](const FoundDots& found) {
    all.dots += found.dots.size(), all.wrong_size += found.wrong_size;
    all.not_round += found.not_round, all.cut_off += found.cut_off;
  };
  if (video) find_video_dots(*video, sequences.clock, sequences.limits, behind, count, sink);
  for (std::size_t first = 0; first < images.size(); first += images_at_once) {
    std::vector<FoundDots> found(std::min(images_at_once, images.size() - first));
    for_each_in_parallel(int(found.size()), [&](int index) {
      const std::optional<GreyLevels> image = reader.read(images[first + index]);
      if (image) found[index] = find_dots(*image, sequences.limits, behind);
    });
    for (std::size_t index = 0; index < found.size(); ++index) {
      count(found[index]);
      sink(frames[first + index], found[index].dots);
    }
  }
  for (const auto& [file, problem] : reader.problems()) {
    warnings.push_back(left_out_warning(file, problem));
  }
  for (const std::string& warning : reader.warnings()) {
    warnings.push_back(fmt::format("in the images of \"{}\", {}.", all.camera, warning));
  }
  all.unread_images = std::ranges::count_if(
      images, [&](const fs::path& file) { return reader.problems().contains(file); });
  if (all.unread_images < all.images) {
    warn_of_sequence(all, !sequences.backgrounds.empty(), warnings);
  }
  return all;
}

void read_image_dots(ImageSequences sequences, const ObservationOptions& options,
                     const BlockSink& sink) {
  ObservationBlock last{.markers = {""}};
  if (const auto note = assign_cameras(sequences.folders, options.cameras)) {
    last.warnings.push_back(*note);
  }
  for (std::size_t index = 0; index < sequences.folders.size(); ++index) {
    const ObservationSource& folder = sequences.folders[index];
    const auto video = std::ranges::find(sequences.videos, folder.path, &Video::file);
    const std::uint64_t bytes_each =
        source_bytes({&folder, 1}) /
        (folder.files.empty() ? video->frame_count : folder.files.size());
    find_sequence_dots(sequences, index, last.warnings, [&](std::int64_t frame, auto dots) {
      ObservationBlock block{.markers = {""}, .frames = {frame, frame}, .file_bytes = bytes_each};
      for (const FoundDot& dot : dots) {
        block.add({frame, dot.x_px, dot.y_px, 1, 0, 0, std::uint16_t(folder.camera.value()),
                   std::uint16_t(index)});
      }
      sink(block);
    });
  }
  sink(last);
}

}  // namespace recto
