#include "host/geometry/resection.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/geometry/blunders.hpp"
#include "host/geometry/consensus.hpp"
#include "host/geometry/first_pose.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

constexpr double least_depth_share = 0.015;  // Of the points' spread along their longest direction.
constexpr double least_width_share = 0.003;
constexpr double poor_fit = 4;      // Times the usual noise.
constexpr double other_lens = 2.5;  // Times the noise that a photo has on its own.
// On the cost: a shallow scene nearly fits its mirror image.
constexpr double mirror_handicap = 10;

// The points' spread along their three principal directions, as shares of the largest.
Eigen::Vector3d spread_shares(const Eigen::Matrix3d& scatter) {
  const Eigen::Vector3d variances = symmetric_eigen(scatter).values.cwiseMax(0);
  return (variances / (variances[2] + 1e-300)).cwiseSqrt();
}

// Why the points cannot fix a camera, if they cannot.
std::optional<Resection> refusal(std::span<const SpaceMatch> matches, bool has_lens) {
  const auto count = std::ssize(matches);
  if (count < (has_lens ? 4 : 6)) {
    return Resection{
        .problem = fmt::format("it has {} control {}", count, count == 1 ? "mark" : "marks"),
        .remedy = "Mark six points that are spread in depth, or four where the lens is known."};
  }
  const Eigen::MatrixXd points = centred_points(matches);
  const Eigen::Matrix3d scatter = normal_matrix(points);
  if (spread_shares(scatter)[1] < least_width_share) {
    return Resection{.problem = "its control points lie on one line, about which it could turn",
                     .remedy = "Mark points away from that line."};
  }
  if (has_lens) return std::nullopt;
  const char* which = spread_shares(scatter)[0] < least_depth_share ? "its" : nullptr;
  for (int i = 0; i < count && which == nullptr; ++i) {
    const Eigen::Vector3d point = points.row(i);
    const Eigen::Vector3d rest =
        spread_shares(scatter - count / (count - 1.0) * point * point.transpose());
    if (rest[0] < least_depth_share) which = "all but one of its";
  }
  if (which == nullptr) return std::nullopt;
  return Resection{
      .problem = fmt::format("{} control points are coplanar, and a plane cannot tell the focal "
                             "length from the distance",
                             which),
      .remedy =
          "Mark two or more points well in front of that plane or behind it, give the lens in "
          "[lens], or use a surface of kind \"plane\"."};
}

Resection no_view() {
  return {.problem = "no camera sees its control points where they are marked",
          .remedy = "Check that each mark has the right id, and the points' coordinates."};
}

// One photo on its own. Without a lens, one is free to bend.
class LonePhoto {
 public:
  LonePhoto(const std::optional<Lens<double>>& lens, int width_px, int height_px)
      : lens_(lens),
        freedom_{lens ? LensModel::none : LensModel::k1_k2_centre, width_px, height_px,
                 usual_noise_px(width_px, height_px)} {}

  PhotoModel model() {
    const auto solve = [this](PhotoModel::Marks sample) {
      std::vector<Camera> cameras = cameras_through(sample, false);
      std::ranges::move(cameras_through(sample, true), std::back_inserter(cameras));
      if (!lens_) cameras.push_back(linear_camera(sample));
      return cameras;
    };
    return {unknowns(),    lens_ ? 3 : 6,
            lens_ ? 4 : 6, freedom_.noise_px,
            solve,         [this](PhotoModel::Marks marks) { return fit(marks); }};
  }

 private:
  int unknowns() const { return lens_ ? 6 : 7; }

  // An unknown lens is guessed, each time with another focal length.
  std::vector<Camera> cameras_through(PhotoModel::Marks three, bool mirrored) {
    const double diagonals = std::array{0.8, 0.45, 1.4, 3.0}[guesses_[mirrored]++ % 4];
    return three_point_cameras(
        three, lens_.value_or(plain_lens(freedom_.width_px, freedom_.height_px, diagonals)),
        mirrored);
  }

  std::optional<Fit> fit_handed(PhotoModel::Marks marks, bool mirrored) {
    const auto worst_px = [&](const Camera& camera) {
      double worst = is_mirrored(camera) == mirrored ? 0 : INFINITY;
      for (const SpaceMatch& mark : marks)
        worst = std::max(worst, residual_px(camera, mark.in_world, mark.in_photo).norm());
      return worst;
    };
    auto starts = consensus<Camera>(
        {int(marks.size()), 3, 12},
        [&](const auto& three) { return cameras_through(picked(marks, three), mirrored); },
        worst_px);
    if (!lens_) {
      const Camera linear = linear_camera(marks);
      if (worst_px(linear) < (starts.empty() ? INFINITY : starts[0].cost)) starts = {{linear, 0}};
    }
    if (starts.empty()) return std::nullopt;
    const MarkedPhoto photo{starts[0].model, {marks.begin(), marks.end()}};
    return fit_photos({&photo, 1}, freedom_);
  }

  std::optional<Fit> fit(PhotoModel::Marks marks) {
    const double usual_px2 = 2 * freedom_.noise_px * freedom_.noise_px;
    std::optional<Fit> direct = fit_handed(marks, false);
    const double to_beat = direct ? direct->cost_px2 + usual_px2 : INFINITY;
    if (to_beat < (2.0 * marks.size() - unknowns() + 2) * usual_px2) return direct;
    std::optional<Fit> mirrored = fit_handed(marks, true);
    const bool wins = mirrored && (mirrored->cost_px2 + usual_px2) * mirror_handicap < to_beat;
    return wins ? mirrored : direct;
  }

  std::optional<Lens<double>> lens_;
  LensFreedom freedom_;
  std::array<int, 2> guesses_{};
};

struct ScreenedPhoto {
  MarkedPhoto kept;
  Blunders blunders;
};

// Nothing if no camera has the marks in front of it.
std::optional<ScreenedPhoto> screen_photo(std::span<const SpaceMatch> matches,
                                          const std::optional<Lens<double>>& lens, int width_px,
                                          int height_px) {
  LonePhoto photo(lens, width_px, height_px);
  const PhotoModel model = photo.model();
  Blunders blunders = find_blunders(matches, model);
  std::vector<SpaceMatch> kept = matches_without(matches, blunders.left_out);
  const std::optional<Fit> fit = model.fit(kept);
  if (!fit) return std::nullopt;
  return ScreenedPhoto{{fit->cameras[0].camera, std::move(kept)}, std::move(blunders)};
}

double squared_error_px2(const Camera& camera, std::span<const SpaceMatch> matches) {
  double sum = 0;
  for (const SpaceMatch& match : matches)
    sum += residual_px(camera, match.in_world, match.in_photo).squaredNorm();
  return sum;
}

double noise_px_of(const Camera& camera, std::span<const SpaceMatch> matches) {
  return std::sqrt(squared_error_px2(camera, matches) / (2.0 * matches.size() - 6));
}

Resection resection_of(std::span<const SpaceMatch> matches, const ScreenedPhoto& photo,
                       Camera camera) {
  const std::vector<SpaceMatch>& kept = photo.kept.matches;
  const double usual_px = usual_noise_px(camera.width_px, camera.height_px);
  Resection result{.mirrored = is_mirrored(camera),
                   .left_out = photo.blunders.left_out,
                   .rms_px = std::sqrt(squared_error_px2(camera, kept) / kept.size()),
                   .fits_poorly = noise_px_of(camera, kept) > poor_fit * usual_px};
  for (const SpaceMatch& match : matches)
    result.residuals_px.push_back(residual_px(camera, match.in_world, match.in_photo));
  camera.lens = with_fold_limit(camera.lens);
  result.camera = std::move(camera);
  return result;
}

struct LensSharing {
  std::span<const std::vector<SpaceMatch>> photos;
  int width_px, height_px;
  LensPolicy policy;
  std::vector<std::optional<ScreenedPhoto>> alone;
  std::vector<Resection> results;

  // Each photo moves along its axis until the common focal length shows it at its own size.
  std::vector<MarkedPhoto> common_start(const std::vector<int>& members) const {
    std::vector<MarkedPhoto> start;
    std::vector<double> focals_px;
    for (const int member : members)
      focals_px.push_back(start.emplace_back(alone[member].value().kept).camera.lens.fx);
    const double focal_px = lower_median(focals_px);
    for (auto& [camera, matches] : start) {
      double depth = 0;
      for (const SpaceMatch& match : matches)
        depth += transformed(camera.camera_from_world, match.in_world).z() / matches.size();
      camera.camera_from_world(2, 3) += depth * std::max(0.0, focal_px / camera.lens.fx - 1);
    }
    start[0].camera.lens =
        start[std::ranges::find(focals_px, focal_px) - focals_px.begin()].camera.lens;
    return start;
  }

  // Of the members, those that the shared lens suits far worse than their own, and nearly as badly
  // as it suits the worst: one odd photo spoils the others' fit too.
  std::vector<int> misfits(const std::vector<int>& members, const Fit& shared) const {
    std::vector<double> ratios(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      const ScreenedPhoto& own = alone[members[i]].value();
      ratios[i] = noise_px_of(shared.cameras[i].camera, own.kept.matches) /
                  std::max(own.blunders.noise_px, usual_noise_px(width_px, height_px));
    }
    const double limit =
        std::max({other_lens, 0.7 * std::ranges::max(ratios), lower_median(ratios)});
    std::vector<int> odd;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (ratios[i] > limit) odd.push_back(members[i]);
    }
    return odd;
  }

  // Gives results to the members that share one lens, and returns the others.
  std::vector<int> settle(std::vector<int> members) {
    std::vector<int> others;
    for (;;) {
      const LensChoice shared = choose_lens(common_start(members), width_px, height_px, policy);
      std::vector<int> odd = shared.fit ? misfits(members, *shared.fit)
                                        : std::vector(members.begin() + 1, members.end());
      if (!odd.empty()) {
        std::erase_if(members, [&](int member) { return std::ranges::count(odd, member) > 0; });
        others.insert(others.end(), odd.begin(), odd.end());
        continue;
      }
      for (std::size_t i = 0; shared.fit && i < members.size(); ++i) {
        Resection& result = results[members[i]];
        result = resection_of(photos[members[i]], alone[members[i]].value(),
                              shared.fit->cameras[i].camera);
        result.model = shared.model;
        result.photos_sharing_lens = static_cast<int>(members.size());
      }
      return others;
    }
  }

  // A photo with few, flat or doubtful marks may do with the lens that most others have.
  void lend_lens() {
    const Resection lender = std::ranges::max(results, {}, [](const Resection& result) {
      return result.camera && !result.fits_poorly ? result.photos_sharing_lens : 0;
    });
    if (!lender.camera || lender.fits_poorly) return;
    tbb::parallel_for(std::size_t{0}, photos.size(), [&](std::size_t i) {
      if (results[i].camera && !results[i].fits_poorly) return;
      Resection lent = resect_with_known_lens(photos[i], lender.camera->lens, width_px, height_px);
      if (results[i].camera && (!lent.camera || lent.fits_poorly)) return;
      lent.model = lender.model;
      lent.photos_sharing_lens = lender.photos_sharing_lens + 1;
      results[i] = std::move(lent);
    });
  }
};

}  // namespace

Resection resect_with_known_lens(std::span<const SpaceMatch> matches, const Lens<double>& lens,
                                 int width_px, int height_px) {
  if (std::optional<Resection> refused = refusal(matches, true)) return *refused;
  const std::optional<ScreenedPhoto> photo = screen_photo(matches, lens, width_px, height_px);
  return photo ? resection_of(matches, *photo, photo->kept.camera) : no_view();
}

std::vector<Resection> resect_with_unknown_lens(std::span<const std::vector<SpaceMatch>> photos,
                                                int width_px, int height_px, LensPolicy policy) {
  if (photos.empty()) return {};
  LensSharing sharing{photos, width_px, height_px, policy};
  sharing.alone.resize(photos.size());
  sharing.results.resize(photos.size(), no_view());
  tbb::parallel_for(std::size_t{0}, photos.size(), [&](std::size_t i) {
    std::optional<Resection> refused = refusal(photos[i], false);
    if (!refused) sharing.alone[i] = screen_photo(photos[i], std::nullopt, width_px, height_px);
    // A blunder may have been all that stood out of a plane.
    if (sharing.alone[i]) refused = refusal(sharing.alone[i]->kept.matches, false);
    if (!refused) return;
    sharing.alone[i].reset();
    sharing.results[i] = *refused;
  });
  std::vector<int> sound;
  for (int i = 0; i < std::ssize(photos); ++i) {
    if (!sharing.alone[i]) continue;
    // Marks that fit no camera of their own must not shape the others' lens.
    if (sharing.alone[i]->blunders.noise_px > poor_fit * usual_noise_px(width_px, height_px)) {
      sharing.settle({i});
    } else {
      sound.push_back(i);
    }
  }
  while (!sound.empty()) sound = sharing.settle(sound);
  sharing.lend_lens();
  return sharing.results;
}

}  // namespace recto
