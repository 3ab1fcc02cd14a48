#include "host/io/image/residual_deflate.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "host/io/image/byte_order.hpp"
#include "host/io/image/deflate_codes.hpp"
#include "host/io/image/pixel_repeats.hpp"

namespace recto {
namespace {

constexpr std::size_t group_bytes = 32, groups_to_a_sample = 11;

bool is_zero_group(const std::uint8_t* bytes) {
  std::array<std::uint64_t, group_bytes / 8> words;
  std::memcpy(words.data(), bytes, group_bytes);
  return (words[0] | words[1] | words[2] | words[3]) == 0;
}

bool is_all_but_blank(const std::uint8_t* bytes, std::size_t count) {
  constexpr std::size_t step = groups_to_a_sample * group_bytes, blank_groups_to_each_other = 50;
  std::size_t others = 0;
  for (std::size_t at = 0; at + group_bytes <= count; at += step) {
    others += is_zero_group(bytes + at) ? 0 : 1;
    if (others * blank_groups_to_each_other * step > count) return false;
  }
  return true;
}

// From some of the groups, which are as good a guide as all of them.
SymbolCounts sample_symbols(const std::uint8_t* bytes, std::size_t count) {
  SymbolCounts counts;
  std::size_t zeros = 0;
  for (std::size_t at = 0; at + group_bytes <= count; at += groups_to_a_sample * group_bytes) {
    if (is_zero_group(bytes + at)) {
      zeros += group_bytes;
    } else {
      for (std::size_t index = 0; index < group_bytes; ++index)
        ++counts.literals_and_lengths[bytes[at + index]];
    }
  }
  counts.literals_and_lengths.back() = zeros / DeflateCodes::longest_repeat;
  counts.distances[0] = count;
  return counts;
}

// A zero, and repeats of it from a distance of 1.
BitWriter put_zeros(BitWriter out, const DeflateCodes& codes, std::size_t count) {
  constexpr int longest = DeflateCodes::longest_repeat;
  const BitString distance = codes.distance_symbol(0), whole = codes.length(longest).then(distance);
  out.put(codes.literal(0));
  for (--count; count >= longest; count -= longest) out.put(whole);
  if (count >= 3) out.put(codes.length(int(count)).then(distance));
  for (; count > 0 && count < 3; --count) out.put(codes.literal(0));
  return out;
}

// The codes of every two bytes. Few of them are ever read, so those stay in the cache.
struct PairCodes {
  std::array<std::uint32_t, 1 << 16> bits;
  std::array<std::uint8_t, 1 << 16> counts;
};

RECTO_WITH_NEWER_INSTRUCTIONS char* put_block_of_bytes(const std::uint8_t* bytes, std::size_t count,
                                                       const DeflateCodes& codes, PairCodes& pairs,
                                                       char* start) {
  std::array<std::uint32_t, 256> bits, counts;
  for (int byte = 0; byte < 256; ++byte) {
    bits[byte] = codes.literal(byte).bits;
    counts[byte] = codes.literal(byte).count;
  }
  for (std::size_t second = 0; second < 256; ++second) {
    for (std::size_t first = 0; first < 256; ++first) {
      pairs.bits[256 * second + first] = bits[first] | bits[second] << counts[first];
      pairs.counts[256 * second + first] = counts[first] + counts[second];
    }
  }

  BitWriter out = BitWriter(codes.begin_block(start));
  std::size_t at = 0;
  while (at + group_bytes <= count) {
    const std::size_t first = at;
    while (at + group_bytes <= count && is_zero_group(bytes + at)) at += group_bytes;
    if (at > first) {
      out = BitWriter(put_zeros(out, codes, at - first));
      continue;
    }
    for (std::size_t i = 0; i < group_bytes; i += 4, at += 4) {
      std::uint16_t one = 0, other = 0;
      std::memcpy(&one, bytes + at, 2);
      std::memcpy(&other, bytes + at + 2, 2);
      out.put(pairs.bits[one] | std::uint64_t{pairs.bits[other]} << pairs.counts[one],
              pairs.counts[one] + pairs.counts[other]);
    }
  }
  for (; at < count; ++at) out.put(codes.literal(bytes[at]));
  return codes.end_block(out);
}

void append_stored_blocks(std::string_view bytes, std::string& stream) {
  constexpr std::size_t most = 65535;
  for (std::size_t at = 0; at < bytes.size(); at += most) {
    const std::string_view part = bytes.substr(at, most);
    const std::size_t size = part.size();
    stream.append({'\0', char(size), char(size >> 8), char(~size), char(~size >> 8)}).append(part);
  }
}

}  // namespace

void deflate_residuals(std::string_view residuals, const ResidualRows& rows, std::string& stream) {
  constexpr std::size_t framing_bytes = 256;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(residuals.data());
  const auto coded = std::make_unique_for_overwrite<char[]>(3 * residuals.size() + framing_bytes);
  const char* end = is_all_but_blank(bytes, residuals.size())
                        ? nullptr
                        : put_block_of_repeats(residuals, rows, coded.get());
  if (end == nullptr) {
    end = put_block_of_bytes(bytes, residuals.size(),
                             DeflateCodes(sample_symbols(bytes, residuals.size())),
                             *std::make_unique_for_overwrite<PairCodes>(), coded.get());
  }
  const std::size_t size = end - coded.get();
  // With room for a checksum, which would otherwise double the string.
  stream.reserve(stream.size() + size + framing_bytes);
  if (size > residuals.size()) return append_stored_blocks(residuals, stream);
  stream.append(coded.get(), size);
}

std::string zlib_end(std::uint32_t adler32) {
  const std::string empty_final_block{3, 0};
  return empty_final_block + big_endian(adler32);
}

}  // namespace recto
