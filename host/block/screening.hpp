// The first adjustment of ties that a program has measured.
#pragma once

#include "host/block/network.hpp"

namespace recto {

// Adjusts the network, removes the views that do not fit and the tracks that are left without a
// place, and scales the sigmas to what the residuals show.
void screen_ties(Network& network);

// Adjusts the network with each further group of lens terms, and keeps those that it needs. The
// priors of its lenses then hold the others at 0.
void choose_lens_terms(Network& network);

}  // namespace recto
