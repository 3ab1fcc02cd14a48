#include "host/io/cameras/metashape_lens.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "host/io/cameras/formats.hpp"

namespace recto {
namespace {

Eigen::Vector2d equisolid(const Eigen::Vector2d& ray) {
  return 2 * std::sin(std::atan(ray.norm()) / 2) * ray.normalized();
}

bool is_metashape_lens(std::string_view head) {
  return is_xml_with(head, "calibration") && is_xml_with(head, "width") &&
         (is_xml_with(head, "f") || is_xml_with(head, "fx"));
}

CameraFile read_metashape_lens(const std::string& text, const std::filesystem::path& file) {
  const XmlFile xml(text, file);
  CameraBuilder builder(camera_name_from(file), {file});
  set_metashape_lens(xml, xml.root(), builder);
  CameraFile found;
  builder.add_to(found);
  return found;
}

}  // namespace

void set_metashape_lens(const XmlFile& xml, pugi::xml_node calibration, CameraBuilder& builder) {
  const auto term = [&](const char* name) {
    return calibration.child(name) ? xml.number(calibration.child(name)) : 0;
  };
  const auto side = [&](const char* name) {
    return calibration.child(name) ? term(name)
                                   : xml.number(xml.child(calibration, "resolution"), name);
  };
  const std::string_view type = calibration.attribute("type").as_string(
      calibration.child("projection").text().as_string("frame"));
  const bool is_frame = type == "frame";
  const bool is_equidistant = type == "fisheye" || type == "equidistant_fisheye";
  if (!is_frame && !is_equidistant && type != "equisolid_fisheye") {
    builder.withhold(fmt::format("is of the type \"{}\"", type), "Use frame or fisheye cameras.");
    return;
  }
  const double width = side("width"), height = side("height");
  builder.set_size(width, height);

  // Early versions give fx and fy, the centre from the corner, and p1 and p2 in OpenCV's order.
  // Later ones give f and an affinity, the centre from the middle, and p1 and p2 exchanged.
  const bool is_early = !calibration.child("fx").empty();
  const Lens<double> pinhole =
      is_early
          ? Lens<double>{term("fx"), term("fy"), term("cx") - 0.5, term("cy") - 0.5, term("skew")}
          : Lens<double>{term("f") + term("b1"), term("f"), (width - 1) / 2 + term("cx"),
                         (height - 1) / 2 + term("cy"), term("b2")};
  const BrownDistortion brown{.above = {term("k1"), term("k2"), term("k3"), term("k4")},
                              .p1 = term(is_early ? "p1" : "p2"),
                              .p2 = term(is_early ? "p2" : "p1"),
                              .p3 = term("p3"),
                              .p4 = term("p4")};
  const std::vector<double>& k = brown.above;
  if (is_frame && k[3] == 0 && brown.p3 == 0 && brown.p4 == 0) {
    builder.set_lens(pinhole, std::array{k[0], k[1], brown.p1, brown.p2, k[2]}, false);
  } else if (is_equidistant && brown.p1 == 0 && brown.p2 == 0) {
    builder.set_lens(pinhole, k, true);
  } else if (is_frame) {
    builder.fit_lens_to(pinhole, brown,
                        "In Metashape, optimise the cameras without k4, p3 and p4.");
  } else {
    const auto projection = is_equidistant ? equidistant : equisolid;
    builder.fit_lens_to(
        pinhole, [&](const Eigen::Vector2d& ray) { return brown(projection(ray)); },
        "In Metashape, optimise the cameras as equidistant fisheyes without p1 and p2.");
  }
}

const CameraFormat metashape_lens{is_metashape_lens, read_metashape_lens};

}  // namespace recto
