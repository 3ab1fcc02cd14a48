#include "host/io/table/heading.hpp"

#include <algorithm>
#include <cctype>

#include <utility>
#include "host/base/text.hpp"
#include "host/io/table/cell.hpp"

namespace recto {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](unsigned char letter) { return letter < 128 && !std::isalnum(letter); });
  return kept;
}

}  // namespace

std::optional<std::string> unit_named(std::string_view text) {
  // Each unit, and its spellings between spaces. Those of five letters or more may take an "s".
  constexpr std::pair<const char*, std::string_view> units[] = {
      {"m", " m metre meter "},
      {"dm", " dm "},
      {"cm", " cm centimetre centimeter "},
      {"mm", " mm millimetre millimeter "},
      {"um", " um \u03BCm micron micrometre micrometer "},
      {"km", " km kilometre kilometer "},
      {"in", " in inch inches "},
      {"ft", " ft feet foot ift intlft internationalfeet internationalfoot "},
      {"us-ft", " usft ftus sft usfeet footus surveyfeet ussurveyft ussurveyfeet ussurveyfoot "},
      {"yd", " yd yard yards "},
      {"px", " px pix pixel "},
      {"degrees", " deg degree decimaldegree \u00B0 "}};
  const std::string word = letters_and_digits(folded(text));
  const bool may_be_plural = word.size() > 5 && word.ends_with('s');
  for (const std::size_t length : {word.size(), word.size() - (may_be_plural ? 1 : 0)}) {
    const std::string wanted = ' ' + word.substr(0, length) + ' ';
    for (const auto& [unit, spellings] : units) {
      if (spellings.find(wanted) != spellings.npos) return unit;
    }
  }
  return std::nullopt;
}

Heading parse_heading(std::string_view text) {
  Heading heading{.text = std::string(trimmed(text))};
  std::string name = folded(heading.text);
  const std::size_t bracket = name.find_first_of("([");
  const std::size_t last_word = name.find_last_of(" _/");
  if (bracket != name.npos && bracket > 0) {
    const std::string note = name.substr(bracket);
    heading.note = unit_named(note).value_or(letters_and_digits(note));
    name.resize(bracket);
  } else if (last_word != name.npos) {
    heading.note = unit_named(name.substr(last_word)).value_or("");
    if (!heading.note.empty()) name.resize(last_word);
  }
  heading.key = letters_and_digits(name);
  return heading;
}

}  // namespace recto
