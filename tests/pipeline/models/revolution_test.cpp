// Cones and domes that are painted with a flat pattern, which their fans must give back.
#include <fmt/core.h>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "tests/pipeline/models/panel_site.hpp"

namespace recto::test {
namespace {

const std::string fan_view =
    "[[view]]\nname = 'fan'\nkind = 'unrolled'\nlayout = 'fan'\npixel_size = 0.01\n";

// The distances along a ray to the two roots of a t^2 + 2 b t + c, or not numbers.
std::pair<double, double> roots_of(double a, double b, double c) {
  const double root = std::sqrt(b * b - a * c);
  return {(-b - root) / a, (-b + root) / a};
}

class PaintedSolid : public JobFolder {
 protected:
  void take(const Shot& shot, const Scenery& scenery) const {
    create_folder(folder / "photos");
    write_image(folder / "photos" / shot.name, photograph(shot, scenery).view(),
                {ImageFormat::png});
  }

  // With the pattern, over a square of one metre whose corner is this far from the apex.
  double match_of_fan(double right, double down) const {
    const Placed fan = placed("fan");
    const Json& layout = fan.element["unrolled"];
    const Eigen::Array2d apex(layout["apex_px"][0].get<double>(),
                              layout["apex_px"][1].get<double>());
    const Eigen::Array2d step(layout["column_step"].get<double>(),
                              layout["row_step"].get<double>());
    const Eigen::Array2i first = (apex + Eigen::Array2d(right, down) / step).cast<int>();
    Eigen::ArrayXXf found(100, 100), truth(100, 100);
    for (int i = 0; i < found.size(); ++i) {
      const Eigen::Array2i pixel = first + Eigen::Array2i(i % 100, i / 100);
      const Eigen::Array2d at = (pixel.cast<double>() - apex) * step;
      found(i) = fan.colour(pixel.x(), pixel.y())[1];
      truth(i) = wall_colour(at.x(), at.y())[1];
    }
    return correlation(found, truth);
  }
};

// Its apex is 2 m above a base of radius 1.5 m, so it unrolls to 0.6 of a turn.
TEST_F(PaintedSolid, AConeIsFittedAndUnrollsTrueToScale) {
  const Shot shot{"south.png", site_camera, {0.3, -4.5, 2.5}, {0, -0.5, 0.8}};
  const Eigen::Vector3d apex(0, 0, 2);
  take(shot, [&](const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) -> Rgb {
    const Eigen::Vector3d from = eye - apex, form(1, 1, -0.75 * 0.75);
    const Eigen::Vector3d hit =
        from + ray * roots_of(ray.dot(form.cwiseProduct(ray)), ray.dot(form.cwiseProduct(from)),
                              from.dot(form.cwiseProduct(from)))
                         .first;
    if (!(hit.z() < 0)) return Rgb::Zero();
    const double angle = 0.6 * std::atan2(hit.x(), -hit.y());
    return wall_colour(hit.norm() * std::sin(angle), hit.norm() * std::cos(angle));
  });
  std::string points = "id,X,Y,Z\n", marks = "photo,id,x,y\n";
  for (int i = 0; i < 20; ++i) {
    const int level = i / 5;
    const double angle = 0.5 * (i % 5 - 2), below = 0.5 + 0.45 * level;
    const Eigen::Vector3d at =
        apex + below * Eigen::Vector3d(0.75 * std::sin(angle), -0.75 * std::cos(angle), -1);
    points += fmt::format("{},{},{},{}\n", i, at.x(), at.y(), at.z());
    marks += mark_row(shot, std::to_string(i), at, i, 1);
  }
  folder.write("points.csv", points);
  folder.write("marks.csv", marks);

  ASSERT_TRUE(
      succeeds("[[surface]]\nname = 'roof'\nkind = 'revolution'\nshape = 'cone'\n" + fan_view));
  EXPECT_EQ(item("roof")["side"], "outside");
  EXPECT_NEAR(item("fan")["unrolled"]["spread"], 0.6, 1e-6);
  EXPECT_GT(match_of_fan(-0.5, 1.1), 0.93);

  // A quarter of its side, between 1 m and 2 m from the apex.
  for (const char* name : {"fan", "roof"}) {
    const FinishedImage image = finished(name);
    const auto at = [&](double angle, double slant) -> Eigen::Vector3d {
      return apex + slant * Eigen::Vector3d(0.6 * std::sin(angle), -0.6 * std::cos(angle), -0.8);
    };
    const double quarter = std::numbers::pi / 2;
    PixelLine arc, outline;
    for (int i = 0; i <= 64; ++i) {
      arc.push_back(image.pixel_of(at(quarter * (i / 64.0 - 0.5), 2)));
      outline.push_back(image.pixel_of(at(quarter * (0.5 - i / 64.0), 1)));
    }
    outline.insert(outline.end(), arc.begin(), arc.end());
    EXPECT_LT((image.spot_at(arc[40]).position - at(quarter / 8, 2)).norm(), 1e-4) << name;
    EXPECT_NEAR(image.measure_line(arc).length, 1.2 * quarter, 1e-3) << name;
    EXPECT_NEAR(image.measure_area(std::array{outline}).area.value(), 0.9 * quarter, 1e-3) << name;
  }
}

TEST_F(PaintedSolid, ADomeIsUnmirroredFromBelow) {
  const Shot shot{"below.png", site_camera, {0, -0.5, -2}, {0, 0, 2}};
  take(shot, [](const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
    const Eigen::Vector3d hit =
        eye + ray * roots_of(ray.squaredNorm(), ray.dot(eye), eye.squaredNorm() - 4).second;
    const Eigen::Vector2d at = 2 * std::acos(hit.z() / 2) * hit.head<2>().normalized();
    return wall_colour(at.y(), -at.x());  // With +X at the top, +Y is then to the right.
  });
  folder.write("cameras.json",
               to_text({{shot.name, true_camera(shot, Eigen::Isometry3d::Identity())}}));
  const std::string dome =
      "[photos]\ncameras = 'cameras.json'\n[[surface]]\nname = 'dome'\nkind = 'revolution'\n"
      "origin = [0, 0, 0]\nradius = 2\nheights = [1, 2]\npixel_size = 0.05\n";
  ASSERT_TRUE(succeeds(dome + "shape = 'dome'\n" + fan_view + "[[scene]]\nname = 'all'"));
  EXPECT_EQ(item("dome")["side"], "inside");
  EXPECT_GT(match_of_fan(-0.2, -0.3), 0.93);
  EXPECT_NEAR(read_mesh(out("all.obj")).mesh.area(), 4 * std::numbers::pi, 0.01);

  // The cap above 1.5 m. Its pattern says where each pixel lies.
  const FinishedImage fan = finished("fan");
  PixelLine rim;
  for (int i = 0; i < 200; ++i) {
    const double angle = std::numbers::pi * i / 100, radius = std::sqrt(1.75);
    rim.push_back(fan.pixel_of({radius * std::cos(angle), radius * std::sin(angle), 1.5}));
  }
  const Extent cap = fan.measure_area(std::array{rim});
  EXPECT_NEAR(cap.area.value(), 2 * std::numbers::pi, 0.005);
  EXPECT_NEAR(cap.length, 2 * std::numbers::pi * std::sqrt(1.75), 0.005);
  const Eigen::Vector2d crown = fan.pixel_of({0, 0, 2});
  const Eigen::Vector3d seen =
      fan.spot_at(crown + Eigen::Vector2d(1 / fan.pixel_size.x(), 0)).position;
  EXPECT_LT((seen - 2 * Eigen::Vector3d(0, std::sin(0.5), std::cos(0.5))).norm(), 1e-3);
  for (const Eigen::Vector3d& point : fan.draped({rim[0], rim[70]}))
    EXPECT_NEAR(point.norm(), 2, 1e-3);
  EXPECT_GT(fan.draped({rim[0], rim[70]}).size(), 4);

  EXPECT_THAT(run(dome + fan_view).messages,
              testing::HasSubstr("a fan needs a surface that widens"));
}

}  // namespace
}  // namespace recto::test
