#include "host/io/cloud/cloud_file.hpp"

#include <atomic>

#include "host/base/parallel.hpp"
#include "host/io/cloud/formats.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {

void read_cloud_pieces(const std::function<PieceWork()>& next) {
  work_in_order(std::min(4 * available_threads(), 64), next);
}

std::vector<Eigen::Vector3d>& empty_cloud_piece() {
  thread_local std::vector<Eigen::Vector3d> points;
  points.clear();
  return points;
}

void read_cloud_records(const File& file, const CloudRecords& records, const CloudDecoder& decode,
                        const CloudDigest& digest) {
  const std::uint64_t a_piece = 1 + cloud_piece_bytes / (records.bytes + sizeof(Eigen::Vector3d));
  std::uint64_t next = 0;
  read_cloud_pieces([&]() -> PieceWork {
    if (next == records.count) return {};
    const std::uint64_t first = next, count = std::min(a_piece, records.count - first);
    next += count;
    return [&, first, count] {
      thread_local std::vector<char> bytes;
      bytes.resize(count * records.bytes);
      const std::uint64_t offset = records.offset + first * records.bytes;
      if (file.read_at(offset, bytes.data(), bytes.size()) < bytes.size())
        throw_damaged_cloud({file.path()}, "the file ends early");
      std::vector<Eigen::Vector3d>& points = empty_cloud_piece();
      decode(bytes, first, points);
      return digest(points);
    };
  });
}

void throw_unsound_point(const Location& where, const std::string& which) {
  throw Error(where, which + " has a coordinate that is not a number, or is absurdly large",
              "Remove the invalid points in the program that made the file, and export it again.");
}

void throw_damaged_cloud(const Location& where, const std::string& problem) {
  throw Error(where, problem, "The file is damaged or cut short. Copy or export it again.");
}

void read_cloud(const std::filesystem::path& file, const CloudDigest& digest) {
  const File opened = File::open(file);
  std::string head(16, '\0');
  head.resize(opened.read_at(0, head.data(), head.size()));
  const auto read = head.starts_with("ASTM-E57")                       ? read_e57_cloud
                    : head.starts_with("LASF")                         ? read_las_cloud
                    : without_byte_order_mark(head).starts_with("ply") ? read_ply_cloud
                                                                       : read_text_cloud;
  std::atomic<bool> has_points = false;
  read(opened, [&](std::span<const Eigen::Vector3d> points) -> Delivery {
    if (points.empty()) return [] {};
    has_points = true;
    return digest(points);
  });
  if (!has_points) {
    throw Error({file}, "the file holds no valid points",
                "Export the scan again with its points selected.");
  }
}

}  // namespace recto
