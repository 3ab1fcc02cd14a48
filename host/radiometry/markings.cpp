#include "host/radiometry/markings.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <span>

#include "host/base/stop.hpp"

namespace recto {
namespace {

using ToneChange = Eigen::Matrix<float, 3, 4>;  // From the photo's colour and 1 to the copy's.

constexpr std::size_t most_sampled_cells = 20000;

int cells_along(int pixels) { return parts_of(pixels, CellColours::side_px); }

// The change of each cell that `tone` does not explain.
struct CopyChange {
  const CellColours &copy, &original;
  ToneChange tone = ToneChange::Identity();

  Eigen::Vector4f before(std::size_t cell) const {
    const auto [red, green, blue] = original.cells[cell];
    return {float(red), float(green), float(blue), 1};
  }
  Eigen::Vector3f after(std::size_t cell) const {
    const auto [red, green, blue] = copy.cells[cell];
    return {float(red), float(green), float(blue)};
  }
  Eigen::Vector3f at(std::size_t cell) const { return after(cell) - tone * before(cell); }
  float size_at(std::size_t cell) const { return at(cell).lpNorm<Eigen::Infinity>(); }

  // Of the mean over the nine cells around. A faint wash stands out of the noise only there.
  float wide_size_at(std::size_t cell) const {
    const int column = int(cell % copy.columns), row = int(cell / copy.columns);
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    for (int i = 0; i < 9; ++i) {
      sum += at(std::size_t(std::clamp(row + i / 3 - 1, 0, copy.rows - 1)) * copy.columns +
                std::clamp(column + i % 3 - 1, 0, copy.columns - 1));
    }
    return sum.lpNorm<Eigen::Infinity>() / 9;
  }

  std::size_t sample_step() const { return (copy.cells.size() / most_sampled_cells) | 1; }

  // A quarter of the cells change less. So markings may cover most of a copy.
  float quartile(float (CopyChange::*size)(std::size_t) const) const {
    std::vector<float> sizes;
    for (std::size_t cell = 0; cell < copy.cells.size(); cell += sample_step())
      sizes.push_back((this->*size)(cell));
    std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 4);
    return sizes[sizes.size() / 4];
  }

  // Iteratively reweighted least squares, for a copy that was greyed or lightened as a whole.
  void fit_tone() {
    for (int round = 0; round < 8; ++round) {
      Eigen::Matrix4d normal = 1e-6 * Eigen::Matrix4d::Identity();
      Eigen::Matrix<double, 4, 3> right = Eigen::Matrix<double, 4, 3>::Zero();
      for (std::size_t cell = 0; cell < copy.cells.size(); cell += sample_step()) {
        const Eigen::Vector4d from = before(cell).cast<double>();
        const double weight = round == 0 ? 1 : 1 / std::max<double>(size_at(cell), 1);
        normal += weight * from * from.transpose();
        right += weight * from * after(cell).cast<double>().transpose();
      }
      tone = normal.ldlt().solve(right).transpose().cast<float>();
    }
  }
};

// A marking is the cells that hang together and have its colour, as paint gives them, or a part of
// its change, as a wash or an edge does. Each grows from its strongest cell.
void rate_rarities(const CopyChange& change, std::span<Marking> cells) {
  constexpr float least_cosine = 0.85F, same_paint = 20;
  const int columns = change.copy.columns, count = int(cells.size());
  const auto is_unrated = [&](int cell) {
    return cell >= 0 && cell < count && cells[cell].strength > Markings::retoned &&
           cells[cell].rarity == 0;
  };
  std::vector<int> seeds, members;
  for (int cell = 0; cell < count; ++cell) {
    if (is_unrated(cell)) seeds.push_back(cell);
  }
  std::ranges::sort(seeds, {}, [&](int cell) { return std::pair(-cells[cell].strength, cell); });
  for (const int seed : seeds) {
    if (!is_unrated(seed)) continue;
    const Eigen::Vector3f direction = change.at(seed).normalized(), colour = change.after(seed);
    members.assign(1, seed);
    cells[seed].rarity = 1;
    for (std::size_t i = 0; i < members.size(); ++i) {
      throw_if_stopped();
      const int cell = members[i];
      for (const int next : {cell - 1, cell + 1, cell - columns, cell + columns}) {
        if (!is_unrated(next)) continue;
        if (direction.dot(change.at(next).normalized()) < least_cosine &&
            (change.after(next) - colour).norm() > same_paint) {
          continue;
        }
        cells[next].rarity = 1;
        members.push_back(next);
      }
    }
    const auto rarity = std::uint8_t(std::bit_width(cells.size() / members.size()));
    for (const int cell : members) cells[cell].rarity = rarity;
  }
}

}  // namespace

CellColours::CellColours(int width_px, int height_px)
    : columns(cells_along(width_px)),
      rows(cells_along(height_px)),
      cells(std::size_t(columns) * rows) {}

void CellColours::add_band(int top, ImageView band) {
  const PixelFormat format = band.format;
  std::vector<Eigen::Array4i> sums(columns);
  for (int first = 0; first < band.height; first += side_px) {
    std::ranges::fill(sums, Eigen::Array4i::Zero());
    for (int y = first; y < std::min(first + side_px, band.height); ++y) {
      for (int x = 0; x < band.width; ++x) {
        const auto level = [&, pixel = band.at(x, y)](int colour) -> int {
          const int channel = format.colours() == 1 ? 0 : colour;
          if (format.sample_bytes == 1) return pixel[channel];
          return reinterpret_cast<const std::uint16_t*>(pixel)[channel] >> 8;
        };
        sums[x / side_px] += Eigen::Array4i(level(0), level(1), level(2), 1);
      }
    }
    auto* cell = &cells[std::size_t((top + first) / side_px) * columns];
    for (const Eigen::Array4i& sum : sums) {
      for (int c = 0; c < 3; ++c) (*cell)[c] = (sum[c] + sum[3] / 2) / sum[3];
      ++cell;
    }
  }
}

Markings::Markings(const CellColours& copy, const CellColours& original)
    : columns_(copy.columns), rows_(copy.rows), cells_(copy.cells.size()) {
  // In levels of 255. The floors are above what a JPEG of ordinary quality adds.
  constexpr float most_noise = 2, noises_per_marking = 6;
  constexpr float least_stroke = 8, least_wash = 2.5F;
  CopyChange change{copy, original};
  const bool is_retoned = change.quartile(&CopyChange::wide_size_at) > most_noise;
  if (is_retoned) change.fit_tone();
  const float stroke =
      std::max(least_stroke, noises_per_marking * change.quartile(&CopyChange::size_at));
  const float wash =
      std::max(least_wash, noises_per_marking * change.quartile(&CopyChange::wide_size_at));
  bool is_changed = is_retoned;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    throw_if_stopped();
    const float size = change.size_at(cell);
    if (size > stroke || change.wide_size_at(cell) > wash) {
      cells_[cell].strength = std::uint8_t(std::clamp<float>(size, 3 * retoned, 255));
      is_changed = true;
    } else if (is_retoned) {
      // The new tone may itself be a wash that covers all of a close-up.
      cells_[cell].strength = retoned;
    }
  }
  if (!is_changed) cells_.clear();
  rate_rarities(change, cells_);
}

std::uint64_t Markings::held_bytes(int width_px, int height_px) {
  return sizeof(Marking) * cells_along(width_px) * cells_along(height_px);
}

std::uint64_t Markings::working_bytes(int width_px, int height_px) {
  constexpr std::uint64_t per_cell =
      2 * 3 + 4 * sizeof(int);  // Two colours, and two growing lists.
  return per_cell * cells_along(width_px) * cells_along(height_px);
}

Marking Markings::strongest_at(float x, float y, float reach) const {
  const auto cell_of = [](float px, int count) {
    return std::clamp(int((px + 0.5F) / CellColours::side_px), 0, count - 1);
  };
  Marking most;
  for (int row = cell_of(y - reach, rows_); row <= cell_of(y + reach, rows_); ++row) {
    const Marking* cells = &cells_[std::size_t(row) * columns_];
    for (int column = cell_of(x - reach, columns_); column <= cell_of(x + reach, columns_);
         ++column)
      most = std::ranges::max(most, cells[column], {}, &Marking::strength);
  }
  return most;
}

}  // namespace recto
