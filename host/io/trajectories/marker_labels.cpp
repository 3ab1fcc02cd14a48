#include "host/io/trajectories/marker_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/base/text.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {

std::string label_text(std::string_view bytes) {
  std::string text(trimmed(bytes.substr(0, bytes.find('\0'))));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, '_');
  try {
    require_utf8(text, {});
  } catch (const Error&) {
    return utf8_from_latin1(text);
  }
  return composed(text);
}

std::string label_in_cell(std::string_view cell) {
  const bool is_guarded = cell.starts_with('\'') && cell.find_first_of("=+-@") == 1;
  return label_text(cell.substr(is_guarded ? 1 : 0));
}

std::vector<std::string> make_labels_distinct(std::vector<std::string>& labels) {
  std::set<std::string> taken(labels.begin(), labels.end());
  std::map<std::string, std::size_t> uses;
  std::vector<std::string> repeated;
  for (std::size_t place = 0; place < labels.size(); ++place) {
    const std::string stated = labels[place];
    std::size_t& count = uses[stated];
    if (++count == 1 && !stated.empty()) continue;
    if (count == 2 && !is_placeholder_label(stated)) repeated.push_back('"' + stated + '"');
    const std::string stem = stated.empty() ? fmt::format("unlabelled{}", place + 1) : stated;
    labels[place] = stem;
    for (; !taken.insert(labels[place]).second; ++count) {
      labels[place] = fmt::format("{}_{}", stem, count);
    }
    if (labels[place] != stem) --count;
  }
  return repeated;
}

bool is_placeholder_label(std::string_view label) {
  const std::string text = folded(label);
  if (text.starts_with("unlabel") || text.starts_with("unnamed") || text.starts_with("unident")) {
    return true;
  }
  const std::string stem = text.substr(0, text.find_last_not_of("0123456789 _-.:") + 1);
  const bool has_number = stem.size() < text.size();
  // "M1" and "U1" can be real labels, where "M001" and "U_1" are a program's.
  if (stem == "m" || stem == "u") return text.size() > 3 || text.starts_with("u_");
  constexpr std::string_view stems[] = {"", "*", "track", "new", "marker", "point", "uname"};
  return text.empty() || (has_number && std::ranges::find(stems, stem) != std::end(stems));
}

}  // namespace recto
