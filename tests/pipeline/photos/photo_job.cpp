#include "tests/pipeline/photos/photo_job.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <Eigen/Geometry>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/run/run_plan.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

const Eigen::Vector2d wall_points[] = {{0, 0},     {4, 0},     {4, 3},     {0, 3},
                                       {1.3, 2.2}, {2.9, 0.7}, {0.6, 1.1}, {3.3, 1.9},
                                       {2, 1.4},   {1.6, 0.3}, {2.4, 2.7}, {0.3, 1.9}};
const Eigen::Matrix3d upright_from_wall{{74, 3, 25}, {2, -62, 215}, {0.03, 0.01, 1}};

// Red and green rise by this much for each metre, from -2 m.
constexpr double levels_per_metre = 8000;

// From the EXIF standard: which side of the scene the stored first row and first column show.
Eigen::Vector2d stored_position(const Eigen::Vector2d& upright, int orientation) {
  const double left = upright.x(), right = 319 - left, top = upright.y(), bottom = 239 - top;
  const Eigen::Vector2d positions[] = {{left, top}, {right, top}, {right, bottom}, {left, bottom},
                                       {top, left}, {top, right}, {bottom, right}, {bottom, left}};
  return positions[orientation - 1];
}

std::string photo_bytes(int orientation) {
  const bool is_turned = orientation >= 5;
  Picture picture(is_turned ? 240 : 320, is_turned ? 320 : 240, {3, 2});
  const Eigen::Matrix3d wall_from_upright = upright_from_wall.inverse();
  for (int y = 0; y < 240; ++y) {
    for (int x = 0; x < 320; ++x) {
      const Eigen::Vector2d wall = (wall_from_upright * Eigen::Vector3d(x, y, 1)).hnormalized();
      const Eigen::Vector2i at = stored_position({x, y}, orientation).cast<int>();
      const Eigen::Array<std::uint16_t, 3, 1> colour =
          ((wall.homogeneous().array() + 2) * levels_per_metre).round().cast<std::uint16_t>();
      std::memcpy(picture.view().at(at.x(), at.y()), colour.data(), 6);
    }
  }
  const TempFolder scratch;
  write_image(scratch / "photo.tif", picture.view(), {.compress = false});
  std::string bytes = read_file(scratch / "photo.tif");
  const std::string orientation_tag("\x12\x01\x03\x00\x01\x00\x00\x00", 8);
  bytes.at(bytes.rfind(orientation_tag) + 8) = static_cast<char>(orientation);
  return bytes;
}

Picture read_picture(const std::filesystem::path& file) {
  const auto reader = open_photo(file);
  const Image image = reader->read({0, 0, reader->info().width, reader->info().height});
  return Picture(image.view());
}

}  // namespace

PhotoJob::PhotoJob(const WallPose& pose) : pose_(pose) {
  for (int i = 0; i < std::ssize(wall_points); ++i) {
    points[std::string(1, char('A' + i))] =
        pose.origin + wall_points[i].x() * pose.right + wall_points[i].y() * pose.top;
  }
}

void PhotoJob::add_photo(const std::string& name, const PhotoOptions& options) {
  folder.write("photos/" + name, photo_bytes(options.orientation));
  for (int i = 0; i < options.marks; ++i) {
    const Eigen::Vector2d px = (upright_from_wall * wall_points[i].homogeneous()).hnormalized();
    marks[name][std::string(1, char('A' + i))] =
        options.stored_marks ? stored_position(px, options.orientation) : px;
  }
}

Plan PhotoJob::plan(const std::string& job) const {
  std::string table = "id,X,Y,Z\n";
  for (const auto& [id, at] : points)
    table += fmt::format("{},{},{},{}\n", id, at[0], at[1], at[2]);
  folder.write("points.csv", table);
  table = "photo,id,x,y\n";
  for (const auto& [photo, own] : marks) {
    for (const auto& [id, px] : own) table += fmt::format("{},{},{},{}\n", photo, id, px[0], px[1]);
  }
  folder.write("marks.csv", table);
  const bool names_photos = job.find("[photos]") != std::string::npos;
  return plan_job(folder.write("job.toml", job + (names_photos ? "" : "\n[photos]\n")));
}

std::string PhotoJob::error(const std::string& job) const {
  return error_of([&] { return plan(job); });
}

double PhotoJob::image_error_m(const std::string& stem) const {
  const Rectified image(folder / "out" / (stem + ".tif"));
  double worst = 0;
  int compared = 0;
  for (int row = 0; row < image.picture.height(); ++row) {
    for (int column = 0; column < image.picture.width(); ++column) {
      const Eigen::Vector3d offset = image.position(column, row) - pose_.origin;
      const Eigen::Array2d claimed(offset.dot(pose_.right), offset.dot(pose_.top));
      if (!image.shows(column, row) || (claimed < 0).any() || claimed[0] > 4 || claimed[1] > 3) {
        continue;
      }
      const Eigen::Array2d colour(image.picture.at(column, row, 0),
                                  image.picture.at(column, row, 1));
      worst = std::max(worst, (colour / levels_per_metre - 2 - claimed).matrix().norm());
      ++compared;
    }
  }
  EXPECT_GT(compared, 1000);
  return worst;
}

Plan plan_job(const std::filesystem::path& file) { return recto::plan_job(read_job(file)); }

void run_into(Plan plan, const std::filesystem::path& output) {
  Devices devices = open_devices({DeviceChoice::Kind::cpu}, 0);
  RunObserver silent;
  for (const Outcome& outcome : run_plan(plan, {.output = output}, devices, silent).outcomes) {
    EXPECT_EQ(outcome.reason, "");
  }
}

Rectified::Rectified(const std::filesystem::path& tiff)
    : picture(read_picture(tiff)),
      element(Json::parse(read_file(std::filesystem::path(tiff).replace_extension(".json")))) {}

Eigen::Vector3d Rectified::vector(const std::string& key) const {
  const Json& numbers = element.at(key);
  return {numbers[0].get<double>(), numbers[1].get<double>(), numbers[2].get<double>()};
}

Eigen::Vector3d Rectified::position(double column, double row) const {
  return vector("origin") + column * vector("x_step") + row * vector("y_step");
}

bool Rectified::shows(int column, int row) const {
  const PixelFormat format = picture.format();
  return !format.has_alpha() || picture.at(column, row, format.channels - 1) > 0;
}

Json fields_of(const PlannedItem& item) { return Json::parse(json_of(item.findings.result)); }

std::vector<std::string> item_names(const Plan& plan) {
  std::vector<std::string> names;
  for (const PlannedItem& item : plan.items) names.push_back(item.name);
  return names;
}

}  // namespace recto::test
