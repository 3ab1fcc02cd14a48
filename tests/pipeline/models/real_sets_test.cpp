// Models of real monuments. These print the figures of docs/models.md.
#include <fmt/core.h>

#include "host/io/cameras/camera_file.hpp"
#include "host/io/control/control.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "host/surface/ray_hits.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {
namespace {

class RealModels : public JobFolder {
 protected:
  static std::filesystem::path set_named(const char* name) {
    return shared_path("data/photos") / name;
  }

  static std::string inputs_of(const std::filesystem::path& set) {
    return fmt::format(
        "[photos]\nfiles = '{0}/photos'\n[control]\npixel_grid = 'stored'\n"
        "points = '{0}/points.csv'\nmarks = '{0}/marks.csv'\ngroups = '{0}/groups.csv'\n",
        set.string());
  }
};

float grey_around(const Picture& picture, int column, int row) {
  float sum = 0;
  for (int i = 0; i < 9; ++i) {
    sum += float(picture.at(std::clamp(column + i % 3 - 1, 0, picture.width() - 1),
                            std::clamp(row + i / 3 - 1, 0, picture.height() - 1), 1));
  }
  return sum / 9;
}

// Transparent pixels have no brightness to compare.
bool shows_all_around(const Placed& image, const Eigen::Vector3d& point) {
  const auto [column, row] = image.pixel_of(point);
  for (int i = 0; i < 49; ++i) {
    if (!image.shows(column + i % 7 - 3, row + i / 7 - 3)) return false;
  }
  return true;
}

bool is_red_on_map(const Picture& map, int column, int row) {
  return map.at(column, row, 0) > 2 * map.at(column, row, 1);
}

// Which photo each pixel of a flat image is from, with the set's own camera for it.
class SourceCameras {
 public:
  SourceCameras(const Json& item, const std::filesystem::path& map,
                const std::filesystem::path& set)
      : map_(picture_in(map)) {
    for (const Camera& camera : read_cameras(std::array{set / "cameras.json"}).cameras) {
      for (const Json& source : item["sources"]) {
        if (source["photo"] == camera.name) by_colour_[source["map_colour"]] = camera;
      }
    }
  }

  // Where the ray of that pixel's photo through the point meets the mesh, nearest to the point.
  std::optional<Eigen::Vector3d> landing(int column, int row, const Eigen::Vector3d& point,
                                         const Mesh& mesh) const {
    const auto camera =
        by_colour_.find(fmt::format("#{:02x}{:02x}{:02x}", int(map_.at(column, row, 0)),
                                    int(map_.at(column, row, 1)), int(map_.at(column, row, 2))));
    const auto px = camera == by_colour_.end() ? std::nullopt : pixel_of(camera->second, point);
    if (!px) return std::nullopt;
    const MarkHit hit = cast_marks(camera->second, std::array{SpaceMatch{point, *px}}, mesh)[0];
    if (std::isinf(hit.error)) return std::nullopt;
    return point + (hit.is_before_point ? -1 : 1) * hit.error *
                       (point - centre_of(camera->second)).normalized();
  }

 private:
  Picture map_;
  std::map<std::string, Camera> by_colour_;
};

// The check points are not among the mesh's vertices. They are small spots, mostly dark ones. As
// the mesh passes beside them, each belongs where the ray of its photo meets the mesh.
TEST_F(RealModels, AnElevationShowsAtEachCheckPointWhatItsMarksShow) {
  const auto set = set_named("cyprus-arch");
  SKIP_WITHOUT(set);
  ASSERT_TRUE(succeeds(inputs_of(set) +
                       "[[surface]]\nkind = 'mesh'\ngroup = 'space'\npixel_size = 0.02\nmesh = '" +
                       (set / "mesh.ply").string() +
                       "'\n[[view]]\nname = 'south'\ndirection = [0, 1, 0]\npixel_size = 0.0025"));
  const Json view = item("south");
  EXPECT_EQ(view["warnings"], Json::array());
  EXPECT_GT(view["coverage"], 0.999);  // Its spikes and pits, which no photo sees, are 0.8% of it.
  EXPECT_GT(view["seams"]["patches_matched"], 100);
  // Nobody stands in these photos.
  for (const Json& source : view["sources"])
    EXPECT_LT(source["outvoted_share"].get<double>(), 0.03);

  std::map<std::string, Eigen::Vector3d> points;
  for (const SurveyPoint& point : read_points(set / "points.csv").points) {
    points[point.id] = Eigen::Vector3d(point.position.data());
  }
  const Placed south = placed("south");
  const SourceCameras sources(view, out("south.maps/source.tif"), set);
  const Picture coverage = picture_in(out("south.maps/coverage.png"));
  const Mesh mesh = read_mesh(set / "mesh.ply").mesh;
  const Picture photo = picture_in(set / "photos/DSC_6466.JPG");
  const Json marks = item("space/DSC_6466.JPG")["points"];
  std::vector<Eigen::Vector3d> places;
  std::vector<float> in_photo;
  for (const Json& mark : marks) {
    const Eigen::Vector3d& point = points.at(mark["id"]);
    if (mark["role"] != "check" || !south.shows(point)) continue;
    const auto [column, row] = south.pixel_of(point);
    // Where no photo sees the mesh, the pixel is painted on a lid, and the mesh tells nothing of
    // it.
    if (is_red_on_map(coverage, column * coverage.width() / south.picture.width(),
                      row * coverage.height() / south.picture.height()))
      continue;
    const auto place = sources.landing(column, row, point, mesh);
    if (!place || !shows_all_around(south, *place)) continue;
    places.push_back(*place);
    in_photo.push_back(grey_around(photo, int(std::lround(mark["x_px"].get<double>())),
                                   int(std::lround(mark["y_px"].get<double>()))));
  }
  ASSERT_GT(places.size(), 15);
  const auto match_at = [&](int right_px, int down_px) {
    Eigen::ArrayXf found(places.size());
    for (int i = 0; i < found.size(); ++i) {
      const auto [column, row] = south.pixel_of(places[i]);
      found[i] = grey_around(south.picture, column + right_px, row + down_px);
    }
    return correlation(found, Eigen::ArrayXf::Map(in_photo.data(), found.size()));
  };
  const double aside = std::max({match_at(-2, 0), match_at(2, 0), match_at(0, -2), match_at(0, 2)});
  fmt::print("{} check points correlate {:.2f} in place, and {:.2f} two pixels aside\n",
             places.size(), match_at(0, 0), aside);
  EXPECT_GT(match_at(0, 0), std::max(0.95, aside));
}

// Each coffer has a blue mosaic in it, and nothing else on the vault is blue.
TEST_F(RealModels, TheCoffersOfAVaultUnrollInARow) {
  const auto set = set_named("berlin-cathedral");
  SKIP_WITHOUT(set);
  ASSERT_TRUE(succeeds(inputs_of(set) +
                       "[[surface]]\nkind = 'revolution'\ngroup = 'vault'\npixel_size = 0.02"));
  EXPECT_NEAR(item("vault")["radius"], 4.598, 0.02 * 4.598);
  const Placed vault = placed("vault");
  const int width = vault.picture.width();
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  for (int y = 0; y < vault.picture.height(); ++y) {
    for (int x = 0; x < width; ++x) {
      const Rgb colour = vault.colour(x, y);
      if (colour[2] > 1.05 * colour[0]) sums.col(3 * x / width) += Eigen::Vector3d(x, y, 1);
    }
  }
  ASSERT_GT(sums.row(2).minCoeff(), 100);
  const Eigen::Matrix<double, 2, 3> middles = sums.colwise().hnormalized();
  const Eigen::Vector2d row = middles.col(2) - middles.col(0);
  const double bow =
      std::abs(row.unitOrthogonal().dot(middles.col(1) - middles.col(0))) / row.norm();
  fmt::print("the middle coffer is {:.1f}% of the row's length off its line\n", 100 * bow);
  EXPECT_LT(bow, 0.04);  // Relief moves the check points by 3% of that length.
}

TEST_F(RealModels, PlanesStateTheirErrorAsAShareOfTheObject) {
  const std::pair<const char*, std::vector<std::pair<std::string, int>>> sets[] = {
      {"cyprus-arch", {{"pier_front", 4}, {"pier_side", 5}}},
      {"berlin-cathedral", {{"mosaic", 3}}},
      {"constantine-arch", {{"attic", 4}, {"end_wall", 4}}}};
  for (const auto& [name, planes] : sets) {
    SKIP_WITHOUT(set_named(name));
    std::string job = inputs_of(set_named(name));
    for (const auto& [plane, photos] : planes)
      job += "[[surface]]\nmosaic = true\ngroup = '" + plane + "'\n";
    run(job);  // The photos of other faces fail.
    for (const auto& [plane, photos] : planes) {
      const Json mosaic = item(plane);
      EXPECT_EQ(mosaic["warnings"], Json::array()) << plane;
      ASSERT_EQ(mosaic["sources"].size(), photos) << plane;
      std::vector<double> shares;
      for (const Json& source : mosaic["sources"]) {
        shares.push_back(item(plane + "/" + source["photo"].get<std::string>())["check_rms_share"]);
      }
      const double share = mosaic["check_rms_share"];
      const auto [least, most] = std::ranges::minmax(shares);
      fmt::print("{}: {:.3f}%, photos {:.3f}% to {:.3f}%, check {}, displacement {}, stated {}\n",
                 plane, 100 * share, 100 * least, 100 * most, mosaic["check_rms_units"].dump(),
                 mosaic["displacement_units"].dump(), mosaic["error_units"].dump());
      EXPECT_GE(share, 0.999 * least);
      EXPECT_LE(share, 1.001 * most);
      EXPECT_GT(least, 0);
      EXPECT_LT(most, 0.002) << plane;  // A plain linear fit reaches 0.17%.
    }
  }
}

// The plane of the attic, carried down over columns and arches. The set's mesh says how far the
// ray of each pixel's photo travels before or behind the plane, and so where its detail belongs.
TEST_F(RealModels, AFrontWithReliefStatesHowFarItsDetailsAreDisplaced) {
  const auto set = set_named("constantine-arch");
  SKIP_WITHOUT(set);
  run(inputs_of(set) +
      "[[surface]]\nmosaic = true\ngroup = 'attic'\nmargin = 12\npixel_size = 0.03");
  const Json front = item("attic");
  const Placed image = placed("attic");
  const SourceCameras sources(front, out("attic.maps/source.tif"), set);
  const Mesh mesh = read_mesh(set / "mesh.ply").mesh;
  const Eigen::Vector3d normal(
      image.element["plane"]["normal"].get<std::array<double, 3>>().data());
  std::vector<double> truth;
  for (int i = 0; i < image.picture.width() * image.picture.height(); i += 251) {
    const int x = i % image.picture.width(), y = i / image.picture.width();
    const auto place = sources.landing(x, y, image.point_at(x, y), mesh);
    if (place) truth.push_back((*place - image.point_at(x, y)).cross(normal).norm());
  }
  ASSERT_GT(truth.size(), 500);
  std::ranges::sort(truth);
  const double median = truth[truth.size() / 2], p95 = truth[truth.size() * 95 / 100],
               rms = Eigen::VectorXd::Map(truth.data(), std::ssize(truth)).norm() /
                     std::sqrt(truth.size());
  fmt::print("check {}, displacement {}, stated {}; by the mesh {:.3f}, {:.3f} and {:.3f} RMS\n",
             front["check_rms_units"].dump(), front["displacement_units"].dump(),
             front["error_units"].dump(), median, p95, rms);
  EXPECT_GT(rms, 20 * front["check_rms_units"].get<double>());
  for (const auto& [figure, right] : {std::pair(front["displacement_units"]["median"], median),
                                      {front["displacement_units"]["p95"], p95},
                                      {front["error_units"], rms}}) {
    EXPECT_LT(std::abs(std::log(figure.get<double>() / right)), std::log(3)) << right;
  }
  EXPECT_THAT(front["warnings"].dump(), testing::HasSubstr("disagree about where details lie"));
}

}  // namespace
}  // namespace recto::test
