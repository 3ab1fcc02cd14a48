#include "host/relief/scan_store.hpp"

#include <malloc.h>

#include <utility>

#include "host/base/memory_limit.hpp"

namespace recto {

struct ScanStore::Piece {
  std::unique_ptr<std::uint64_t[]> codes;  // NOLINT(modernize-avoid-c-arrays): not filled first.
  std::size_t read = 0, over_grid = 0, in_range = 0;
  std::vector<Eigen::Vector3d> sample;
};

ScanStore::ScanStore(const ReliefGrid& grid, HeightRange range, std::uint64_t most_points)
    : grid_(grid),
      range_(range),
      locator_(grid, std::max(std::abs(range.lowest), std::abs(range.highest))),
      levels_per_length_(0xFFFFFF / range.depth()),
      tiles_across_(parts_of(grid.width(), tile_cells)),
      tiles_(std::size_t(tiles_across_) * parts_of(grid.height(), tile_cells)),
      most_points_(most_points) {
  if (tiles_.size() > 1 << 16) throw std::logic_error("a scan's grid has too many tiles");
  require_memory(tiles_.size() * sizeof(Chunk), "reading this scan");
}

Rect ScanStore::cells_of(int tile) const {
  const int x = tile % tiles_across_ * tile_cells, y = tile / tiles_across_ * tile_cells;
  return {x, y, std::min(tile_cells, grid_.width() - x), std::min(tile_cells, grid_.height() - y)};
}

CloudDigest ScanStore::digest() {
  return [this](std::span<const Eigen::Vector3d> points) -> Delivery {
    const auto piece = std::make_shared<Piece>();
    encode(points, *piece);
    return [this, piece] { add(*piece); };
  };
}

void ScanStore::encode(std::span<const Eigen::Vector3d> points, Piece& piece) const {
  constexpr std::uint32_t tile_parts = tile_cells * cell_parts;
  const double width = grid_.width(), height = grid_.height(), levels = levels_per_length_;
  const HeightRange range = range_;
  const std::uint64_t across = tiles_across_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  piece.codes = std::make_unique_for_overwrite<std::uint64_t[]>(points.size());
  std::uint64_t* next = piece.codes.get();
  std::size_t over_grid = 0;
  locator_.locate_all(points, [&](double column, double row, double rise) {
    column += 0.5, row += 0.5;
    if (!(column >= 0 && column < width && row >= 0 && row < height)) return;
    ++over_grid;
    if (!range.contains(rise)) return;
    const auto x = std::uint32_t(column * cell_parts), y = std::uint32_t(row * cell_parts);
    const std::uint64_t level = std::uint32_t((rise - range.lowest) * levels);
    *next++ = x % tile_parts | y % tile_parts << 12 | level << 24 |
              (y / tile_parts * across + x / tile_parts) << 48;
  });
  piece.read = points.size(), piece.over_grid = over_grid;
  piece.in_range = next - piece.codes.get();
  // A prime, so as not to follow the rows of a scan.
  const std::size_t stride = points.size() < 1000 ? 1 : 13;
  piece.sample.reserve(points.size() / stride + 1);
  for (std::size_t i = 0; i < points.size(); i += stride) piece.sample.push_back(points[i]);
}

void ScanStore::add_chunk(Tile& tile) {
  tile.next = tile.chunks.emplace_back(std::make_unique_for_overwrite<Chunk>())->data();
}

inline void ScanStore::append(Tile& tile, std::uint64_t code) {
  if (tile.count++ % chunk_points == 0) add_chunk(tile);
  std::memcpy(std::exchange(tile.next, tile.next + point_bytes), &code, sizeof code);
}

// Knuth's linear congruential generator. Every other point would be stripes.
inline bool ScanStore::wins_toss(int halvings) {
  toss_state_ = toss_state_ * 6364136223846793005U + 1442695040888963407U;
  return toss_state_ >> (64 - halvings) == 0;
}

void ScanStore::add(const Piece& piece) {
  Tile* const tiles = tiles_.data();
  std::size_t added = 0;
  for (const std::uint64_t code : std::span(piece.codes.get(), piece.in_range)) {
    Tile& tile = tiles[code >> 48];
    if (tile.halvings > 0 && !wins_toss(tile.halvings)) continue;
    append(tile, code);
    ++added;
  }
  points_held_ += added, points_read_ += piece.read, points_over_grid_ += piece.over_grid;
  add_to_sample(piece.sample);
  if (points_held_ >= next_look_) watch_memory();
  while (points_held_ > most_points_) thin();
}

// As much again must stay free for the cells, and a scan is not thinned to less than a few million.
void ScanStore::watch_memory() {
  constexpr std::uint64_t points_between_looks = 1 << 20, fewest_points = 4 << 20;
  next_look_ = points_held_ + points_between_looks;
  if (has_memory_for((points_held_ + points_between_looks) * point_bytes)) return;
  if (points_held_ < fewest_points) {
    require_memory(points_between_looks * point_bytes, "reading this scan");
  } else {
    most_points_ = std::min(most_points_, points_held_);
  }
}

void ScanStore::thin() {
  const std::uint64_t most = std::ranges::max_element(tiles_, {}, &Tile::count)->count;
  for (Tile& tile : tiles_) {
    if (10 * tile.count < 9 * most) continue;
    Tile thinned{.halvings = tile.halvings + 1};
    for_each_code(tile, 1, [&](std::uint64_t code) {
      if (wins_toss(1)) append(thinned, code);
    });
    points_held_ -= tile.count - thinned.count;
    tile = std::move(thinned);
  }
}

void ScanStore::add_to_sample(std::span<const Eigen::Vector3d> points) {
  constexpr std::size_t most = 40'000;
  const std::size_t first = (sample_stride_ - offered_ % sample_stride_) % sample_stride_;
  for (std::size_t i = first; i < points.size(); i += sample_stride_) sample_.push_back(points[i]);
  offered_ += points.size();
  for (; sample_.size() > most; sample_stride_ *= 2) {
    for (std::size_t i = 0; 2 * i < sample_.size(); ++i) sample_[i] = sample_[2 * i];
    sample_.resize((sample_.size() + 1) / 2);
  }
}

void ScanStore::release() {
  for (Tile& tile : tiles_) tile = {};
  malloc_trim(0);
}

}  // namespace recto
