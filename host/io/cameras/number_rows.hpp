// A table of bare numbers, as matrices, DLT coefficients and camera profiles are saved.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/io/table/table.hpp"

namespace recto {

struct NumberRow {
  std::vector<double> numbers;
  std::string label;               // Its first cell, in a table whose rows start with a name.
  std::vector<std::string> above;  // The cells of a row of text just above it.
  std::int64_t line = 0;
};

using NumberRows = std::vector<NumberRow>;

// All are of one length.
[[nodiscard]] NumberRows read_number_rows(const Table& table);

}  // namespace recto
