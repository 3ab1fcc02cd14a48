#include "pipeline/relief/sweep_loading.hpp"

#include <fmt/core.h>

#include <mutex>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel.hpp"
#include "host/base/text.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/render/paint/source_loading.hpp"

namespace recto {
namespace {

// A photo's brightness, and its colours at the size at which its sky is found.
class GreyAndColours {
 public:
  explicit GreyAndColours(const PhotoFrame& frame)
      : reduction(SkyMask::reduction_for(frame.width_px, frame.height_px)),
        grey(frame.width_px, frame.height_px, {1, 1}),
        colours(std::max(frame.width_px / reduction, 1), std::max(frame.height_px / reduction, 1),
                {3, 1}),
        sums_(3 * std::size_t(parts_of(frame.width_px, reduction))) {}

  // In their order.
  void add(int top, ImageView rows) {
    const int bytes = rows.format.sample_bytes, step = rows.format.colours() == 1 ? 0 : bytes;
    const int alpha = rows.format.has_alpha() ? rows.format.colours() * bytes : -1;
    const int shift = std::countr_zero(unsigned(reduction));
    for (int y = top; y < top + rows.height; ++y) {
      const std::uint8_t* high_byte = rows.row(y - top) + bytes - 1;
      std::uint8_t* own = grey.view().row(y);
      for (int x = 0; x < rows.width; ++x, high_byte += rows.format.pixel_bytes()) {
        const bool is_shown = alpha < 0 || high_byte[alpha] >= 128;
        const int red = high_byte[0], green = high_byte[step], blue = high_byte[step + step];
        own[x] = is_shown ? std::max((77 * red + 150 * green + 29 * blue + 128) >> 8, 1) : 0;
        int* sum = &sums_[3 * std::size_t(x >> shift)];
        sum[0] += red, sum[1] += green, sum[2] += blue;
      }
      if ((y + 1) % reduction != 0 && y + 1 != grey.height()) continue;
      for (int i = 0; y >> shift < colours.height() && i < 3 * colours.width(); ++i)
        colours.view().row(y >> shift)[i] = sums_[i] >> 2 * shift;
      std::ranges::fill(sums_, 0);
    }
  }

  void clear_black_border() {
    constexpr float reach_px = 2;
    const BlackBorder border = black_border_in(
        grey.width(), grey.height(), [&](const Rect& region) { return grey.view().crop(region); });
    for (int y = 0; !border.empty() && y < grey.height(); ++y) {
      for (int x = 0; x < grey.width(); ++x) {
        if (border.is_near(float(x), float(y), reach_px)) grey.view().row(y)[x] = 0;
      }
    }
  }

  int reduction;
  Image grey, colours;

 private:
  std::vector<int> sums_;
};

// A few thousand are plenty to tell a wall from the sky.
std::vector<Eigen::Vector3d> solid_points_of(const ReliefRequest& request) {
  constexpr std::size_t most_ties = 3000;
  std::vector<Eigen::Vector3d> points;
  points.reserve(request.own_points.size());
  for (const int point : request.own_points) points.push_back(request.survey.positions[point]);
  for (std::size_t i = 0; i < request.ties.size(); i += 1 + request.ties.size() / most_ties)
    points.push_back(request.ties[i]);
  return points;
}

}  // namespace

std::vector<SweepPhoto> sweep_photos_of(std::span<const RenderSource> sources) {
  std::vector<SweepPhoto> photos;
  for (const RenderSource& source : sources)
    photos.push_back({source.projectors[0].camera, centre_of(source.projectors[0].camera)});
  return photos;
}

void load_sweep_photos(const ReliefRequest& request, const ReliefPhotos& given,
                       std::uint64_t spare_bytes, PageFile& pages, std::span<SweepPhoto> photos) {
  constexpr const char* doing = "reading the photos for a relief";
  std::uint64_t loading = 0;
  for (const RenderSource& source : given.sources) {
    const std::uint64_t pixels = std::uint64_t(source.frame.width_px) * source.frame.height_px;
    loading = std::max(loading, bytes_of(source).loading + 3 * pixels / 2 + SkyMask::working_bytes);
  }
  const int at_once = std::min(steps_at_once(loading, doing), available_threads());
  std::uint64_t wanted = std::max(spare_bytes, at_once * loading);
  std::vector<PageFile*> places;
  for (const SweepPhoto& photo : photos)
    places.push_back(has_memory_for(wanted += photo.bytes_of_levels()) ? nullptr : &pages);

  const std::vector<Eigen::Vector3d> solid = solid_points_of(request);
  std::mutex mutex;
  UnreadablePhotos lost;
  int done = 0;
  for_each_in_parallel(int(photos.size()), at_once, [&](int i) {
    const RenderSource& source = given.sources[i];
    const TraceSpan span("relief", source.name);
    GreyAndColours pixels(source.frame);
    try {
      read_masked_bands(source, given.scratch_folder,
                        [&](int top, ImageView rows) { pixels.add(top, rows); });
    } catch (const DiskFull&) {
      throw;
    } catch (const Error& error) {
      const std::lock_guard lock(mutex);
      lost[source.name] = error.what();
      return;
    }
    pixels.clear_black_border();
    // In a grey photo a pale wall cannot be told from the sky.
    if (source.image.info.format.colours() > 1) {
      photos[i].sky =
          SkyMask(pixels.colours.view(), pixels.reduction, photos[i].camera, given.up, solid);
    }
    photos[i].make_levels(std::move(pixels.grey), places[i]);
    const std::lock_guard lock(mutex);
    request.planning.show(
        fmt::format("{}: {} of {}", doing, ++done, counted(photos.size(), "photo")));
  });
  if (!lost.empty()) throw PhotosLost(std::move(lost));
}

}  // namespace recto
