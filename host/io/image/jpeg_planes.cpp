#include "host/io/image/jpeg_planes.hpp"

#include <algorithm>

namespace recto {
namespace {

// Halves are rounded up and down in turn, which leaves no tint.
template <int Across>
void average_rows(const std::uint8_t* __restrict upper, const std::uint8_t* __restrict lower,
                  std::uint8_t* __restrict result, int count) {
  for (int x = 0; x < count; ++x) {
    const int left = Across * x, right = left + Across - 1;
    const std::uint16_t sum = upper[left] + upper[right] + lower[left] + lower[right];
    result[x] = std::uint16_t(sum + 1 + (x & 1)) >> 2;
  }
}

}  // namespace

JpegPlanes::JpegPlanes(const PhotoInfo& photo, const PlaneRequest& request)
    : top_(request.top), bottom_(std::min(request.bottom, photo.height)) {
  const ChromaStep stored = photo.chroma.value_or(ChromaStep());
  step_ = {std::max(stored.x, request.least_step.x), std::max(stored.y, request.least_step.y)};
  averaged_ = {step_.x / stored.x, step_.y / stored.y};
  planes_[0] = Image(photo.width, bottom_ - top_, {1, 1});
  for (const int index : {1, 2}) {
    planes_[index] =
        Image(parts_of(photo.width, step_.x), parts_of(bottom_ - top_, step_.y), {1, 1});
  }
}

void JpegPlanes::decode(JpegDecoder& jpeg, const Band& band) {
  // libjpeg writes whole blocks: into the rows' padding, and what is not kept as it is into spares.
  std::array<Image, 3> spares;
  std::array<std::array<JSAMPROW, MAX_SAMP_FACTOR * DCTSIZE>, 3> rows{};
  std::array<JSAMPARRAY, 3> pointers{rows[0].data(), rows[1].data(), rows[2].data()};
  for (int index = 0; index < 3; ++index) {
    const jpeg_component_info& stored = jpeg->comp_info[index];
    spares[index] =
        Image(int(stored.downsampled_width) + 1, stored.v_samp_factor * DCTSIZE, {1, 1});
  }
  const bool averages = averaged_.x * averaged_.y > 1;
  const int unit_height = spares[0].height();

  for (int y = band.first; y < band.bottom; y += unit_height) {
    const auto kept_row = [&](int index, int row) -> std::uint8_t* {
      const int kept = (y - top_) / (index == 0 ? 1 : step_.y) + row;
      return kept >= 0 && kept < planes_[index].height() ? planes_[index].view().row(kept)
                                                         : nullptr;
    };
    for (int index = 0; index < 3; ++index) {
      for (int row = 0; row < spares[index].height(); ++row) {
        std::uint8_t* const kept = index > 0 && averages ? nullptr : kept_row(index, row);
        rows[index][row] = kept != nullptr ? kept : spares[index].view().row(row);
      }
    }
    jpeg_read_raw_data(jpeg.get(), pointers.data(), unit_height);

    for (int index = 1; index < 3 && averages; ++index) {
      const int width = spares[index].width() - 1;
      const int rows_above = (y - band.first) / unit_height * spares[index].height();
      const int last_row = int(jpeg->comp_info[index].downsampled_height) - 1 - rows_above;
      for (int row = 0; row < spares[index].height(); row += averaged_.y) {
        std::uint8_t* const kept = kept_row(index, row / averaged_.y);
        if (kept == nullptr) continue;
        JSAMPROW upper = rows[index][row];
        JSAMPROW lower = rows[index][std::min(row + averaged_.y - 1, last_row)];
        for (JSAMPROW stored : {upper, lower}) stored[width] = stored[width - 1];
        (averaged_.x == 2 ? average_rows<2> : average_rows<1>)(upper, lower, kept,
                                                               planes_[index].width());
      }
    }
  }
}

}  // namespace recto
