#include "pipeline/job/image_settings.hpp"

#include "pipeline/job/colour_key.hpp"

namespace recto {

ImageSettings read_image_settings(const Job& job) {
  const JobTable table = job.root.table("image");
  table.allow_only({"format", "quality", "chroma", "compress", "filter", "alpha", "background",
                    "world_file", "dxf", "max_pixels", "copy_serial_number", "copy_position"});
  ImageSettings settings{.units = job.units};
  const auto set = [](auto& field, const auto& given) { field = given.value_or(field); };
  set(settings.format, table.choice<ImageFormat>("format", {{"tiff", ImageFormat::tiff},
                                                            {"jpeg", ImageFormat::jpeg},
                                                            {"png", ImageFormat::png},
                                                            {"tif", ImageFormat::tiff},
                                                            {"jpg", ImageFormat::jpeg}}));
  set(settings.quality, table.integer("quality", 1, 100));
  set(settings.chroma, table.choice<ChromaStep>(
                           "chroma", {{"4:2:0", {2, 2}}, {"4:2:2", {2, 1}}, {"4:4:4", {1, 1}}}));
  set(settings.compress, table.flag("compress"));
  set(settings.filter, table.choice<Filter>("filter", {{"auto", Filter::cubic},
                                                       {"cubic", Filter::cubic},
                                                       {"linear", Filter::linear},
                                                       {"nearest", Filter::nearest}}));
  set(settings.alpha, table.choice<AlphaChannel>("alpha", {{"auto", AlphaChannel::when_needed},
                                                           {"always", AlphaChannel::always},
                                                           {"never", AlphaChannel::never}}));
  set(settings.background, read_colour(table, "background"));
  set(settings.world_file, table.flag("world_file"));
  set(settings.dxf, table.flag("dxf"));
  set(settings.max_output_pixels, table.positive("max_pixels"));
  set(settings.disclosure.serial_number, table.flag("copy_serial_number"));
  set(settings.disclosure.position, table.flag("copy_position"));
  if (settings.format == ImageFormat::jpeg && settings.alpha == AlphaChannel::always) {
    throw Error(table.location("alpha"), "a JPEG cannot have an alpha channel",
                R"(Use format = "tiff" or "png", or remove this line.)");
  }
  return settings;
}

}  // namespace recto
