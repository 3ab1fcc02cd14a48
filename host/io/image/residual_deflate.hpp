// Deflate (RFC 1951) for the residuals of a predictor.
//
// A photograph's residuals are mostly noise, and a search for repeats takes most of a general
// compressor's time. This one gives each byte a Huffman code, and codes only long runs of zeros,
// such as a transparent margin, as repeats. docs/performance.md weighs the time against the size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace recto {

// Appends blocks that are not final and end on a whole byte, so that those of separate calls can
// be joined. They are at most 5 bytes in 65,535 longer than the input.
void deflate_residuals(std::string_view residuals, std::string& stream);

// What stands before and after the blocks in a zlib stream (RFC 1950).
inline constexpr std::string_view zlib_start = "\x78\x01";
[[nodiscard]] std::string zlib_end(std::uint32_t adler32);

}  // namespace recto
