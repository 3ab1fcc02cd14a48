// The first adjustment of ties that a program has measured.
#pragma once

#include "host/block/network.hpp"

namespace recto {

// Adjusts the network, removes the views that do not fit and the tracks that are left without a
// place, and scales the sigmas to what the residuals show, with what they have in common.
void screen_ties(Network& network);

// Of an adjusted network. The aspect, k3 and the tangential terms are held unless it plainly needs
// them, since they take up any error of the model as readily as one of the lens.
void choose_lens_terms(Network& network);

// A cropped or shifted photo has its principal point far from the middle, where its prior would
// draw it, and the camera with it.
void free_strained_centres(Network& network);

}  // namespace recto
