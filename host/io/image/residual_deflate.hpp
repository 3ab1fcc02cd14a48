// Deflate (RFC 1951) for the residuals of a predictor.
//
// A general compressor's search takes most of a TIFF's time. This one looks only for repeats of
// whole pixels (pixel_repeats.hpp). Where those gain nothing, as in noise, it codes single bytes
// and runs of zeros. docs/performance.md weighs the time against the size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace recto {

struct ResidualRows {
  std::size_t row_bytes = 0;
  int pixel_bytes = 1;
  int lead_bytes = 0;  // Those of a row before its first pixel.
};

// Appends blocks that are not final and end on a whole byte, so that those of separate calls can
// be joined. They are at most 5 bytes in 65,535 longer than the input.
void deflate_residuals(std::string_view residuals, const ResidualRows& rows, std::string& stream);

// What stands before and after the blocks in a zlib stream (RFC 1950).
inline constexpr std::string_view zlib_start = "\x78\x01";
[[nodiscard]] std::string zlib_end(std::uint32_t adler32);

}  // namespace recto
