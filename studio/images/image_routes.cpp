#include "studio/images/image_routes.hpp"

#include "host/base/fingerprint.hpp"
#include "host/base/limits.hpp"
#include "pipeline/job/mapping_settings.hpp"
#include "studio/edits.hpp"
#include "studio/images/comparisons.hpp"
#include "studio/images/mapping_answers.hpp"
#include "studio/images/mapping_changes.hpp"
#include "studio/images/page_pixels.hpp"
#include "studio/pyramid.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t most_open_images = 3;

// A job without the table gets it with its first feature, and takes up a file that is there.
std::filesystem::path mapping_path_of(const Snapshot& snapshot) {
  const JobTable& root = snapshot.root();
  return root.has("mapping") ? read_mapping_settings(root.table("mapping")).file
                             : root.resolve("mapping.geojson");
}

Mapping mapping_in(const Snapshot& snapshot) {
  if (!snapshot.root().has("mapping")) return {};
  return read_mapping(mapping_path_of(snapshot), snapshot.job().units);
}

}  // namespace

Reply ImageRoutes::answer(const Snapshot& snapshot, const Request& request) {
  const std::string &path = request.path, &name = request.text("image");
  if (path == "images/mapping" && name.empty()) {
    return measurements_answer(mapping_in(snapshot), keys_);
  }
  const auto image = open(snapshot, request.text("element"), request.text("version"));
  if (path == "images/mapping") return mapping_answer(mapping_in(snapshot), *image, name, keys_);
  if (path == "images/points") return points_over_image(snapshot, *image);
  if (path == "images/lines") return drawing_over_image(snapshot, *image, request);
  if (path == "images/spot") {
    return spot_answer(image->spot_at(from_page({request.number("x"), request.number("y")})));
  }
  if (path != "images/figures") {
    throw HttpError(404, "the studio has no such page", "Open the address that it printed.");
  }
  refuse_deep_nesting(request.body, "the request");
  const DrawnOn drawn_on{name, [&] { return std::shared_ptr(image); }};
  return figures_answer(drawn_feature(Json::parse(request.body), drawn_on), *image);
}

Reply ImageRoutes::model(const Snapshot& snapshot, const Fitting& fitting, const Request& request) {
  const auto image = open(snapshot, request.text("element"), request.text("version"));
  return model_over_image(snapshot, fitting, *image, request);
}

std::vector<FileChange> ImageRoutes::changes_for(const Snapshot& snapshot, const Json& edit) {
  const Json& asked = edit.at("mapping");
  const auto text = [&](const char* key) { return asked.at(key).get<std::string>(); };
  const FileState state = FileState::read(mapping_path_of(snapshot));
  MappingFile file(state.bytes.value_or(""), state.path, snapshot.job().units);
  const DrawnOn image{text("image"),
                      [&] { return open(snapshot, text("element"), text("version")); }};
  change_mapping(file, asked.at("change"), image, keys_);

  std::vector<FileChange> changes{{state.path, state.bytes, file.text()}};
  if (changes[0].before == changes[0].after) changes.clear();
  if (edit.contains("job")) {
    std::ranges::move(studio::changes_for(snapshot, edit), std::back_inserter(changes));
  }
  return changes;
}

std::shared_ptr<const FinishedImage> ImageRoutes::open(const Snapshot& snapshot,
                                                       const std::string& element,
                                                       const std::string& version) {
  const JobHeader& job = snapshot.job();
  const std::filesystem::path file = results_.find(job.output, element);
  const std::uint64_t key =
      Fingerprint()
          .add_all(file.native(), file_stamp(file).value, version, job.units, job.up)
          .value();
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(recent_, key, [](const auto& entry) { return entry.first; });
  if (found == recent_.end()) {
    recent_.emplace_front(key, std::make_shared<const FinishedImage>(file, job.units, job.up));
    if (recent_.size() > most_open_images) recent_.pop_back();
  } else {
    recent_.splice(recent_.begin(), recent_, found);
  }
  const std::shared_ptr<const FinishedImage>& image = recent_.front().second;
  if (std::to_string(PyramidCache::version_of({weakly_canonical(image->file)})) != version) {
    throw HttpError(409, "a run has made this image anew", "It is shown once the run has ended.");
  }
  return image;
}

}  // namespace recto::studio
