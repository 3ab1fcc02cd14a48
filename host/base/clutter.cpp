#include "host/base/clutter.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

namespace recto {
namespace {

// Copies between systems do not keep the letter case of these.
constexpr std::array clutter_in_any_case{
    // Synology, QNAP, NetApp, and the shadow copies that Samba shows.
    "@eaDir", "@tmp", "@sharebin", "[#@]recycle", "[#~]snapshot", "@Recently-Snapshot",
    "@Transcode", "@__thumb", "@GMT-*",
    // Windows, and the locks of its office programs.
    "$RECYCLE.BIN", "System Volume Information", "DfsrPrivate", "FOUND.[0-9][0-9][0-9]",
    "Thumbs.db", "desktop.ini", "*:Zone.Identifier", "~$*",
    // macOS, also on network drives, and Linux.
    "__MACOSX", "Network Trash Folder", "Temporary Items", "TheVolumeSettingsFolder", "Icon\r",
    "lost+found",
    // Lightroom's previews.
    "*.lrdata",
    // A take's edits lie beside the job, where a glob for recordings must not find them.
    "*.edits.csv"};

// In another letter case, these could be somebody's own.
constexpr std::array clutter_as_spelt{".*", "RECYCLER", "RECYCLED", "THMBNL", "trashbox"};

}  // namespace

bool is_clutter(const std::filesystem::path& entry) {
  const auto matches = [name = entry.filename()](const auto& patterns, int flags) {
    return std::ranges::any_of(
        patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), flags) == 0; });
  };
  return matches(clutter_as_spelt, 0) || matches(clutter_in_any_case, FNM_CASEFOLD);
}

}  // namespace recto
