#pragma once

#include <cstdint>
#include <random>

namespace calllog {

// Unlike the standard's distributions, these give the same values with every library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  bool Chance(uint64_t percent) { return Below(100) < percent; }

  // From 0 up to 1.
  double Fraction() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

  // Below `bound`, and mostly far below.
  uint64_t Skewed(uint64_t bound) {
    const double fraction = Fraction();
    return static_cast<uint64_t>(fraction * fraction * fraction * static_cast<double>(bound));
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace calllog
