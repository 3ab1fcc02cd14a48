#include <cstring>

#include "host/io/image/carried_metadata.hpp"
#include "host/io/image/colour_converter.hpp"
#include "host/io/image/jpeg_metadata.hpp"
#include "host/io/image/lost_sectors.hpp"
#include "host/io/image/other_codec.hpp"
#include "host/io/image/png_metadata.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {
namespace {

void carry_metadata(const PhotoReader& reader) {
  const ColourConverter to_srgb(reader.icc_profile(), reader.info().format.colours(), "");
  CarriedMetadata metadata({.serial_number = true, .position = true});
  metadata.add(reader.metadata());
  WriteOptions output;
  metadata.write_into(output);
  static_cast<void>(jpeg_metadata_segments(output));
  static_cast<void>(png_metadata_chunks(output));
}

bool have_same_pixels(ImageView a, ImageView b) {
  for (int y = 0; y < a.height; ++y) {
    if (std::memcmp(a.row(y), b.row(y), a.row_bytes()) != 0) return false;
  }
  return true;
}

void read_pixels(const std::filesystem::path& file, PhotoReader& reader) {
  const PhotoInfo& info = reader.info();
  if (info.chroma) reader.read_planes();
  if (info.is_reducible) reader.read_reduced(4);
  const Rect lower{0, info.height / 2, info.width, info.height - info.height / 2};
  const Image part = reader.read(lower);
  const Image whole = reader.read({0, 0, info.width, info.height});
  if (info.file_format != ImageFormat::jpeg) return;
  // With a scratch folder, libjpeg's Huffman decoder does the work of ours.
  const Image again = reopen_photo(file, info, {.scratch_folder = folder()})->read(lower);
  require(have_same_pixels(part.view(), whole.view().crop(lower)) &&
              have_same_pixels(part.view(), again.view()),
          "a JPEG's pixels are the same however they are read");
}

}  // namespace

bool photo(std::string_view bytes) {
  const auto file = saved_as("photo", bytes);
  return accepts([&] {
    const std::unique_ptr<PhotoReader> reader =
        open_photo(file, {.max_pixels = 100'000,
                          .has_idle_cores = bytes.size() % 2 == 0,
                          .page = list_pages(file).back()});
    carry_metadata(*reader);
    if (reader->info().suits_gpu) {
      static_cast<void>(
          has_suspect_zeros(read_jpeg_header(File::open(file)).value(),
                            {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}));
    }
    read_pixels(file, *reader);
  });
}

}  // namespace recto::fuzz
