#include "host/io/image/pixel_repeats.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "host/io/image/repeat_search.hpp"
#include "host/io/image/repeat_tokens.hpp"

namespace recto {
namespace {

std::vector<Stretch> stretches_of(int size, const ResidualRows& rows, int unit) {
  std::vector<Stretch> stretches;
  int done = 0;
  for (int row = 0; row < size; row += int(rows.row_bytes)) {
    const int end = std::min(row + int(rows.row_bytes), size - compared_bytes);
    for (int first = row + rows.lead_bytes; first + unit <= end; first = done) {
      stretches.push_back({first - done, first, std::min((end - first) / unit, stretch_units)});
      done = first + stretches.back().units * unit;
    }
  }
  return stretches;
}

template <std::size_t Symbols>
double entropy_bits(const std::array<std::uint64_t, Symbols>& counts) {
  const auto total = double(std::reduce(counts.begin(), counts.end()));
  double bits = 0;
  for (const std::uint64_t count : counts) {
    if (count > 0) bits += double(count) * std::max(std::log2(total / double(count)), 1.0);
  }
  return bits;
}

SymbolCounts as_literals(std::span<const std::uint8_t> bytes) {
  SymbolCounts counts;
  for (const std::uint8_t byte : bytes) ++counts.literals_and_lengths[byte];
  return counts;
}

// As the low bytes of a scanner's 16-bit samples are. No pixel then comes twice.
bool is_every_other_byte_noise(std::span<const std::uint8_t> bytes) {
  constexpr double noise_bits = 7.8;
  std::array<std::uint64_t, 256> counts[2]{};
  for (std::size_t i = 0; i < bytes.size(); ++i) ++counts[i % 2][bytes[i]];
  return 2 * std::max(entropy_bits(counts[0]), entropy_bits(counts[1])) >
         noise_bits * double(bytes.size());
}

double bits_of(const SymbolCounts& counts) {
  double bits = entropy_bits(counts.literals_and_lengths) + entropy_bits(counts.distances);
  for (std::size_t symbol = 2; symbol < counts.distances.size(); ++symbol)
    bits += double(counts.distances[symbol] * ((symbol >> 1) - 1));
  return bits;
}

RepeatPrices prices_for(const SymbolCounts& counts, int unit) {
  const auto& seen = counts.literals_and_lengths;
  const auto total = float(std::reduce(seen.begin(), seen.end()) + 1);
  const auto bits = [&](int symbol) {
    return std::clamp<float>(std::log2(total / (float(seen[symbol]) + 0.5F)), 1,
                             DeflateCodes::longest_literal_bits);
  };
  // The line through the literals' bits over the logarithm of their size.
  // It starts from a prior, for where there are hardly any.
  float count = 1, xs = 0, ys = std::log2(2 * total), squares = 1, products = 2;
  for (int byte = 0; byte < 256; ++byte) {
    if (seen[byte] == 0) continue;
    const auto weight = float(seen[byte]);
    const float x = std::log2(float(1 + std::min(byte, 256 - byte))), y = bits(byte);
    count += weight, xs += weight * x, ys += weight * y;
    squares += weight * x * x, products += weight * x * y;
  }
  const float slope =
      std::clamp((products - xs * ys / count) / (squares - xs * xs / count), 0.0F, 8.0F);
  const float zero_bits = (ys - slope * xs) / count;
  RepeatPrices prices{int(bit_price * float(unit) * zero_bits), int(16 * slope)};
  for (int units = 1; units <= most_repeated_units; ++units)
    prices.lengths[units - 1] = int(bit_price * bits(DeflateCodes::length_symbol(units * unit)));
  return prices;
}

// Repeats are cheap only once there are many, so the search begins by supposing that there are.
RepeatPrices first_prices(std::span<const std::uint8_t> bytes, int unit) {
  SymbolCounts counts = as_literals(bytes);
  for (int units = 1; units <= most_repeated_units; ++units)
    counts.literals_and_lengths[DeflateCodes::length_symbol(units * unit)] = bytes.size() / 12;
  return prices_for(counts, unit);
}

}  // namespace

char* put_block_of_repeats(std::string_view residuals, const ResidualRows& rows, char* start) {
  // The verdict is on the batches between these two, since the first have little to repeat.
  constexpr std::size_t warm_batches = 2, trial_batches = 4, sample_step = 4;
  const int unit = rows.pixel_bytes % 3 == 0 || rows.pixel_bytes == 1 ? 3 : 4;
  // Where a unit is no pixel, it is mostly noise that gains a little by chance.
  const double least_gain = unit == rows.pixel_bytes ? 0.005 : 0.03;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(residuals.data());
  const std::vector<Stretch> stretches = stretches_of(int(residuals.size()), rows, unit);
  if (stretches.empty()) return nullptr;
  const auto bytes_of_batches = [&](std::size_t first, std::size_t last) {
    const Stretch& final = stretches[std::min(last * batch_stretches, stretches.size()) - 1];
    return std::span(bytes + stretches[first * batch_stretches].first,
                     bytes + final.first + std::ptrdiff_t{final.units} * unit);
  };

  if (rows.pixel_bytes > 4 && is_every_other_byte_noise(bytes_of_batches(0, 1))) return nullptr;

  const auto search = std::make_unique<RepeatSearch>(bytes, unit);
  RepeatPrices prices = first_prices(bytes_of_batches(0, 1), unit);
  const auto tokens = std::make_unique_for_overwrite<std::uint32_t[]>(residuals.size());
  TokenCounts counts(unit);
  BatchEnds ends{tokens.get()};
  for (std::size_t batch = 0; batch * batch_stretches < stretches.size(); ++batch) {
    if (batch > 0 && (std::has_single_bit(batch) || batch % 8 == 0)) {
      const SymbolCounts symbols = counts.symbols();
      if (batch == trial_batches &&
          bits_of(symbols) >
              (1 - least_gain) * bits_of(as_literals(bytes_of_batches(warm_batches, batch)))) {
        return nullptr;
      }
      prices = prices_for(symbols, unit);
      if (batch == warm_batches) counts.clear();
    }
    const auto rest = std::span(stretches).subspan(batch * batch_stretches);
    const auto some = rest.first(std::min<std::size_t>(rest.size(), batch_stretches));
    search->parse(some, prices, ends);
    const std::size_t step = batch < trial_batches ? 1 : sample_step;
    for (std::size_t i = 0; i < some.size(); i += step) counts.add({ends[i], ends[i + 1]}, step);
    ends[0] = ends[some.size()];
  }
  const int done = stretches.back().first + stretches.back().units * unit;
  const std::uint32_t* const end =
      put_single_literals(bytes + done, int(residuals.size()) - done, ends[0]);
  return put_block_of_tokens({tokens.get(), end}, unit, DeflateCodes(counts.symbols()), start);
}

}  // namespace recto
