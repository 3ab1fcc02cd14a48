#include "examples/scans/cloud_writers.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "host/base/file.hpp"
#include "host/io/cloud/e57_pages.hpp"

namespace recto {
namespace {

constexpr double cloud_step = 1e-4;

template <typename... Numbers>
void append_numbers(std::string& bytes, Numbers... numbers) {
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}

void write_records(const std::filesystem::path& path, std::string bytes, std::uint64_t count,
                   auto append) {
  File file = File::create(path);
  for (std::uint64_t index = 0; index < count; ++index) {
    append(bytes, index);
    if (bytes.size() < 1 << 20) continue;
    file.write(bytes);
    bytes.clear();
  }
  file.write(bytes);
  file.close();
}

std::string las_header(std::uint64_t count, const Eigen::Vector3d& origin) {
  std::string header = "LASF";
  header.resize(24);
  header += "\1\2";
  header.resize(94);
  append_numbers(header, std::uint16_t(227), 227U, 0U, std::uint8_t(2), std::uint16_t(26),
                 std::uint32_t(count));
  header.resize(131);
  append_numbers(header, cloud_step, cloud_step, cloud_step, origin.x(), origin.y(), origin.z());
  header.resize(227);
  return header;
}

std::uint64_t e57_physical_offset(std::uint64_t logical) {
  return logical / e57_page_content * e57_page_bytes + logical % e57_page_content;
}

// Returns the offset after them.
std::uint64_t put_e57_bytes(File& file, std::uint64_t logical, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), e57_page_content - logical % e57_page_content);
    file.write_at(e57_physical_offset(logical), bytes.data(), count);
    logical += count;
    bytes.remove_prefix(count);
  }
  return logical;
}

void seal_e57_pages(File& file, std::uint64_t pages) {
  for (std::uint64_t at = 0; at < pages * e57_page_bytes; at += e57_page_bytes) {
    std::array<char, e57_page_content> content{};
    file.read_at(at, content.data(), content.size());
    const std::uint32_t checksum = e57_checksum(content);
    file.write_at(at + content.size(), &checksum, sizeof checksum);
  }
}

struct E57BitStream {
  std::string bytes;
  unsigned __int128 held = 0;
  int held_bits = 0;

  void add(std::uint64_t value, int bits) {
    held |= static_cast<unsigned __int128>(value) << held_bits;
    for (held_bits += bits; held_bits >= 8; held_bits -= 8, held >>= 8) bytes += char(held);
  }
};

std::uint64_t put_e57_scan(File& file, std::uint64_t start, const E57Content& scan) {
  constexpr std::uint64_t a_packet = 1501;  // Odd, so that values are divided between packets.
  std::vector<E57BitStream> streams(scan.bits.size());
  std::vector<std::uint64_t> values(streams.size());
  std::uint64_t end = start + 32;
  for (std::uint64_t index = 0; index < scan.count;) {
    for (const auto stop = std::min(index + a_packet, scan.count); index < stop; ++index) {
      scan.fill(index, values);
      for (std::size_t i = 0; i < streams.size(); ++i) streams[i].add(values[i], scan.bits[i]);
    }
    std::string body;
    append_numbers(body, std::uint16_t(streams.size()));
    for (E57BitStream& stream : streams) {
      if (index == scan.count) stream.add(0, 7);
      append_numbers(body, std::uint16_t(stream.bytes.size()));
    }
    for (E57BitStream& stream : streams) body += std::exchange(stream.bytes, {});
    body.resize((body.size() + 3) / 4 * 4);
    std::string packet;
    append_numbers(packet, std::uint16_t(1), std::uint16_t(body.size() + 3));
    end = put_e57_bytes(file, end, packet + body);
  }
  std::string header;
  append_numbers(header, std::uint64_t(1), end - start, e57_physical_offset(start + 32),
                 std::uint64_t(0));
  put_e57_bytes(file, start, header);
  return end;
}

E57Content e57_in_steps(std::uint64_t count, const Eigen::Vector3d& origin,
                        const CloudSource& point) {
  constexpr int half = 1 << 21;
  E57Content scan{.count = count, .bits = {22, 22, 22, 8, 8, 8, 8}};
  for (int axis = 0; axis < 3; ++axis) {
    scan.prototype += fmt::format(
        R"(<cartesian{} type="ScaledInteger" minimum="{}" maximum="{}" scale="{}" offset="{}"/>)",
        "XYZ"[axis], -half, half - 1, cloud_step, origin[axis]);
  }
  for (const char* name : {"intensity", "colorRed", "colorGreen", "colorBlue"})
    scan.prototype += fmt::format(R"(<{} type="Integer" minimum="0" maximum="255"/>)", name);
  scan.fill = [=](std::uint64_t index, std::span<std::uint64_t> values) {
    const Eigen::Vector3d steps = (point(index) - origin) / cloud_step;
    for (int axis = 0; axis < 3; ++axis) values[axis] = std::lround(steps[axis]) + half;
  };
  return scan;
}

}  // namespace

void write_e57(const std::filesystem::path& path, std::span<const E57Content> scans) {
  File file = File::create(path);
  std::string xml = R"(<?xml version="1.0" encoding="UTF-8"?>
<e57Root type="Structure" xmlns="http://www.astm.org/COMMIT/E57/2010-e57-v1.0">
<formatName type="String"><![CDATA[ASTM E57 3D Imaging Data File]]></formatName>
<guid type="String"><![CDATA[generated]]></guid>
<versionMajor type="Integer">1</versionMajor><versionMinor type="Integer"/>
<data3D type="Vector" allowHeterogeneousChildren="1">)";
  std::uint64_t end = 48;
  for (const E57Content& scan : scans) {
    xml +=
        fmt::format(R"(<vectorChild type="Structure"><guid type="String"><![CDATA[{0}]]></guid>{1}
<points type="CompressedVector" fileOffset="{0}" recordCount="{2}">
<prototype type="Structure">{3}</prototype>
<codecs type="Vector" allowHeterogeneousChildren="1"/></points></vectorChild>)",
                    e57_physical_offset(end), scan.pose, scan.count, scan.prototype);
    end = put_e57_scan(file, end, scan);
  }
  xml += "</data3D></e57Root>\n";
  const std::uint64_t pages = (put_e57_bytes(file, end, xml) - 1) / e57_page_content + 1;
  std::string header = "ASTM-E57";
  append_numbers(header, 1U, 0U, pages * e57_page_bytes, e57_physical_offset(end), xml.size(),
                 e57_page_bytes);
  put_e57_bytes(file, 0, header);
  seal_e57_pages(file, pages);
  file.close();
}

void write_cloud(const std::filesystem::path& file, std::uint64_t count, const CloudSource& point) {
  const Eigen::Vector3d first = point(0), origin = first.array().round();
  const CloudSource at = [&](std::uint64_t index) { return index == 0 ? first : point(index); };
  if (file.extension() == ".e57") {
    write_e57(file, std::array{e57_in_steps(count, origin, at)});
  } else if (file.extension() == ".las") {
    write_records(file, las_header(count, origin), count,
                  [&](std::string& bytes, std::uint64_t index) {
                    const Eigen::Array3i steps =
                        ((at(index) - origin) / cloud_step).array().round().cast<int>();
                    append_numbers(bytes, steps.x(), steps.y(), steps.z());
                    bytes.append(14, '\0');
                  });
  } else if (file.extension() == ".ply") {
    const std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\n"
        "property double y\nproperty double z\nproperty uchar red\nproperty uchar green\n"
        "property uchar blue\nproperty uchar intensity\nend_header\n",
        count);
    write_records(file, header, count, [&](std::string& bytes, std::uint64_t index) {
      const Eigen::Vector3d place = at(index);
      append_numbers(bytes, place.x(), place.y(), place.z(), 0U);
    });
  } else {
    write_records(
        file, fmt::format("{}\n", count), count, [&](std::string& bytes, std::uint64_t index) {
          const Eigen::Vector3d place = at(index);
          fmt::format_to(std::back_inserter(bytes), "{:.4f} {:.4f} {:.4f} -512 128 128 128\n",
                         place.x(), place.y(), place.z());
        });
  }
}

}  // namespace recto
