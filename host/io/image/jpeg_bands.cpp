#include "host/io/image/jpeg_bands.hpp"

#include <algorithm>
#include <cstring>

#include "host/base/parallel.hpp"
#include "host/io/image/image.hpp"
#include "host/io/image/jpeg_units.hpp"

namespace recto {

void BandDecoding::configure(JpegDecoder& jpeg) const {
  jpeg->raw_data_out = as_planes ? TRUE : FALSE;
  jpeg->scale_num = 1;
  jpeg->scale_denom = reduction;
}

void decode_in_bands(const File& file, JpegScan& scan, int top, int bottom,
                     const BandDecoding& decoding) {
  const int height = scan.unit_height(), per_row = scan.units_per_row();
  const bool checks = !scan.is_checked();
  const int first_row = checks ? 0 : top / height;
  const int rows = (checks ? scan.unit_rows() : parts_of(bottom, height)) - first_row;
  // A band is worth its start-up, and its walk from the nearest known place, from about this size.
  const int bands = std::max(1, std::min({4 * available_threads(), rows / 8, scan.starts() / 4}));

  for_each_in_parallel(bands, [&](int index) {
    const int from = first_row + rows * index / bands, to = first_row + rows * (index + 1) / bands;
    Band band{0, std::max(top, from * height), std::min(bottom, to * height)};
    const bool is_wanted = band.top < band.bottom;
    // Chroma is interpolated, from the row above as well.
    const int context = decoding.as_planes ? 0 : decoding.reduction;
    const int start = is_wanted ? std::max(band.top - context, 0) / height : to;
    const int end = is_wanted ? parts_of(band.bottom + context, height) : to;
    UnitReader units(scan, std::min(from, start) * per_row, end * per_row);
    if (is_wanted) {
      units.skip_to(start * per_row);
      band.first = start * height;
      JpegDecoder jpeg(file);
      decoding.configure(jpeg);
      jpeg.start_from(start, [&](JBLOCKROW* blocks) { units.read(blocks); });
      decoding.decode(jpeg, band);
    }
    // Damage often shows only at the end of the data, though it spoilt rows far above.
    if (checks) units.skip_to(to * per_row);
  });
  scan.set_checked();
}

int crop_jpeg_columns(JpegDecoder& jpeg, const Rect& wanted) {
  // Chroma is interpolated, so the edge of a crop differs from the same pixels of the whole.
  constexpr int margin_px = 16;
  JDIMENSION left = std::max(wanted.x - margin_px, 0);
  JDIMENSION width = std::min(wanted.right() + margin_px, int(jpeg->output_width)) - left;
  jpeg_crop_scanline(jpeg.get(), &left, &width);
  return int(left);
}

void decode_jpeg_rows(JpegDecoder& jpeg, const Band& band, const Rect& region,
                      const MutableImageView& pixels) {
  const int left = crop_jpeg_columns(jpeg, region);
  Image spare(int(jpeg->output_width), 1, pixels.format);
  for (int y = band.first; y < band.bottom; ++y) {
    const bool is_direct = y >= band.top && spare.width() == region.width;
    JSAMPROW row = is_direct ? pixels.row(y - region.y) : spare.view().data;
    jpeg_read_scanlines(jpeg.get(), &row, 1);
    if (is_direct || y < band.top) continue;
    std::memcpy(pixels.row(y - region.y), spare.view().at(region.x - left, 0), pixels.row_bytes());
  }
}

}  // namespace recto
