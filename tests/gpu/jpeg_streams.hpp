// JPEGs as libjpeg-turbo sees them below their pixels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace recto::test {

// Each block's 64 quantised coefficients, in the file's order of blocks.
std::vector<std::int16_t> libjpeg_coefficients(const std::string& file);

// Random coefficients, with a random size, sampling, restart interval and choice of tables.
std::string random_stream(unsigned seed);

}  // namespace recto::test
