#include "pipeline/models/sources.hpp"

#include <fmt/core.h>

#include "host/base/file.hpp"
#include "host/base/text.hpp"
#include "host/io/image/companion_files.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/photos/photo_names.hpp"
#include "pipeline/photos/photo_search.hpp"

namespace recto {
namespace {

// Editors save an image as they show it, unless they keep the EXIF orientation as well.
bool is_saved_upright(const Photo& image, const Photo& photo, const ControlSettings& control) {
  if (photo.info.orientation == 1 || image.info.orientation == photo.info.orientation) return false;
  const auto is_wide = [](const PhotoInfo& info) { return info.width > info.height; };
  if (photo.frame().is_transposed() && photo.info.width != photo.info.height) {
    return is_wide(image.info) != is_wide(photo.info);
  }
  if (control.grid) return control.grid == PixelGrid::upright;
  throw Error({image.file},
              fmt::format("{} has EXIF orientation {}, so this image can lie over it in two ways",
                          photo.name, photo.info.orientation),
              R"(Under [control], set pixel_grid to "upright" or "stored".)");
}

FrameImage laid_over(const Photo& image, const Photo& photo, const ControlSettings& control,
                     bool may_be_scaled) {
  const bool is_upright = is_saved_upright(image, photo, control);
  Eigen::Array2d size(image.info.width, image.info.height);
  if (is_upright && photo.frame().is_transposed()) size.reverseInPlace();
  const Eigen::Array2d wanted(photo.info.width, photo.info.height);
  const double scale = may_be_scaled ? size.maxCoeff() / wanted.maxCoeff() : 1;
  if ((size - scale * wanted).abs().maxCoeff() > (may_be_scaled ? 1 : 0)) {
    throw Error({image.file},
                fmt::format("its {} x {} pixels do not match the {} x {} of {}", image.info.width,
                            image.info.height, photo.info.width, photo.info.height, photo.name),
                may_be_scaled ? "A mask may be scaled, but not cropped."
                              : "A copy must keep its photo's size.");
  }
  return {image.file, image.info, is_upright};
}

void warn_once(std::string text, Plan& plan) {
  if (std::ranges::count(plan.warnings, text) == 0) plan.warnings.push_back(std::move(text));
}

// Masks, copies and drawings have no items to carry their readers' warnings.
void pass_on_warnings(const std::filesystem::path& file, const PhotoInfo& info, Plan& plan) {
  for (const std::string& warning : info.warnings) {
    warn_once(fmt::format("{}: {}", file.string(), warning), plan);
  }
}

using ImagesByPhoto = std::map<const Photo*, FrameImage>;

void add_companion(const ModelJob& model, const Photo& image, const Photo& photo, bool is_mask,
                   ImagesByPhoto& found) {
  model.plan.inputs.push_back(image.file);
  if (photo.failure) return;
  model.plan.photo_files[photo.name][image.file] = trial_of(image.info);
  pass_on_warnings(image.file, image.info, model.plan);
  if (found.emplace(&photo, laid_over(image, photo, model.placed.settings.control, is_mask)).second)
    return;
  throw Error({image.file},
              fmt::format("{} is for {} too", found[&photo].file.string(), photo.name),
              "Keep one of the two.");
}

// The images under `key`, by their photos. For a.jpg: a.png, a.jpg.png, a_mask.png and the like.
ImagesByPhoto companions(const ModelJob& model, const JobTable& table, const std::string& key) {
  const std::vector<std::string> patterns = table.texts(key).value_or(std::vector<std::string>());
  const bool are_masks = key == "masks";
  std::vector<Photo> images;
  try {
    images = find_images({table, patterns, model.placed.settings.archive.max_pixels});
  } catch (const Error&) {
    throw Error(table.location(key),
                fmt::format("there is no image at {}", list_in_words(patterns)),
                "Name a folder or files, relative to the job file.");
  }
  // Masks may share a folder with the photos.
  std::set<std::filesystem::path> of_photos;
  for (const Photo& photo : model.placed.photos) {
    of_photos.insert(photo.file);
    of_photos.insert(photo.originals.begin(), photo.originals.end());
  }
  ImagesByPhoto found;
  UnreadablePhotos lost;
  PhotoIndex index(model.placed.photos);
  for (const Photo& image : images) {
    if (are_masks && of_photos.contains(image.file)) continue;
    std::string name = std::filesystem::path(image.name).replace_extension();
    if (index.find(name).empty()) name = without_mask_suffix(name);
    const Photo& photo = photo_named(model.placed.photos, name, {image.file});
    if (image.failure && !photo.failure) lost.emplace(photo.name, *image.failure);
    if (lost.empty()) add_companion(model, image, photo, are_masks, found);
  }
  if (!lost.empty()) throw PhotosLost(std::move(lost));
  return found;
}

// False, with a warning, if the photo was found with a mask that is of no use.
bool add_found_mask(const ModelJob& model, const Photo& photo, ImagesByPhoto& masks) try {
  for (const std::filesystem::path& file : photo.masks) {
    const ReadOptions options{.max_pixels = model.placed.settings.archive.max_pixels};
    const Photo image{.file = file, .info = open_photo(file, options)->info()};
    add_companion(model, image, photo, true, masks);
  }
  return true;
} catch (const Error& error) {
  warn_once(fmt::format("{} is left out of mosaics, textures and views for its mask: {}",
                        photo.name, error.what()),
            model.plan);
  return false;
}

// An orthographic camera, from the element of a flat image.
RenderSource read_drawing(const JobTable& table, const std::string& units) {
  const std::filesystem::path path = table.path("element").value_or("");
  RenderSource source;
  Camera& camera = source.viewpoint.emplace();
  try {
    const Json element = read_json(path);
    const auto vector = [&](const char* key) {
      return Eigen::Vector3d(element.at(key).get<std::array<double, 3>>().data());
    };
    for (const int row : {0, 1}) {
      const Eigen::Vector3d step = vector(row == 0 ? "x_step" : "y_step"),
                            per_step = step / step.squaredNorm();
      camera.camera_from_world.row(row) << per_step.transpose(), -per_step.dot(vector("origin"));
    }
    camera.camera_from_world.row(2) << 0, 0, 0, 1;
    camera.width_px = element.at("width");
    camera.height_px = element.at("height");
    source.image.file =
        table.path("image").value_or(path.parent_path() / element.at("image").get<std::string>());
    source.depth_range = element.value("depth", source.depth_range);
    PhotoFit fit;
    if (const Json error = element.value("error_units", Json()); error.is_number())
      fit.error_units = error;
    source.projectors.emplace_back().fit = std::make_shared<const PhotoFit>(std::move(fit));
    if (element.value("units", units) == units && camera.camera_from_world.allFinite())
      return source;
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  throw Error(
      {path}, fmt::format("this is not the element of a flat image in \"{}\"", units),
      "Name the .json beside an orthophoto or a plane's image, from a job with the same units.");
}

}  // namespace

std::vector<RenderSource> photo_sources(const ModelJob& model, const ModelSurface& surface,
                                        const TextureSettings& settings,
                                        const std::set<const Photo*>& reserved,
                                        const Viewpoints& viewpoints) {
  const JobTable& table = surface.settings.table;
  ImagesByPhoto masks, copies;
  if (settings.masks) masks = companions(model, *settings.masks, "masks");
  if (table.has("copies")) copies = companions(model, table, "copies");
  std::vector<RenderSource> sources;
  for (const auto& [photo, projector, item] : surface.photos) {
    if (settings.only.empty() ? reserved.contains(photo) : !settings.only.contains(photo)) continue;
    if (table.has("copies") && !copies.contains(photo)) continue;
    if (!settings.masks && settings.finds_masks && !add_found_mask(model, *photo, masks)) continue;
    RenderSource& source = sources.emplace_back(RenderSource{
        .name = photo->name,
        .frame = photo->frame(),
        .image = copies.contains(photo) ? copies[photo] : FrameImage{photo->file, photo->info},
        .projectors = {projector},
        .shown_parts = photo->shown_parts});
    source.projectors[0].occlusion_tolerance =
        settings.occlusion_tolerance.value_or(surface.roughness);
    if (copies.contains(photo))
      source.original = std::make_shared<FrameImage>(FrameImage{photo->file, photo->info});
    if (masks.contains(photo)) source.mask = std::make_shared<FrameImage>(masks[photo]);
    if (settings.masked_outlines.contains(photo)) {
      source.masked_outlines = settings.masked_outlines.at(photo);
    }
    if (surface.kind != "plane") {
      source.viewpoint = projector.camera;
    } else if (viewpoints.contains(photo)) {
      source.viewpoint = viewpoints.at(photo);
    }
  }
  return sources;
}

std::set<std::string> unreadable_photos(const ModelJob& model, const ModelSurface& surface,
                                        const TextureSettings& settings) {
  const PointRoles members = members_of(surface.settings, model.survey());
  const auto is_member = [&](const PhotoMark& mark) { return members.contains(mark.point); };
  std::set<std::string> names;
  for (const Photo& photo : model.placed.photos) {
    if (!model.plan.unreadable.contains(photo.name)) continue;
    // Without marks it may have had a camera or targets, and so have shown any surface.
    const bool may_show_it = photo.marks.empty() || std::ranges::any_of(photo.marks, is_member);
    if (may_show_it && (settings.only.empty() || settings.only.contains(&photo)))
      names.insert(photo.name);
  }
  return names;
}

std::vector<RenderSource> drawing_sources(const ModelJob& model, const ModelSurface& surface) {
  std::vector<RenderSource> sources;
  for (const JobTable& table : surface.settings.table.tables("drawing")) {
    table.allow_only({"element", "image"});
    table.require("element", "\"out/south-elevation.json\"");
    RenderSource& source = sources.emplace_back(read_drawing(table, model.job.units));
    const Camera camera = source.viewpoint.value_or(Camera());
    const PhotoInfo& info = source.image.info = open_photo(source.image.file)->info();
    model.plan.inputs.push_back(source.image.file);
    pass_on_warnings(source.image.file, info, model.plan);
    if (info.width != camera.width_px || info.height != camera.height_px) {
      throw Error({source.image.file},
                  fmt::format("it has {} x {} pixels, and its element says {} x {}", info.width,
                              info.height, camera.width_px, camera.height_px),
                  "Draw on the image without cropping or scaling it.");
    }
    source.name = source.image.file.filename();
    source.frame = {info.width, info.height};
    source.projectors = {
        {surface.number, camera, false, surface.roughness, source.projectors[0].fit}};
  }
  return sources;
}

}  // namespace recto
