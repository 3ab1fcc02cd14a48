#include "studio/images/comparisons.hpp"

#include "host/base/scratch_folder.hpp"
#include "host/base/text.hpp"
#include "pipeline/json/writer.hpp"
#include "studio/images/page_pixels.hpp"
#include "studio/vector_model.hpp"

namespace recto::studio {
namespace {

// The reader takes a file, but what it says must name the user's and not that copy.
Drawing read_sent_drawing(const Request& request, const DrawingSite& site) {
  const ScratchFolder scratch(std::filesystem::temp_directory_path());
  const std::string copy = scratch.path() / "drawing.dxf";
  const auto renamed = [&](std::string text) {
    for (const std::string& name : {copy, std::string("drawing.dxf")}) {
      if (const std::size_t at = text.find(name); at != text.npos) {
        return text.replace(at, name.size(), request.text("file"));
      }
    }
    return text;
  };
  write_file(copy, request.body);
  try {
    Drawing drawing = read_drawing(copy, site);
    for (std::string& warning : drawing.remarks.warnings) warning = renamed(warning);
    return drawing;
  } catch (const Error& error) {
    throw std::runtime_error(renamed(error.what()));
  }
}

std::optional<double> behind_of_view(const JobTable& root, const std::string& name) {
  for (const JobTable& view : root.tables("view")) {
    if (composed(view.text("name").value_or("")) == composed(name)) {
      return view.table("overlay").positive("behind");
    }
  }
  return std::nullopt;
}

DrawingSite site_of(const Snapshot& snapshot) {
  DrawingSite site = snapshot.survey.site();
  site.units = snapshot.job().units;  // A job without points has them too.
  return site;
}

Reply lines_reply(const Snapshot& snapshot, const FinishedImage& image, const Request& request,
                  const Drawing& drawing) {
  std::vector<float> pieces;
  for (const PixelLine& part :
       image.visible_parts(drawing.lines, behind_of_view(snapshot.root(), request.text("image")))) {
    for (std::size_t i = 1; i < part.size(); ++i) {
      const PagePixel from = to_page(part[i - 1]), to = to_page(part[i]);
      pieces.insert(pieces.end(), {float(from[0]), float(from[1]), float(to[0]), float(to[1])});
    }
  }
  return packed_reply(JsonObject().add("warnings", drawing.remarks.warnings).text(), pieces);
}

}  // namespace

Reply points_over_image(const Snapshot& snapshot, const FinishedImage& image) {
  const Survey& survey = snapshot.survey;
  std::vector<StoredJson> points;
  for (const auto& [point, role] : survey.roles) {
    if (!image.shows(survey.positions[point])) continue;
    const PagePixel at = to_page(image.pixel_of(survey.positions[point]));
    points.push_back({JsonObject().add("id", survey.ids[point]).add("at", at).text()});
  }
  return {"application/json", JsonObject().add("points", points).text()};
}

Reply drawing_over_image(const Snapshot& snapshot, const FinishedImage& image,
                         const Request& request) {
  return lines_reply(snapshot, image, request, read_sent_drawing(request, site_of(snapshot)));
}

Reply model_over_image(const Snapshot& snapshot, const Fitting& fitting, const FinishedImage& image,
                       const Request& request) {
  return lines_reply(snapshot, image, request, {.lines = lines_of_job(fitting, site_of(snapshot))});
}

}  // namespace recto::studio
