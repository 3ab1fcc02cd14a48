// The points of an E57 file. A scan is a row of packets, each of which has the next bytes of every
// field's stream. The streams do not keep step, and a value may be divided between two packets.
#include <fmt/core.h>

#include <array>
#include <deque>

#include "host/base/stop.hpp"
#include "host/io/cloud/e57_pages.hpp"
#include "host/io/cloud/e57_scans.hpp"
#include "host/io/cloud/formats.hpp"

namespace recto {
namespace {

// A multiple of 8, so that each piece starts at a whole byte of every stream.
constexpr std::uint64_t e57_piece_points = 1 << 14;

struct E57Run {
  std::uint64_t offset = 0, bytes = 0;
};
using E57Runs = std::vector<E57Run>;

// Finds where the bytes of the fields lie, from the packets' headers alone.
class E57Packets {
 public:
  E57Packets(const File& file, const E57Scan& scan)
      : file_(file), scan_(scan), waiting_(scan.fields.size()) {
    std::array<char, 32> header{};
    read_e57_bytes(file, scan.section_offset, header);
    const auto bytes = little_endian_at<std::uint64_t>(&header[8]);
    next_ = e57_logical_offset(little_endian_at<std::uint64_t>(&header[16]));
    end_ = scan.section_offset + bytes;
    if (header[0] != 1 || bytes > file.size()) fail("a scan's points are not where the file says");
    if (scan.count / 8 > bytes) fail_for_count();
  }

  // Where the field's values for the next so many points are.
  E57Runs take(std::size_t field, std::uint64_t points) {
    E57Runs runs;
    for (std::uint64_t left = (points * scan_.fields[field].bits + 7) / 8; left > 0;) {
      while (waiting_[field].empty()) read_packet();
      E57Run& run = waiting_[field].front();
      const std::uint64_t taken = std::min(left, run.bytes);
      runs.push_back({run.offset, taken});
      run.offset += taken, run.bytes -= taken, left -= taken;
      if (run.bytes == 0) waiting_[field].pop_front();
    }
    return runs;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw_damaged_cloud({file_.path()}, problem);
  }
  [[noreturn]] void fail_for_count() const {
    fail(fmt::format("a scan has fewer than the {} points that it declares", scan_.count));
  }

  void read_packet() {
    constexpr char data_packet = 1, last_kind = 2;  // The others are indices and padding.
    throw_if_stopped();
    if (next_ >= end_) fail_for_count();
    std::vector<char> header(6 + 2 * scan_.streams);
    read_e57_bytes(file_, next_, std::span(header).first(std::min(header.size(), end_ - next_)));
    const auto word = [&](std::size_t at) { return little_endian_at<std::uint16_t>(&header[at]); };
    std::uint64_t offset = next_ + header.size();
    next_ += word(2) + 1;
    if (std::uint8_t(header[0]) > last_kind) fail("a packet of points is of no known kind");
    if (header[0] != data_packet || word(4) == 0) return;
    for (std::size_t stream = 0; stream < scan_.streams; ++stream) {
      const std::uint64_t bytes = word(6 + 2 * stream);
      for (std::size_t field = 0; field < waiting_.size(); ++field) {
        if (scan_.fields[field].stream == stream && bytes > 0)
          waiting_[field].push_back({offset, bytes});
      }
      offset += bytes;
    }
    if (word(4) != scan_.streams || offset > next_)
      fail("a packet does not match its scan's fields");
  }

  const File& file_;
  const E57Scan& scan_;
  std::uint64_t next_ = 0, end_ = 0;
  std::vector<std::deque<E57Run>> waiting_;
};

// Calls `use` with each index and value.
void unpack_e57_field(const File& file, const E57Field field, const E57Runs& runs,
                      std::size_t count, auto use) {
  thread_local std::vector<char> stream(e57_piece_points * 8 + 16);
  char* const bytes = stream.data();
  std::size_t filled = 0;
  for (const E57Run& run : runs) {
    read_e57_bytes(file, run.offset, {bytes + filled, run.bytes});
    filled += run.bytes;
  }
  if (field.is_float && field.bits == 32) {
    for (std::size_t i = 0; i < count; ++i) use(i, little_endian_at<float>(bytes + 4 * i));
  } else if (field.is_float) {
    for (std::size_t i = 0; i < count; ++i) use(i, little_endian_at<double>(bytes + 8 * i));
  } else {
    const std::uint64_t mask = field.bits == 0 ? 0 : ~std::uint64_t(0) >> (64 - field.bits);
    for (std::size_t i = 0, bit = 0; i < count; ++i, bit += field.bits) {
      std::uint64_t stored = little_endian_at<std::uint64_t>(bytes + bit / 8) >> bit % 8;
      if (field.bits > 57 && bit % 8 > 0)
        stored |= std::uint64_t(std::uint8_t(bytes[bit / 8 + 8])) << (64 - bit % 8);
      const auto whole = std::int64_t((stored & mask) + std::uint64_t(field.least));
      use(i, double(whole) * field.scale + field.offset);
    }
  }
}

Eigen::Vector3d from_e57_spherical(const Eigen::Vector3d& stored) {
  const double range = stored[0], azimuth_rad = stored[1], elevation_rad = stored[2];
  const double level = range * std::cos(elevation_rad);
  return {level * std::cos(azimuth_rad), level * std::sin(azimuth_rad),
          range * std::sin(elevation_rad)};
}

void decode_e57_piece(const File& file, const E57Scan& scan, std::span<const E57Runs> runs,
                      std::vector<Eigen::Vector3d>& points) {
  for (int axis = 0; axis < 3; ++axis) {
    unpack_e57_field(file, scan.fields[axis], runs[axis], points.size(),
                     [&](std::size_t i, double value) { points[i][axis] = value; });
  }
  if (scan.fields.size() > 3) {
    std::size_t kept = 0;
    unpack_e57_field(file, scan.fields[3], runs[3], points.size(),
                     [&](std::size_t i, double state) {
                       if (state == 0) points[kept++] = points[i];
                     });
    points.resize(kept);
  }
  for (Eigen::Vector3d& point : points) {
    if (scan.is_spherical) point = from_e57_spherical(point);
    if (scan.file_from_scan) point = *scan.file_from_scan * point;
    if (!is_sound_point(point)) throw_unsound_point({file.path()}, "a point");
  }
}

}  // namespace

void read_e57_cloud(const File& file, const CloudDigest& digest) {
  for (const E57Scan& scan : read_e57_scans(file)) {
    E57Packets packets(file, scan);
    std::uint64_t left = scan.count;
    read_cloud_pieces([&]() -> PieceWork {
      if (left == 0) return {};
      const std::uint64_t count = std::min(left, e57_piece_points);
      left -= count;
      std::vector<E57Runs> runs(scan.fields.size());
      for (std::size_t field = 0; field < runs.size(); ++field)
        runs[field] = packets.take(field, count);
      return [&, runs, count] {
        std::vector<Eigen::Vector3d>& points = empty_cloud_piece();
        points.resize(count);
        decode_e57_piece(file, scan, runs, points);
        return digest(points);
      };
    });
  }
}

}  // namespace recto
