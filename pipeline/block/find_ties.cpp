#include "pipeline/block/find_ties.hpp"

#include <fmt/core.h>

#include <mutex>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel.hpp"
#include "host/base/text.hpp"
#include "host/block/growth.hpp"
#include "host/ties/chains.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/plan/version.hpp"

namespace recto {
namespace {

constexpr int feature_pixels = 1'000'000, most_features = 5000;

std::uint64_t bytes_to_search(const PhotoInfo& info, int pixels) {
  return std::uint64_t(info.width) * info.height * info.format.pixel_bytes() + info.decoder_bytes +
         GreyPhoto::working_bytes(info.width, info.height, pixels);
}

std::vector<std::array<std::uint8_t, 3>> colours_of(ImageView pixels) {
  constexpr int across = PhotoFeatures::colours_across;
  const PixelFormat format = pixels.format;
  std::vector<std::array<std::uint8_t, 3>> colours;
  for (int i = 0; i < across * across; ++i) {
    const std::uint8_t* high_byte =
        format.sample_bytes - 1 +
        pixels.at(int((i % across + 0.5) * pixels.width / across),
                  int((int(i / across) + 0.5) * pixels.height / across));
    const std::ptrdiff_t step = format.colours() == 1 ? 0 : format.sample_bytes;
    colours.push_back({high_byte[0], high_byte[step], high_byte[2 * step]});
  }
  return colours;
}

Image brightness_of(const Photo& photo) {
  if (!photo.info.common().chroma) return pixels_of(photo);
  return std::move(reopen_photo(photo.file, photo.info)->read_planes()[0]);
}

class TieFinder {
 public:
  TieFinder(const JobHeader& job, std::span<const Photo> photos, const Network& start, Plan& plan)
      : photos_(photos),
        start_(start),
        plan_(plan),
        store_(job.output, job.file, "ties"),
        keys_(photos.size()) {
    for_each_in_parallel(int(photos.size()), [&](int i) {
      if (!can_be_tied(photos[i])) return;
      keys_[i] =
          Fingerprint()
              .add_all(source_hash(), key_of_file(photos[i].file), photos[i].info.page.number)
              .value();
    });
    Fingerprint hash;
    for (const NetworkPhoto& photo : start.photos)
      hash.add_all(photo.lens, photo.is_oriented, photo.camera_from_world.reshaped());
    for (const BlockLens& lens : start.lenses) add_to(hash.add_all(lens.prior.sigma), lens.lens);
    key_ = hash.add_all(keys_).value();
  }

  std::optional<FoundTies> run() {
    const Planning& planning = plan_.planning;
    if (planning.ties == Planning::Ties::keep) store_.open_to_keep();
    std::optional<FoundTies> kept = planning.is_forced ? std::nullopt : store_.get<FoundTies>(key_);
    if (kept || planning.ties == Planning::Ties::use_kept) return kept;
    if (planning.ties == Planning::Ties::find) store_.open_for_now();

    FoundTies found{
        {}, std::vector<FeatureSummary>(photos_.size()), std::vector<std::string>(photos_.size())};
    find_features(found);
    static_cast<TiedPhotos&>(found) = tie_on_any_device(found);
    for (Network& group : found.groups) colour_ties(group);
    if (planning.ties != Planning::Ties::keep) return found;
    store_.put(key_, found);
    std::set<std::uint64_t> keys(keys_.begin(), keys_.end());
    keys.insert(key_);
    store_.remove_all_but(keys);
    return found;
  }

 private:
  void for_each_photo(const std::vector<int>& photos, const char* doing, int pixels,
                      const std::function<void(int)>& step) const {
    std::uint64_t bytes = 0;
    for (const int photo : photos)
      bytes = std::max(bytes, bytes_to_search(photos_[photo].info, pixels));
    std::mutex mutex;
    int done = 0;
    for_each_in_parallel(int(photos.size()), steps_at_once(bytes, doing), [&](int i) {
      throw_if_stopped();
      const TraceSpan span("ties", photos_[photos[i]].name);
      step(photos[i]);
      const std::lock_guard lock(mutex);
      plan_.planning.show(
          fmt::format("{}: {} of {}", doing, ++done, counted(photos.size(), "photo")));
    });
  }

  void find_features(FoundTies& found) const {
    std::vector<int> missing;
    for (int photo = 0; photo < std::ssize(photos_); ++photo) {
      if (!can_be_tied(photos_[photo])) continue;
      const auto kept =
          plan_.planning.is_forced ? std::nullopt : store_.get<PhotoFeatures>(keys_[photo]);
      if (kept) {
        found.features[photo] = {int(kept->features.keypoints.size()), kept->repeated_share};
      } else {
        missing.push_back(photo);
      }
    }
    for_each_photo(missing, "finding features", feature_pixels, [&](int photo) {
      Image pixels;
      try {
        pixels = pixels_of(photos_[photo]);
      } catch (const Error& error) {
        found.failures[photo] = error.what();
        return;
      }
      PhotoFeatures own{GreyPhoto(pixels.view()).features(feature_pixels, most_features), 0,
                        colours_of(pixels.view())};
      own.repeated_share =
          drop_repeated_features(*cpu_, pixels.width(), pixels.height(), own.features);
      found.features[photo] = {int(own.features.keypoints.size()), own.repeated_share};
      store_.put(keys_[photo], own);
    });
  }

  PhotoFeatures features_of(int photo) const {
    if (std::optional<PhotoFeatures> kept = store_.get<PhotoFeatures>(keys_[photo]))
      return std::move(*kept);
    throw Error({photos_[photo].file}, "its features have vanished from the output folder",
                "Run the job again.");
  }

  // The results are the same on every device.
  TiedPhotos tie_on_any_device(const FoundTies& found) {
    constexpr std::uint64_t bytes_a_feature =
        150;  // Of keypoints, matches and tracks, as measured.
    constexpr double seconds_a_square_feature = 7e-9;
    std::uint64_t count = 0;
    double seconds = 0;
    for (const FeatureSummary& own : found.features)
      count += own.count, seconds += seconds_a_square_feature * own.count * own.count;
    require_memory(bytes_a_feature * count, "tying " + counted(photos_.size(), "photo"));
    plan_.planning.show("matching and orienting the photos");
    try {
      return tie_with(plan_.planning.backend ? plan_.planning.backend(seconds) : *cpu_, found);
    } catch (const DeviceError& error) {
      plan_.warnings.push_back(
          fmt::format("the GPU failed, so the CPU matched the photos: {}.", error.what()));
      return tie_with(*cpu_, found);
    }
  }

  TiedPhotos tie_with(Backend& backend, const FoundTies& found) const {
    const TraceSpan span("ties");
    const auto features = [&](int photo) {
      return found.features[photo].count > 0 ? features_of(photo).features : Features();
    };
    const auto decoded = [&](const std::vector<int>& photos, const auto& visit) {
      for_each_photo(photos, "measuring ties", 0, [&](int photo) {
        if (found.features[photo].count > 0)
          visit(photo, GreyPhoto(brightness_of(photos_[photo]).view()));
      });
    };
    return tie_photos(start_, {backend, features, decoded});
  }

  void colour_ties(Network& group) const {
    constexpr int across = PhotoFeatures::colours_across;
    for (int photo = -1; const std::vector<int>& tracks : group.tracks_by_photo()) {
      if (++photo, tracks.empty()) continue;
      const auto colours = features_of(photo).colours;
      const Eigen::Array2d size(photos_[photo].info.width, photos_[photo].info.height);
      for (const int index : tracks) {
        Track& track = group.tracks[index];
        const Eigen::Array2i cell =
            (across * track.views[0].px.array() / size).cast<int>().max(0).min(across - 1);
        if (track.views[0].photo == photo) track.colour = colours[cell.y() * across + cell.x()];
      }
    }
  }

  std::span<const Photo> photos_;
  const Network& start_;
  Plan& plan_;
  KeptFiles store_;
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  std::vector<std::uint64_t> keys_;  // Of each photo's features.
  std::uint64_t key_ = 0;            // Of the ties.
};

}  // namespace

std::optional<FoundTies> find_ties(const JobHeader& job, std::span<const Photo> photos,
                                   const Network& start, Plan& plan) {
  return TieFinder(job, photos, start, plan).run();
}

bool can_be_tied(const Photo& photo) { return !photo.failure && !photo.frame().is_mirrored(); }

// An archive's copy stand shows the same table in every photo, but never from another place.
bool seem_to_overlap(const std::vector<std::filesystem::path>& files) {
  constexpr int most_pairs = 6, quick_pixels = 300'000, quick_features = 2000;
  constexpr double least_move_share = 0.02;
  const int pairs = std::min(most_pairs, int(files.size()) - 1);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  int overlapping = 0;
  for (int i = 0; i < pairs; ++i) {
    std::array<PhotoKeypoints, 2> photos;
    std::array<std::vector<Descriptor>, 2> descriptors;
    for_each_in_parallel(2, [&](int side) {
      try {
        Photo photo{files[i * (files.size() - 1) / pairs + side]};
        photo.info = open_photo(photo.file)->info();
        Features found =
            GreyPhoto(brightness_of(photo).view()).features(quick_pixels, quick_features);
        photos[side] = {photo.info.width, photo.info.height, std::move(found.keypoints)};
        descriptors[side] = std::move(found.descriptors);
      } catch (const Error&) {
        // The run reports an unreadable photo.
      }
    });
    const std::span<const Descriptor> second = descriptors[1];
    PhotoPair pair =
        verify_matches(photos[0], photos[1], match_features(*cpu, descriptors[0], {&second, 1})[0]);
    pair.second = 1;
    const auto has_moved = [&](const FeatureMatch& match) {
      return (photos[0].keypoints[match.first].px() - photos[1].keypoints[match.second].px())
                 .norm() > least_move_share * photos[0].width_px;
    };
    const auto moved = std::ranges::count_if(pair.verified_matches(), has_moved);
    if (moved < std::max(2 * least_verified, pair.verified / 2)) continue;
    Network network{.photos = {{0}, {1}}};
    for (const auto& [width, height, keypoints] : photos)
      network.lenses.push_back({plain_lens(width, height, 0.8), width, height});
    Chains chains(photos);
    chains.add(pair, pair.verified_matches());
    network.tracks = chains.tracks();
    overlapping += are_from_one_spot(network, 0, 1) ? 0 : 1;
  }
  return pairs > 0 && 3 * overlapping >= pairs;
}

}  // namespace recto
