#include "host/markers/misfit/camera_change.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "host/geometry/least_squares.hpp"
#include "host/markers/misfit/reading_search.hpp"
#include "host/markers/pixel_noise.hpp"

namespace recto {
namespace {

// Unknowns for each camera: two of 100 px, the logarithm of a scale, or a rotation vector. Or one
// scale for all.
enum class Change { shift, scale, rotation, common_scale };
constexpr double shift_unit_px = 100, largest_shift_px = 2500;

struct ChangeFit {
  Eigen::VectorXd unknowns;
  Eigen::VectorXd doubts;  // How far each may be off.
  double held_out_px = HUGE_VAL;
};

class ChangeProblem {
 public:
  ChangeProblem(std::span<const MatchedPair> pairs, std::span<const int> cameras)
      : cameras_(cameras) {
    for (const MatchedPair& pair : pairs) {
      if (place_of(pair.first) >= 0 || place_of(pair.second) >= 0) pairs_.push_back(&pair);
    }
    const std::size_t enough_matches = 500 + 100 * cameras.size();
    LogResiduals given, least;
    for (const MatchedPair* pair : pairs_) {
      const std::vector<RayMatch>& matches = pair->geometry.matches;
      const std::vector<int> folds = folds_of(matches, 2);
      const std::size_t step = matches.size() * pairs_.size() / (2 * enough_matches) + 1;
      for (std::size_t at = 0, count = 0; at < matches.size(); ++at) {
        // The halves share neither frames nor markers.
        if (folds[at] != int(matches[at].anchor % 2)) continue;
        if ((count++ + matches[at].anchor) % step != 0) continue;
        halves_[folds[at]].push_back({pair, &matches[at]});
      }
      given.push_back(std::log(pair->geometry.given_px));
      least.push_back(std::log(std::fmin(pair->geometry.least_px(), pair->geometry.given_px)));
    }
    given_px_ = typical_px(given), least_px_ = typical_px(least);
  }

  bool has_matches() const {
    const auto is_paired = [&](int camera) {
      return std::ranges::any_of(pairs_, [&](auto* pair) { return pair->holds(camera); });
    };
    return std::ranges::all_of(cameras_, is_paired) &&
           std::min(halves_[0].size(), halves_[1].size()) >= 6 * cameras_.size();
  }
  bool has_one_pair() const { return pairs_.size() == 1; }
  double given_px() const { return given_px_; }
  double least_px() const { return least_px_; }

  const CameraViews& views_of(int camera) const {
    const MatchedPair& pair =
        **std::ranges::find_if(pairs_, [&](auto* other) { return other->holds(camera); });
    return pair.first == camera ? pair.views.first : pair.views.second;
  }

  // `layouts`, one for each camera, replace their own before the change.
  ChangeFit fit(Change change, std::span<const VideoLayout> layouts) const {
    std::vector<Eigen::Matrix3d> maps;
    for (const int camera : cameras_) {
      const CameraReading& reading = views_of(camera).reading();
      const Camera& calibrated = views_of(camera).footage().cameras[reading.camera];
      maps.emplace_back(image_from_video(layouts[maps.size()], calibrated) *
                        image_from_video(reading.layout, calibrated).inverse());
    }
    const Model model{change, maps};
    const SmallFit one = solve(model, halves_[0]);
    const double one_px = median_px(residuals(model, halves_[1], one.unknowns));
    if (one_px > given_px_ / 1.5) return {};
    const SmallFit other = solve(model, halves_[1]);
    ChangeFit found{(one.unknowns + other.unknowns) / 2};
    found.doubts = (one.unknowns - other.unknowns).cwiseAbs() / 2;
    if (one.cofactor) {
      found.doubts = found.doubts.cwiseMax(2 * least_px_ * one.cofactor->diagonal().cwiseSqrt());
    } else {
      found.doubts.fill(HUGE_VAL);
    }
    found.held_out_px = std::sqrt(one_px * median_px(residuals(model, halves_[0], other.unknowns)));
    return found;
  }

 private:
  struct Sample {
    const MatchedPair* pair;
    const RayMatch* match;
  };
  struct Model {
    Change change;
    std::span<const Eigen::Matrix3d> maps;
  };

  static int width(Change change) { return std::array{2, 1, 3, 0}[int(change)]; }

  static double median_px(Eigen::VectorXd residuals_px) {
    return std::exp(log_median({residuals_px.data(), std::size_t(residuals_px.size())}));
  }

  int place_of(int camera) const {
    const auto found = std::ranges::find(cameras_, camera);
    return found == cameras_.end() ? -1 : int(found - cameras_.begin());
  }

  Eigen::Vector3d changed_ray(const Model& model, const Eigen::VectorXd& unknowns, int camera,
                              const Lens<double>& lens, const ViewRay& ray) const {
    const int place = place_of(camera);
    if (place < 0) return {ray.u, ray.v, 1};
    const double* own = &unknowns[place * width(model.change)];
    if (model.change == Change::rotation) {
      const Eigen::Vector3d turned =
          rotation_by(Eigen::Vector3d(own)) * Eigen::Vector3d(ray.u, ray.v, 1);
      return turned / turned.z();
    }
    Eigen::Vector2d pixel = (model.maps[place] * Eigen::Vector3d(ray.x_px, ray.y_px, 1)).head<2>();
    if (model.change == Change::shift) {
      pixel += shift_unit_px * Eigen::Vector2d(own);
    } else {
      pixel = (pixel.array() + 0.5) * std::exp(*own) - 0.5;
    }
    const Undistorted<double> found = from_pixel(lens, pixel.x(), pixel.y());
    if (found.converged) return {found.u, found.v, 1};
    return {(pixel.x() - lens.cx) / lens.fx, (pixel.y() - lens.cy) / lens.fy, 1};
  }

  Eigen::VectorXd residuals(const Model& model, std::span<const Sample> samples,
                            const Eigen::VectorXd& unknowns) const {
    Eigen::VectorXd residuals_px(samples.size());
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const auto& [first, second, views, geometry] = *samples[at].pair;
      const RayMatch& match = *samples[at].match;
      const Eigen::Vector3d one =
          changed_ray(model, unknowns, first, views.first.camera().lens, match.first);
      const Eigen::Vector3d other =
          changed_ray(model, unknowns, second, views.second.camera().lens, match.second);
      const double residual_px = signed_residual_px(views.fundamental, one, match.first.pixel_area,
                                                    other, match.second.pixel_area);
      residuals_px[Eigen::Index(at)] = std::isfinite(residual_px) ? residual_px : 1e6;
    }
    return residuals_px;
  }

  // Reweighted by Cauchy's function, whose scale narrows from the residuals as they are to the
  // noise.
  SmallFit solve(const Model& model, std::span<const Sample> samples) const {
    const double largest =
        std::array{largest_shift_px / shift_unit_px, 1.5, 0.8, 1.5}[int(model.change)];
    SmallFit found{Eigen::VectorXd::Zero(
        std::max<Eigen::Index>(width(model.change) * std::ssize(cameras_), 1))};
    double earlier_px = HUGE_VAL;
    for (int round = 0; round < 8; ++round) {
      const Eigen::VectorXd residuals_px = residuals(model, samples, found.unknowns);
      const double scale_px = 3 * median_px(residuals_px);
      if (round > 2 && scale_px > 0.95 * earlier_px) break;
      earlier_px = scale_px;
      const Eigen::ArrayXd weights = (1 + (residuals_px.array() / scale_px).square()).rsqrt();
      found = minimise_squares(
          [&](const Eigen::VectorXd& unknowns) -> Eigen::VectorXd {
            if (unknowns.cwiseAbs().maxCoeff() > largest) return residuals_px * NAN;
            return residuals(model, samples, unknowns).array() * weights;
          },
          found.unknowns);
    }
    return found;
  }

  std::span<const int> cameras_;
  std::vector<const MatchedPair*> pairs_;
  std::array<std::vector<Sample>, 2> halves_;
  double given_px_ = 0, least_px_ = 0;
};

class ChangeJudge {
 public:
  ChangeJudge(std::span<const MatchedPair> pairs, const std::vector<int>& cameras)
      : cameras_(cameras), problem_(pairs, cameras) {}

  std::optional<LayoutChange> best() {
    if (!problem_.has_matches()) return std::nullopt;
    for (const int camera : cameras_) given_.push_back(problem_.views_of(camera).reading().layout);
    std::optional<LayoutChange> found = cropped(given_);
    const auto offer = [&](const std::optional<LayoutChange>& scaled, bool is_likelier) {
      if (!scaled) return;
      if (!found || scaled->mended_px < found->mended_px * (is_likelier ? 1.4 : 0.9))
        found = scaled;
    };
    offer(resized(Change::scale), false);
    if (cameras_.size() > 1) offer(resized(Change::common_scale), true);
    if (found) return is_outdone_by_rotation(*found) ? std::nullopt : found;
    const double turned_px = rotation_px();
    if (turned_px < 3 * problem_.least_px() || turned_px < problem_.given_px() / 8)
      return std::nullopt;
    // A video that is turned and cropped, or turned in an image of unknown size.
    for (const VideoLayout& layout : turned_layouts(given_[0])) {
      std::vector<VideoLayout> turned = given_;
      for (VideoLayout& own : turned) {
        own.quarter_turns = layout.quarter_turns, own.is_mirrored = layout.is_mirrored;
      }
      const std::optional<LayoutChange> change = cropped(turned);
      if (change && (!found || change->mended_px < found->mended_px)) found = change;
    }
    if (!found || turned_px < 1.5 * found->mended_px) return std::nullopt;
    found->is_determined = false;
    return found;
  }

 private:
  double diagonal_px() const { return problem_.views_of(cameras_[0]).diagonal_px(); }

  bool mends(const ChangeFit& fit) const {
    return fit.held_out_px < 1.7 * problem_.least_px() + 0.1 &&
           fit.held_out_px < problem_.given_px() / 2;
  }

  // Of figures that count as determined. One pair sees little along its epipolar lines, where a
  // bias could then hide from both halves.
  double tolerance_for(const ChangeFit& fit) const {
    return std::max(1.5, problem_.has_one_pair() ? 0 : 1.5 * fit.held_out_px);
  }

  std::optional<LayoutChange> cropped(std::span<const VideoLayout> layouts) const {
    const ChangeFit fit = problem_.fit(Change::shift, layouts);
    if (!mends(fit)) return std::nullopt;
    const double tolerance_px = tolerance_for(fit);
    LayoutChange change{cameras_,
                        {layouts.begin(), layouts.end()},
                        shift_unit_px * fit.doubts.maxCoeff() < tolerance_px,
                        problem_.given_px(),
                        fit.held_out_px};
    for (Eigen::Index at = 0; at < fit.unknowns.size(); ++at) {
      double& corner_px = change.layouts[at / 2].crop_corner_px[at % 2];
      corner_px += shift_unit_px * fit.unknowns[at];
      // A crop lies within its image.
      const double doubt_px = tolerance_px + 3 * shift_unit_px * fit.doubts[at];
      if (corner_px < -doubt_px && !layouts[at / 2].needs_size()) return std::nullopt;
      change.is_determined &= corner_px > -tolerance_px / 2;
      corner_px = std::max(0.0, std::round(corner_px));
    }
    return change;
  }

  std::optional<LayoutChange> resized(Change kind) const {
    const ChangeFit fit = problem_.fit(kind, given_);
    if (!mends(fit) || fit.unknowns.cwiseAbs().maxCoeff() < 0.08) return std::nullopt;
    const double doubt_px = fit.doubts.maxCoeff() * diagonal_px() / 2;
    LayoutChange change{cameras_, given_, doubt_px < tolerance_for(fit), problem_.given_px(),
                        fit.held_out_px};
    for (Eigen::Index at = 0; VideoLayout & layout : change.layouts) {
      const double scale = layout.pixel_scale * std::exp(fit.unknowns[at]);
      // Most are twelfths, such as 1.5 or 4/3.
      const double usual = std::round(12 * scale) / 12;
      const bool is_usual = std::abs(usual / scale - 1) < 3 * fit.doubts[at] + 0.001;
      layout.pixel_scale = is_usual ? usual : std::round(2000 * scale) / 2000;
      at += kind == Change::scale;
    }
    return change;
  }

  // How well it fits to turn the cameras. A bare matrix does not say where its camera points.
  double rotation_px() const {
    const auto has_lens = [&](int camera) {
      return problem_.views_of(camera).footage().cameras[camera].has_lens;
    };
    if (!std::ranges::all_of(cameras_, has_lens)) return NAN;
    return problem_.fit(Change::rotation, given_).held_out_px;
  }

  // A camera that is turned a little shifts its image too. Where both fit, the size decides: a
  // knock is small.
  bool is_outdone_by_rotation(const LayoutChange& change) const {
    constexpr double clearly = 1.15, knock_share = 0.015;
    const bool is_small = problem_.given_px() < knock_share * diagonal_px();
    const double turned_px = rotation_px();
    return is_small ? !(turned_px > clearly * change.mended_px)
                    : clearly * turned_px < change.mended_px;
  }

  const std::vector<int>& cameras_;
  ChangeProblem problem_;
  std::vector<VideoLayout> given_;
};

}  // namespace

double least_shift_px(const MatchedPair& pair) {
  double least_px = HUGE_VAL;
  for (const int camera : {pair.first, pair.second}) {
    const ChangeProblem problem({&pair, 1}, {&camera, 1});
    if (!problem.has_matches()) break;
    const ChangeFit fit =
        problem.fit(Change::shift, {&problem.views_of(camera).reading().layout, 1});
    if (fit.held_out_px > problem.given_px() / 2) continue;
    least_px =
        std::min(least_px, shift_unit_px * (fit.unknowns.cwiseAbs() - 3 * fit.doubts).maxCoeff());
  }
  return std::isfinite(least_px) ? least_px : 0;
}

std::optional<LayoutChange> find_layout_change(std::span<const MatchedPair> pairs,
                                               std::span<const std::vector<int>> camera_lists) {
  constexpr double clearly = 1.15;
  std::optional<LayoutChange> best;
  for (const std::vector<int>& cameras : camera_lists) {
    std::optional<LayoutChange> change = ChangeJudge(pairs, cameras).best();
    if (!change) continue;
    if (best && cameras.size() > best->cameras.size()) {
      if (clearly * change->mended_px < best->mended_px) best = std::move(change);
      continue;
    }
    if (best && best->mended_px < change->mended_px) std::swap(*best, *change);
    // Two cameras that explain it equally well leave the figures open.
    if (best && best->mended_px < clearly * change->mended_px) change->is_determined = false;
    best = std::move(change);
  }
  return best;
}

}  // namespace recto
