#include "examples/standard_job.hpp"

#include <fmt/core.h>

#include <cmath>

#include "examples/examples.hpp"
#include "examples/painting.hpp"
#include "examples/plain_jpeg.hpp"
#include "host/base/file.hpp"
#include "host/geometry/homography.hpp"

namespace recto {

Image standard_photo() {
  return paint(standard_width, standard_height, 1, [](double x, double y) -> Rgb {
    const float grey = 128 + 26 * smooth_noise(x / 37, y / 29, 1) +
                       16 * smooth_noise(x / 4.3, y / 3.7, 2) + 5 * cell_noise(int(x), int(y), 3);
    return grey + Rgb(44, 28, 4) * smooth_noise(x / 410, y / 330, 4) +
           Rgb(8, -3, -9) * smooth_noise(x / 11, y / 13, 5);
  });
}

SpeedJob for_small_photo(const SpeedJob& job) {
  SpeedJob small{job.width * small_width / standard_width,
                 job.height * small_height / standard_height, job.corners};
  for (auto& corner : small.corners) {
    for (double& value : corner) value = std::round(value * small_width / standard_width);
  }
  return small;
}

PhotoMapping mapping_of(const SpeedJob& job) {
  const double right = job.width - 0.5, bottom = job.height - 0.5;
  const Corners in_output{{{-0.5, -0.5}, {right, -0.5}, {right, bottom}, {-0.5, bottom}}};
  std::vector<PlaneMatch> matches(4);
  for (int i = 0; i < 4; ++i) {
    matches[i] = {Eigen::Vector2d(in_output[i].data()), Eigen::Vector2d(job.corners[i].data())};
  }
  const Eigen::Matrix3d photo_from_output =
      fit_homography(matches).value().view.camera.camera_from_plane();
  PhotoMapping mapping;
  for (int i = 0; i < 9; ++i) mapping.homography[i] = photo_from_output(i / 3, i % 3);
  return mapping;
}

double covered_pixels(const SpeedJob& job) {
  const auto& [a, b, c, d] = job.corners;
  return ((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])) / 2;
}

void write_speed_job(const std::filesystem::path& folder, const std::filesystem::path& photo,
                     int count, const SpeedJob& job, bool writes_jpeg) {
  create_folder(folder / "photos");
  std::string marks = "photo,id,x,y\n";
  for (int number = 1; number <= count; ++number) {
    const std::string name = fmt::format("{:02}{}", number, photo.extension().native());
    std::error_code unlinkable;
    std::filesystem::create_hard_link(photo, folder / "photos" / name, unlinkable);
    if (unlinkable) write_file(folder / "photos" / name, read_file(photo));
    for (int corner = 0; corner < 4; ++corner) {
      const auto [x, y] = job.corners[corner];
      marks += fmt::format("{},{},{},{}\n", name, corner + 1, x, y);
    }
  }
  write_file(folder / "marks.csv", marks);
  write_file(folder / "points.csv",
             fmt::format("id,X,Y,Z\n1,0,0,{1}\n2,{0},0,{1}\n3,{0},0,0\n4,0,0,0\n",
                         job.width / 1000.0, job.height / 1000.0));
  constexpr const char* text = R"(# A job by which speed is measured.
format = 1
output = "out"

[photos]
files = "photos"

[control]
points = "points.csv"
marks = "marks.csv"

[image]
{}

[[surface]]
name = "wall"
pixel_size = 0.001
perimeter = ["1", "2", "3", "4"]
)";
  write_file(folder / "job.toml", fmt::format(text, writes_jpeg ? "format = \"jpeg\"\nquality = 92"
                                                                : "format = \"tiff\""));
}

void write_speed_example(const std::filesystem::path& folder) {
  const std::filesystem::path photo = folder / "photo.jpg";
  write_plain_jpeg(photo, standard_photo().view());
  write_speed_job(folder, photo, standard_photos, standard_job);
  std::filesystem::remove(photo);
}

}  // namespace recto
