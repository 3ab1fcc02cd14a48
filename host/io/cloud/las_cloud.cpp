// LAS 1.0 to 1.4 in point formats 0 to 10, and the same compressed as LAZ.
#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <array>
#include <utility>

#include "host/io/cloud/formats.hpp"
#include "host/io/cloud/laszip_reader.hpp"

namespace recto {
namespace {

struct LasHeader {
  CloudRecords records;
  bool is_compressed = false;
  bool is_extended = false;  // From point format 6 on, the class has a byte of its own.
  Eigen::Array3d scale, offset;

  Eigen::Vector3d position(std::int32_t x, std::int32_t y, std::int32_t z) const {
    return offset + scale * Eigen::Array3d(x, y, z);
  }
};

bool is_las_noise(unsigned point_class) { return point_class == 7 || point_class == 18; }
bool is_las_withheld(unsigned class_and_flags) { return (class_and_flags & 0x80) != 0; }

// Never more than its bytes can hold. A LAZ has a few bytes at least for each chunk of points.
void check_las_count(const File& file, const LasHeader& header) {
  const CloudRecords& records = header.records;
  const std::uint64_t room = file.size() - std::min(file.size(), records.offset);
  if (records.count <= (header.is_compressed ? room * 10'000 : room / records.bytes)) return;
  throw_damaged_cloud(
      {file.path()},
      fmt::format("the file ends early: {} bytes cannot hold the {} points that it declares", room,
                  records.count));
}

LasHeader read_las_header(const File& file) {
  constexpr std::array<std::size_t, 11> least_bytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  std::array<char, 375> bytes{};
  const std::size_t got = file.read_at(0, bytes.data(), bytes.size());
  const auto size = little_endian_at<std::uint16_t>(&bytes[94]);
  const unsigned major = std::uint8_t(bytes[24]), minor = std::uint8_t(bytes[25]);
  const unsigned format = bytes[104] & 0x3F;
  if (got < 227) throw_damaged_cloud({file.path()}, "the file ends in its header");
  if (major != 1 || minor > 4 || format >= least_bytes.size()) {
    throw Error({file.path()},
                fmt::format("LAS {}.{} with point format {} cannot be read", major, minor, format),
                "Export the scan as LAS 1.4 or as E57.");
  }
  LasHeader header{.records = {little_endian_at<std::uint32_t>(&bytes[96]),
                               little_endian_at<std::uint32_t>(&bytes[107]),
                               little_endian_at<std::uint16_t>(&bytes[105])},
                   .is_compressed = (bytes[104] & 0xC0) != 0,
                   .is_extended = format >= 6};
  const auto long_count = little_endian_at<std::uint64_t>(&bytes[247]);
  if (minor == 4 && size >= bytes.size() && long_count > 0) header.records.count = long_count;
  for (int axis = 0; axis < 3; ++axis) {
    header.scale[axis] = little_endian_at<double>(&bytes[131 + 8 * axis]);
    header.offset[axis] = little_endian_at<double>(&bytes[155 + 8 * axis]);
  }
  if (size < 227 || header.records.offset < size || header.records.bytes < least_bytes[format] ||
      (header.scale == 0).any() ||
      !is_sound_point(header.offset.abs() + 0x1p31 * header.scale.abs()))
    throw_damaged_cloud({file.path()}, "its header has impossible sizes or scales");
  check_las_count(file, header);
  return header;
}

void decode_las(const LasHeader& header, std::span<const char> bytes,
                std::vector<Eigen::Vector3d>& points) {
  points.resize(bytes.size() / header.records.bytes);
  Eigen::Vector3d* next = points.data();
  for (std::size_t at = 0; at < bytes.size(); at += header.records.bytes) {
    const char* record = &bytes[at];
    const unsigned flags = std::uint8_t(record[15]);
    if (header.is_extended ? (flags & 4) != 0 || is_las_noise(std::uint8_t(record[16]))
                           : is_las_withheld(flags) || is_las_noise(flags & 31))
      continue;
    *next++ = header.position(little_endian_at<std::int32_t>(record),
                              little_endian_at<std::int32_t>(record + 4),
                              little_endian_at<std::int32_t>(record + 8));
  }
  points.resize(next - points.data());
}

// LASzip crashes if it seeks without the table of chunks, which a file loses with its end. The
// table's place stands before the points or, if that says -1, in the last bytes.
void require_laz_chunk_table(const File& file, const LasHeader& header) {
  std::uint64_t place = 0;
  std::uint32_t version = 1;
  file.read_at(header.records.offset, &place, sizeof place);
  if (place == ~std::uint64_t(0)) file.read_at(file.size() - sizeof place, &place, sizeof place);
  if (place > header.records.offset && place < file.size() - 8)
    file.read_at(place, &version, sizeof version);
  if (version != 0) throw_damaged_cloud({file.path()}, "the file lacks its table of chunks");
}

void read_laz_points(const File& file, const LasHeader& header, const CloudDigest& digest) {
  if (header.records.count > 0) require_laz_chunk_table(file, header);
  constexpr std::uint64_t a_piece = 200'000;  // Four chunks, as nearly all programs write them.
  tbb::enumerable_thread_specific<std::unique_ptr<LaszipReader>> idle_readers;
  const std::uint64_t count = header.records.count;
  std::uint64_t next = 0;
  read_cloud_pieces([&]() -> PieceWork {
    if (next == count) return {};
    const std::uint64_t first = std::exchange(next, std::min(next + a_piece, count));
    return [&, first, end = next] {
      // One that fails is not put back.
      std::unique_ptr<LaszipReader> reader = std::move(idle_readers.local());
      if (!reader) reader = std::make_unique<LaszipReader>(file.path());
      std::vector<Eigen::Vector3d>& points = empty_cloud_piece();
      reader->seek(first);
      for (std::uint64_t index = first; index < end; ++index) {
        const LaszipPoint& point = reader->next();
        const unsigned flags = point.class_and_flags;
        if (!is_las_withheld(flags) &&
            !is_las_noise(header.is_extended ? point.extended_class : flags & 31))
          points.push_back(header.position(point.x, point.y, point.z));
      }
      // LASzip notices that a chunk was damaged only as it begins the next.
      if (end < count) reader->next();
      idle_readers.local() = std::move(reader);
      return digest(points);
    };
  });
}

}  // namespace

void read_las_cloud(const File& file, const CloudDigest& digest) {
  const LasHeader header = read_las_header(file);
  if (header.is_compressed) {
    read_laz_points(file, header, digest);
    return;
  }
  const auto decode = [&](std::span<const char> bytes, std::uint64_t,
                          std::vector<Eigen::Vector3d>& points) {
    decode_las(header, bytes, points);
  };
  read_cloud_records(file, header.records, decode, digest);
}

}  // namespace recto
