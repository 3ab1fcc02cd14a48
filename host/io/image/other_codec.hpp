// What is needed around another JPEG codec, such as a GPU's.
#pragma once

#include <string_view>

#include "host/io/image/image_writer.hpp"
#include "kernels/shared/jpeg_header.hpp"

namespace recto {

// Nothing for a kind of JPEG that recto's GPU decoder does not read. The coded data is not touched.
[[nodiscard]] std::optional<JpegHeader> read_jpeg_header(const File& file);

// A glance at a grey or YCbCr JPEG that the other codec will decode. It checks nothing of the rest.
[[nodiscard]] Image read_jpeg_top_row(const std::filesystem::path& path);

// What a reader asks of the coded data. It throws an Error for less.
enum class JpegCheck {
  as_far_as_read,
  whole_file  // As open_photo() does.
};

[[nodiscard]] std::unique_ptr<PhotoReader> open_jpeg_file(const std::filesystem::path& file,
                                                          JpegCheck check);

// Writes another encoder's JPEG with the profile, capture and scale that create_image() would give
// it, in place of its own. Returns false if `jpeg` has no header or no end marker.
[[nodiscard]] bool write_spliced_jpeg(const std::filesystem::path& file, std::string_view jpeg,
                                      const WriteOptions& options);

}  // namespace recto
