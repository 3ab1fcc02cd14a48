#include "host/io/image/jpeg_metadata.hpp"

#include <map>

#include "host/io/image/byte_order.hpp"
#include "host/io/image/exif.hpp"
#include "host/io/image/iptc.hpp"
#include "host/io/image/jpeg_decoder.hpp"
#include "host/io/image/xmp.hpp"

namespace recto {
namespace {

constexpr int exif_and_xmp_marker = JPEG_APP0 + 1, photoshop_marker = JPEG_APP0 + 13;
constexpr std::string_view jpeg_xmp_prefix{"http://ns.adobe.com/xap/1.0/\0", 29};
constexpr std::string_view jpeg_extension_prefix{"http://ns.adobe.com/xmp/extension/\0", 35};
constexpr std::string_view jpeg_photoshop_prefix{"Photoshop 3.0\0", 14};
// A segment holds 65,533 bytes with its prefix.
constexpr std::size_t jpeg_portion_bytes = 65400;

// Each portion starts with the extension's digest, its length and the portion's offset. They may
// come in any order, and an editor may have left those of an older digest behind.
std::string xmp_extension(JpegDecoder& jpeg, std::string_view standard) {
  constexpr std::size_t digest_bytes = 32, head_bytes = digest_bytes + 8;
  std::map<std::uint32_t, std::string_view> portions;
  for (const std::string_view segment : jpeg.segments_after(jpeg_extension_prefix)) {
    if (segment.size() < head_bytes) continue;
    if (standard.find(segment.substr(0, digest_bytes)) == standard.npos) continue;
    portions[from_big_endian(segment.substr(digest_bytes + 4, 4))] = segment.substr(head_bytes);
  }
  std::string extension;
  for (const auto& [offset, portion] : portions) {
    if (offset == extension.size()) extension += portion;
  }
  return extension;
}

}  // namespace

void read_jpeg_metadata(const File& file, StoredMetadata& metadata) {
  JpegDecoder with_xmp(file, exif_and_xmp_marker);
  for (const std::string_view packet : with_xmp.segments_after(jpeg_xmp_prefix)) {
    metadata.xmp.emplace_back(packet);
  }
  if (!metadata.xmp.empty()) metadata.xmp.push_back(xmp_extension(with_xmp, metadata.xmp[0]));

  JpegDecoder with_iptc(file, photoshop_marker);
  std::string resources;
  for (const std::string_view part : with_iptc.segments_after(jpeg_photoshop_prefix)) {
    resources += part;
  }
  metadata.iptc = iptc_in_resources(resources);
}

std::vector<JpegSegment> jpeg_metadata_segments(const WriteOptions& options) {
  std::vector<JpegSegment> segments;
  const auto add = [&](int marker, std::string_view prefix, const std::string& data) {
    if (!data.empty()) segments.push_back({marker, std::string(prefix) + data});
  };
  add(exif_and_xmp_marker, jpeg_exif_prefix, make_exif(options));
  const SplitXmp xmp = split_xmp(options.xmp, jpeg_portion_bytes);
  add(exif_and_xmp_marker, jpeg_xmp_prefix, xmp.standard);
  for (std::size_t at = 0; at < xmp.extension.size(); at += jpeg_portion_bytes) {
    add(exif_and_xmp_marker, jpeg_extension_prefix,
        xmp.digest + big_endian(xmp.extension.size()) + big_endian(at) +
            xmp.extension.substr(at, jpeg_portion_bytes));
  }
  const std::string resources = options.iptc.empty() ? "" : resources_of_iptc(options.iptc);
  for (std::size_t at = 0; at < resources.size(); at += jpeg_portion_bytes) {
    add(photoshop_marker, jpeg_photoshop_prefix, resources.substr(at, jpeg_portion_bytes));
  }
  return segments;
}

}  // namespace recto
