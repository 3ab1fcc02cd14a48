// A thread for each block: it decodes the coefficients, dequantises them and transforms them. The
// coefficients never leave shared memory.
#include "kernels/cuda/jpeg/huffman.cuh"

namespace recto {
namespace {

constexpr int block_threads = 128;

__shared__ CodeTable ac_codes;
__shared__ uint4 quantiser_words[64 * sizeof(Quantiser) / sizeof(uint4)];
// Two coefficients to a word, and a bank for each lane.
alignas(4) __shared__ std::int16_t coefficient_pairs[32][block_threads][2];

ON_CARD std::int16_t& coefficient(unsigned place) {
  return coefficient_pairs[place / 2][threadIdx.x][place % 2];
}

ON_CARD void dequantise(unsigned zigzag_place, int value) {
  const Quantiser quantiser = reinterpret_cast<const Quantiser*>(quantiser_words)[zigzag_place];
  coefficient(quantiser.place) = std::int16_t(unsigned(value) * quantiser.step);
}

// The scan is flawless, so nothing is checked.
ON_CARD void decode_block(const Scan& scan, BlockStart start) {
  RECTO_UNROLL
  for (unsigned place = 0; place < 64; ++place) coefficient(place) = 0;
  dequantise(0, int(start.dc));
  BitReader reader(scan.words, start.bit);
  for (unsigned place = 0; place < 63;) {
    const unsigned window = reader.window();
    const CodeStep step = look_up(ac_codes, window);
    place += step.advance();
    if (place > 63) break;
    dequantise(place, value_of(step, window));
    reader.skip(step.bits());
  }
}

// The inverse DCT of Loeffler, Ligtenberg and Moschytz (1989) on eight values that lie `Step`
// apart. Its factors have 13 bits after the point, which makes it round as libjpeg's usual one.
template <int Step, int Shift>
ON_CARD void inverse_dct(int* values, int offset) {
  const auto in = [values](int i) { return values[i * Step]; };
  const int rounding = (1 << (Shift - 1)) + (offset << Shift);
  const int sum = (in(0) + in(4)) * 8192 + rounding, difference = (in(0) - in(4)) * 8192 + rounding;
  const int turn = (in(2) + in(6)) * 4433;
  const int outer = turn + in(2) * 6270, inner = turn - in(6) * 15137;
  const int even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

  const int all = (in(1) + in(3) + in(5) + in(7)) * 9633;
  const int of_1_7 = (in(1) + in(7)) * -7373, of_3_5 = (in(3) + in(5)) * -20995;
  const int of_3_7 = all - (in(3) + in(7)) * 16069, of_1_5 = all - (in(1) + in(5)) * 3196;
  const int odd[4] = {in(1) * 12299 + of_1_7 + of_1_5, in(3) * 25172 + of_3_5 + of_3_7,
                      in(5) * 16819 + of_3_5 + of_1_5, in(7) * 2446 + of_1_7 + of_3_7};
  RECTO_UNROLL
  for (int i = 0; i < 4; ++i) {
    values[i * Step] = (even[i] + odd[i]) >> Shift;
    values[(7 - i) * Step] = (even[i] - odd[i]) >> Shift;
  }
}

ON_CARD unsigned four_samples(const int* values) {
  const auto sample = [values](int i) { return unsigned(clamped(values[i], 0, 255)) << 8 * i; };
  return sample(0) | sample(1) | sample(2) | sample(3);
}

ON_CARD void transform_block(const MutableImageView& samples, int x, int y) {
  int values[8][8];
  RECTO_UNROLL
  for (unsigned place = 0; place < 64; ++place) values[place / 8][place % 8] = coefficient(place);
  // The columns keep two more bits, and the two passes together scale by eight.
  RECTO_UNROLL
  for (int column = 0; column < 8; ++column) inverse_dct<8, 13 - 2>(&values[0][0] + column, 0);
  RECTO_UNROLL
  for (int row = 0; row < 8; ++row) {
    inverse_dct<1, 13 + 2 + 3>(values[row], 128);
    *reinterpret_cast<uint2*>(samples.row(8 * y + row) + 8 * x) = {four_samples(values[row]),
                                                                   four_samples(values[row] + 4)};
  }
}

// Neighbouring lanes take neighbouring blocks of the plane, so their stores are coalesced.
__global__ void __launch_bounds__(block_threads)
    block_kernel(const Scan scan, const ScanPlane plane) {
  copy_to_shared(scan.tables->codes[plane.component][1], ac_codes);
  using Words = decltype(quantiser_words);
  copy_to_shared(reinterpret_cast<const Words&>(scan.tables->quantisers[plane.component]),
                 quantiser_words);
  __syncthreads();  // The tables are whole.
  const int x = thread_in_grid() % plane.blocks_across, y = thread_in_grid() / plane.blocks_across;
  if (y >= plane.blocks_down) return;
  const int unit =
      y / plane.unit_down * (plane.blocks_across / plane.unit_across) + x / plane.unit_across;
  const std::size_t block = unit * scan.unit_blocks + plane.first_block +
                            y % plane.unit_down * plane.unit_across + x % plane.unit_across;
  decode_block(scan, scan.block_starts[block]);
  if (plane.coefficients == nullptr) return transform_block(plane.samples, x, y);
  for (unsigned place = 0; place < 64; ++place) {
    plane.coefficients[64 * block + place] = coefficient(place);
  }
}

}  // namespace

cudaError_t launch_blocks(const Scan& scan, const ScanPlane& plane, cudaStream_t stream) {
  return launch(block_kernel, parts_of(plane.blocks_across * plane.blocks_down, block_threads),
                block_threads, stream, scan, plane);
}

}  // namespace recto
