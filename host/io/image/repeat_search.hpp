// The cheapest way to code some stretches of residuals as literals and short repeats.
//
// It works in units of 3 or 4 bytes, which are pixels in 8-bit colour, and on eight stretches side
// by side.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace recto {

inline constexpr int stretch_units = 256, batch_stretches = 8, most_repeated_units = 3;
// So many bytes must follow the start of a stretch's last unit.
inline constexpr int compared_bytes = 16;
inline constexpr int bit_price = 8;

struct Stretch {
  int gap;  // The bytes before it that are in no unit.
  int first, units;
};

// In eighths of a bit. A literal unit costs `literal`, and `literal_slope` sixteenths for each
// doubling of one of its bytes.
struct RepeatPrices {
  std::int32_t literal, literal_slope;
  std::array<std::int32_t, most_repeated_units> lengths;
};

// The tokens of stretch i lie between ends i and i + 1.
using BatchEnds = std::array<std::uint32_t*, batch_stretches + 1>;

class RepeatSearch {
 public:
  RepeatSearch(const std::uint8_t* bytes, int unit_bytes);

  // Batches must come in order. Their tokens go to the first of `ends`.
  void parse(std::span<const Stretch> stretches, const RepeatPrices& prices, BatchEnds& ends);

 private:
  template <int Unit>
  friend class BatchParser;
  static constexpr int hash_bits = 14;
  // One value for each stretch.
  using Batch = std::int32_t __attribute__((vector_size(4 * batch_stretches), aligned(32)));

  const std::uint8_t* bytes_;
  int unit_bytes_;
  // By the hash of one, two and three units: more bits of that hash, plus their last place. The
  // difference from a new entry is thus the distance, or far too large if the units were others.
  std::array<std::int32_t, most_repeated_units << hash_bits> last_seen_;

  Batch units_[stretch_units + most_repeated_units];
  // A place in `last_seen_` is replaced by the entry that was there.
  struct {
    Batch entries[most_repeated_units], found[most_repeated_units];
  } candidates_[stretch_units];
  // The cheapest way on from a unit. A literal has a distance of 0. The length is in units until
  // the token is made, and then in bytes.
  struct Choice {
    Batch token, length, distance;
  } choices_[stretch_units];
};

}  // namespace recto
