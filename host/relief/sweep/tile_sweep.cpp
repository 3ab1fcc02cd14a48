#include "host/relief/sweep/tile_sweep.hpp"

#include <Eigen/Geometry>
#include <numeric>

#include "host/surface/depth_map.hpp"

namespace recto {
namespace {

constexpr int partners_of_a_tile = 4;
constexpr int swept_side = TileSweeper::side + 2 * TileSweeper::margin;
constexpr int most_window_side_px = 1000;

}  // namespace

void append_quads(ImageView pixels, std::vector<std::uint32_t>& quads) {
  const std::size_t first = quads.size(), width = pixels.width + 1;
  quads.resize(first + width * (pixels.height + 1));
  for (int y = 1; y < pixels.height; ++y) {
    const std::uint8_t *above = pixels.row(y - 1), *below = pixels.row(y);
    std::uint32_t* row = &quads[first + y * width];
    for (int x = 1; x < pixels.width; ++x) {
      const std::uint32_t a = above[x - 1], b = above[x], c = below[x - 1], d = below[x];
      row[x] = a * b * c * d != 0 ? a | b << 8 | c << 16 | d << 24 : 0;
    }
  }
}

HeightSweep sweep_of_side(int side, float step) {
  return {.side = side,
          .noise_variance = 0.7F,
          .best_share = 0.5F,
          .slope_cost = 0.15F,
          .step_cost = 1.2F,
          .prior_cost = 0.06F,
          .prior_reach = 6.0F * step};
}

std::uint64_t TileSweeper::most_bytes() {
  const HeightSweep largest{swept_side, most_heights, most_swept_photos};
  return sizeof(float) * largest.room_floats() + (16 << 20);
}

ReliefSample TileSweeper::coarser_at(int column, int row) const {
  const Relief& coarser = level_->coarser.relief;
  return coarser.at(coarser.grid.index(std::clamp(column / 2, 0, coarser.grid.width() - 1),
                                       std::clamp(row / 2, 0, coarser.grid.height() - 1)));
}

SurfacePoint TileSweeper::ray_at(double column, double row) const {
  return ray_through(level_->grid.base_at(column, row), level_->coarser.photo->eye);
}

// One for each part of the tile in which there is anything.
std::vector<SurfacePoint> TileSweeper::probes_of(const Rect& tile) const {
  constexpr int part = 16, quarter = part / 4;
  std::vector<SurfacePoint> probes;
  for (int top = tile.y; top < tile.bottom(); top += part) {
    for (int left = tile.x; left < tile.right(); left += part) {
      for (const int place : {10, 0, 3, 12, 15}) {
        const int column = std::min(left + place % 4 * quarter, tile.right() - 1) / 2,
                  row = std::min(top + place / 4 * quarter, tile.bottom() - 1) / 2;
        if (coarser_at(2 * column, 2 * row).basis == HeightBasis::none) continue;
        probes.push_back(level_->coarser.point_at(column, row));
        break;
      }
    }
  }
  return probes;
}

// Whole steps from height 0, near any height of the coarser level in the tile.
void TileSweeper::list_heights(std::span<const float> tie_heights) {
  constexpr double reach_steps = 3.0;
  const int first = int(std::floor(level_->range.lowest / step_)) - 1;
  std::vector<int> votes(int(std::ceil(level_->range.highest / step_)) + 3 - first);
  const auto vote = [&](double height, double reach, int weight) {
    const double last = double(votes.size()) - 1, middle = height / step_ - first;
    votes[int(std::clamp(std::round(middle - reach), 0.0, last))] += weight;
    votes[int(std::clamp(std::round(middle + reach) + 1, 0.0, last))] -= weight;
  };
  for (int row = swept_.y; row < swept_.bottom(); row += 2) {
    for (int column = swept_.x; column < swept_.right(); column += 2) {
      const ReliefSample near = coarser_at(column, row);
      if (near.basis != HeightBasis::none) vote(near.height, reach_steps, 1);
    }
  }
  for (const float height : tie_heights) vote(height, reach_steps, swept_side);
  if (level_->tries_whole_range) vote(0, INFINITY, 1);
  std::partial_sum(votes.begin(), votes.end(), votes.begin());
  std::vector<int> steps;
  for (int i = 0; i < std::ssize(votes); ++i) {
    if (votes[i] > 0) steps.push_back(i);
  }
  if (std::ssize(steps) > most_heights) {
    std::ranges::stable_sort(steps, std::greater(), [&](int i) { return votes[i]; });
    steps.resize(most_heights);
    std::ranges::sort(steps);
  }
  heights_.clear();
  for (const int step : steps) heights_.push_back(float(first + step) * step_);
  sweep_.height_count = int(heights_.size());
}

void TileSweeper::lay_rays() {
  origin_ = level_->grid.base_at(swept_.x + swept_side / 2.0, swept_.y + swept_side / 2.0).position;
  rays_.resize(sweep_.ray_floats());
  auto planes = Eigen::Matrix<float, Eigen::Dynamic, RayPlane::count>::Map(
      rays_.data(), sweep_.ray_floats() / RayPlane::count, RayPlane::count);
  for (int ray = 0; ray < planes.rows(); ++ray) {
    const int column = ray % sweep_.sample_columns(),
              row = ray / sweep_.sample_columns() * rows_per_ray;
    const SurfacePoint base =
        ray_at(swept_.x + column - sweep_window_reach, swept_.y + row - sweep_window_reach);
    planes.block<1, 3>(ray, RayPlane::base) = (base.position - origin_).cast<float>();
    planes.block<1, 3>(ray, RayPlane::rise) = base.normal.cast<float>();
  }
}

// A photo from close by may need too large a window, and then gives it at a coarser level.
SweptPhoto TileSweeper::cut_window(const TileViews::View& view) {
  constexpr int parts = 2, spare_px = 3;
  const SweepPhoto& photo = *view.photo;
  const Eigen::Array2d size(photo.camera.width_px, photo.camera.height_px);
  Eigen::AlignedBox2d box;
  for (int i = 0; i < (parts + 1) * (parts + 1); ++i) {
    const auto along = [](int part) {
      return std::lerp(-sweep_window_reach, swept_side + sweep_window_reach, double(part) / parts);
    };
    const SurfacePoint base =
        ray_at(swept_.x + along(i % (parts + 1)), swept_.y + along(i / (parts + 1)));
    for (const double share : {0.0, 0.5, 1.0}) {
      const double height = std::lerp<double>(heights_.front(), heights_.back(), share);
      const auto px = pixel_of(photo.camera, base.position + height * base.normal);
      px ? box.extend(px->array().max(0).min(size).matrix())
         : box.extend(Eigen::Vector2d::Zero()).extend(size.matrix());
    }
  }
  const int level = std::max(photo.level_for(view.px_per_unit * level_->grid.cell_size()),
                             photo.level_for(2 * box.sizes().maxCoeff() / most_window_side_px));
  const PagedImage& image = photo.image_at(level);
  const Eigen::Array2i end(image.whole().width, image.whole().height);
  const Eigen::Array2i low =
      (box.min().array().cast<int>() / (1 << level) - spare_px).min(end - 1).max(0);
  const Eigen::Array2i sides =
      (box.max().array().cast<int>() / (1 << level) + spare_px + 1).min(end) - low;

  Lens<double> lens = photo.lens_at(level);
  lens.cx -= low.x() - 1, lens.cy -= low.y() - 1;
  SweptPhoto swept{{}, lens.cast<float>(), int(quads_.size()), sides.x() + 1, sides.y() + 1};
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(swept.camera_from_local) =
      from_origin(photo.camera.camera_from_world, origin_).cast<float>();
  Image buffer;
  append_quads(image.window({low.x(), low.y(), sides.x(), sides.y()}, buffer), quads_);
  return swept;
}

// A peak's sigma follows from how far it falls short of 1, and from how sharp it is. A level edge
// between level cameras matches at every height, and so is not measured.
void TileSweeper::take_heights(const Rect& tile, double least_sigma, Relief& relief) const {
  constexpr float least_score = 0.55F, most_sigma_steps = 1.0F;
  constexpr float sigma_factor = 0.2F, least_curvature = 1e-3F;
  const std::ptrdiff_t cells = sweep_.cells();
  const int last = sweep_.height_count - 1;
  for (int row = tile.y; row < tile.bottom(); ++row) {
    for (int column = tile.x; column < tile.right(); ++column) {
      const float* found = &found_[(row - swept_.y) * swept_side + column - swept_.x];
      const float index = found[FoundPlane::index * cells],
                  score = found[FoundPlane::score * cells];
      const float curvature = std::max(found[FoundPlane::curvature * cells], least_curvature);
      const float sigma_steps = sigma_factor * std::sqrt((1.01F - score) / curvature);
      const int nearest = int(std::lround(index));
      if (score < least_score || sigma_steps > most_sigma_steps || nearest < 1 || nearest >= last ||
          heights_[nearest + 1] - heights_[nearest - 1] > 2.5F * step_)
        continue;
      relief.set(relief.grid.index(column, row),
                 {heights_[nearest] + (index - float(nearest)) * step_,
                  float(std::sqrt(std::pow(sigma_steps * step_, 2) + least_sigma * least_sigma)),
                  HeightBasis::measured});
    }
  }
}

void TileSweeper::sweep(const SweepLevel& level, const Rect& tile,
                        std::span<const float> tie_heights, Relief& relief) {
  level_ = &level;
  // Between two heights, the partners shift by about so many cells.
  constexpr double step_shift = 0.6, least_step = 0.75, most_step = 8;
  const double cell_size = level_->grid.cell_size();
  const TileViews chosen = choose_partners(*level.coarser.photo, level.photos, probes_of(tile),
                                           cell_size, partners_of_a_tile);
  if (chosen.views.size() < 2) return;
  swept_ = {tile.x - margin, tile.y - margin, swept_side, swept_side};
  step_ = float(cell_size * std::clamp(step_shift / chosen.parallax, least_step, most_step));
  if (level_->tries_whole_range)
    step_ = std::max(step_, float(level_->range.depth()) / (most_heights - 4));
  sweep_ = sweep_of_side(swept_side, step_);
  sweep_.photo_count = int(chosen.views.size());
  list_heights(tie_heights);
  if (heights_.size() < 3) return;
  lay_rays();
  quads_.clear(), priors_.clear();
  double px_per_unit = 0;
  for (int i = 0; i < sweep_.photo_count; ++i) {
    sweep_.photos[i] = cut_window(chosen.views[i]);
    px_per_unit += chosen.views[i].px_per_unit / sweep_.photo_count;
  }
  for (int row = swept_.y; row < swept_.bottom(); ++row) {
    for (int column = swept_.x; column < swept_.right(); ++column) {
      const float prior = coarser_at(column, row).height;
      priors_.push_back(std::isnan(prior) ? 1e30F : prior);
    }
  }
  found_.resize(std::size_t{FoundPlane::count} * sweep_.cells());
  if (!backend_.is_gpu() && room_.size() < sweep_.room_floats()) room_.resize(sweep_.room_floats());
  sweep_.heights = heights_.data(), sweep_.rays = rays_.data();
  sweep_.quads = quads_.data(), sweep_.quad_count = int(quads_.size());
  sweep_.priors = priors_.data();
  sweep_.found = found_.data(), sweep_.room = room_.data();
  backend_.sweep(sweep_);
  // An error of one camera is shared out among those that see the cell.
  take_heights(
      tile,
      level_->camera_error_px / (px_per_unit * chosen.parallax * std::sqrt(sweep_.photo_count)),
      relief);
}

}  // namespace recto
