#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "host/io/image/colour.hpp"
#include "host/io/image/exif.hpp"
#include "host/io/image/file_reader.hpp"
#include "host/io/image/jpeg_bands.hpp"
#include "host/io/image/jpeg_metadata.hpp"
#include "host/io/image/jpeg_planes.hpp"
#include "host/io/image/jpeg_units.hpp"
#include "host/io/image/other_codec.hpp"

namespace recto {
namespace {

constexpr std::uint64_t small_jpeg_bytes = 4 << 20;

// Set for YCbCr whose luma is whole and whose two chroma planes are whole or halved alike.
std::optional<ChromaStep> chroma_step_of(JpegDecoder& jpeg) {
  if (jpeg->jpeg_color_space != JCS_YCbCr) return std::nullopt;
  const jpeg_component_info* planes = jpeg->comp_info;
  for (const int x : {1, 2}) {
    for (const int y : {1, 2}) {
      const auto has_step = [&](const jpeg_component_info& chroma) {
        return chroma.h_samp_factor * x == planes[0].h_samp_factor &&
               chroma.v_samp_factor * y == planes[0].v_samp_factor;
      };
      if (has_step(planes[1]) && has_step(planes[2])) return ChromaStep{x, y};
    }
  }
  return std::nullopt;
}

// A few rows of blocks, and those read ahead; with several scans, also every coefficient of the
// picture.
std::uint64_t jpeg_decoder_bytes(JpegDecoder& jpeg) {
  std::uint64_t bytes = 2 * JpegDecoder::buffer_bytes + (256 << 10);
  for (int index = 0; index < jpeg->num_components; ++index) {
    const jpeg_component_info& plane = jpeg->comp_info[index];
    bytes += std::uint64_t{jpeg->image_width} * (16 + 12 * plane.v_samp_factor);
    const JDIMENSION held_rows = jpeg_has_multiple_scans(jpeg.get()) ? plane.height_in_blocks : 0;
    bytes += std::uint64_t{plane.width_in_blocks + plane.h_samp_factor} *
             (held_rows + plane.v_samp_factor) * sizeof(JBLOCK);
  }
  // No walk has room for more than the picture.
  const std::uint64_t picture_bytes = 3 * sizeof(JCOEF) * jpeg->image_width * jpeg->image_height;
  return bytes + std::min<std::uint64_t>(UnitReader::most_bytes, walks_at_once * picture_bytes);
}

class JpegRows : public RowDecoder {
 public:
  explicit JpegRows(const File& file) : jpeg_(file) { jpeg_.start(); }

  Rect narrow(const Rect& wanted, const Rect& whole) override {
    const int left = crop_jpeg_columns(jpeg_, wanted);
    return {left, 0, int(jpeg_->output_width), whole.height};
  }

  void read_row(std::uint8_t* row) override { jpeg_read_scanlines(jpeg_.get(), &row, 1); }

  int skip_rows(int count) override { return jpeg_.skip_rows(count); }
  void finish() override { jpeg_.finish(); }

 protected:
  JpegDecoder& jpeg() { return jpeg_; }

 private:
  JpegDecoder jpeg_;
};

class CmykJpegRows final : public JpegRows {
 public:
  CmykJpegRows(const File& file, std::string_view profile) : JpegRows(file), converter_(profile) {}

  void read_row(std::uint8_t* row) override {
    const std::size_t width = jpeg()->output_width;
    stored_.resize(4 * width);
    inks_.resize(4 * width);
    rgb_.resize(3 * width);
    JpegRows::read_row(stored_.data());
    const int flip = jpeg()->saw_Adobe_marker ? 255 : 0;  // Adobe stores 255 for no ink.
    std::ranges::transform(stored_, inks_.begin(), [&](int ink) { return (ink ^ flip) * 257; });
    converter_.convert(inks_.data(), rgb_.data(), width);
    std::ranges::transform(rgb_, row, to_8_bits);
  }

 private:
  CmykConverter converter_;
  std::vector<std::uint8_t> stored_;
  std::vector<std::uint16_t> inks_, rgb_;
};

class JpegReader final : public FileReader {
 public:
  JpegReader(File opened, const ReadOptions& read_options, JpegCheck check)
      : FileReader(std::move(opened), read_options), check_(check) {
    JpegDecoder jpeg(file(), JPEG_APP0 + 1);
    if (jpeg->out_color_space == JCS_UNKNOWN) throw_unsupported(file(), "this JPEG's channels");
    set_size(jpeg->image_width, jpeg->image_height);
    require_bytes(file(), jpeg.least_coded_bytes(), jpeg->image_width, jpeg->image_height);
    PhotoInfo& photo = mutable_info();
    photo.file_format = ImageFormat::jpeg;
    photo.format = {jpeg->num_components == 1 ? 1 : 3, 1};
    photo.chroma = chroma_step_of(jpeg);
    photo.suits_gpu = jpeg.suits_gpu();
    photo.decoder_bytes = jpeg_decoder_bytes(jpeg);
    const std::vector<std::string_view> exif = jpeg.segments_after(jpeg_exif_prefix);
    if (!exif.empty() && !exif[0].empty()) set_stated_colour(read_exif(exif[0], photo));
    take_resolutions(jpeg->X_density, jpeg->Y_density, photo);
    is_cmyk_ = jpeg->out_color_space == JCS_CMYK;
    photo.is_reducible = !is_cmyk_;
    const bool is_small = photo.file_bytes <= small_jpeg_bytes;
    if (is_small) photo.decoder_bytes += photo.file_bytes;
    may_hold_scan_ = is_small || options().may_hold_file;
    if (is_cmyk_) {
      set_stated_colour({});
      photo.warnings.push_back(CmykConverter::warning(embedded_profile()));
      photo.decoder_bytes += CmykConverter::memory_bytes;
    }
  }

  StoredMetadata metadata() const override {
    StoredMetadata stored{info().capture};
    read_jpeg_metadata(file(), stored);
    return stored;
  }

  std::array<Image, 3> read_planes(const PlaneRequest& request) override {
    if (!info().chroma) return PhotoReader::read_planes(request);
    JpegPlanes planes(info(), request);
    const BandDecoding decoding{
        .as_planes = true,
        .decode = [&](JpegDecoder& jpeg, const Band& band) { planes.decode(jpeg, band); }};
    if (!decode_from_memory(planes.top(), planes.bottom(), decoding)) decode_from_file(decoding);
    return planes.take();
  }

  Image read_reduced(int factor) override {
    if (!info().is_reducible) return PhotoReader::read_reduced(factor);
    Image image(parts_of(info().width, factor), parts_of(info().height, factor), info().format);
    const Rect all{0, 0, image.width(), image.height()};
    const BandDecoding decoding{
        .reduction = factor, .decode = [&](JpegDecoder& jpeg, const Band& band) {
          const Band rows{band.first / factor, band.top / factor, parts_of(band.bottom, factor)};
          decode_jpeg_rows(jpeg, rows, all, image.view());
        }};
    if (!decode_from_memory(0, info().height, decoding)) decode_from_file(decoding);
    return image;
  }

 private:
  void read_into(const Rect& region, const MutableImageView& pixels) override {
    const BandDecoding decoding{.decode = [&](JpegDecoder& jpeg, const Band& band) {
      decode_jpeg_rows(jpeg, band, region, pixels);
    }};
    if (is_cmyk_ || options().scratch_folder ||
        !decode_from_memory(region.y, region.bottom(), decoding)) {
      FileReader::read_into(region, pixels);
    }
  }

  // False where libjpeg must read the file itself, and judge it.
  bool decode_from_memory(int top, int bottom, const BandDecoding& decoding) {
    try {
      if (std::exchange(may_hold_scan_, false)) scan_ = JpegScan::read(file());
      if (scan_) {
        if (check_ == JpegCheck::as_far_as_read) scan_->set_checked();
        if (options().has_idle_cores) scan_->index_in_parallel();
        decode_in_bands(file(), *scan_, top, bottom, decoding);
        return true;
      }
    } catch (const FlawedScan&) {
      scan_.reset();
    }
    return false;
  }

  void decode_from_file(const BandDecoding& decoding) const {
    JpegDecoder jpeg(file());
    decoding.configure(jpeg);
    jpeg.start();
    decoding.decode(jpeg, {0, 0, info().height});
    jpeg.finish();
  }

  std::string embedded_profile() const override {
    JpegDecoder jpeg(file(), JPEG_APP0 + 2);
    JOCTET* bytes = nullptr;
    unsigned int count = 0;
    jpeg_read_icc_profile(jpeg.get(), &bytes, &count);
    const std::unique_ptr<JOCTET, decltype(&std::free)> owner(bytes, std::free);
    return {bytes, bytes + count};
  }

  std::unique_ptr<RowDecoder> start_rows() const override {
    if (is_cmyk_) return std::make_unique<CmykJpegRows>(file(), embedded_profile());
    return std::make_unique<JpegRows>(file());
  }

  JpegCheck check_;
  bool is_cmyk_ = false, may_hold_scan_ = false;
  std::unique_ptr<JpegScan> scan_;
};

}  // namespace

std::unique_ptr<FileReader> open_jpeg(File file, const ReadOptions& options) {
  return std::make_unique<JpegReader>(std::move(file), options, JpegCheck::whole_file);
}

std::unique_ptr<PhotoReader> open_jpeg_file(const std::filesystem::path& file, JpegCheck check) {
  const ReadOptions options{.max_pixels = UINT64_MAX, .may_hold_file = true};
  return std::make_unique<JpegReader>(File::open(file), options, check);
}

}  // namespace recto
