#include "host/markers/individuals/rejoining.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/markers/unlabelled/assignment.hpp"

namespace recto::identity {
namespace {

// One person's lengths differ by up to about half of this from one part of a take to another.
constexpr double another_build = 0.08, the_same_build = 0.02;

double likeness_of(const LabelVotes& one, const LabelVotes& other) {
  double common = 0;
  for (const auto& [key, share] : one.shares) {
    const auto same = other.shares.find(key);
    if (same != other.shares.end()) common += std::min(share, same->second);
  }
  return common;
}

// After a long absence, the place where one comes back is a guess and no proof.
enum class Evidence { all, proof };

class Rejoiner {
 public:
  Rejoiner(std::span<const Track> tracks, std::span<const LabelVotes> votes,
           std::span<const LabelKind> labels, std::size_t enough_views)
      : tracks_(tracks), votes_(votes), labels_(labels), enough_views_(enough_views) {
    for (const Track& track : tracks) {
      enough_frames_ = std::max(enough_frames_, track.frames_with(enough_views) / 4);
    }
    enough_frames_ = std::min<std::int64_t>(enough_frames_, 8);
  }

  std::vector<Subject> run() {
    for (int track = 0; track < std::ssize(tracks_); ++track) {
      throw_if_stopped();
      place(track);
      forget_the_least();
    }
    return std::move(subjects_);
  }

 private:
  int personal_label_of(int track) const {
    const LabelVotes& own = votes_[track];
    return own.leading_share > 0.6 && labels_[own.leader] == LabelKind::personal ? own.leader
                                                                                 : nobody;
  }

  // 0 if the track cannot be the subject's.
  double gain_of(int index, const Subject& subject, Evidence evidence) const {
    const Track &track = tracks_[index], &last = tracks_[subject.tracks.back()];
    const auto gap = double(track.ticks.first - last.ticks.last);
    // A detector may find one body twice for a moment, and the second track may be the one to last.
    const auto shorter = double(std::min(track.ticks.count(), last.ticks.count()));
    if (gap <= -std::min(shorter / 4, 30.0) || track.ticks.last <= last.ticks.last) return 0;
    const int label = personal_label_of(index);
    if (label != nobody && subject.personal_label != nobody) {
      return label == subject.personal_label ? 20 : 0;
    }
    const double sizes = (track.start - last.end).norm() / std::max(track.size, last.size);
    // A dash may outrun a track.
    const bool is_dash = gap == 1 && sizes < 4 && track.frames_with(enough_views_) > 0;
    const bool is_near = is_dash || (gap < 120 && sizes < 1 + std::abs(gap) / 30);
    const std::optional<double> difference = track.build.difference_from(subject.build);
    const double likeness = likeness_of(votes_[index], votes_[subject.tracks.back()]);
    const bool is_well_seen =
        std::min(track.frames_with(enough_views_), subject.well_seen_frames) >= enough_frames_;
    const bool is_alike = difference.value_or(1) < the_same_build || likeness > 0.45;
    if (!is_near && (gap <= 0 || !(is_well_seen || is_alike))) return 0;
    if (difference.value_or(0) > another_build && likeness < 0.9) return 0;
    const double by_place =
        evidence == Evidence::proof && gap > 60
            ? 0
            : is_near + (0.3 + 2 / (1 + std::abs(gap) / 60)) / (1 + sizes * sizes / 4);
    const double by_build = 4 - std::min(difference.value_or(the_same_build) / 0.015, 4.0);
    // A ghost's few frames must not outbid a subject's many.
    const auto frames = double(std::min(track.frames_with(0), subject.frames));
    return 1 + by_place + by_build + 2 * likeness + std::log(std::min(frames, 30.0));
  }

  // Those that start before it ends cannot have the same subject, so they bid against it.
  std::vector<Offer> offers_around(int track, Evidence evidence) const {
    constexpr int most_rivals = 16;
    const int past = std::min(track + most_rivals, int(tracks_.size()));
    std::vector<Offer> offers;
    for (int bidder = track;
         bidder < past && tracks_[bidder].ticks.first <= tracks_[track].ticks.last; ++bidder) {
      for (int column = 0; column < std::ssize(remembered_); ++column) {
        const double gain = gain_of(bidder, subjects_[remembered_[column]], evidence);
        if (gain > 0) offers.push_back({bidder, column, gain});
      }
      if (offers.empty()) break;
    }
    return offers;
  }

  void place(int track) {
    const std::vector<Offer> deals =
        choose_offers(offers_around(track, Evidence::all), int(remembered_.size()));
    const auto own = std::ranges::find(deals, track, &Offer::row);
    if (own == deals.end()) {
      remembered_.push_back(int(subjects_.size()));
      return add(track, subjects_.emplace_back());
    }
    Subject& subject = subjects_[remembered_[own->column]];
    if (is_doubtful(*own)) subject.doubtful_frames.push_back(tracks_[track].frames.first);
    add(track, subject);
  }

  // Whether the track could go to another subject at little loss.
  bool is_doubtful(const Offer& deal) const {
    constexpr double least_margin = 1.2;
    const auto is_minor = [&](int column) {
      return subjects_[remembered_[column]].well_seen_frames < enough_frames_;
    };
    if (tracks_[deal.row].frames_with(enough_views_) < enough_frames_) return false;
    std::vector<Offer> offers = offers_around(deal.row, Evidence::proof);
    const std::vector<Offer> deals = choose_offers(offers, int(remembered_.size()));
    std::erase_if(offers, [&](const Offer& offer) {
      return offer.row == deal.row && (offer.column == deal.column || is_minor(offer.column));
    });
    const std::vector<Offer> others = choose_offers(offers, int(remembered_.size()));
    double margin = 0;
    for (const Offer& own : deals) margin += own.gain;
    for (const Offer& other : others) margin -= other.gain;
    return margin < least_margin && std::ranges::count(others, deal.row, &Offer::row) > 0;
  }

  void add(int track, Subject& subject) const {
    subject.tracks.push_back(track);
    subject.frames += tracks_[track].frames_with(0);
    subject.well_seen_frames += tracks_[track].frames_with(enough_views_);
    subject.build.add(tracks_[track].build);
    if (subject.personal_label == nobody) subject.personal_label = personal_label_of(track);
  }

  // So that a stream of passers-by costs no more than its length. The newest is spared.
  void forget_the_least() {
    constexpr std::size_t most_remembered = 256;
    if (remembered_.size() <= most_remembered) return;
    const auto least = std::ranges::min_element(
        remembered_.begin(), remembered_.end() - 1, {},
        [&](int at) { return std::pair(subjects_[at].well_seen_frames, subjects_[at].frames); });
    subjects_[*least].build = {};
    remembered_.erase(least);
  }

  std::span<const Track> tracks_;
  std::span<const LabelVotes> votes_;
  std::span<const LabelKind> labels_;
  std::size_t enough_views_;
  std::int64_t enough_frames_ = 1;
  std::vector<Subject> subjects_;
  std::vector<int> remembered_;
};

}  // namespace

std::vector<Subject> rejoin_tracks(std::span<const Track> tracks, std::span<const LabelVotes> votes,
                                   std::span<const LabelKind> labels, std::size_t enough_views) {
  return Rejoiner(tracks, votes, labels, enough_views).run();
}

}  // namespace recto::identity
