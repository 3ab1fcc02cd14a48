// Writes the generated front with its portal, and its truth on the grid of the job's image: by rows
// from the top, true-heights.f32 (NaN in the sky), true-matter.u8 (0 sky, 1 stone, 2 plaster,
// 3 glass) and true-front.tif. The image's pixels are as large as the photos' unless its size is
// given.
#include "examples/portal.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <vector>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"

namespace {

using recto::Portal;

constexpr double image_width = Portal::right - Portal::left,
                 image_height = Portal::top - Portal::bottom;

void write_truth(const std::filesystem::path& folder, double pixel_size) {
  const int width = int(std::lround(image_width / pixel_size)),
            height = int(std::lround(image_height / pixel_size));
  std::vector<float> heights(std::size_t(width) * height);
  std::string matter(heights.size(), 0);
  const recto::Image image = recto::paint(width, height, 1, [&](double column, double row) {
    const recto::FrontTruth truth =
        recto::front_truth(Portal::left + (column + 0.5) * pixel_size,
                           Portal::top - (row + 0.5) * pixel_size, pixel_size);
    const std::size_t at = std::size_t(row) * width + std::size_t(column);
    heights[at] = float(truth.height);
    matter[at] = char(truth.matter);
    return truth.colour;
  });
  recto::write_image(folder / "true-front.tif", image.view(), {});
  recto::write_file(folder / "true-matter.u8", matter);
  recto::write_file(folder / "true-heights.f32",
                    std::string_view(reinterpret_cast<const char*>(heights.data()),
                                     heights.size() * sizeof(float)));
}

}  // namespace

int main(int count, char** arguments) {
  const auto number = [&](int i) { return i < count ? std::strtod(arguments[i], nullptr) : 0; };
  Portal portal{.photos = int(number(2)), .megapixels = number(3)};
  if (count > 5 || portal.photos < 2 || !(portal.megapixels >= 0.01)) {
    fmt::print(stderr, "usage: bench_portal FOLDER PHOTOS MEGAPIXELS [IMAGE_MEGAPIXELS]\n");
    return 2;
  }
  const double wanted = number(4) > 0 ? std::sqrt(image_width * image_height / (number(4) * 1e6))
                                      : portal.footprint();
  // Both sides of the image are multiples of half a metre, and so hold whole pixels.
  portal.pixel_size = 0.5 / std::round(0.5 / wanted);
  portal.write(arguments[1]);
  write_truth(arguments[1], portal.pixel_size);
}
