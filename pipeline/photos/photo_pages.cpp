#include "pipeline/photos/photo_pages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"

namespace recto {
namespace {

std::vector<PhotoPage> pages_to_try(const Photo& file) {
  throw_if_stopped();
  try {
    if (!file.failure) return list_pages(file.file);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading its header reports it.
  }
  return {PhotoPage()};
}

std::string tell_of_unused_pages(std::span<const Photo> pages, const auto& is_used) {
  std::vector<std::string> unused;
  std::string example;
  for (const Photo& page : pages) {
    if (is_used(page)) continue;
    unused.push_back(std::to_string(page.info.page.number));
    if (example.empty()) example = page.name;
  }
  return fmt::format(
      "{}: the file has {} pages, and no marks or cameras name {} {}, which {} not used. They can "
      "name a page as \"{}\".",
      pages[0].file, pages[0].pages_in_file, unused.size() == 1 ? "page" : "pages",
      list_in_words(unused), unused.size() == 1 ? "is" : "are", example);
}

}  // namespace

std::string page_suffix(const PhotoPage& page) {
  return page.number == 1 ? "" : fmt::format("#{}", page.number);
}

std::optional<NamedPage> split_page(const std::string& written) {
  const std::size_t sign = written.rfind('#');
  if (sign == std::string::npos) return std::nullopt;
  NamedPage page{written.substr(0, sign), 0};
  const char* const end = written.data() + written.size();
  const bool is_number = std::from_chars(written.data() + sign + 1, end, page.number).ptr == end;
  return is_number && page.number > 0 ? std::optional(page) : std::nullopt;
}

std::vector<Photo> split_into_pages(std::vector<Photo> files) {
  std::vector<std::vector<PhotoPage>> further(files.size());
  for_each_in_parallel(int(files.size()), [&](int i) {
    const std::vector<PhotoPage> pages = pages_to_try(files[i]);
    files[i].pages_in_file = int(pages.size());
    files[i].info.page = pages[0];
    further[i].assign(pages.begin() + 1, pages.end());
  });
  if (std::ranges::all_of(further, [](const auto& pages) { return pages.empty(); })) return files;

  std::unordered_set<std::string> stems;
  for (const Photo& file : files) stems.insert(folded(file.output_stem));
  std::vector<Photo> added;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Photo& file = files[i];
    for (const PhotoPage& page : further[i]) {
      Photo& photo = added.emplace_back(Photo{file.file, file.name + page_suffix(page)});
      photo.pages_in_file = file.pages_in_file;
      photo.info.page = page;
      // A file that is itself called so keeps its name.
      const std::string stem = photo.output_stem =
          fmt::format("{}-page{}", file.output_stem, page.number);
      for (int count = 2; !stems.insert(folded(photo.output_stem)).second; ++count) {
        photo.output_stem = fmt::format("{}~{}", stem, count);
      }
    }
  }
  // From the back, so that the photos are not held twice.
  files.resize(files.size() + added.size());
  for (std::size_t i = further.size(), place = files.size(); !added.empty();) {
    for (std::size_t left = further[--i].size(); left > 0; --left, added.pop_back())
      files[--place] = std::move(added.back());
    if (--place != i) files[place] = std::move(files[i]);
  }
  return files;
}

void drop_unnamed_pages(std::vector<Photo>& photos, Plan& plan) {
  constexpr std::size_t most_warnings = 10;
  std::size_t files_with_unused = 0;
  auto kept = photos.begin();
  for (auto first = photos.begin(); first != photos.end();) {
    const std::span pages(first, std::find_if(first, photos.end(), [&](const Photo& photo) {
                            return photo.file != first->file;
                          }));
    first += std::ssize(pages);
    const bool has_named = std::ranges::any_of(pages, &Photo::is_named);
    const auto is_used = [&](const Photo& page) {
      return has_named ? page.is_named : &page == pages.data();
    };
    if (!std::ranges::all_of(pages, is_used) && ++files_with_unused <= most_warnings)
      plan.warnings.push_back(tell_of_unused_pages(pages, is_used));
    for (Photo& page : pages) {
      if (is_used(page)) std::swap(*kept++, page);
    }
  }
  if (files_with_unused > most_warnings) {
    plan.warnings.push_back(fmt::format("Pages of {} are not used either.",
                                        counted(files_with_unused - most_warnings, "more file")));
  }
  photos.erase(kept, photos.end());
}

}  // namespace recto
