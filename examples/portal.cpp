#include "examples/portal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "examples/examples.hpp"
#include "host/base/file.hpp"
#include "host/base/parallel.hpp"
#include "host/io/image/image_writer.hpp"

namespace recto {
namespace {

constexpr double walking_distance = 8.5;

struct FrontPlace {
  double u, v;
};
// Every third is a check.
constexpr FrontPlace places_on_wall[] = {{0.5, 0.6}, {0.6, 4.9},  {2.6, 1.2}, {3, 6.5},
                                         {6, 7.5},   {5.2, 4.8},  {9, 6.5},   {11.5, 4.8},
                                         {7.5, 6.9}, {11.5, 0.6}, {2.8, 3.9}, {10.4, 1.1}};
// On the door, the orders, the columns and the cornice.
constexpr FrontPlace places_off_wall[] = {{6.1, 1.5}, {4.85, 2}, {7.45, 1.2},
                                          {3.6, 2.5}, {8.5, 3},  {2, 5.8}};

// Rays are cast through the pixels' centres, and the colours come filtered. Only where two faces
// meet does a pixel take the mean of many rays.
class FrontCamera {
 public:
  explicit FrontCamera(const Shot& shot)
      : shot_(shot), site_from_camera_(shot.camera_from_site().linear().transpose()) {}

  struct Seen {
    int face = 0;
    Rgb colour = Rgb::Zero();
  };

  Seen look(double x_px, double y_px) const {
    constexpr double least_cosine = 0.05;
    const auto ideal = from_pixel(shot_.camera.lens, x_px, y_px);
    const Eigen::Vector3d ray = site_from_camera_ * Eigen::Vector3d(ideal.u, ideal.v, 1);
    const FrontHit hit = hit_front(shot_.position, ray);
    const double slant = std::sqrt(std::max(-hit.normal.dot(ray), least_cosine));
    return {hit.face,
            front_colour(hit, shot_.position, ray, hit.reach / (shot_.camera.lens.fx * slant))};
  }

  Rgb mean_over(int x, int y) const {
    constexpr int samples = 4;
    const auto offset = [](int sample) { return (sample + 0.5) / samples - 0.5; };
    Rgb sum = Rgb::Zero();
    for (int i = 0; i < samples * samples; ++i)
      sum += look(x + offset(i % samples), y + offset(i / samples)).colour;
    return sum / (samples * samples);
  }

  // With a pixel more at each end.
  std::vector<Seen> row(int y) const {
    std::vector<Seen> seen(shot_.camera.width + 2);
    for (int i = 0; i < std::ssize(seen); ++i) seen[i] = look(i - 1, y);
    return seen;
  }

 private:
  Shot shot_;
  Eigen::Matrix3d site_from_camera_;
};

}  // namespace

std::string Portal::name_of(int photo) const { return fmt::format("{:02}.jpg", photo + 1); }

Shot Portal::shot(int photo) const {
  const auto jitter = [&](int axis) { return double(cell_noise(photo, axis, 16)); };
  const int half = int(std::lround(std::sqrt(megapixels * 1e6 / 6)));
  const double focal_px = 2.35 * half;
  const GeneratedCamera camera{2 * half,
                               3 * half,
                               {.fx = focal_px,
                                .fy = focal_px,
                                .cx = 1.01 * half,
                                .cy = 1.49 * half,
                                .k1 = -0.08,
                                .k2 = 0.03}};
  const double along = 0.2 + 11.6 * (photo + 0.15 * jitter(0)) / (photos - 1);
  // Every third photo looks obliquely towards the far end.
  const double aside = photo % 3 == 2 ? std::copysign(3.5, 6 - along) : 0.5 * jitter(1);
  return {"",
          camera,
          {along, -walking_distance + 0.8 * jitter(2), 1.6 + 0.25 * jitter(3)},
          {std::clamp(along + aside, 2.0, 10.0), 0, 3.7 + 0.15 * jitter(4)},
          float(1 + 0.13 * jitter(5))};
}

double Portal::footprint() const { return walking_distance / shot(0).camera.lens.fx; }

Image Portal::photograph(int photo) const {
  constexpr int band_rows = 64;
  constexpr float most_noise = 2.5F;
  const Shot own = shot(photo);
  const FrontCamera camera(own);
  Image image(own.camera.width, own.camera.height, {3, 1});
  for_each_in_parallel(parts_of(image.height(), band_rows), [&](int band) {
    const int first = band * band_rows, end = std::min(first + band_rows, image.height());
    std::vector<FrontCamera::Seen> above = camera.row(first - 1), here = camera.row(first);
    for (int y = first; y < end; ++y) {
      std::vector<FrontCamera::Seen> below = camera.row(y + 1);
      for (int x = 0; x < image.width(); ++x) {
        const int face = here[x + 1].face;
        const bool is_inside = here[x].face == face && here[x + 2].face == face &&
                               above[x + 1].face == face && below[x + 1].face == face;
        const Rgb value = own.exposure * (is_inside ? here[x + 1].colour : camera.mean_over(x, y)) +
                          most_noise * cell_noise(x, y, 5000 + photo) + 0.5F;
        for (int c = 0; c < 3; ++c)
          image.view().at(x, y)[c] = int(std::clamp(value[c], 0.0F, 255.0F));
      }
      above = std::exchange(here, std::move(below));
    }
  });
  return image;
}

void Portal::write(const std::filesystem::path& folder) const {
  create_folder(folder / "photos");
  Json cameras;
  for (int photo = 0; photo < photos; ++photo) {
    write_image(folder / "photos" / name_of(photo), photograph(photo).view(),
                {.file_format = ImageFormat::jpeg, .quality = 88});
    cameras[name_of(photo)] = true_camera(shot(photo), Eigen::Isometry3d::Identity());
  }
  std::string survey = "id,X,Y,Z,role\n", marks = "photo,id,x,y\n";
  const auto add_point = [&](const std::string& id, const Eigen::Vector3d& at, bool is_check) {
    survey += fmt::format("{},{:.4f},{:.4f},{:.4f},{}\n", id, at.x(), at.y(), at.z(),
                          is_check ? "check" : "control");
  };
  int marked = 0;
  const auto add_marked = [&](const std::string& id, const FrontPlace& place, bool is_check) {
    const Eigen::Vector3d at(place.u, 0 - front_truth(place.u, place.v).height, place.v);
    add_point(id, at, is_check);
    ++marked;
    for (int photo = 0; photo < photos; ++photo) {
      const std::string name = name_of(photo);
      Shot named = shot(photo);
      named.name = name.c_str();
      if (hit_front(named.position, at - named.position).reach > 0.999)
        marks += mark_row(named, id, at, marked, photo);
    }
  };
  for (int number = 1; const FrontPlace& place : places_on_wall) {
    add_marked(fmt::format("W{}", number), place, number % 3 == 0);
    ++number;
  }
  for (int number = 0; const FrontPlace& place : places_off_wall)
    add_marked(fmt::format("R{}", ++number), place, true);
  add_point("C1", {left, 0, bottom}, false);
  add_point("C2", {right, 0, bottom}, false);
  add_point("C3", {right, 0, top}, false);
  add_point("C4", {left, 0, top}, false);
  write_file(folder / "true-cameras.json", to_text(cameras) + '\n');
  write_file(folder / "points.csv", survey);
  write_file(folder / "marks.csv", marks);
  write_file(
      folder / "job.toml",
      example_job("relief") + (pixel_size > 0 ? fmt::format("pixel_size = {}\n", pixel_size) : ""));
}

void write_relief_example(const std::filesystem::path& folder) {
  Portal{.megapixels = 0.3}.write(folder);
}

}  // namespace recto
