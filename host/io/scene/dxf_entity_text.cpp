#include <Eigen/Geometry>
#include <numbers>

#include "host/base/stop.hpp"
#include "host/io/scene/dxf_text.hpp"

namespace recto {
namespace {

constexpr double dxf_degree = std::numbers::pi / 180;

// A flat entity's coordinates are along axes that DXF's "arbitrary axis algorithm" gives.
Eigen::Matrix3d entity_from_world(const Eigen::Vector3d& normal) {
  const bool is_near_z = normal.head<2>().cwiseAbs().maxCoeff() < 1.0 / 64;
  const Eigen::Vector3d x = Eigen::Vector3d::Unit(is_near_z ? 1 : 2).cross(normal).normalized();
  Eigen::Matrix3d axes;
  axes << x, normal.cross(x), normal;
  return axes.transpose();
}

bool repeats_its_start(const Polyline& line) {
  return line.size() > 2 && line.front() == line.back();
}

}  // namespace

DxfText& DxfText::add_entities(std::span<const DxfLayer> layers, bool is_flat) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string& name = layer_names_[i];
    for (const DxfHatch& hatch : layers[i].hatches) add_hatch(hatch, name);
    for (const Polyline& line : layers[i].lines)
      is_flat ? add_flat_polyline(line, name) : add_polyline(line, name);
    for (const DxfPin& pin : layers[i].pins) add_pin(pin, name);
    for (const DxfLabel& label : layers[i].labels) add_label(label, name);
  }
  return *this;
}

std::string DxfText::start_entity(const char* type, const std::string& layer,
                                  const std::string& owner) {
  throw_if_stopped();
  std::string handle = new_handle();
  add(0, type).add(5, handle).add(330, owner).add("100=AcDbEntity").add(8, layer);
  return handle;
}

void DxfText::add_polyline(const Polyline& line, const std::string& layer) {
  const bool is_closed = repeats_its_start(line);
  const std::string handle = start_entity("POLYLINE", layer);
  add("100=AcDb3dPolyline 66=1 10=0 20=0 30=0").add(70, is_closed ? 9 : 8);
  for (const Eigen::Vector3d& point : std::span(line).first(line.size() - (is_closed ? 1 : 0))) {
    start_entity("VERTEX", layer, handle);
    add("100=AcDbVertex 100=AcDb3dPolylineVertex").add_point(10, point).add("70=32");
  }
  start_entity("SEQEND", layer, handle);
}

void DxfText::add_flat_polyline(const Polyline& line, const std::string& layer) {
  const bool is_closed = repeats_its_start(line);
  const auto points = std::span(line).first(line.size() - (is_closed ? 1 : 0));
  start_entity("LWPOLYLINE", layer);
  add("100=AcDbPolyline").add(90, points.size()).add(70, is_closed ? 1 : 0);
  for (const Eigen::Vector3d& point : points) add(10, point.x()).add(20, point.y());
}

void DxfText::add_label(const DxfLabel& label, const std::string& layer) {
  // Two percent signs would start a code. Few programs know that three stand for one.
  const bool has_code = label.text.find("%%") != std::string::npos;
  std::string words;
  for (const char letter : dxf_escaped(label.text.substr(0, 250)))
    words.append(has_code && letter == '%' ? 3 : 1, letter);
  const Eigen::Matrix3d turn = entity_from_world(label.to_viewer);
  const Eigen::Vector3d at = turn * label.at, right = turn * label.right;
  start_entity("TEXT", layer);
  add("100=AcDbText").add_point(10, at).add(40, label.height).add(1, words);
  add(50, std::atan2(right.y(), right.x()) / dxf_degree);
  if (label.is_centred) add("72=1").add_point(11, at);
  add_point(210, label.to_viewer).add("100=AcDbText").add(73, label.is_centred ? 2 : 0);
}

void DxfText::add_hatch(const DxfHatch& hatch, const std::string& layer) {
  const Eigen::Matrix3d turn = entity_from_world(hatch.normal);
  const Eigen::Vector3d base = turn * hatch.rings[0][0];
  start_entity("HATCH", layer);
  add("100=AcDbHatch").add_point(10, {0, 0, base.z()}).add_point(210, hatch.normal);
  add("2=ANSI31 70=0 71=0").add(91, hatch.rings.size());
  for (const Polyline& ring : hatch.rings) {
    // A polyline, which is the outer boundary or the next within it.
    add(92, &ring == hatch.rings.data() ? 3 : 18).add("72=0 73=1").add(93, ring.size());
    for (const Eigen::Vector3d& corner : ring)
      add(10, turn.row(0).dot(corner)).add(20, turn.row(1).dot(corner));
    add("97=0");
  }
  // The pattern's own lines run at 45 degrees, an eighth of a unit apart.
  add("75=0 76=1").add(52, hatch.angle_deg - 45).add(41, 8 * hatch.spacing).add("77=0 78=1");
  const double angle = hatch.angle_deg * dxf_degree;
  add(53, hatch.angle_deg).add(43, base.x()).add(44, base.y());
  add(45, -hatch.spacing * std::sin(angle)).add(46, hatch.spacing * std::cos(angle));
  add("79=0 98=0");
}

void DxfText::add_pin(const DxfPin& pin, const std::string& layer) {
  start_entity("POINT", layer);
  add("100=AcDbPoint").add_point(10, pin.at);
  start_entity("CIRCLE", layer);
  add("100=AcDbCircle").add_point(10, entity_from_world(pin.normal) * pin.at);
  add(40, pin.radius).add_point(210, pin.normal);
}

}  // namespace recto
