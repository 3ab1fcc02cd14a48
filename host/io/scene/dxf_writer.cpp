#include "host/io/scene/dxf_writer.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <set>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/mesh/drawing_units.hpp"

namespace recto {
namespace {

// The fixed records below are spelt "code=value". Their handles are all under 0x100.
constexpr std::string_view image_classes = R"(
0=CLASS 1=RASTERVARIABLES 2=AcDbRasterVariables 3=ISM 90=0 280=0 281=0
0=CLASS 1=IMAGE 2=AcDbRasterImage 3=ISM 90=127 280=0 281=1
0=CLASS 1=IMAGEDEF 2=AcDbRasterImageDef 3=ISM 90=0 280=0 281=0
0=CLASS 1=IMAGEDEF_REACTOR 2=AcDbRasterImageDefReactor 3=ISM 90=1 280=0 281=0)";

// AutoCAD refuses a file that lacks any of these, although it needs none of them here.
constexpr std::string_view standard_tables = R"(
0=TABLE 2=STYLE 5=3 330=0 100=AcDbSymbolTable 70=1
0=STYLE 5=30 330=3 100=AcDbSymbolTableRecord 100=AcDbTextStyleTableRecord 2=Standard 70=0
  40=0 41=1 50=0 71=0 42=2.5 3=txt 4= 0=ENDTAB
0=TABLE 2=VIEW 5=6 330=0 100=AcDbSymbolTable 70=0 0=ENDTAB
0=TABLE 2=UCS 5=7 330=0 100=AcDbSymbolTable 70=0 0=ENDTAB
0=TABLE 2=APPID 5=9 330=0 100=AcDbSymbolTable 70=1
0=APPID 5=31 330=9 100=AcDbSymbolTableRecord 100=AcDbRegAppTableRecord 2=ACAD 70=0 0=ENDTAB
0=TABLE 2=DIMSTYLE 5=A 330=0 100=AcDbSymbolTable 70=1 100=AcDbDimStyleTable
0=DIMSTYLE 105=32 330=A 100=AcDbSymbolTableRecord 100=AcDbDimStyleTableRecord 2=Standard 70=0
0=ENDTAB
0=TABLE 2=BLOCK_RECORD 5=1 330=0 100=AcDbSymbolTable 70=2
0=BLOCK_RECORD 5=1F 330=1 100=AcDbSymbolTableRecord 100=AcDbBlockTableRecord 2=*Model_Space
0=BLOCK_RECORD 5=1B 330=1 100=AcDbSymbolTableRecord 100=AcDbBlockTableRecord 2=*Paper_Space
0=ENDTAB 0=ENDSEC
0=SECTION 2=BLOCKS
0=BLOCK 5=20 330=1F 100=AcDbEntity 8=0 100=AcDbBlockBegin 2=*Model_Space 70=0 10=0 20=0 30=0
  3=*Model_Space 1= 0=ENDBLK 5=21 330=1F 100=AcDbEntity 8=0 100=AcDbBlockEnd
0=BLOCK 5=1C 330=1B 100=AcDbEntity 67=1 8=0 100=AcDbBlockBegin 2=*Paper_Space 70=0 10=0 20=0 30=0
  3=*Paper_Space 1= 0=ENDBLK 5=1D 330=1B 100=AcDbEntity 67=1 8=0 100=AcDbBlockEnd
0=ENDSEC)";

constexpr std::string_view root_dictionary = R"(
0=SECTION 2=OBJECTS
0=DICTIONARY 5=C 330=0 100=AcDbDictionary 281=1 3=ACAD_GROUP 350=D 3=ACAD_PLOTSTYLENAME 350=E)";

constexpr std::string_view standard_objects = R"(
0=DICTIONARY 5=D 330=C 100=AcDbDictionary 281=1
0=ACDBDICTIONARYWDFLT 5=E 330=C 100=AcDbDictionary 281=1 3=Normal 350=F
  100=AcDbDictionaryWithDefault 340=F
0=ACDBPLACEHOLDER 5=F 330=E)";

// R2000 text is in a code page, with an escape for all else.
std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &letter);
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
    if (letter < ' ' || letter > 0xFFFF) letter = '_';
    const bool is_plain = letter < 127 && letter != '^' && letter != '\\';
    result += is_plain ? std::string(1, char(letter)) : fmt::format("\\U+{:04X}", letter);
  }
  return result;
}

std::string layer_name(std::string name) {
  const std::string_view forbidden = "<>/\\\":;?*|=`,";
  std::ranges::replace_if(
      name, [&](char c) { return forbidden.find(c) != forbidden.npos; }, '_');
  return escaped(name.substr(0, 200));
}

class DxfText {
 public:
  std::string text;

  DxfText& add(std::string_view pairs) {
    for (auto at = pairs.find_first_not_of(" \n"); at != pairs.npos;) {
      const auto equals = pairs.find('=', at), end = pairs.find_first_of(" \n", equals);
      text += fmt::format("{:>3}\r\n{}\r\n", pairs.substr(at, equals - at),
                          pairs.substr(equals + 1, end - equals - 1));
      at = pairs.find_first_not_of(" \n", end);
    }
    return *this;
  }

  DxfText& add(int code, const auto& value) {
    text += fmt::format("{:>3}\r\n{}\r\n", code, value);
    return *this;
  }

  DxfText& add_point(int code, const Eigen::Vector3d& point) {
    return add(code, point.x()).add(code + 10, point.y()).add(code + 20, point.z());
  }

  std::string new_handle() { return fmt::format("{:X}", next_handle_++); }

  // From the file's start to that of its entities.
  void open(const std::string& units, std::string_view classes, const Bounds& bounds,
            const Eigen::Vector3d& to_viewer, std::span<const DxfLayer> layers) {
    add("0=SECTION 2=HEADER 9=$ACADVER 1=AC1015 9=$DWGCODEPAGE 3=ANSI_1252 9=$HANDSEED 5=FFFFFFF");
    add("9=$INSUNITS").add(70, dxf_unit_code(units));
    add("9=$EXTMIN").add_point(10, bounds.low).add("9=$EXTMAX").add_point(10, bounds.high);
    add("0=ENDSEC 0=SECTION 2=CLASSES").add(classes);
    add("0=CLASS 1=ACDBDICTIONARYWDFLT 2=AcDbDictionaryWithDefault").add(3, "ObjectDBX Classes");
    add("90=0 280=0 281=0 0=CLASS 1=ACDBPLACEHOLDER 2=AcDbPlaceHolder").add(3, "ObjectDBX Classes");
    add("90=0 280=0 281=0 0=ENDSEC 0=SECTION 2=TABLES");

    add("0=TABLE 2=VPORT 5=8 330=0 100=AcDbSymbolTable 70=1 0=VPORT 5=33 330=8");
    add("100=AcDbSymbolTableRecord 100=AcDbViewportTableRecord 2=*Active 70=0");
    add("10=0 20=0 11=1 21=1 12=0 22=0").add_point(16, to_viewer).add_point(17, bounds.centre());
    add(40, bounds.diagonal()).add("41=1.5 42=50 0=ENDTAB");

    add("0=TABLE 2=LTYPE 5=5 330=0 100=AcDbSymbolTable 70=3");
    for (const char* name : {"ByBlock", "ByLayer", "Continuous"}) {
      add("0=LTYPE").add(5, new_handle());
      add("330=5 100=AcDbSymbolTableRecord 100=AcDbLinetypeTableRecord").add(2, name);
      add("70=0 3= 72=65 73=0 40=0");
    }
    add("0=ENDTAB 0=TABLE 2=LAYER 5=2 330=0 100=AcDbSymbolTable").add(70, layers.size() + 1);
    std::set<std::string> taken;
    const auto add_layer = [&](const DxfLayer& layer) {
      const std::string name = layer_name(layer.name);
      if (!taken.insert(folded(name)).second) return;
      add("0=LAYER").add(5, new_handle());
      add("330=2 100=AcDbSymbolTableRecord 100=AcDbLayerTableRecord").add(2, name);
      add("70=0").add(62, layer.is_faint ? 8 : 7).add("6=Continuous 370=-3 390=F");
    };
    add_layer({"0"});
    std::ranges::for_each(layers, add_layer);
    add("0=ENDTAB").add(standard_tables).add("0=SECTION 2=ENTITIES");
  }

  void add_polyline(const Polyline& line, const std::string& layer) {
    const bool is_closed = line.size() > 2 && line.front() == line.back();
    const std::string handle = new_handle();
    add("0=POLYLINE").add(5, handle).add("330=1F 100=AcDbEntity").add(8, layer);
    add("100=AcDb3dPolyline 66=1 10=0 20=0 30=0").add(70, is_closed ? 9 : 8);
    for (const Eigen::Vector3d& point : std::span(line).first(line.size() - (is_closed ? 1 : 0))) {
      throw_if_stopped();
      add("0=VERTEX").add(5, new_handle()).add(330, handle).add("100=AcDbEntity").add(8, layer);
      add("100=AcDbVertex 100=AcDb3dPolylineVertex").add_point(10, point).add("70=32");
    }
    add("0=SEQEND").add(5, new_handle()).add(330, handle).add("100=AcDbEntity").add(8, layer);
  }

  void add_flat_polyline(const Polyline& line, const std::string& layer) {
    throw_if_stopped();
    const bool is_closed = line.size() > 2 && line.front() == line.back();
    const auto points = std::span(line).first(line.size() - (is_closed ? 1 : 0));
    add("0=LWPOLYLINE").add(5, new_handle()).add("330=1F 100=AcDbEntity").add(8, layer);
    add("100=AcDbPolyline").add(90, points.size()).add(70, is_closed ? 1 : 0);
    for (const Eigen::Vector3d& point : points) add(10, point.x()).add(20, point.y());
  }

  void add_label(const DxfLabel& label, const std::string& layer) {
    // Two percent signs would start a code.
    std::string words;
    for (const char letter : escaped(label.text)) words.append(letter == '%' ? 3 : 1, letter);
    add("0=TEXT").add(5, new_handle()).add("330=1F 100=AcDbEntity").add(8, layer);
    add("100=AcDbText").add_point(10, {label.lower_left.x(), label.lower_left.y(), 0});
    add(40, label.height).add(1, words).add("100=AcDbText");
  }

 private:
  int next_handle_ = 0x100;
};

std::string dxf_of_layers(std::span<const DxfLayer> layers, const std::string& units,
                          bool is_flat) {
  Bounds bounds;
  for (const DxfLayer& layer : layers) {
    for (const Polyline& line : layer.lines) bounds.add(line);
    for (const DxfLabel& label : layer.labels)
      bounds.add(Polyline{{label.lower_left.x(), label.lower_left.y(), 0}});
  }
  if (!bounds.low.allFinite()) bounds = {Eigen::Vector3d::Zero(), Eigen::Vector3d::Ones()};
  DxfText dxf;
  dxf.open(units, "", bounds, is_flat ? Eigen::Vector3d(0, 0, 1) : Eigen::Vector3d(-1, -1, 1),
           layers);
  for (const DxfLayer& layer : layers) {
    const std::string name = layer_name(layer.name);
    for (const Polyline& line : layer.lines)
      is_flat ? dxf.add_flat_polyline(line, name) : dxf.add_polyline(line, name);
    for (const DxfLabel& label : layer.labels) dxf.add_label(label, name);
  }
  return dxf.add("0=ENDSEC").add(root_dictionary).add(standard_objects).add("0=ENDSEC 0=EOF").text;
}

}  // namespace

std::string dxf_of_lines(std::span<const DxfLayer> layers, const std::string& units) {
  return dxf_of_layers(layers, units, false);
}

std::string dxf_of_sheet(std::span<const DxfLayer> layers, const std::string& units) {
  return dxf_of_layers(layers, units, true);
}

std::string dxf_of_image(const DxfImage& image, const std::string& units) {
  // CAD places the outer corner of the bottom-left pixel, and counts rows upwards.
  const Eigen::Vector3d corner =
      image.origin - image.x_step / 2 + (image.height - 0.5) * image.y_step;
  const Eigen::Vector3d across = image.width * image.x_step, up = -image.height * image.y_step;
  Bounds bounds;
  bounds.add(Polyline{corner, corner + across, corner + up, corner + across + up});
  DxfText dxf;
  dxf.open(units, image_classes, bounds, across.cross(up).normalized(), {});

  dxf.add("0=IMAGE 5=40 330=1F 100=AcDbEntity 8=0 100=AcDbRasterImage 90=0").add_point(10, corner);
  dxf.add_point(11, image.x_step)
      .add_point(12, -image.y_step)
      .add(13, image.width)
      .add(23, image.height);
  // Shown, also when not square to the screen, and with its transparency.
  dxf.add("340=41 70=11 280=0 281=50 282=50 283=0 360=42 71=1 91=2 14=-0.5 24=-0.5");
  dxf.add(14, image.width - 0.5).add(24, image.height - 0.5).add("0=ENDSEC");

  dxf.add(root_dictionary)
      .add("3=ACAD_IMAGE_DICT 350=43 3=ACAD_IMAGE_VARS 350=44")
      .add(standard_objects);
  dxf.add("0=DICTIONARY 5=43 330=C 100=AcDbDictionary 281=1");
  dxf.add(3, layer_name(image.file.substr(0, image.file.rfind('.')))).add("350=41");
  dxf.add("0=RASTERVARIABLES 5=44 330=C 100=AcDbRasterVariables 90=0 70=1 71=1 72=0");
  dxf.add(
      "0=IMAGEDEF 5=41 102={ACAD_REACTORS 330=43 330=42 102=} 330=43 100=AcDbRasterImageDef 90=0");
  dxf.add(1, escaped(image.file))
      .add(10, image.width)
      .add(20, image.height)
      .add("11=1 21=1 280=1 281=0");
  dxf.add("0=IMAGEDEF_REACTOR 5=42 330=40 100=AcDbRasterImageDefReactor 90=2 330=40");
  return dxf.add("0=ENDSEC 0=EOF").text;
}

}  // namespace recto
