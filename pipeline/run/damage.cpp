#include "pipeline/run/damage.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "host/base/fingerprint.hpp"
#include "host/base/run_state.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/photo_reader.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {
namespace {

// The item of one photo is called SURFACE/PHOTO.
std::string photo_in_name(const PlannedItem& item) {
  const std::size_t slash = item.name.find('/');
  return slash == std::string::npos ? "" : item.name.substr(slash + 1);
}

// One empty file for each photo, so that shards need not take turns.
std::filesystem::path suspects_folder(const std::filesystem::path& output) {
  return state_folder(output) / "damaged";
}

std::string suspect_file(const std::string& photo) {
  return fmt::format("{:016x}", Fingerprint().add(photo).value());
}

std::optional<std::string> damage_in(const std::filesystem::path& file, const ImageTrial& trial,
                                     const std::filesystem::path& scratch_folder) {
  try {
    const std::unique_ptr<PhotoReader> reader =
        open_photo(file, {.max_pixels = UINT64_MAX,
                          .scratch_folder = scratch_folder,
                          .page = PhotoPage{.offset = trial.page_offset}});
    const PhotoInfo& info = reader->info();
    for (int top = 0; top < info.height; top += ImageTrial::band_rows) {
      throw_if_stopped();
      reader->read({0, top, info.width, std::min(ImageTrial::band_rows, info.height - top)});
    }
    return std::nullopt;
  } catch (const DiskFull&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

// Its needs become places in the first plan. False if that lacks one of them.
bool renumber_needs(PlannedItem& item,
                    const std::unordered_map<std::size_t, std::size_t>& first_place) {
  for (std::size_t& needed : item.needs) {
    const auto found = first_place.find(needed);
    if (found == first_place.end()) return false;
    needed = found->second;
  }
  return true;
}

// Each item's successor in `again`, where it has one.
std::vector<std::optional<PlannedItem>> successors(const Plan& plan, Plan& again) {
  std::unordered_map<std::string, std::size_t> place_of_name;
  for (std::size_t i = 0; i < plan.items.size(); ++i) place_of_name[plan.items.brief(i).name] = i;
  std::unordered_map<std::size_t, std::size_t> first_place;
  std::vector<std::optional<PlannedItem>> found(plan.items.size());
  for (std::size_t i = 0; i < again.items.size(); ++i) {
    PlannedItem& item = again.items.edit(i);
    const auto place = place_of_name.find(item.name);
    if (place == place_of_name.end() || !renumber_needs(item, first_place)) continue;
    first_place[i] = place->second;
    found[place->second] = std::move(item);
  }
  return found;
}

}  // namespace

PhotoNames photos_behind(const Plan& plan, const PlannedItem& item) {
  PhotoNames photos(item.photos.begin(), item.photos.end());
  photos.insert(photo_in_name(item));
  std::erase_if(photos, [&](const std::string& name) { return !plan.photo_files.contains(name); });
  return photos;
}

UnreadablePhotos find_damage(const Plan& plan, const PhotoNames& photos,
                             const std::filesystem::path& scratch_folder,
                             std::uint64_t memory_bytes) {
  if (photos.empty()) return {};
  std::uint64_t per_thread = 1;
  for (const std::string& photo : photos) {
    for (const auto& [file, trial] : plan.photo_files.at(photo))
      per_thread = std::max(per_thread, trial.memory_bytes);
  }
  UnreadablePhotos damaged;
  std::mutex mutex;
  const auto read_through = [&](const std::string& photo) {
    for (const auto& [file, trial] : plan.photo_files.at(photo)) {
      if (trial.memory_bytes > memory_bytes) continue;  // Its items are refused for their size.
      const std::optional<std::string> damage = damage_in(file, trial, scratch_folder);
      if (!damage) continue;
      const std::lock_guard lock(mutex);
      damaged.emplace(photo, *damage);
    }
  };
  const auto threads = std::clamp<std::uint64_t>(memory_bytes / per_thread, 1,
                                                 tbb::this_task_arena::max_concurrency());
  work_for(current_run(), int(threads), [&] { tbb::parallel_for_each(photos, read_through); });
  return damaged;
}

std::vector<bool> leave_out(Plan& plan, const UnreadablePhotos& damaged) {
  std::vector<bool> changed(plan.items.size());
  if (damaged.empty()) return changed;
  plan.first_identity = plan.identity();
  for (const auto& [photo, reason] : damaged) {
    plan.unreadable.emplace(photo, reason);
    plan.photo_files.erase(photo);
  }
  // They hold the meshes, for which there may not be room twice.
  for (std::size_t i = 0; i < plan.items.size(); ++i) plan.items.edit(i).start = nullptr;

  Plan again;
  std::string why_lost =
      Error("it cannot be made without the job's damaged photos", "Replace them with sound copies.")
          .what();
  try {
    again = plan.plan_again(plan.unreadable);
    plan.warnings = std::move(again.warnings);
    plan.notes = std::move(again.notes);
    plan.result = std::move(again.result);
  } catch (const Error& error) {
    why_lost = error.what();
  }
  std::vector<std::optional<PlannedItem>> next = successors(plan, again);
  for (std::size_t i = 0; i < next.size(); ++i) {
    PlannedItem& item = plan.items.edit(i);
    const auto own = plan.unreadable.find(photo_in_name(item));
    PlannedItem successor = std::move(next[i]).value_or(PlannedItem{
        .name = item.name,
        .findings = item.findings,
        .failure = own != plan.unreadable.end() ? own->second : item.failure.value_or(why_lost)});
    successor.shard_with = std::move(item.shard_with);
    std::ranges::copy(item.needs, std::back_inserter(successor.shard_with));
    changed[i] = successor.fingerprint != item.fingerprint || successor.failure != item.failure;
    item = std::move(successor);
  }
  return changed;
}

PhotoNames suspected_photos(const Plan& plan, const std::filesystem::path& output) {
  std::set<std::string> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(suspects_folder(output), absent))
    files.insert(entry.path().filename());
  PhotoNames photos;
  for (const auto& [photo, own_files] : plan.photo_files) {
    if (files.contains(suspect_file(photo))) photos.insert(photo);
  }
  return photos;
}

void note_damage(const std::filesystem::path& output, const PhotoNames& tried,
                 const UnreadablePhotos& damaged) {
  if (!damaged.empty()) create_folder(suspects_folder(output));
  for (const std::string& photo : tried) {
    const std::filesystem::path file = suspects_folder(output) / suspect_file(photo);
    if (damaged.contains(photo)) {
      write_file(file, "");
    } else {
      std::error_code ignored;
      std::filesystem::remove(file, ignored);
    }
  }
}

}  // namespace recto
