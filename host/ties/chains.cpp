#include "host/ties/chains.hpp"

#include <algorithm>
#include <utility>

#include "host/base/stop.hpp"
#include "host/ties/pair_search.hpp"

namespace recto {

int& Chains::chain_of(Member member) {
  chain_of_[member.photo].resize(photos_[member.photo].keypoints.size(), -1);
  return chain_of_[member.photo][member.feature];
}

bool Chains::share_a_photo(int chain, int other) const {
  return std::ranges::find_first_of(chains_[chain], chains_[other], {}, &Member::photo,
                                    &Member::photo) != chains_[chain].end();
}

void Chains::add(const PhotoPair& pair, std::span<const FeatureMatch> matches) {
  throw_if_stopped();
  for (const FeatureMatch& match : matches) {
    Member one{pair.first, match.first}, other{pair.second, match.second};
    if (chain_of(one) < 0) std::swap(one, other);
    if (chain_of(one) < 0) chain_of(one) = int(chains_.size()), chains_.push_back({one});
    const int kept = chain_of(one), merged = chain_of(other);
    if (merged < 0) {
      if (std::ranges::count(chains_[kept], other.photo, &Member::photo) > 0) continue;
      chain_of(other) = kept, chains_[kept].push_back(other);
    } else if (!share_a_photo(kept, merged)) {
      for (const Member& member : std::exchange(chains_[merged], {}))
        chain_of(member) = kept, chains_[kept].push_back(member);
    }
  }
}

bool Chains::confirm(const PhotoPair& pair) {
  int same = 0, different = 0;
  for (const FeatureMatch& match : pair.verified_matches()) {
    const int chain = chain_of({pair.first, match.first});
    if (chain < 0) continue;
    const auto chained = std::ranges::find(chains_[chain], pair.second, &Member::photo);
    if (chained != chains_[chain].end()) ++(chained->feature == match.second ? same : different);
  }
  return same >= 4 && same > 2 * different;
}

std::vector<Track> Chains::tracks() const {
  std::vector<Track> all;
  all.reserve(std::ranges::count_if(chains_, [](const auto& chain) { return !chain.empty(); }));
  for (const std::vector<Member>& chain : chains_) {
    if (chain.empty()) continue;
    std::vector<TrackView>& views = all.emplace_back().views;
    views.reserve(chain.size());
    for (const auto& [photo, feature] : chain)
      views.push_back({photos_[photo].keypoints[feature].px(), photo, feature});
  }
  return all;
}

std::vector<Track> trusted_tracks(std::span<const PhotoPair* const> pairs,
                                  std::span<const PhotoKeypoints> photos) {
  Chains chains(photos);
  PhotoSets joined(photos.size());
  for (const PhotoPair* pair : pairs) {
    if (joined.join(pair->first, pair->second) || chains.confirm(*pair))
      chains.add(*pair, pair->verified_matches());
  }
  return chains.tracks();
}

}  // namespace recto
