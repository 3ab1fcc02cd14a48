// Identities for the detections that no other camera confirms. Their camera may be the only one to
// see them, or may lag, or may have been knocked; the steps after this one find out which.
#pragma once

#include "host/markers/individuals/presence.hpp"

namespace recto::identity {

class HandingOn {
 public:
  HandingOn(const Scene& scene, Tracking& tracking, const Cast& cast, Presence& presence)
      : scene_(scene), tracking_(tracking), cast_(cast), presence_(presence) {}

  // The individuals of the pieces' tracks, and then of the rest of their tracklet.
  void by_tracks(std::span<Piece> tracklet);
  // That of the pieces with the same label before or after, or else that of the label's name.
  void by_labels(const std::vector<bool>& fits);
  // That of the piece that ends where the tracklet starts, or starts where it ends.
  void by_neighbours(std::span<const std::span<Piece>> tracklets);
  // The only one that it could be.
  void by_elimination(std::span<Piece> tracklet);

 private:
  bool is_open(const Piece& piece) const;
  int individual_of_track(const Piece& piece) const;
  void fill_gaps(std::span<Piece> tracklet);
  void follow_label(std::span<Piece* const> pieces, int named);
  void follow_neighbours(std::vector<std::span<Piece>> tracklets, bool is_forward);

  const Scene& scene_;
  Tracking& tracking_;
  const Cast& cast_;
  Presence& presence_;
};

}  // namespace recto::identity
