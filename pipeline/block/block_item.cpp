// The item "block", which writes what planning has solved.
#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/io/cameras/model_writer.hpp"
#include "pipeline/block/block_state.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/preview/preview.hpp"

namespace recto {
namespace {

constexpr const char *block_cameras_file = "cameras.json", *block_ties_file = "ties.ply";

std::string colmap_output(std::size_t file, bool is_binary) {
  return fmt::format("colmap/{}.{}", colmap_files[file], is_binary ? "bin" : "txt");
}

struct BlockFiles {
  std::shared_ptr<const Network> network;
  std::vector<Camera> cameras;  // Of its oriented photos.
  std::string units;
  std::vector<bool> colmap_forms;  // Whether each is binary.

  std::vector<ModelPoint> ties() const {
    const std::vector<int> oriented = network->oriented_photos();
    std::vector<ModelPoint> points;
    for (const Track& track : network->tracks) {
      if (track.used_views() < 2 || network->control.contains(track.mark)) continue;
      ModelPoint& point = points.emplace_back(ModelPoint{track.position, track.colour});
      for (const TrackView& view : track.views) {
        if (view.is_used)
          point.views.push_back(
              {int(std::ranges::lower_bound(oriented, view.photo) - oriented.begin()), view.px});
      }
    }
    return points;
  }
};

// Far ties would shrink the picture of all the others.
std::string sketch_of(const std::vector<ModelPoint>& ties, const Eigen::Vector3d& origin) {
  constexpr std::size_t most_shown = 4000;
  std::vector<Eigen::Vector3d> sample;
  for (std::size_t i = 0; i < ties.size(); i += 1 + ties.size() / most_shown)
    sample.emplace_back(ties[i].position - origin);
  std::vector<double> distances;
  for (const Eigen::Vector3d& point : sample) distances.push_back(point.norm());
  const double reach = 1.5 * quantile_of(distances, 0.9);
  std::string numbers;
  for (const Eigen::Vector3d& point : sample) {
    if (point.norm() <= reach)
      numbers += fmt::format("{}[{:.4g},{:.4g},{:.4g}]", numbers.empty() ? "" : ",", point.x(),
                             point.y(), point.z());
  }
  return JsonObject().add("origin", origin).add("points", StoredJson{'[' + numbers + ']'}).text();
}

class BlockWork final : public Work {
 public:
  explicit BlockWork(std::shared_ptr<const BlockFiles> files) : files_(std::move(files)) {}

  void produce(WorkContext& context, Backend&) override {
    const std::vector<Camera>& cameras = files_->cameras;
    const std::vector<ModelPoint> ties = files_->ties();
    write_file(context.stage(block_cameras_file), cameras_as_json(cameras, files_->units));
    write_file(context.stage(block_ties_file), points_as_ply(ties, files_->units));
    for (const bool is_binary : files_->colmap_forms) {
      for (std::size_t file = 0; const std::string& bytes : colmap_model(cameras, ties, is_binary))
        write_file(context.stage(colmap_output(file++, is_binary)), bytes);
    }
    std::vector<Eigen::Vector3d> centres;
    for (const Camera& camera : cameras) centres.push_back(centre_of(camera));
    Preview()
        .add_data("ties", sketch_of(ties, centroid(centres)))
        .stage(context, block_cameras_file);
  }

 private:
  std::shared_ptr<const BlockFiles> files_;
};

Findings findings_of(const BlockState& state) {
  const BlockResult& result = state.result;
  Findings findings{state.warnings};
  findings.result.edit<BlockResult>() = result;
  if (result.oriented == 0) return findings;
  findings.summary = fmt::format("{} of {} oriented, {}", result.oriented,
                                 counted(result.photos, "photo"), counted(result.ties, "tie"));
  if (!std::isnan(result.tie_rms_px))
    findings.summary += fmt::format(" at {:.2f} px", *(findings.error_px = result.tie_rms_px));
  if (!std::isnan(result.check_rms_units))
    findings.summary += ", check " + state.survey.length(result.check_rms_units);
  if (state.frame == BlockFrame::tape && result.distances.size() == 1)
    findings.summary = "unchecked scale, " + findings.summary;
  double squares = 0;
  for (const BlockCameraResult& camera : result.cameras)
    squares += camera.error_units * camera.error_units;
  const double of_cameras = std::sqrt(squares / result.oriented);
  const double error = std::fmax(std::isnan(of_cameras) ? result.control_rms_units : of_cameras,
                                 result.check_rms_units);
  if (!std::isnan(error)) findings.error_units = shortened(error);
  return findings;
}

}  // namespace

PlannedItem block_item(const BlockState& state) {
  PlannedItem item{"block", findings_of(state), {}, {block_cameras_file, block_ties_file}};
  const auto files = std::make_shared<BlockFiles>(BlockFiles{state.network, {}, state.job.units});
  if (state.settings.writes_colmap) {
    // COLMAP ends a name in a text file at its first space.
    const auto has_space = [](const Photo& photo) {
      return photo.name.find(' ') != photo.name.npos;
    };
    files->colmap_forms =
        std::ranges::any_of(state.photos, has_space) ? std::vector{true} : std::vector{false, true};
  }
  for (const bool is_binary : files->colmap_forms) {
    for (std::size_t file = 0; file < colmap_files.size(); ++file)
      item.outputs.push_back(colmap_output(file, is_binary));
  }
  for (const int photo : state.network->oriented_photos()) {
    files->cameras.push_back(state.network->camera(photo));
    files->cameras.back().name = state.photos[photo].name;
    add_to(item.fingerprint, files->cameras.back());
  }
  add_json_to(item.fingerprint, item.findings.result).add_all(item.outputs, state.warnings);

  std::uint64_t views = 0;
  for (const BlockCameraResult& camera : state.result.cameras) views += camera.ties;
  item.cost.output_bytes = (state.settings.writes_colmap ? 150 : 10) * views;
  item.cost.least_bytes = item.cost.peak_bytes = 1'000'000 + 70 * views + item.cost.output_bytes;
  item.cost.core_seconds = 0.01 + 5e-9 * double(item.cost.output_bytes);
  item.start = [files] { return std::make_unique<BlockWork>(files); };
  return item;
}

}  // namespace recto
