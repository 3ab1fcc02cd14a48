// The groups of a DXF file: its tables, and the entities of its layers. Only for dxf_writer.cpp.
#pragma once

#include <fmt/core.h>

#include "host/io/scene/dxf_writer.hpp"

namespace recto {

// The text is in a code page, with an escape for all else.
[[nodiscard]] std::string dxf_escaped(std::string_view text);

// The same, and without what CAD forbids in a name.
[[nodiscard]] std::string dxf_name(std::string name);

class DxfText {
 public:
  std::string text;

  // Fixed records are spelt "code=value". Their handles are all under 0x100.
  DxfText& add(std::string_view pairs);

  DxfText& add(int code, const auto& value) {
    text += fmt::format("{:>3}\r\n{}\r\n", code, value);
    return *this;
  }

  DxfText& add_point(int code, const Eigen::Vector3d& point) {
    return add(code, point.x()).add(code + 10, point.y()).add(code + 20, point.z());
  }

  // From the file's start to that of its entities.
  void open(const std::string& units, std::string_view classes, const Bounds& bounds,
            const Eigen::Vector3d& to_viewer, std::span<const DxfLayer> layers);

  // Of the layers that it was opened with.
  DxfText& add_entities(std::span<const DxfLayer> layers, bool is_flat);

 private:
  std::string new_handle() { return fmt::format("{:X}", next_handle_++); }
  void add_layer(const DxfLayer& layer, const std::string& name);
  // Returns its handle.
  std::string start_entity(const char* type, const std::string& layer,
                           const std::string& owner = "1F");
  void add_polyline(const Polyline& line, const std::string& layer);
  void add_flat_polyline(const Polyline& line, const std::string& layer);
  void add_label(const DxfLabel& label, const std::string& layer);
  void add_hatch(const DxfHatch& hatch, const std::string& layer);
  void add_pin(const DxfPin& pin, const std::string& layer);

  std::vector<std::string> layer_names_;
  int next_handle_ = 0x100;
};

}  // namespace recto
