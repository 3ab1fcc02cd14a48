#include "pipeline/plan/kept_files.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "host/base/error.hpp"
#include "host/base/fingerprint.hpp"

namespace recto {
namespace {

std::string kept_name(std::uint64_t value) { return fmt::format("{:016x}", value); }

}  // namespace

void Packing::pass_bytes(void* data, std::size_t count) {
  if (count == 0) return;
  if (!is_reading_) {
    bytes.append(static_cast<const char*>(data), count);
    return;
  }
  left_.copy(static_cast<char*>(data), count);
  left_ = left_.substr(count);
}

std::uint64_t key_of_file(const std::filesystem::path& file) {
  const FileStamp stamp = file_stamp(file);
  return stamp.is_reliable ? stamp.value : content_hash(file);
}

KeptFiles::KeptFiles(const std::filesystem::path& output, const std::filesystem::path& job_file,
                     const char* kind)
    : kept_(output / ".recto" / kind /
            kept_name(Fingerprint().add(job_file.filename().native()).value())) {}

void KeptFiles::open_to_keep() {
  create_folder(kept_);
  const File& lock = lock_.emplace(File::append(kept_ / "lock"));
  while (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) throw_file_error(lock.path(), "lock", errno);
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void KeptFiles::open_for_now() { scratch_.emplace(std::filesystem::temp_directory_path()); }

std::filesystem::path KeptFiles::to_read(std::uint64_t key) const {
  return exists(to_write(key)) ? to_write(key) : kept_ / kept_name(key);
}

std::filesystem::path KeptFiles::to_write(std::uint64_t key) const {
  return (scratch_ ? scratch_->path() : kept_) / kept_name(key);
}

// A file ends in a hash of the rest, so one that is half written is as good as none.
std::optional<std::string> KeptFiles::read(std::uint64_t key) const {
  if (!exists(to_read(key))) return std::nullopt;
  std::string bytes = read_file(to_read(key));
  const std::string_view packed = std::string_view(bytes).substr(0, bytes.size() - 16);
  if (!bytes.ends_with(kept_name(Fingerprint().add(packed).value()))) return std::nullopt;
  return bytes;
}

void KeptFiles::write(std::uint64_t key, std::string bytes) const {
  bytes += kept_name(Fingerprint().add(bytes).value());
  write_file(to_write(key), bytes);
}

void KeptFiles::remove_all_but(const std::set<std::uint64_t>& keys) const {
  std::set<std::string> names{"lock"};
  for (const std::uint64_t key : keys) names.insert(kept_name(key));
  for (const auto& entry : std::filesystem::directory_iterator(kept_)) {
    if (!names.contains(entry.path().filename())) std::filesystem::remove(entry);
  }
}

}  // namespace recto
