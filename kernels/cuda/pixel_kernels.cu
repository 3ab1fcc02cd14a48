#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"

namespace recto {
namespace {

constexpr int pixel_threads = 128, word_pixels = 4;

// The JFIF matrices have 16 bits after the point, as in libjpeg.
constexpr int half_level = 1 << 15, chroma_zero = 128;

struct ToRgb {
  static constexpr int bytes = 3;
  JpegPlanesOnCard planes;

  // Halved chroma is interpolated with weights of 3 and 1, and halves are rounded up and down in
  // turn. Other steps, and planes too narrow for that, repeat their samples.
  ON_CARD int upsampled(const ImageView& plane, int x, int y) const {
    const ChromaStep step = planes.chroma;
    const bool is_smooth =
        step.y <= 2 && (step.x == 2 ? plane.width > 2 : step.x == 1 && step.y == 2);
    if (!is_smooth) return plane.row(y / step.y)[x / step.x];
    const int column = x >> (step.x - 1), row = y >> (step.y - 1);
    const int beside = clamped(column - 1 + 2 * (x & 1), 0, plane.width - 1);
    const std::uint8_t* const near = plane.row(row);
    if (step.y == 1) return (3 * near[column] + near[beside] + 1 + (x & 1)) >> 2;
    const std::uint8_t* const far = plane.row(clamped(row - 1 + 2 * (y & 1), 0, plane.height - 1));
    const int sum = 3 * near[column] + far[column];
    if (step.x == 1) return (sum + 1 + (y & 1)) >> 2;
    return (3 * sum + 3 * near[beside] + far[beside] + 8 - (x & 1)) >> 4;
  }

  ON_CARD void operator()(int x, int y, int (&rgb)[bytes]) const {
    const int luma = planes.luma.row(y)[x];
    const int blue = upsampled(planes.blue, x, y) - chroma_zero;
    const int red = upsampled(planes.red, x, y) - chroma_zero;
    rgb[0] = clamped(luma + ((91881 * red + half_level) >> 16), 0, 255);
    rgb[1] = clamped(luma + ((half_level - 22554 * blue - 46802 * red) >> 16), 0, 255);
    rgb[2] = clamped(luma + ((116130 * blue + half_level) >> 16), 0, 255);
  }
};

struct ToPlane {
  static constexpr int bytes = 1;
  ImageView rgb;
  int red, green, blue, offset;

  ON_CARD void operator()(int x, int y, int (&sample)[bytes]) const {
    const std::uint8_t* const pixel = rgb.row(y) + 3 * x;
    sample[0] = (red * pixel[0] + green * pixel[1] + blue * pixel[2] + offset) >> 16;
  }
};

template <int Channels>
struct Average {
  static constexpr int bytes = Channels;
  ImageView pixels;
  ChromaStep step;
  int count_bits;

  ON_CARD void operator()(int x, int y, int (&means)[bytes]) const {
    // Halves are rounded up and down in turn, which leaves no tint.
    for (int& mean : means) mean = (1 << count_bits) / 2 - 1 + (x & 1);
    for (int down = 0; down < step.y; ++down) {
      const std::uint8_t* const row = pixels.row(lesser(y * step.y + down, pixels.height - 1));
      for (int across = 0; across < step.x; ++across) {
        const int first = lesser(x * step.x + across, pixels.width - 1) * Channels;
        for (int c = 0; c < Channels; ++c) means[c] += row[first + c];
      }
    }
    for (int& mean : means) mean >>= count_bits;
  }
};

// The same for a plane and steps of 1 or 2, which nearly every photo needs, without the loops.
struct Halve {
  static constexpr int bytes = 1;
  ImageView plane;
  ChromaStep step;

  ON_CARD void operator()(int x, int y, int (&mean)[bytes]) const {
    const std::uint8_t* const upper = plane.row(y * step.y);
    const std::uint8_t* const lower = plane.row(lesser((y + 1) * step.y, plane.height) - 1);
    const int left = x * step.x, right = lesser(left + step.x, plane.width) - 1;
    mean[0] = (upper[left] + upper[right] + lower[left] + lower[right] + 1 + (x & 1)) >> 2;
  }
};

struct Spread {
  static constexpr int bytes = 4;
  ImageView rgb;

  ON_CARD void operator()(int x, int y, int (&texel)[bytes]) const {
    for (int c = 0; c < bytes; ++c) texel[c] = c < 3 ? rgb.row(y)[3 * x + c] : 0;
  }
};

// A thread makes four pixels, which are whole words.
template <typename Conversion>
__global__ void __launch_bounds__(pixel_threads)
    convert_kernel(const __grid_constant__ Conversion convert, const MutableImageView result) {
  constexpr int bytes = Conversion::bytes;
  const int left = int(blockIdx.y * pixel_threads + threadIdx.x) * word_pixels, y = int(blockIdx.x);
  if (left >= result.width) return;
  unsigned words[bytes] = {};
  RECTO_UNROLL
  for (int i = 0; i < word_pixels; ++i) {
    int pixel[bytes];
    convert(lesser(left + i, result.width - 1), y, pixel);
    RECTO_UNROLL
    for (int c = 0; c < bytes; ++c) {
      words[(i * bytes + c) / 4] |= unsigned(pixel[c]) << (i * bytes + c) % 4 * 8;
    }
  }
  auto* const target = reinterpret_cast<unsigned*>(result.row(y) + left * bytes);
  RECTO_UNROLL
  for (int i = 0; i < bytes; ++i) target[i] = words[i];
}

template <typename Conversion>
cudaError_t launch_conversion(const Conversion& convert, MutableImageView result,
                              cudaStream_t stream) {
  const dim3 blocks(result.height, parts_of(result.width, pixel_threads * word_pixels));
  return launch(convert_kernel<Conversion>, blocks, pixel_threads, stream, convert, result);
}

__global__ void __launch_bounds__(pixel_threads)
    gather_kernel(const ImageView image, const int* columns, const int* rows,
                  const MutableImageView points) {
  const int x = int(blockIdx.y * pixel_threads + threadIdx.x), y = int(blockIdx.x);
  if (x >= points.width) return;
  const std::uint8_t* const pixel = image.at(columns[x], rows[y]);
  for (int i = 0; i < image.format.pixel_bytes(); ++i) points.at(x, y)[i] = pixel[i];
}

}  // namespace

cudaError_t launch_to_rgb(const JpegPlanesOnCard& planes, MutableImageView rgb,
                          cudaStream_t stream) {
  return launch_conversion(ToRgb{planes}, rgb, stream);
}

cudaError_t launch_to_plane(ImageView rgb, int component, MutableImageView plane,
                            cudaStream_t stream) {
  constexpr int centre = (chroma_zero << 16) + half_level - 1;
  const ToPlane rows[] = {{rgb, 19595, 38470, 7471, half_level},
                          {rgb, -11059, -21709, 32768, centre},
                          {rgb, 32768, -27439, -5329, centre}};
  return launch_conversion(rows[component], plane, stream);
}

cudaError_t launch_average(ImageView pixels, ChromaStep step, MutableImageView means,
                           cudaStream_t stream) {
  if (pixels.format.channels == 1 && step.x <= 2 && step.y <= 2) {
    return launch_conversion(Halve{pixels, step}, means, stream);
  }
  const int count_bits = std::ilogb(step.x * step.y);
  if (pixels.format.channels == 1) {
    return launch_conversion(Average<1>{pixels, step, count_bits}, means, stream);
  }
  return launch_conversion(Average<3>{pixels, step, count_bits}, means, stream);
}

cudaError_t launch_spread(ImageView rgb, MutableImageView texels, cudaStream_t stream) {
  return launch_conversion(Spread{rgb}, texels, stream);
}

cudaError_t launch_gather(ImageView image, const int* columns, const int* rows,
                          MutableImageView points, cudaStream_t stream) {
  return launch(gather_kernel, dim3(points.height, parts_of(points.width, pixel_threads)),
                pixel_threads, stream, image, columns, rows, points);
}

}  // namespace recto
