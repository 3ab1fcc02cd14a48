// Which files of an output folder a job may replace, and which it must set aside.
//
// A file is the job's own while it holds the bytes that one of the job's records gives for it.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/hash_index.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/plan/shard.hpp"
#include "pipeline/store/history.hpp"
#include "pipeline/store/set_aside.hpp"

namespace recto {

// A plan's inputs by their inodes, since links and letter case give one file many paths.
class InputFiles {
 public:
  explicit InputFiles(const Plan& plan);

  // The path by which the plan knows the file, if it is an input.
  std::optional<std::string> find(const std::filesystem::path& file) const;

 private:
  PackedTexts paths_;
  std::vector<std::array<std::uint64_t, 3>> inodes_;  // Device, inode and path, sorted.
};

// Throws if an output of the plan, or the report, would replace one of its inputs.
void refuse_to_overwrite_inputs(const Plan& plan, const std::filesystem::path& output);

// For one thread at a time. Its indexes are built when a file is first found in the way.
class Clearance {
 public:
  Clearance(const Plan& plan, const History& history, SetAside& aside);

  // Leaves at the record's paths only what may be replaced, and beside them nothing that belongs
  // to the item's earlier result. Throws if a file cannot be moved.
  void make_room(const JournalRecord& next);

  // The same for an item that is still to be made, whose files are taken to be all new.
  void rehearse(const PlannedItem& item);

  // These clear away the results of an item that has failed, and those of this shard's share of
  // the items that the plan no longer has. They return the records that give the items up.
  [[nodiscard]] std::vector<JournalRecord> give_up(const PlannedItem& failed);
  [[nodiscard]] std::vector<JournalRecord> give_up_withdrawn(Shard shard);

  // Call it when the history or the plan has changed.
  void forget_indexes();

 private:
  struct Claim {
    JournalRecord record;
    OutputRecord output;
  };
  struct Owners {
    std::optional<Claim> own, other;  // Records whose bytes the file holds.
    bool was_own = false;
  };

  Owners owners_of(const std::string& file, const std::string& job);
  bool is_input(const std::string& file);
  bool is_planned_by_another(const std::string& file, const std::string& item);
  bool clear(const OutputRecord& next, const JournalRecord& record);
  void clear_sidecars(const std::string& image, const JournalRecord& next);
  bool drop(const std::string& file, const JournalRecord& record, const char* why);
  void give_up(const JournalRecord& record, const char* why, std::vector<JournalRecord>& records);

  const Plan& plan_;
  const History& history_;
  SetAside& aside_;
  std::optional<HashIndex> claims_;   // The history's items by their outputs.
  std::optional<HashIndex> writers_;  // The plan's.
  std::optional<InputFiles> inputs_;
};

}  // namespace recto
