#include "host/io/cloud/e57_scans.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>
#include <map>
#include <pugixml.hpp>

#include "host/base/limits.hpp"
#include "host/base/memory_limit.hpp"
#include "host/io/cloud/e57_pages.hpp"
#include "host/io/cloud/formats.hpp"
#include "host/io/table/cell.hpp"

namespace recto {
namespace {

std::string read_e57_xml(const File& file) {
  std::array<char, 48> header{};
  read_e57_bytes(file, 0, header);
  const auto version = little_endian_at<std::uint32_t>(&header[8]);
  const auto file_bytes = little_endian_at<std::uint64_t>(&header[16]);
  const auto xml_offset = little_endian_at<std::uint64_t>(&header[24]);
  const auto xml_bytes = little_endian_at<std::uint64_t>(&header[32]);
  if (version > 1 || little_endian_at<std::uint64_t>(&header[40]) != e57_page_bytes) {
    throw Error({file.path()}, "this version of E57 cannot be read",
                "Export the scan as E57 1.0 or as LAS.");
  }
  if (std::max(file_bytes, xml_bytes) > file.size()) {
    throw_damaged_cloud({file.path()}, fmt::format("the file ends after {} of its {} bytes",
                                                   file.size(), std::max(file_bytes, xml_bytes)));
  }
  require_memory(8 * xml_bytes, "reading this scan", {file.path()});
  std::string xml(xml_bytes, '\0');
  read_e57_bytes(file, e57_logical_offset(xml_offset), xml);
  return xml;
}

class E57ScanReader {
 public:
  E57ScanReader(const File& file, pugi::xml_node scan) : where_{file.path()}, scan_(scan) {}

  E57Scan read() {
    const pugi::xml_node points = scan_.child("points");
    if (points.attribute("recordCount").empty())
      throw_damaged_cloud(where_, "a scan has no points");
    E57Scan scan{e57_logical_offset(points.attribute("fileOffset").as_ullong()),
                 points.attribute("recordCount").as_ullong()};
    if (scan.count == 0) return scan;
    for (const pugi::xml_node codec : points.child("codecs").children()) {
      if (codec.child("bitPackCodec").empty())
        throw Error(where_, "a scan is packed by an unknown codec", "Export it as plain E57.");
    }
    prototype_ = points.child("prototype");
    scan.streams = number_streams(prototype_, 0, 0);
    scan.is_spherical = prototype_.child("cartesianX").empty();
    const auto names = scan.is_spherical ? std::array{"sphericalRange", "sphericalAzimuth",
                                                      "sphericalElevation", "sphericalInvalidState"}
                                         : std::array{"cartesianX", "cartesianY", "cartesianZ",
                                                      "cartesianInvalidState"};
    for (const char* name : names) {
      if (name != names.back() || !prototype_.child(name).empty())
        scan.fields.push_back(field(name));
    }
    if (const pugi::xml_node pose = scan_.child("pose")) scan.file_from_scan = read_pose(pose);
    return scan;
  }

 private:
  // Depth first, as the file orders them. Returns the number after the last.
  std::size_t number_streams(pugi::xml_node parent, std::size_t next, int depth) {
    if (depth > max_nesting) throw_too_deep(where_);
    for (const pugi::xml_node node : parent.children()) {
      if (node.type() != pugi::node_element) continue;
      const std::string_view type = node.attribute("type").value();
      if (type == "Structure" || type == "Vector") {
        next = number_streams(node, next, depth + 1);
      } else {
        stream_of_[node] = next++;
      }
    }
    return next;
  }

  double number(std::string_view text, double if_empty) const {
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start == text.npos) return if_empty;
    text = text.substr(start, text.find_last_not_of(" \t\r\n") + 1 - start);
    if (const std::optional<double> value = parse_number(text)) return *value;
    throw_damaged_cloud(where_, "a scan's pose or scale is not a number");
  }

  E57Field field(const char* name) {
    const pugi::xml_node node = prototype_.child(name);
    const std::string_view type = node.attribute("type").value();
    E57Field found{.stream = stream_of_[node], .is_float = type == "Float"};
    if (found.is_float) {
      found.bits = std::string_view(node.attribute("precision").value()) == "single" ? 32 : 64;
      return found;
    }
    using Limits = std::numeric_limits<std::int64_t>;
    const std::int64_t least = node.attribute("minimum").as_llong(Limits::min());
    const std::int64_t most = node.attribute("maximum").as_llong(Limits::max());
    if ((type != "Integer" && type != "ScaledInteger") || most < least)
      throw_damaged_cloud(where_, fmt::format("a scan's points have no valid {}", name));
    found.bits = int(std::bit_width(std::uint64_t(most) - std::uint64_t(least)));
    found.least = least;
    found.scale = number(node.attribute("scale").value(), 1);
    found.offset = number(node.attribute("offset").value(), 0);
    return found;
  }

  Eigen::Isometry3d read_pose(pugi::xml_node pose) const {
    const auto part = [&](const char* of, const char* name) {
      return number(pose.child(of).child_value(name), 0);
    };
    Eigen::Quaterniond rotation(part("rotation", "w"), part("rotation", "x"), part("rotation", "y"),
                                part("rotation", "z"));
    // Some programs write zeros for a scan that is not turned.
    if (rotation.norm() == 0) rotation.setIdentity();
    if (!(std::abs(rotation.norm() - 1) < 0.01))
      throw_damaged_cloud(where_, "a scan's pose is not a rotation");
    return Eigen::Translation3d(part("translation", "x"), part("translation", "y"),
                                part("translation", "z")) *
           rotation.normalized();
  }

  Location where_;
  pugi::xml_node scan_, prototype_;
  std::map<pugi::xml_node, std::size_t> stream_of_;
};

}  // namespace

std::vector<E57Scan> read_e57_scans(const File& file) {
  std::string xml = read_e57_xml(file);
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer_inplace(xml.data(), xml.size()); !parsed) {
    throw_damaged_cloud({file.path()},
                        fmt::format("its list of scans is not XML: {}", parsed.description()));
  }
  std::vector<E57Scan> scans;
  for (const pugi::xml_node node : document.child("e57Root").child("data3D").children()) {
    E57Scan scan = E57ScanReader(file, node).read();
    if (scan.count > 0) scans.push_back(std::move(scan));
  }
  return scans;
}

}  // namespace recto
