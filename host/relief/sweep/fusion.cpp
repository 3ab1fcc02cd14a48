#include "host/relief/sweep/fusion.hpp"

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/relief/sweep/cross_check.hpp"

namespace recto {
namespace {

// In cells: between the heights of one surface, and across and along a face of a photo's depths.
constexpr double same_surface_cells = 3, longest_face_cells = 2.5, steepest_face_cells = 6;
constexpr int confirmed_votes = 2;

bool is_borne_out(const Relief& coarse, int column, int row, float height) {
  for (int y = std::max(row - 1, 0); y <= std::min(row + 1, coarse.grid.height() - 1); ++y) {
    for (int x = std::max(column - 1, 0); x <= std::min(column + 1, coarse.grid.width() - 1); ++x) {
      const std::size_t cell = coarse.grid.index(x, y);
      if (coarse.bases[cell] == HeightBasis::measured &&
          std::abs(coarse.heights[cell] - height) <= tolerance_of(coarse))
        return true;
    }
  }
  return false;
}

}  // namespace

DepthFusion::DepthFusion(const ReliefGrid& grid)
    : grid_(grid), tolerance_(float(same_surface_cells * grid.cell_size())) {
  for (Layer& layer : layers_) {
    layer.heights.resize(grid.size(), NAN);
    layer.weights.resize(grid.size());
    layer.votes.resize(grid.size());
  }
}

void DepthFusion::vote(std::size_t cell, float height, float sigma, int votes) {
  constexpr float share_of_dissent = 0.1F;  // What the photos disagree by adds to the variance.
  const float weight = 1 / (sigma * sigma);
  for (Layer& layer : layers_) {
    float &own = layer.heights[cell], &weights = layer.weights[cell];
    if (!(std::abs(own - height) <= tolerance_ + 2 * (sigma + 1 / std::sqrt(weights)))) continue;
    const float offset = height - own;
    own += offset * weight / (weights + weight);
    weights = 1 / (1 / (weights + weight) + share_of_dissent * offset * offset);
    layer.votes[cell] = std::min(layer.votes[cell] + votes, UINT8_MAX);
    return;
  }
  const auto standing = [&](const Layer& layer) {
    return std::pair<int, float>(layer.votes[cell],
                                 layer.votes[cell] > 0 ? layer.heights[cell] : 0);
  };
  Layer& weaker = layers_[standing(layers_[0]) <= standing(layers_[1]) ? 0 : 1];
  if (standing(weaker) > std::pair(votes, height)) return;
  weaker.heights[cell] = height, weaker.weights[cell] = weight, weaker.votes[cell] = votes;
}

// A face that is much longer here than in the photo runs along its rays, and only joins an outline
// to what lies behind it.
void DepthFusion::draw(const std::array<Landing, 3>& corners, float sigma, int votes,
                       const Rect& band) {
  const auto& [a, b, c] = corners;
  const auto [left, right] = std::minmax({a.column, b.column, c.column});
  const auto [top, bottom] = std::minmax({a.row, b.row, c.row});
  const float bx = b.column - a.column, by = b.row - a.row, cx = c.column - a.column,
              cy = c.row - a.row, area = bx * cy - by * cx;
  if (!(area > 0)) return;
  for (int row = std::max(int(top + 1), band.y); float(row) <= bottom && row < band.bottom();
       ++row) {
    for (int column = std::max(int(left + 1), 0); float(column) <= right && column < band.width;
         ++column) {
      const float x = float(column) - a.column, y = float(row) - a.row;
      const float to_b = (x * cy - y * cx) / area, to_c = (bx * y - by * x) / area;
      if (to_b < 0 || to_c < 0 || to_b + to_c > 1) continue;
      vote(grid_.index(column, row),
           a.height + to_b * (b.height - a.height) + to_c * (c.height - a.height), sigma, votes);
    }
  }
}

void DepthFusion::add(const PhotoDepths& fine, const PhotoDepths& coarse) {
  const Relief& depths = fine.relief;
  const ReliefGrid& own = depths.grid;
  const float scale = float(own.reduction()) / float(grid_.reduction());
  const float longest = float(longest_face_cells) * scale,
              steepest = float(steepest_face_cells * own.cell_size());
  std::vector<Landing> landings(own.size());
  std::vector<std::pair<float, float>> rows_reached(own.height(), {INFINITY, -INFINITY});
  for_each_in_parallel(own.height(), [&](int row) {
    throw_if_stopped();
    auto& [top, bottom] = rows_reached[row];
    for (int column = 0; column < own.width(); ++column) {
      if (depths.bases[own.index(column, row)] != HeightBasis::measured) continue;
      const Eigen::Vector3f at = grid_.locate(fine.point_at(column, row).position).cast<float>();
      landings[own.index(column, row)] = {at.x(), at.y(), at.z()};
      top = std::min(top, at.y() - longest), bottom = std::max(bottom, at.y() + longest);
    }
  });
  const auto are_joined = [&](const Landing& a, const Landing& b) {
    return std::abs(a.column - b.column) < longest && std::abs(a.row - b.row) < longest &&
           std::abs(a.height - b.height) < steepest;
  };
  // Each cell gets its votes in the same order, however the rows are shared out.
  const int factor = coarse.relief.grid.reduction() / own.reduction(),
            band_rows = parts_of(grid_.height(), 4 * available_threads());
  for_each_in_parallel(parts_of(grid_.height(), band_rows), [&](int part) {
    const Rect band{0, part * band_rows, grid_.width(),
                    std::min(band_rows, grid_.height() - part * band_rows)};
    for (int row = 0; row + 1 < own.height(); ++row) {
      throw_if_stopped();
      if (rows_reached[row].first > float(band.bottom()) ||
          rows_reached[row].second < float(band.y))
        continue;
      for (int column = 0; column + 1 < own.width(); ++column) {
        const std::size_t cell = own.index(column, row);
        const Landing *above = &landings[cell], *below = above + own.width();
        if (!(above->row > float(band.y) - longest &&
              above->row < float(band.bottom()) + longest) ||
            !are_joined(*above, below[1]))
          continue;
        const int votes =
            is_borne_out(coarse.relief, column / factor, row / factor, depths.heights[cell])
                ? confirmed_votes
                : 1;
        if (are_joined(*above, above[1]))
          draw({*above, above[1], below[1]}, depths.sigmas[cell], votes, band);
        if (are_joined(*above, *below))
          draw({*above, below[1], *below}, depths.sigmas[cell], votes, band);
      }
    }
  });
}

// The photos' errors are partly the same ones, so a sigma falls more slowly than their number says.
Relief DepthFusion::finish() && {
  constexpr float least_share = 0.35F;
  auto& [first, second] = layers_;
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    const bool is_second_nearer = second.heights[cell] > first.heights[cell];
    const Layer &nearer = is_second_nearer ? second : first,
                &further = is_second_nearer ? first : second;
    const Layer& taken =
        nearer.votes[cell] >= confirmed_votes &&
                float(nearer.votes[cell]) >= least_share * float(further.votes[cell])
            ? nearer
            : further;
    const float photos = float(taken.votes[cell]) / confirmed_votes;
    first.weights[cell] = photos < 1 ? NAN : std::sqrt(std::sqrt(photos) / taken.weights[cell]);
    first.heights[cell] = photos < 1 ? NAN : taken.heights[cell];
  }
  second = {};
  Relief relief(grid_.window({}));
  relief.grid = grid_;
  relief.heights = std::move(first.heights), relief.sigmas = std::move(first.weights);
  relief.bases.reserve(grid_.size());
  for (const float height : relief.heights)
    relief.bases.push_back(std::isnan(height) ? HeightBasis::none : HeightBasis::measured);
  return relief;
}

}  // namespace recto
