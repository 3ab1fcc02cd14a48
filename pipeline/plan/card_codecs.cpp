#include "pipeline/plan/card_codecs.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/file.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "pipeline/plan/trace.hpp"

namespace recto {
namespace {

bool is_as_planned(const JpegHeader& header, std::uint64_t file_bytes, const PhotoInfo& planned) {
  return header.width == planned.width && header.height == planned.height &&
         std::ssize(header.components) == planned.format.channels &&
         file_bytes == planned.file_bytes &&
         header.chroma() == planned.chroma.value_or(header.chroma());
}

bool has_tested_sampling(const PhotoInfo& photo) {
  return photo.format.channels == 1 || std::ranges::count(tested_samplings, photo.chroma) > 0;
}

}  // namespace

std::optional<DecodedJpeg> decode_file(GpuWorkspace& workspace, const std::filesystem::path& photo,
                                       GpuDecoder decoder, const PhotoInfo* planned) {
  const File file = File::open(photo);
  const std::optional<JpegHeader> header = read_jpeg_header(file);
  const std::uint64_t size = file.size();
  if (!header || (planned != nullptr && !is_as_planned(*header, size, *planned)))
    return std::nullopt;
  const std::span<std::uint8_t> bytes = workspace.file_room(size);
  if (file.read_at(0, bytes.data(), bytes.size()) != bytes.size()) return std::nullopt;
  if (has_suspect_zeros(*header, bytes)) return std::nullopt;
  return workspace.decode(*header, decoder);
}

std::uint64_t card_bytes_to_decode(const PhotoInfo& photo) {
  const std::uint64_t samples =
      std::uint64_t(photo.width + 256) * (photo.height + 32) * photo.format.channels;
  return 3 * photo.file_bytes + samples * 9 / 4;
}

std::optional<DecodedJpeg> CardCodecs::decode(GpuWorkspace& workspace,
                                              const std::filesystem::path& photo,
                                              const PhotoInfo& planned, CodecCounts& counts) {
  const TraceSpan span("decode on GPU");
  const double turn = double(photos_++), share = permits_.hardware_share;
  const bool is_for_hardware =
      has_tested_sampling(planned) && std::floor((turn + 1) * share) > std::floor(turn * share);
  std::optional<DecodedJpeg> jpeg = decode_file(
      workspace, photo, is_for_hardware ? GpuDecoder::hardware : GpuDecoder::kernels, &planned);
  if (jpeg)
    ++(jpeg->decoder == GpuDecoder::hardware ? counts.decoded_by_hardware
                                             : counts.decoded_by_kernels);
  return jpeg;
}

bool CardCodecs::encodes(const WriteOptions& image) const {
  constexpr int least_side = 64;  // nvJPEG refuses tiny images.
  if (image.file_format != ImageFormat::jpeg || std::min(image.width, image.height) < least_side)
    return false;
  if (image.format.channels == 1) return permits_.encodes_grey;
  const bool is_even = (image.width | image.height) % 2 == 0;
  return is_even ? permits_.encodes_even_sizes : permits_.encodes_odd_sizes;
}

JpegCheck CardCodecs::next_check() {
  constexpr std::uint64_t sample_step = 8;
  const std::uint64_t result = results_++;
  const bool is_sample = is_distrusted_ || result < sample_step || result % sample_step == 0;
  return is_sample ? JpegCheck::whole_file : JpegCheck::as_far_as_read;
}

}  // namespace recto
