// The tags of a TIFF that are not about its pixels.
#pragma once

#include <string>

#include "host/io/image/image_writer.hpp"
#include "host/io/image/stated_colour.hpp"
#include "host/io/image/tiff_handle.hpp"

namespace recto {

// Fills in the capture and the orientation, and returns the colour space that the tags state.
StatedColour read_tiff_metadata(const File& file, const TiffHandle& page, PhotoInfo& info);

// Fills in the XMP and the IPTC.
void read_tiff_packets(const TiffHandle& page, StoredMetadata& metadata);

[[nodiscard]] std::string read_tiff_profile(const TiffHandle& tiff);

// Comes before any other tag is set, because it writes the EXIF and GPS directories and starts
// the main one.
void write_tiff_capture(const TiffHandle& tiff, const Capture& capture);

// The tags that place a TIFF on a map.
void write_geotiff_tags(TiffHandle& tiff, const Georeference& place);

}  // namespace recto
