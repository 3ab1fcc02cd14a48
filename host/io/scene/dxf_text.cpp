#include "host/io/scene/dxf_text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <set>

#include "host/base/text.hpp"
#include "host/io/mesh/drawing_units.hpp"

namespace recto {
namespace {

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

// For programs that know no true colours. From 10 on, the index has 24 hues, each in five
// brightnesses that are vivid and pale by turns.
int colour_index(const std::array<std::uint8_t, 3>& colour) {
  const auto [low, high] = std::ranges::minmax(colour);
  const double range = high - low;
  if (range <= 0.2 * high) return high < 50 || high > 220 ? 7 : high < 160 ? 8 : 9;
  const int top = int(std::ranges::max_element(colour) - colour.begin());
  const double sixths = 2 * top + (colour[(top + 1) % 3] - colour[(top + 2) % 3]) / range;
  const int hue = int(std::lround(4 * sixths) + 24) % 24;
  const int dimness = (high < 230) + (high < 178) + (high < 140) + (high < 102);
  return 10 + 10 * hue + 2 * dimness + (range < 0.7 * high);
}

}  // namespace

std::string dxf_escaped(std::string_view text) {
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

std::string dxf_name(std::string name) {
  const std::string_view forbidden = "<>/\\\":;?*|=`,";
  std::ranges::replace_if(
      name, [&](char c) { return forbidden.find(c) != forbidden.npos; }, '_');
  return dxf_escaped(name.substr(0, 200));
}

DxfText& DxfText::add(std::string_view pairs) {
  for (auto at = pairs.find_first_not_of(" \n"); at != pairs.npos;) {
    const auto equals = pairs.find('=', at), end = pairs.find_first_of(" \n", equals);
    text += fmt::format("{:>3}\r\n{}\r\n", pairs.substr(at, equals - at),
                        pairs.substr(equals + 1, end - equals - 1));
    at = pairs.find_first_not_of(" \n", end);
  }
  return *this;
}

void DxfText::open(const std::string& units, std::string_view classes, const Bounds& bounds,
                   const Eigen::Vector3d& to_viewer, std::span<const DxfLayer> layers) {
  const bool is_r2004 =
      std::ranges::any_of(layers, [](const DxfLayer& layer) { return layer.colour.has_value(); });
  add("0=SECTION 2=HEADER 9=$ACADVER").add(1, is_r2004 ? "AC1018" : "AC1015");
  add("9=$DWGCODEPAGE 3=ANSI_1252 9=$HANDSEED 5=FFFFFFF");
  add("9=$INSUNITS").add(70, dxf_unit_code(units));
  add("9=$EXTMIN").add_point(10, bounds.low).add("9=$EXTMAX").add_point(10, bounds.high);
  add("0=ENDSEC 0=SECTION 2=CLASSES").add(classes);
  add("0=CLASS 1=ACDBDICTIONARYWDFLT 2=AcDbDictionaryWithDefault").add(3, "ObjectDBX Classes");
  const char* const flags = is_r2004 ? "90=0 91=1 280=0 281=0" : "90=0 280=0 281=0";
  add(flags).add("0=CLASS 1=ACDBPLACEHOLDER 2=AcDbPlaceHolder").add(3, "ObjectDBX Classes");
  add(flags).add("0=ENDSEC 0=SECTION 2=TABLES");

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
  add_layer({}, "0");
  std::set<std::string> taken{"0"};
  for (const DxfLayer& layer : layers) {
    std::string number;
    // Folded first, as escapes would hide that two letters differ only in case.
    for (int count = 2; !taken.insert(dxf_name(folded(layer.name)) + number).second; ++count)
      number = fmt::format(" ({})", count);
    add_layer(layer, layer_names_.emplace_back(dxf_name(layer.name) + number));
  }
  add("0=ENDTAB").add(standard_tables).add("0=SECTION 2=ENTITIES");
}

void DxfText::add_layer(const DxfLayer& layer, const std::string& name) {
  add("0=LAYER").add(5, new_handle());
  add("330=2 100=AcDbSymbolTableRecord 100=AcDbLayerTableRecord").add(2, name).add("70=0");
  if (const auto& colour = layer.colour) {
    add(62, colour_index(*colour)).add(420, (*colour)[0] << 16 | (*colour)[1] << 8 | (*colour)[2]);
  } else {
    add(62, layer.is_faint ? 8 : 7);
  }
  add("6=Continuous 370=-3 390=F");
}

}  // namespace recto
