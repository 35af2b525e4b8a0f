// Neighbouring samples in 32-bit words, moved with the widest instructions that their address
// allows.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "core/image/image.hpp"

namespace cudafilters::cuda {

/// In global memory. A stride of 32 bits takes fewer instructions.
template <class T>
__device__ T* rows_below(T* address, int rows, int stride) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(address) : "r"(rows), "r"(stride));
  __builtin_assume(__isGlobal(address));
  return address;
}

template <class Sample, int Count>
struct Words {
  static constexpr int kPerWord = 4 / sizeof(Sample);
  static constexpr int kSize = Count / kPerWord;
  static constexpr int kBits = 8 * sizeof(Sample);

  /// The alignment that `load_wide` and `store_wide` need.
  static constexpr int kWideBytes = std::gcd(4 * kSize, 16);

  __device__ static Words all(Sample sample) {
    Words result;
#pragma unroll
    for (int i = 0; i < Count; ++i) result.set(i, sample);
    return result;
  }

  // In PTX, so that the compiler cannot merge a wide access with the narrow one in the next branch.
  // The rest of the cache line is needed next, so it is fetched along.
  __device__ void load_wide(const Sample* from) {
#pragma unroll
    for (int i = 0; i < kSize; i += kWideBytes / 4) {
      const std::uint32_t* address = reinterpret_cast<const std::uint32_t*>(from) + i;
      if constexpr (kWideBytes == 16) {
        asm volatile("ld.global.ca.L2::128B.v4.u32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]), "=r"(words[i + 3])
                     : "l"(address));
      } else if constexpr (kWideBytes == 8) {
        asm volatile("ld.global.ca.L2::128B.v2.u32 {%0,%1}, [%2];"
                     : "=r"(words[i]), "=r"(words[i + 1])
                     : "l"(address));
      } else {
        asm volatile("ld.global.ca.L2::128B.u32 %0, [%1];" : "=r"(words[i]) : "l"(address));
      }
    }
  }

  /// Past the multiprocessor's own cache, which only the wait for the kernel before brings up to
  /// date.
  __device__ void load_coherent(const Sample* from) {
#pragma unroll
    for (int i = 0; i < kSize; i += 4) {
      asm volatile("ld.global.cg.v4.u32 {%0,%1,%2,%3}, [%4];"
                   : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]), "=r"(words[i + 3])
                   : "l"(reinterpret_cast<const std::uint32_t*>(from) + i));
    }
  }

  __device__ void load_words(const Sample* from) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) words[i] = reinterpret_cast<const std::uint32_t*>(from)[i];
  }

  __device__ void store_wide(Sample* to) const {
    static_assert(kSize == 1 || kSize == 2 || kSize % 4 == 0);
    if constexpr (kSize == 1) {
      store_words(to);
    } else if constexpr (kSize == 2) {
      asm volatile("st.global.wb.v2.u32 [%0], {%1,%2};"
                   :
                   : "l"(to), "r"(words[0]), "r"(words[1])
                   : "memory");
    } else {
#pragma unroll
      for (int i = 0; i < kSize; i += 4) {
        asm volatile("st.global.wb.v4.u32 [%0], {%1,%2,%3,%4};"
                     :
                     : "l"(to + i * kPerWord), "r"(words[i]), "r"(words[i + 1]), "r"(words[i + 2]),
                       "r"(words[i + 3])
                     : "memory");
      }
    }
  }

  __device__ void store_words(Sample* to) const {
#pragma unroll
    for (int i = 0; i < kSize; ++i) reinterpret_cast<std::uint32_t*>(to)[i] = words[i];
  }

  /// Samples are set in order.
  __device__ void set(int index, Sample sample) {
    std::uint32_t& word = words[index / kPerWord];
    if constexpr (std::is_same_v<Sample, float>) {
      word = __float_as_uint(sample);
    } else {
      word = (index % kPerWord == 0 ? 0 : word) | std::uint32_t{sample} << index % kPerWord * kBits;
    }
  }

  /// Integer samples are truncated and saturate. Two bytes take one instruction.
  __device__ void set_levels(const std::array<float, Count>& levels, SampleType type) {
#pragma unroll
    for (int i = 0; i < Count; i += kPerWord) {
      if constexpr (sizeof(Sample) == 1) {
        asm("{.reg .s32 a, b, c, d; .reg .u32 high;"
            "cvt.rzi.s32.f32 a, %1; cvt.rzi.s32.f32 b, %2; cvt.rzi.s32.f32 c, %3; cvt.rzi.s32.f32 "
            "d, %4;"
            "cvt.pack.sat.u8.s32.b32 high, d, c, 0; cvt.pack.sat.u8.s32.b32 %0, b, a, high;}"
            : "=r"(words[i / 4])
            : "f"(levels[i]), "f"(levels[i + 1]), "f"(levels[i + 2]), "f"(levels[i + 3]));
      } else if constexpr (sizeof(Sample) == 2) {
        std::uint32_t pair = 0;
        asm("{.reg .s32 a, b; cvt.rzi.s32.f32 a, %1; cvt.rzi.s32.f32 b, %2;"
            "cvt.pack.sat.u16.s32 %0, b, a;}"
            : "=r"(pair)
            : "f"(levels[i]), "f"(levels[i + 1]));
        words[i / 2] = __vminu2(pair, type.max_level() * 0x10001U) << type.shift;
      } else {
        set(i, levels[i]);
      }
    }
  }

  [[nodiscard]] __device__ Sample sample(int index) const {
    return static_cast<Sample>(words[index / kPerWord] >> index % kPerWord * kBits);
  }

  /// Shifted down to its depth.
  [[nodiscard]] __device__ float level(int index, SampleType type) const {
    if constexpr (std::is_same_v<Sample, float>) {
      return __uint_as_float(words[index]);
    } else {
      return sizeof(Sample) == 1 ? sample(index) : sample(index) >> type.shift;
    }
  }

  /// The same without the unit that converts numbers, which is slow where every sample needs it.
  [[nodiscard]] __device__ float spliced_level(int index, SampleType type) const {
    if constexpr (std::is_same_v<Sample, float>) {
      return level(index, type);
    } else {
      return spliced(index, type, 0x1p23F) - 0x1p23F;
    }
  }

  /// The level times 2^-149, which takes one instruction.
  [[nodiscard]] __device__ float tiny_level(int index, SampleType type) const {
    return spliced(index, type, 0);
  }

  /// `base` with the level as its low bits.
  [[nodiscard]] __device__ float spliced(int index, SampleType type, float base) const {
    std::uint32_t word = words[index / kPerWord];
    if (sizeof(Sample) == 2) word = word >> type.shift & (0xFFFFU >> type.shift) * 0x10001U;
    const int picks = sizeof(Sample) == 1 ? 0x7440 + index % 4 : 0x7410 + index % 2 * 0x22;
    return __uint_as_float(__byte_perm(word, __float_as_uint(base), picks));
  }

  std::array<std::uint32_t, kSize> words;
};

}  // namespace cudafilters::cuda
