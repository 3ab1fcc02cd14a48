// A relief: for each cell of a surface, how far before it the first thing along its normal lies.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "host/relief/relief_grid.hpp"

namespace recto {

// What a height rests on, from the least to the most.
enum class HeightBasis : std::uint8_t {
  none,      // Nothing is there, or nothing is known: sky, and all that is beyond the perimeter.
  guessed,   // Glass, or what one photo sees. It is painted there, but its height is not given out.
  filled,    // From the heights around it: blank plaster, or a small gap in a scan.
  measured,  // By photos that agree, or by a scan's points.
};

// From behind the surface to before it.
struct HeightRange {
  double lowest = 0, highest = 0;

  double depth() const { return highest - lowest; }
  bool contains(double height) const { return height >= lowest && height <= highest; }
};

// Neighbouring cells whose heights differ by more than so many of their sides lie on two sides of a
// step, and nothing is interpolated between them.
inline constexpr float step_in_cells = 4;

struct ReliefSample {
  float height = NAN, sigma = NAN;
  HeightBasis basis = HeightBasis::none;
};

// The arrays run by rows. Heights and sigmas are not a number exactly where the basis is none.
struct Relief {
  static constexpr std::uint64_t bytes_a_cell = 2 * sizeof(float) + sizeof(HeightBasis);

  // With no heights.
  explicit Relief(const ReliefGrid& cells)
      : grid(cells), heights(cells.size(), NAN), sigmas(cells.size(), NAN), bases(cells.size()) {}

  ReliefGrid grid;
  std::vector<float> heights, sigmas;
  std::vector<HeightBasis> bases;

  void set(std::size_t cell, const ReliefSample& sample) {
    heights[cell] = sample.height, sigmas[cell] = sample.sigma, bases[cell] = sample.basis;
  }
  ReliefSample at(std::size_t cell) const { return {heights[cell], sigmas[cell], bases[cell]}; }

  // The nearest cell's, with a height that is bilinear among those on its side of any step.
  [[nodiscard]] ReliefSample sample(double column, double row) const;

  // The same at a pixel of the surface's image.
  [[nodiscard]] ReliefSample at_pixel(int column, int row) const;
};

}  // namespace recto
