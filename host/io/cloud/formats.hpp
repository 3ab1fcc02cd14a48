// The readers behind cloud_file.hpp, and what they share.
#pragma once

#include <bit>
#include <cstring>
#include <vector>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/io/cloud/cloud_file.hpp"

namespace recto {

void read_ply_cloud(const File& file, const CloudDigest& digest);
void read_las_cloud(const File& file, const CloudDigest& digest);
void read_e57_cloud(const File& file, const CloudDigest& digest);
void read_text_cloud(const File& file, const CloudDigest& digest);

// A piece stays in a core's cache from the file to its digest.
inline constexpr std::size_t cloud_piece_bytes = 1 << 19;

// As work_in_order(), with enough pieces alive to keep all cores busy.
void read_cloud_pieces(const std::function<PieceWork()>& next);

// This thread's own room for a piece. Fresh memory for each would cost more than reading it.
[[nodiscard]] std::vector<Eigen::Vector3d>& empty_cloud_piece();

// Records of one size that lie one after another.
struct CloudRecords {
  std::uint64_t offset = 0, count = 0;
  std::size_t bytes = 0;
};

// Calls `decode` in parallel with some of the records, and the index of the first.
using CloudDecoder =
    std::function<void(std::span<const char>, std::uint64_t, std::vector<Eigen::Vector3d>&)>;
void read_cloud_records(const File& file, const CloudRecords& records, const CloudDecoder& decode,
                        const CloudDigest& digest);

template <typename Number>
[[nodiscard]] Number little_endian_at(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

[[nodiscard]] inline bool is_sound_point(const Eigen::Vector3d& point) {
  return std::abs(point.x()) + std::abs(point.y()) + std::abs(point.z()) < 1e15;
}

// `which` names the point: "point 17".
[[noreturn]] void throw_unsound_point(const Location& where, const std::string& which);
[[noreturn]] void throw_damaged_cloud(const Location& where, const std::string& problem);

}  // namespace recto
