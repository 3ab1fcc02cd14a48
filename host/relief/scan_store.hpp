// The points of a scan that lie over a surface, six bytes each, in square tiles of its grid.
#pragma once

#include <array>
#include <cstring>
#include <memory>

#include "host/io/cloud/cloud_file.hpp"
#include "host/relief/relief.hpp"
#include "host/relief/scan_locator.hpp"

namespace recto {

// From its tile's top left corner, in parts of a cell.
struct StoredPoint {
  std::uint16_t x = 0, y = 0;
  float height = 0;
};

class ScanStore {
 public:
  static constexpr int tile_cells = 120, cell_parts = 32;
  static constexpr std::size_t point_bytes = 6;

  // Past `most_points`, or the run's memory, the densest tiles keep an even share of their points.
  ScanStore(const ReliefGrid& grid, HeightRange range, std::uint64_t most_points = 105'000'000);

  // For read_cloud(). The store must outlive it.
  [[nodiscard]] CloudDigest digest();

  const ReliefGrid& grid() const { return grid_; }
  HeightRange range() const { return range_; }
  std::uint64_t points_read() const { return points_read_; }
  std::uint64_t points_over_grid() const { return points_over_grid_; }
  std::uint64_t points_held() const { return points_held_; }
  // An even share of all that was read, wherever it lies.
  const std::vector<Eigen::Vector3d>& sample() const { return sample_; }

  int tile_count() const { return int(tiles_.size()); }
  Rect cells_of(int tile) const;
  std::uint64_t points_in(int tile) const { return tiles_[tile].count; }
  // How many points each one that is held stands for.
  std::uint64_t weight_in(int tile) const { return std::uint64_t(1) << tiles_[tile].halvings; }

  // In the order of the files.
  void for_each_in(int tile, auto use, std::size_t stride = 1) const {
    const auto lowest = float(range_.lowest), level = float(1 / levels_per_length_);
    for_each_code(tiles_[tile], stride, [=](std::uint64_t code) {
      use(StoredPoint{std::uint16_t(code & 0xFFF), std::uint16_t(code >> 12 & 0xFFF),
                      lowest + level * float(std::int32_t(code >> 24 & 0xFFFFFF))});
    });
  }

  // Gives the tiles' memory back. The counts and the sample stay.
  void release();

 private:
  // A point's code has 12 bits for each of x and y, 24 for its height, and 16 for its tile, which
  // are not stored. Codes are written and read whole, so a chunk has room for that.
  static constexpr std::size_t chunk_points = 2048;
  using Chunk = std::array<char, chunk_points * point_bytes + 2>;

  struct Tile {
    char* next = nullptr;
    std::uint64_t count = 0;
    int halvings = 0;
    std::vector<std::unique_ptr<Chunk>> chunks;
  };

  static void for_each_code(const Tile& tile, std::size_t stride, auto use) {
    for (std::uint64_t first = 0; first < tile.count; first += chunk_points) {
      const char* bytes = tile.chunks[first / chunk_points]->data();
      const std::uint64_t count = std::min(chunk_points, tile.count - first);
      for (std::uint64_t i = (stride - first % stride) % stride; i < count; i += stride) {
        std::uint64_t code = 0;
        std::memcpy(&code, bytes + i * point_bytes, sizeof code);
        use(code);
      }
    }
  }

  struct Piece;
  void encode(std::span<const Eigen::Vector3d> points, Piece& piece) const;
  void add(const Piece& piece);
  [[gnu::noinline]] static void add_chunk(Tile& tile);
  static void append(Tile& tile, std::uint64_t code);
  bool wins_toss(int halvings);
  void watch_memory();
  void thin();
  void add_to_sample(std::span<const Eigen::Vector3d> points);

  ReliefGrid grid_;
  HeightRange range_;
  ScanLocator locator_;
  double levels_per_length_;
  int tiles_across_;
  std::vector<Tile> tiles_;
  std::uint64_t most_points_, points_read_ = 0, points_over_grid_ = 0, points_held_ = 0;
  std::uint64_t next_look_ = 0, toss_state_ = 1;
  std::vector<Eigen::Vector3d> sample_;
  std::uint64_t sample_stride_ = 1, offered_ = 0;
};

}  // namespace recto
