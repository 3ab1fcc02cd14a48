#include "host/io/image/repeat_search.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <utility>

#include "host/io/image/repeat_tokens.hpp"

namespace recto {
namespace {

// How many of the next `compared_bytes` are the same, up to the first that is not.
[[gnu::always_inline]] inline unsigned same_bytes(const std::uint8_t* one,
                                                  const std::uint8_t* other) {
#ifdef __SSE2__
  const __m128i same = _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(one)),
                                      _mm_loadu_si128(reinterpret_cast<const __m128i*>(other)));
  return std::countr_one(unsigned(_mm_movemask_epi8(same)));
#else
  return unsigned(std::mismatch(one, one + compared_bytes, other).first - one);
#endif
}

}  // namespace

template <int Unit>
class BatchParser {
 public:
  [[gnu::always_inline]] BatchParser(RepeatSearch& search, std::span<const Stretch> stretches)
      : search_(search), units_(std::ranges::max(stretches, {}, &Stretch::units).units) {
    for (int lane = 0; lane < batch_stretches; ++lane) {
      const Stretch stretch = lane < std::ssize(stretches) ? stretches[lane] : Stretch{};
      firsts_[lane] = stretch.first;
      lengths_[lane] = stretch.units;
      const std::uint8_t* const bytes = search.bytes_ + stretch.first;
      const std::ptrdiff_t read = stretch.units + 2;
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < read; ++i) {
        std::int32_t word = 0;
        std::memcpy(&word, bytes + i * Unit, sizeof word);
        search.units_[i][lane] = word;
      }
      for (std::ptrdiff_t i = read; i < units_ + 2; ++i) search.units_[i][lane] = 0;
    }
  }

  [[gnu::always_inline]] void hash() {
    constexpr std::uint32_t factors[] = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D};
    constexpr int bits = RepeatSearch::hash_bits;
    auto place = Unsigned(firsts_);
    for (int unit = 0, units = units_; unit < units; ++unit, place += Unit) {
      Unsigned key{};
      for (int i = 0; i < most_repeated_units; ++i) {
        key += (Unsigned(search_.units_[unit + i]) & unit_mask) * factors[i];
        search_.candidates_[unit].entries[i] = Batch((key << bits) + place);
        search_.candidates_[unit].found[i] = Batch(key >> (32 - bits)) + (i << bits);
      }
    }
  }

  [[gnu::always_inline]] void look_up(int lane) {
    std::int32_t* const last_seen = search_.last_seen_.data();
#pragma GCC unroll 2
    for (auto& [entries, found] : std::span(search_.candidates_, lengths_[lane])) {
      for (int i = 0; i < most_repeated_units; ++i)
        found[i][lane] = std::exchange(last_seen[found[i][lane]], std::int32_t{entries[i][lane]});
    }
  }

  // From the last unit to the first, with the price of all that follows.
  [[gnu::always_inline]] void choose(RepeatPrices prices) {
    constexpr int farthest_repeat = 32768, least_distance_price = 34, distance_slope = 13;
    const Batch zero{}, one = zero + 1, firsts = firsts_, lengths = lengths_;
    Batch following[most_repeated_units] = {};
    for (int unit = units_ - 1; unit >= 0; --unit) {
      const Batch bytes = search_.units_[unit], place = firsts + unit * Unit, left = lengths - unit;
      const Batch farthest = place < farthest_repeat ? place : zero + farthest_repeat;
      Floats sizes = Floats{} + 1;
      for (int i = 0; i < 3; ++i) {
        const Batch residual = Batch(Unsigned(bytes) << (24 - 8 * i)) >> 24;
        sizes *= __builtin_convertvector((residual < 0 ? -residual : residual) + 1, Floats);
      }
      // A float's top bits are its logarithm.
      Batch least = following[0] + prices.literal +
                    (((Batch(sizes) >> 20) - 127 * bit_price) * prices.literal_slope >> 4);
      Batch taken = one, distance = zero;
      for (int i = 0; i < most_repeated_units; ++i) {
        const auto& [entries, found] = search_.candidates_[unit];
        const auto candidate = Batch(Unsigned(entries[i]) - Unsigned(found[i]));
        const Batch logarithm =
            (Batch(__builtin_convertvector(candidate, Floats)) >> 20) - 127 * bit_price;
        Batch price = following[i] + (prices.lengths[i] + least_distance_price) +
                      (logarithm * distance_slope >> 4);
        // A run may go on for long, and then costs next to nothing.
        if (i == most_repeated_units - 1)
          price = candidate == Unit ? following[i] + 3 * bit_price : price;
        const Batch is_better =
            (candidate > 2) & ~(candidate > farthest) & (left > i) & (least > price);
        least = is_better ? price : least;
        taken = is_better ? zero + (i + 1) : taken;
        distance = is_better ? candidate : distance;
      }
      following[2] = following[1];
      following[1] = following[0];
      following[0] = least;
      search_.choices_[unit].length = taken;
      search_.choices_[unit].distance = distance;
    }
  }

  [[gnu::always_inline]] void make_tokens() {
    const Batch zero{}, one = zero + 1;
    for (int unit = 0, units = units_; unit < units; ++unit) {
      auto& [token, taken, distance] = search_.choices_[unit];
      const Batch beyond = (distance > 3 ? distance : zero + 3) - 1;
      const Batch symbol = (Batch(__builtin_convertvector(beyond, Floats)) >> 22) - 254;
      const Batch extra_bits = (symbol >> 1) - 1, low_bits = extra_bits < 7 ? extra_bits : zero + 7;
      const Batch low_mark = one << low_bits, high_mark = one << (extra_bits - low_bits);
      const Batch repeat = taken << 5 | symbol | (low_mark | (beyond & (low_mark - 1))) << 8 |
                           (high_mark | (beyond >> 7 & (high_mark - 1))) << 16 | int(short_repeat);
      const Batch bytes = search_.units_[unit] & int(unit_mask);
      const Batch literal = Unit == 3          ? bytes
                            : bytes >> 24 == 0 ? bytes | int(three_literals_and_zero)
                                               : zero + no_token;
      token = distance == 0 ? literal : repeat;
      taken *= Unit;
    }
  }

  // Follows the choices. It checks each repeat, for which there is so far only a hash's word, and
  // lets one that goes on run to its end.
  [[gnu::always_inline]] std::uint32_t* walk(Stretch stretch, int lane,
                                             std::uint32_t* tokens) const {
    const std::uint8_t* here = search_.bytes_ + stretch.first;
    const std::uint8_t* const end = here + std::ptrdiff_t{stretch.units} * Unit;
    tokens = put_single_literals(here - stretch.gap, stretch.gap, tokens);
    constexpr std::ptrdiff_t choice_bytes_a_byte = sizeof(Choice) / Unit;
    static_assert(sizeof(Choice) % Unit == 0);
    for (const auto* at = reinterpret_cast<const char*>(search_.choices_); here < end;) {
      const auto& choice = *reinterpret_cast<const Choice*>(at);
      std::ptrdiff_t bytes = choice.length[lane];
      const std::uint8_t* const there = here - choice.distance[lane];
      const std::uint32_t token = choice.token[lane];
      std::ptrdiff_t same = same_bytes(here, there);
      // In one test, since whether a token is a repeat cannot be foreseen.
      const bool goes_on = (same * (short_repeat / compared_bytes) & token & short_repeat) != 0;
      if (same < bytes || (Unit == 4 && int(token) == no_token)) [[unlikely]] {
        tokens = put_single_literals(here, bytes = Unit, tokens);
      } else if (goes_on) [[unlikely]] {
        const auto most = std::min<std::ptrdiff_t>(end - here, DeflateCodes::longest_repeat);
        while (same < most && same % compared_bytes == 0 && here[same] == there[same])
          same += same_bytes(here + same, there + same);
        bytes = std::min(same, most) / Unit * Unit;
        *tokens++ = std::uint32_t(bytes - 3) | repeat_length;
        *tokens++ = token & ~repeated_units_mask;
      } else {
        *tokens++ = token;
      }
      at += bytes * choice_bytes_a_byte;
      here += bytes;
    }
    return tokens;
  }

 private:
  using Batch = RepeatSearch::Batch;
  using Choice = RepeatSearch::Choice;
  using Unsigned = std::uint32_t __attribute__((vector_size(sizeof(Batch))));
  using Floats = float __attribute__((vector_size(sizeof(Batch))));
  static constexpr auto unit_mask = std::uint32_t{Unit == 3 ? 0xFFFFFF : 0xFFFFFFFF};
  static constexpr int no_token = -1;  // For a unit that takes more than one.

  Batch firsts_, lengths_;
  RepeatSearch& search_;
  int units_;
};

namespace {

template <int Unit>
RECTO_WITH_NEWER_INSTRUCTIONS void parse_batch(RepeatSearch& search,
                                               std::span<const Stretch> stretches,
                                               const RepeatPrices& prices, BatchEnds& ends) {
  BatchParser<Unit> parser(search, stretches);
  parser.hash();
  for (int lane = 0; lane < std::ssize(stretches); ++lane) parser.look_up(lane);
  parser.choose(prices);
  parser.make_tokens();
  for (int lane = 0; lane < std::ssize(stretches); ++lane)
    ends[lane + 1] = parser.walk(stretches[lane], lane, ends[lane]);
}

}  // namespace

RepeatSearch::RepeatSearch(const std::uint8_t* bytes, int unit_bytes)
    : bytes_(bytes), unit_bytes_(unit_bytes) {
  last_seen_.fill(INT32_MIN);
}

void RepeatSearch::parse(std::span<const Stretch> stretches, const RepeatPrices& prices,
                         BatchEnds& ends) {
  unit_bytes_ == 3 ? parse_batch<3>(*this, stretches, prices, ends)
                   : parse_batch<4>(*this, stretches, prices, ends);
}

}  // namespace recto
