#include "studio/results.hpp"

#include <fmt/format.h>

#include <map>
#include "host/base/fingerprint.hpp"
#include "host/io/image/tiff_sample.hpp"
#include "pipeline/elements/element_reader.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/json/writer.hpp"
#include "pipeline/render/relief_files.hpp"

namespace recto::studio {
namespace {

bool is_part_of_report(const std::string& name) {
  const bool is_preview = name.ends_with(".js") || name.ends_with(".tracks");
  return name == "report.json" || name == "report.html" ||
         (name.starts_with(".recto/") && is_preview && name.find("..") == name.npos);
}

}  // namespace

std::filesystem::path ResultFiles::find(const std::filesystem::path& folder,
                                        const std::string& name) {
  std::error_code failure;
  const std::filesystem::path root = std::filesystem::canonical(folder, failure);
  if (!failure && (is_part_of_report(name) || is_listed(root / "report.json", name))) {
    std::filesystem::path file = std::filesystem::canonical(root / name, failure);
    if (!failure && std::ranges::mismatch(root, file).in1 == root.end()) return file;
  }
  throw HttpError(404, fmt::format("\"{}\" is not among the job's results", name), "Run the job.");
}

bool ResultFiles::is_listed(const std::filesystem::path& report, const std::string& name) {
  if (!exists(report)) return false;
  const std::lock_guard lock(mutex_);
  const std::uint64_t version =
      Fingerprint().add(report.native()).add(file_stamp(report).value).value();
  if (version != report_version_) {
    listed_.clear();
    const Json content = read_json(report);
    for (const Json& item : content.at("items")) {
      for (const Json& output : item.at("outputs")) listed_.insert(output.get<std::string>());
    }
    report_version_ = version;
  }
  return listed_.contains(name);
}

std::shared_ptr<const Mesh> ReliefMeshes::of(const std::filesystem::path& element,
                                             const std::string& units) {
  const Element content = read_element(element, units);
  if (!content.has_relief || content.geometry.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  auto& [stamp, mesh] = by_file_[content.geometry];
  if (const std::uint64_t now = file_stamp(content.geometry).value; !mesh || now != stamp) {
    mesh = std::make_shared<const Mesh>(model_of(content).mesh);
    stamp = now;
  }
  return mesh;
}

Reply file_reply(const std::filesystem::path& file) {
  const bool is_page = file.filename() == "report.html";
  const char* type = is_page                       ? "text/html; charset=utf-8"
                     : file.extension() == ".js"   ? "text/javascript; charset=utf-8"
                     : file.extension() == ".png"  ? "image/png"
                     : file.extension() == ".jpg"  ? "image/jpeg"
                     : file.extension() == ".json" ? "application/json"
                                                   : "application/octet-stream";
  return {.type = type,
          .file = std::make_shared<const File>(File::open(file)),
          .has_inline_scripts = is_page};
}

Reply geometry_reply(const std::filesystem::path& element, const std::string& units) {
  const Element content = read_element(element, units);
  const TexturedMesh model = model_of(content);
  Bounds bounds;
  bounds.add(model.mesh.vertices);
  const Eigen::Vector3d offset = bounds.centre();

  std::vector<std::vector<std::size_t>> faces_by_page(content.images.size() + 1);
  for (std::size_t face = 0; face < model.textures.size(); ++face) {
    faces_by_page.at(model.textures[face].page + 1).push_back(face);
  }
  std::vector<float> numbers;
  std::vector<std::size_t> counts;
  for (const std::vector<std::size_t>& faces : faces_by_page) {
    counts.push_back(faces.size());
    for (const std::size_t face : faces) {
      for (int i = 0; i < 3; ++i) {
        const Eigen::Vector3f at = (model.mesh.corner(face, i) - offset).cast<float>();
        const Eigen::Vector2f& uv = model.textures[face].corners[i];
        numbers.insert(numbers.end(), {at.x(), at.y(), at.z(), uv.x(), uv.y()});
      }
    }
  }
  return packed_reply(JsonObject().add("offset", offset).add("faces", counts).text(), numbers);
}

Reply height_reply(const std::function<std::filesystem::path(const std::string&)>& find,
                   const std::string& surface, int column, int row) {
  const ReliefFilesResult names = relief_file_names(surface);
  const auto sample = [&](const std::string& name) {
    return read_tiff_sample(find(name), column, row);
  };
  const std::array bases{"none", "guessed", "filled", "measured"};
  JsonObject answer;
  answer.add_or_null("height", sample(names.heights)).add_or_null("sigma", sample(names.sigmas));
  answer.add("basis", bases.at(int(sample(names.bases).value_or(0)) / basis_map_step));
  return {"application/json", answer.text()};
}

}  // namespace recto::studio
