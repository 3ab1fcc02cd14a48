// The property test of a family of parsers: its seeds, damaged in the same ways on every run.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <string>

#include "tests/fuzz/harness.hpp"
#include "tests/support/folders.hpp"

namespace recto::fuzz {

// As disks, transfers, editors and other programs' numbers damage a file.
inline std::string mutated(std::string bytes, std::mt19937& random) {
  constexpr std::array words{
      "0", "-1", "4294967296", "9223372036854775807", "1e308", "1e-320", "nan", "\"", "\n", "\r",
      ",", " ",  "[",          "\xFF\xFF\xFF\x7F",    "\xC3"};
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = std::min<std::size_t>(1 + random() % 24, bytes.size() - at);
    switch (random() % 8) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.erase(at, length);
        break;
      case 2:
        bytes.insert(random() % bytes.size(), bytes.substr(at, length));
        break;
      case 3:
        bytes.replace(at, length, length, '\0');
        break;
      case 4:
        bytes[at] = char(bytes[at] ^ 1 << random() % 8);
        break;
      case 5:
        bytes[at] = char(random());
        break;
      default:
        bytes.replace(std::min(bytes.find_first_of("0123456789", at), bytes.size() - 1), 1,
                      words[random() % words.size()]);
    }
  }
  return bytes;
}

// Each seed must be accepted as it is, or its mutations would try only the first check.
inline void expect_to_bear_mutations(const std::string& name, bool (*family)(std::string_view),
                                     int trials_per_seed) {
  const std::filesystem::directory_iterator listing(test::source_path("tests/fuzz/seeds") / name);
  int accepted = 0, refused = 0;
  for (const auto& file : std::set<std::filesystem::path>(begin(listing), end(listing))) {
    const std::string seed = read_file(file);
    EXPECT_TRUE(family(seed)) << file;
    std::mt19937 random(1);
    for (int trial = 0; trial < trials_per_seed; ++trial) {
      const std::string bytes = mutated(seed, random);
      ASSERT_NO_THROW(++(family(bytes) ? accepted : refused))
          << file << " as " << testing::PrintToString(bytes);
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_GT(refused, 0);
}

}  // namespace recto::fuzz
