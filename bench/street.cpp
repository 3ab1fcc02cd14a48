// Writes a generated street front of so many photos, for block.py.
#include "examples/street.hpp"

#include <fmt/core.h>

#include <cstdlib>

int main(int count, char** arguments) {
  const int photos = count == 3 ? int(std::strtol(arguments[2], nullptr, 10)) : 0;
  if (photos < 2) return fmt::print(stderr, "usage: bench_street FOLDER PHOTOS\n"), 2;
  recto::Street{.photos = photos}.write(arguments[1]);
}
