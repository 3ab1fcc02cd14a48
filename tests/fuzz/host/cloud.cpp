// LAZ is left out: LASzip parses that, and not we.
#include <cstring>

#include "host/io/cloud/cloud_file.hpp"
#include "host/io/cloud/e57_pages.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {
namespace {

// Or no change to an E57 would get past its page's checksum.
void mend_checksums(std::string& bytes) {
  for (std::size_t at = 0; at + e57_page_bytes <= bytes.size(); at += e57_page_bytes) {
    const std::uint32_t sum = e57_checksum(std::span(bytes).subspan(at).first<e57_page_content>());
    std::memcpy(&bytes[at + e57_page_content], &sum, sizeof sum);
  }
}

}  // namespace

bool cloud(std::string_view bytes) {
  std::string content(bytes);
  if (content.starts_with("ASTM-E57")) mend_checksums(content);
  if (content.starts_with("LASF") && content.size() > 104) content[104] &= 0x3F;
  const auto file = saved_as("cloud", content);
  return accepts([&] {
    read_cloud(file, [](std::span<const Eigen::Vector3d> points) -> Delivery {
      for (const Eigen::Vector3d& point : points) require(point.allFinite(), "a point is finite");
      return [] {};
    });
  });
}

}  // namespace recto::fuzz
