#include "tests/pipeline/block/street_job.hpp"

#include <fmt/core.h>

#include "host/base/file.hpp"
#include "host/geometry/similarity.hpp"

namespace recto::test {

Eigen::Vector3d vector_of(const Json& numbers) {
  return {numbers[0].get<double>(), numbers[1].get<double>(), numbers[2].get<double>()};
}

Centres centres_in(const std::filesystem::path& cameras_json) {
  const Json cameras = Json::parse(read_file(cameras_json));
  Centres centres;
  for (const auto& [name, camera] : cameras.items()) {
    Eigen::Vector3d& centre = centres[name] = Eigen::Vector3d::Zero();
    for (int row = 0; row < 3; ++row)
      centre -= vector_of(camera["R"][row]) * camera["t"][row].get<double>();
  }
  return centres;
}

std::vector<double> errors_in_any_frame(const Centres& found, const Centres& truth) {
  std::vector<Eigen::Vector3d> from, to;
  for (const auto& [name, centre] : found) from.push_back(centre), to.push_back(truth.at(name));
  const Similarity similarity = fit_similarity(from, to).value();
  std::vector<double> errors(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) errors[i] = (similarity(from[i]) - to[i]).norm();
  std::ranges::sort(errors);
  return errors;
}

std::string StreetJob::row_of(int photo, const std::string& id, const Eigen::Vector3d& point,
                              double noise_px) {
  std::normal_distribution<double> normal;
  const Shot shot = street.shot(photo);
  const Eigen::Vector2d px =
      shot.pixel_showing(point) + noise_px * Eigen::Vector2d{normal(engine), normal(engine)};
  const bool is_seen = px.minCoeff() > 0 && px.x() < street.camera.width - 1 &&
                       px.y() < street.camera.height - 1 &&
                       std::abs(point.x() - shot.position.x()) < street.distance;
  return is_seen ? fmt::format("{},{},{:.3f},{:.3f}\n", street.name_of(photo), id, px.x(), px.y())
                 : "";
}

void StreetJob::write_marks_only(double noise_px, double survey_noise) {
  if (!exists(folder / "blank.jpg"))
    write_photograph(folder.path(), {"blank.jpg", street.camera, {0, 0, 0}, {0, 1, 0}},
                     [](const auto&, const auto&) { return Rgb(99, 99, 99); });
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> normal;
  std::string marks = "photo,id,x,y\n", survey = "id,X,Y,Z,role\n";
  for (int photo = 0; photo < street.photos; ++photo)
    folder.write("photos/" + street.name_of(photo), read_file(folder / "blank.jpg"));
  for (int tie = 0; tie < 25 * street.photos; ++tie) {
    const Eigen::Vector3d point{street.step * (street.photos + 1) * uniform(engine) - street.step,
                                -3 * street.recess * uniform(engine), 0.2 + 3.4 * uniform(engine)};
    std::string rows;
    for (int photo = 0; photo < street.photos; ++photo)
      rows += row_of(photo, fmt::format("t{}", tie), point, noise_px);
    if (std::ranges::count(rows, '\n') > 1) marks += rows;
  }
  for (int index = 0; const Eigen::Vector3d& point : street.points()) {
    const std::string id = fmt::format("P{}", ++index);
    const Eigen::Vector3d at =
        point + survey_noise * Eigen::Vector3d{normal(engine), normal(engine), normal(engine)};
    survey += fmt::format("{},{:.5f},{:.5f},{:.5f},{}\n", id, at.x(), at.y(), at.z(),
                          index % 6 == 3 ? "check" : "control");
    const int first = std::clamp(int(point.x() / street.step), 0, street.photos - 2);
    for (const int photo : {first, first + 1}) marks += row_of(photo, id, point, noise_px);
  }
  folder.write("marks.csv", marks), folder.write("points.csv", survey);
}

void StreetJob::replace(const std::string& file, const std::string& old,
                        const std::string& text) const {
  std::string content = read_file(folder / file);
  ASSERT_NE(content.find(old), std::string::npos) << old;
  folder.write(file, content.replace(content.find(old), old.size(), text));
}

void StreetJob::append(const std::string& file, const std::string& text) const {
  folder.write(file, read_file(folder / file) + text);
}

Centres StreetJob::true_centres() const {
  Centres centres;
  for (int photo = 0; photo < street.photos; ++photo)
    centres[street.name_of(photo)] = street.shot(photo).position;
  return centres;
}

double StreetJob::worst_camera_error() const {
  double worst = 0;
  for (const auto& [name, centre] : found_centres())
    worst = std::max(worst, (centre - true_centres().at(name)).norm());
  return worst;
}

double StreetJob::worst_camera_sigmas(const Eigen::Vector3d& origin) const {
  const Json block = item("block");
  double worst = 0;
  for (const Json& camera : block["cameras"]) {
    const Eigen::Vector3d error =
        vector_of(camera["position"]) - origin - true_centres().at(camera["name"]);
    worst =
        std::max(worst, error.cwiseQuotient(vector_of(camera["sigma"])).lpNorm<Eigen::Infinity>());
  }
  return worst;
}

}  // namespace recto::test
