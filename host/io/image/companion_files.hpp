// Images that lie among photos and belong to them, but are not photos themselves.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

struct Companion {
  enum class Kind {
    original,  // The same shot in a format that is not read, such as the RAW beside a JPEG.
    mask
  };

  Kind kind;
  std::vector<std::size_t> photos;  // Whose it is. A mask may have outlived its photo.
  // Why its pixels cannot tell whether it is a mask. It then counts as both, so that neither a
  // damaged photo goes unnamed nor a photo unmasked.
  std::optional<std::string> damage;
};

// For each of the files. Names decide, and where a mask's name could be a photo's, its pixels too.
[[nodiscard]] std::vector<std::optional<Companion>> find_companions(
    std::span<const std::filesystem::path> files);
[[nodiscard]] std::vector<std::optional<Companion>> find_companions(
    std::span<const std::string_view> files);

// Leaves only the photos. The files may be relative to `folder`.
void drop_companions(std::vector<std::filesystem::path>& files,
                     const std::filesystem::path& folder = {});

// OpenMVS' masks may hold labels. In those only 0 is black, and not all that is dark.
[[nodiscard]] bool may_hold_labels(const std::filesystem::path& mask);

// "a" for "a_mask", and "a.jpg" for "a.jpg.mask". Other stems stay as they are.
[[nodiscard]] std::string without_mask_suffix(const std::string& stem);

}  // namespace recto
