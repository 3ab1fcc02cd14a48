#include "pipeline/store/input_hashes.hpp"

#include <algorithm>
#include <vector>

#include "host/base/error.hpp"
#include "host/base/fingerprint.hpp"

namespace recto {
namespace {

// The items that share a file come close together, unless the job is far smaller than this.
constexpr std::size_t most_hashes = 100'000;

std::vector<std::uint64_t> stamps_of(std::span<const std::string> files) {
  std::vector<std::uint64_t> stamps;
  for (const std::string& file : files) {
    throw_if_stopped();
    const FileStamp stamp = file_stamp(file);
    stamps.push_back(stamp.is_reliable ? stamp.value : 0);
  }
  return stamps;
}

std::uint64_t joint_stamp(std::span<const std::uint64_t> stamps) {
  if (std::ranges::count(stamps, 0U) > 0) return 0;
  Fingerprint joint;
  for (const std::uint64_t stamp : stamps) joint.add(stamp);
  return joint.add(stamps.size()).value();
}

}  // namespace

InputRecord InputHashes::describe(std::span<const std::string> files) {
  const std::vector<std::uint64_t> stamps = stamps_of(files);
  Fingerprint joint;
  for (std::size_t i = 0; i < files.size(); ++i) joint.add(hash_of(files[i], stamps[i]));
  return {joint_stamp(stamps), joint.value()};
}

std::optional<InputRecord> InputHashes::confirm(std::span<const std::string> files,
                                                const InputRecord& record) {
  if (record.stamp != 0 && record.stamp == joint_stamp(stamps_of(files))) return record;
  const InputRecord now = describe(files);
  return now.hash == record.hash ? std::optional(now) : std::nullopt;
}

std::uint64_t InputHashes::hash_of(const std::string& file, std::uint64_t stamp) {
  const std::uint64_t key = Fingerprint().add(file).add(stamp).value();
  std::unique_lock lock(mutex_);
  if (const auto known = hashes_.find(key); known != hashes_.end()) return known->second;
  lock.unlock();
  throw_if_stopped();
  try {
    const std::uint64_t hash = content_hash(file);
    lock.lock();
    if (hashes_.size() == most_hashes) hashes_.clear();
    return hashes_[key] = hash;
  } catch (const Error&) {
    return 0;  // The work says why it cannot be read, and may do without it.
  }
}

}  // namespace recto
