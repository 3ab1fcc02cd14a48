#include "host/io/scene/dxf_writer.hpp"

#include <Eigen/Geometry>

#include "host/io/scene/dxf_text.hpp"

namespace recto {
namespace {

constexpr std::string_view image_classes = R"(
0=CLASS 1=RASTERVARIABLES 2=AcDbRasterVariables 3=ISM 90=0 280=0 281=0
0=CLASS 1=IMAGE 2=AcDbRasterImage 3=ISM 90=127 280=0 281=1
0=CLASS 1=IMAGEDEF 2=AcDbRasterImageDef 3=ISM 90=0 280=0 281=0
0=CLASS 1=IMAGEDEF_REACTOR 2=AcDbRasterImageDefReactor 3=ISM 90=1 280=0 281=0)";

constexpr std::string_view root_dictionary = R"(
0=SECTION 2=OBJECTS
0=DICTIONARY 5=C 330=0 100=AcDbDictionary 281=1 3=ACAD_GROUP 350=D 3=ACAD_PLOTSTYLENAME 350=E)";

constexpr std::string_view standard_objects = R"(
0=DICTIONARY 5=D 330=C 100=AcDbDictionary 281=1
0=ACDBDICTIONARYWDFLT 5=E 330=C 100=AcDbDictionary 281=1 3=Normal 350=F
  100=AcDbDictionaryWithDefault 340=F
0=ACDBPLACEHOLDER 5=F 330=E)";

Bounds bounds_of(std::span<const DxfLayer> layers) {
  Bounds bounds;
  for (const DxfLayer& layer : layers) {
    for (const Polyline& line : layer.lines) bounds.add(line);
    for (const DxfLabel& label : layer.labels) bounds.add({&label.at, 1});
    for (const DxfPin& pin : layer.pins) bounds.add(Polyline{pin.at});
  }
  return bounds;
}

std::string dxf_of_layers(std::span<const DxfLayer> layers, const std::string& units,
                          bool is_flat) {
  Bounds bounds = bounds_of(layers);
  if (!bounds.low.allFinite()) bounds = {Eigen::Vector3d::Zero(), Eigen::Vector3d::Ones()};
  DxfText dxf;
  dxf.open(units, "", bounds, is_flat ? Eigen::Vector3d(0, 0, 1) : Eigen::Vector3d(-1, -1, 1),
           layers);
  dxf.add_entities(layers, is_flat);
  return dxf.add("0=ENDSEC").add(root_dictionary).add(standard_objects).add("0=ENDSEC 0=EOF").text;
}

}  // namespace

std::string dxf_of_lines(std::span<const DxfLayer> layers, const std::string& units) {
  return dxf_of_layers(layers, units, false);
}

std::string dxf_of_sheet(std::span<const DxfLayer> layers, const std::string& units) {
  return dxf_of_layers(layers, units, true);
}

std::string dxf_of_image(const DxfImage& image, const std::string& units,
                         std::span<const DxfLayer> layers) {
  // CAD places the outer corner of the bottom-left pixel, and counts rows upwards.
  const Eigen::Vector3d corner =
      image.origin - image.x_step / 2 + (image.height - 0.5) * image.y_step;
  const Eigen::Vector3d across = image.width * image.x_step, up = -image.height * image.y_step;
  Bounds bounds = bounds_of(layers);
  bounds.add(Polyline{corner, corner + across, corner + up, corner + across + up});
  DxfText dxf;
  dxf.open(units, image_classes, bounds, across.cross(up).normalized(), layers);

  dxf.add("0=IMAGE 5=40 330=1F 100=AcDbEntity 8=0 100=AcDbRasterImage 90=0").add_point(10, corner);
  dxf.add_point(11, image.x_step)
      .add_point(12, -image.y_step)
      .add(13, image.width)
      .add(23, image.height);
  // Shown, also when not square to the screen, and with its transparency.
  dxf.add("340=41 70=11 280=0 281=50 282=50 283=0 360=42 71=1 91=2 14=-0.5 24=-0.5");
  dxf.add(14, image.width - 0.5).add(24, image.height - 0.5);
  dxf.add_entities(layers, true).add("0=ENDSEC");

  dxf.add(root_dictionary)
      .add("3=ACAD_IMAGE_DICT 350=43 3=ACAD_IMAGE_VARS 350=44")
      .add(standard_objects);
  dxf.add("0=DICTIONARY 5=43 330=C 100=AcDbDictionary 281=1");
  dxf.add(3, dxf_name(image.file.substr(0, image.file.rfind('.')))).add("350=41");
  dxf.add("0=RASTERVARIABLES 5=44 330=C 100=AcDbRasterVariables 90=0 70=1 71=1 72=0");
  dxf.add(
      "0=IMAGEDEF 5=41 102={ACAD_REACTORS 330=43 330=42 102=} 330=43 100=AcDbRasterImageDef 90=0");
  dxf.add(1, dxf_escaped(image.file))
      .add(10, image.width)
      .add(20, image.height)
      .add("11=1 21=1 280=1 281=0");
  dxf.add("0=IMAGEDEF_REACTOR 5=42 330=40 100=AcDbRasterImageDefReactor 90=2 330=40");
  return dxf.add("0=ENDSEC 0=EOF").text;
}

}  // namespace recto
