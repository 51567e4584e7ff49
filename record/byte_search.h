// Searching many bytes at a time. For the short texts of fields, this beats a call of memchr.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace calllog {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint64_t kEachByte = 0x0101010101010101;

inline uint64_t LoadWord(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// These two are zero if no byte of `word` is such. Otherwise the lowest set bit is in the first.
constexpr uint64_t BytesBelow(uint64_t word, uint8_t limit) {
  return (word - kEachByte * limit) & ~word & (kEachByte << 7);
}
constexpr uint64_t BytesEqual(uint64_t word, char byte) {
  return BytesBelow(word ^ (kEachByte * static_cast<uint8_t>(byte)), 1);
}

// Whether a text of 8 to 16 bytes is all digits. False for other sizes.
inline bool IsUsualNumber(std::string_view text) {
  const auto non_digits = [](uint64_t word) {
    const uint64_t values = word ^ (kEachByte * '0');
    return (values | (values + kEachByte * 6)) & (kEachByte * 0xF0);
  };
  return text.size() >= 8 && text.size() <= 16 &&
         (non_digits(LoadWord(text.data())) | non_digits(LoadWord(text.end() - 8))) == 0;
}

// The first `byte`, or `end`.
inline const char* FindByte(const char* next, const char* end, char byte) {
  for (; end - next >= 8; next += 8) {
    if (const uint64_t found = BytesEqual(LoadWord(next), byte)) {
      return next + std::countr_zero(found) / 8;
    }
  }
  while (next != end && *next != byte) ++next;
  return next;
}

// Gives the places of two bytes in a text, one after another. It marks 64 bytes at once, so that
// finding the next place does not have to wait for the memory.
class MarkFinder {
 public:
  MarkFinder(std::string_view text, char one, char other) : text_(text), one_(one), other_(other) {
    GoTo(0);
  }

  // The size of the text, if there are no more.
  size_t Next() {
    while (marks_ == 0) {
      if (block_ + kBlock >= text_.size()) return text_.size();
      GoTo(block_ + kBlock);
    }
    const size_t place = block_ + static_cast<size_t>(std::countr_zero(marks_));
    marks_ &= marks_ - 1;
    return place;
  }

  void GoTo(size_t place) {
    block_ = place;
    marks_ = 0;
    const size_t end = std::min(block_ + kBlock, text_.size());
#ifdef __SSE2__
    for (; place < end && text_.size() >= sizeof(__m128i); place += sizeof(__m128i)) {
      const size_t from = std::min(place, text_.size() - sizeof(__m128i));  // the last overlaps
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text_[from]));
      const int found = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(one_)) |
                                          _mm_cmpeq_epi8(bytes, _mm_set1_epi8(other_)));
      marks_ |= static_cast<uint64_t>(found) >> (place - from) << (place - block_);
    }
#endif
    for (; place < end; ++place) {
      marks_ |= static_cast<uint64_t>(text_[place] == one_ || text_[place] == other_)
                << (place - block_);
    }
  }

 private:
  static constexpr size_t kBlock = 64;

  const std::string_view text_;
  const char one_;
  const char other_;
  size_t block_ = 0;    // where it begins
  uint64_t marks_ = 0;  // a bit for each of its places that is still to be given
};

}  // namespace calllog
