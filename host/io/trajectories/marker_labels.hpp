// The labels of markers, as files of trajectories hold them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace recto {

// As UTF-8 in NFC, without padding. Bytes that are not UTF-8 are taken for Latin-1.
[[nodiscard]] std::string label_text(std::string_view bytes);

// The same, without the apostrophe that keeps a spreadsheet from running a label as a formula.
[[nodiscard]] std::string label_in_cell(std::string_view cell);

// An empty label becomes "unlabelled" and its place, and a repeat of "T8" becomes "T8_2".
// Returns the labels that were repeated.
std::vector<std::string> make_labels_distinct(std::vector<std::string>& labels);

// Whether a system made the label up for a track that nobody named: "*12", "Unlabeled 1042",
// "track37" and the like.
[[nodiscard]] bool is_placeholder_label(std::string_view label);

}  // namespace recto
