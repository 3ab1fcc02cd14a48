// The page works on with a new feature before the file has given it an id, under a key of its own.
#pragma once

#include <map>
#include <mutex>
#include <string>

namespace recto::studio {

// Any other feature's key is its id. Safe from several threads.
class FeatureKeys {
 public:
  void add(const std::string& id, const std::string& key) {
    const std::lock_guard lock(mutex_);
    key_by_id_[id] = key;
    id_by_key_[key] = id;
  }

  std::string key_of(const std::string& id) const { return partner(key_by_id_, id); }
  std::string id_of(const std::string& key) const { return partner(id_by_key_, key); }

 private:
  using Names = std::map<std::string, std::string>;

  std::string partner(const Names& names, const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = names.find(name);
    return found == names.end() ? name : found->second;
  }

  mutable std::mutex mutex_;
  Names key_by_id_, id_by_key_;
};

}  // namespace recto::studio
