#include <vector>

#include "host/base/units.hpp"
#include "host/io/image/tiff_metadata.hpp"

namespace recto {
namespace {

constexpr ttag_t pixel_scale_tag = 33550, tie_point_tag = 33922, transformation_tag = 34264;
constexpr ttag_t key_directory_tag = 34735, double_keys_tag = 34736;

// libtiff does not know these tags, so each is declared as it is set.
template <typename Value>
void set_list(TiffHandle& tiff, ttag_t tag, TIFFDataType type, const std::vector<Value>& values) {
  static char name[] = "GeoTIFF";
  const TIFFFieldInfo field{tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, 1, 1, name};
  tiff.check(TIFFMergeFieldInfo(tiff.get(), &field, 1) == 0 &&
             TIFFSetField(tiff.get(), tag, static_cast<int>(values.size()), values.data()) == 1);
}

}  // namespace

void write_geotiff_tags(TiffHandle& tiff, const Georeference& place) {
  const auto& [origin, right, down, epsg, metres] = place;
  // GeoTIFF counts from the first pixel's corner.
  const double x = origin[0] - (right[0] + down[0]) / 2, y = origin[1] - (right[1] + down[1]) / 2;
  if (right[1] == 0 && down[0] == 0 && right[0] > 0 && down[1] < 0) {
    set_list<double>(tiff, pixel_scale_tag, TIFF_DOUBLE, {right[0], -down[1], 0});
    set_list<double>(tiff, tie_point_tag, TIFF_DOUBLE, {0, 0, 0, x, y, 0});
  } else {
    set_list<double>(tiff, transformation_tag, TIFF_DOUBLE,
                     {right[0], down[0], 0, x, right[1], down[1], 0, y, 0, 0, 0, 0, 0, 0, 0, 1});
  }
  constexpr std::uint16_t model_type = 1024, raster_type = 1025, projected_system = 3072;
  constexpr std::uint16_t projected = 1, user_defined = 32767, pixel_is_area = 1;
  std::vector<std::uint16_t> keys{1, 1, 0, 0};
  const auto add_key = [&](std::uint16_t key, std::uint16_t value) {
    keys.insert(keys.end(), {key, 0, 1, value});
    ++keys[3];
  };
  add_key(model_type, epsg != 0 ? projected : user_defined);
  add_key(raster_type, pixel_is_area);
  if (epsg != 0) add_key(projected_system, epsg);
  if (epsg == 0 && metres) {
    constexpr std::uint16_t linear_unit = 3076, linear_unit_size = 3077;
    const std::string_view unit = job_unit_of(*metres).value_or("");
    const std::uint16_t code = unit == "m"       ? 9001
                               : unit == "ft"    ? 9002
                               : unit == "us-ft" ? 9003
                                                 : user_defined;
    add_key(linear_unit, code);
    if (code == user_defined) {
      keys.insert(keys.end(), {linear_unit_size, double_keys_tag, 1, 0});
      ++keys[3];
      set_list<double>(tiff, double_keys_tag, TIFF_DOUBLE, {*metres});
    }
  }
  set_list(tiff, key_directory_tag, TIFF_SHORT, keys);
}

}  // namespace recto
