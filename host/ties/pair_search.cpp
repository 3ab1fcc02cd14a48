#include "host/ties/pair_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr std::size_t coarse_features = 700, shortlisted = 32, first_partners = 7;

using CoarseFeatures = std::vector<std::vector<Descriptor>>;

// The indices of at most so many scores above 0, the highest first.
std::vector<int> highest(const std::vector<double>& scores, std::size_t most) {
  std::vector<int> order;
  for (int i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return scores[i]; });
  order.resize(std::min(order.size(), most));
  return order;
}

// For each photo, those that share most rare words with it (Sivic and Zisserman, 2003). The words
// are a sample of the features themselves, of which each feature takes the nearest two.
std::vector<std::vector<int>> shortlists(Backend& backend, const CoarseFeatures& coarse) {
  constexpr std::size_t most_words = 16384;
  const int count = int(coarse.size());
  const std::size_t stride = std::max<std::size_t>(4, 1 + count * coarse_features / most_words);
  std::vector<Descriptor> vocabulary;
  for (std::size_t seen = 0; const std::vector<Descriptor>& own : coarse) {
    for (const Descriptor& descriptor : own) {
      if (seen++ % stride == 0) vocabulary.push_back(descriptor);
    }
  }
  std::vector<std::set<int>> words(count);
  for_each_in_parallel(count, [&](int photo) {
    throw_if_stopped();
    for (const NearestDescriptors& found : nearest_descriptors(backend, coarse[photo], vocabulary))
      words[photo].insert({found.nearest, std::max(found.second, 0)});
  });
  std::vector<std::vector<int>> users(vocabulary.size()), lists(count);
  for (int photo = 0; photo < count; ++photo) {
    for (const int word : words[photo]) users[word].push_back(photo);
  }
  for_each_in_parallel(count, [&](int photo) {
    std::vector<double> scores(count);
    for (const int word : words[photo]) {
      const double rarity = std::log((count + 1.0) / double(users[word].size()));
      for (const int other : users[word]) scores[other] += rarity * rarity;
    }
    for (int other = 0; other < count; ++other)
      scores[other] = coarse[other].empty() || other == photo
                          ? 0
                          : 1 + scores[other] / std::sqrt(words[other].size());
    if (!coarse[photo].empty()) lists[photo] = highest(scores, shortlisted);
  });
  return lists;
}

// Each shortlist, by how many coarse features match.
std::vector<std::vector<int>> likely_partners(Backend& backend, const CoarseFeatures& coarse) {
  std::vector<std::vector<int>> lists = shortlists(backend, coarse);
  for_each_in_parallel(int(coarse.size()), [&](int photo) {
    throw_if_stopped();
    std::vector<std::span<const Descriptor>> others;
    for (const int other : lists[photo]) others.emplace_back(coarse[other]);
    std::vector<double> scores;
    for (const auto& matches : match_features(backend, coarse[photo], others))
      scores.push_back(1 + double(matches.size()));
    std::vector<int> ranked;
    for (const int place : highest(scores, shortlisted)) ranked.push_back(lists[photo][place]);
    lists[photo] = ranked;
  });
  return lists;
}

}  // namespace

PhotoSets::PhotoSets(std::size_t count) : parents_(count) {
  std::iota(parents_.begin(), parents_.end(), 0);
}

int PhotoSets::set_of(int photo) {
  while (parents_[photo] != photo) photo = parents_[photo] = parents_[parents_[photo]];
  return photo;
}

bool PhotoSets::join(int first, int second) {
  first = set_of(first), second = set_of(second);
  parents_[std::max(first, second)] = std::min(first, second);
  return first != second;
}

PairSearch::PairSearch(const Network& network, const TieSource& source)
    : source_(source), photos_(network.photos.size()) {
  const int count = int(photos_.size());
  CoarseFeatures coarse(count);
  for_each_in_parallel(count, [&](int photo) {
    Features features = source.features(photo);
    const BlockLens& lens = network.lens_of(photo);
    photos_[photo] = {lens.width_px, lens.height_px, std::move(features.keypoints)};
    const auto first = features.descriptors.begin();
    coarse[photo].assign(
        first, first + std::ptrdiff_t(std::min(features.descriptors.size(), coarse_features)));
  });
  const Partners likely = likely_partners(source.backend, coarse);
  coarse = {};
  Partners wanted = likely;
  for (int photo = 0; photo < count; ++photo) {
    wanted[photo].resize(std::min(wanted[photo].size(), first_partners));
    if (photo + 1 < count) wanted[photo].push_back(photo + 1);
  }
  match(wanted);

  // Many photos of one part can fill each other's lists, and leave the parts apart.
  constexpr double firm_strength = 20;
  PhotoSets sets(count);
  for (const PhotoPair& pair : pairs_) {
    if (pair.strength > firm_strength) sets.join(pair.first, pair.second);
  }
  for (int photo = 0; photo < count; ++photo) {
    wanted[photo].clear();
    for (const int other : likely[photo]) {
      if (sets.set_of(other) != sets.set_of(photo) && !tried_.contains(std::minmax(photo, other)) &&
          wanted[photo].size() < first_partners)
        wanted[photo].push_back(other);
    }
  }
  match(wanted);
}

void PairSearch::add_overlapping(const Network& network) {
  constexpr std::size_t most_partners = 3;
  constexpr double least_cosine = 0.75;
  const std::vector<int> oriented = network.oriented_photos();
  std::vector<std::vector<Eigen::Vector3d>> seen(photos_.size());
  for (const int index : spread_tracks(network, network.placed_tracks(), 16)) {
    for (const TrackView& view : network.tracks[index].views) {
      if (view.is_used) seen[view.photo].push_back(network.tracks[index].position);
    }
  }
  Partners wanted(photos_.size());
  for_each_in_parallel(int(oriented.size()), [&](int i) {
    const int photo = oriented[i];
    std::vector<double> scores(photos_.size());
    for (const int other : oriented) {
      if (other == photo || tried_.contains(std::minmax(photo, other))) continue;
      const Camera camera = network.camera(other);
      const Eigen::Vector3d own_eye = network.centre(photo), other_eye = network.centre(other);
      for (const Eigen::Vector3d& point : seen[photo]) {
        if (!pixel_in_image(camera, point)) continue;
        const Eigen::Vector3d own = point - own_eye, others = point - other_eye;
        const double ratio = others.norm() / own.norm();
        if (ratio > 0.33 && ratio < 3)
          scores[other] += std::max(0.0, own.normalized().dot(others.normalized()) - least_cosine);
      }
      if (scores[other] < 0.02 * double(seen[photo].size())) scores[other] = 0;
    }
    wanted[photo] = highest(scores, most_partners);
  });
  match(wanted);
}

void PairSearch::match(const Partners& wanted) {
  Partners fresh(wanted.size());
  for (int photo = 0; photo < std::ssize(wanted); ++photo) {
    for (const int other : wanted[photo]) {
      if (tried_.insert(std::minmax(photo, other)).second) fresh[photo].push_back(other);
    }
  }
  std::vector<std::vector<PhotoPair>> found(fresh.size());
  for_each_in_parallel(int(fresh.size()), [&](int photo) {
    throw_if_stopped();
    if (fresh[photo].empty()) return;
    CoarseFeatures descriptors;
    for (const int other : fresh[photo]) descriptors.push_back(source_.features(other).descriptors);
    const std::vector<std::span<const Descriptor>> others(descriptors.begin(), descriptors.end());
    const auto matches =
        match_features(source_.backend, source_.features(photo).descriptors, others);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      PhotoPair pair = verify_matches(photos_[photo], photos_[fresh[photo][i]], matches[i]);
      pair.first = photo, pair.second = fresh[photo][i];
      if (pair.verified >= least_verified) found[photo].push_back(std::move(pair));
    }
  });
  for (std::vector<PhotoPair>& own : found) std::ranges::move(own, std::back_inserter(pairs_));
  weigh_pairs(pairs_, photos_);
  std::ranges::stable_sort(pairs_, std::greater(), &PhotoPair::strength);
}

}  // namespace recto
