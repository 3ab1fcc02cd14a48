// Copies of a function for processors with AVX2 and with AVX-512, chosen when the program starts.
#pragma once

// Shifts by a variable count are three times as fast with BMI2, and vectors twice as wide.
#if defined(__x86_64__) && !defined(__clang__)
#define RECTO_WITH_NEWER_INSTRUCTIONS \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define RECTO_WITH_NEWER_INSTRUCTIONS
#endif
