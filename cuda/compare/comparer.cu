// A thread takes chunks of sixteen pixels, so that a comparison costs what a copy costs.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "core/compare/operator.hpp"
#include "cuda/compare/otsu.hpp"
#include "cuda/runtime/chunks.cuh"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {
namespace {

/// Rows take turns among these, so that warps seldom queue for one.
constexpr int kCounters = 256;

using Mask = Chunk<std::uint8_t>;

template <class Sample>
struct ChunkTest {
  DifferenceTest test;

  __device__ Mask operator()(const Chunk<Sample>& luma, const Chunk<Sample>& reference) const {
    Mask mask;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      mask.set(i, test(luma.sample(i) - reference.sample(i)) ? 255 : 0);
    }
    return mask;
  }
};

/// Two pixels to a word. An offset makes the top bit of each half say that an end is passed.
template <>
struct ChunkTest<std::uint8_t> {
  explicit ChunkTest(DifferenceTest test)
      : to_low(offset_for(test.low())),
        to_beyond(offset_for(test.high() + 1)),
        unless_wrapped(test.low() <= test.high() ? ~0U : 0) {}

  __device__ Mask operator()(const Mask& luma, const Mask& reference) const {
    Mask mask;
#pragma unroll
    for (int i = 0; i < Mask::kSize; ++i) {
      const auto holds = [&](unsigned bytes) {
        const std::uint32_t difference =
            __byte_perm(luma.words[i], 0, bytes) - __byte_perm(reference.words[i], 0, bytes);
        return (difference + to_low) ^ (difference + to_beyond) ^ unless_wrapped;
      };
      // Fills each byte with the top bit of its half.
      asm("prmt.b32 %0, %1, %2, 0xFDB9;"
          : "=r"(mask.words[i])
          : "r"(holds(0x4140)), "r"(holds(0x4342)));
    }
    return mask;
  }

  static std::uint32_t offset_for(int end) {
    return (0x8000 - std::clamp(end, -256, 256)) * 0x10001U;
  }

  std::uint32_t to_low;
  std::uint32_t to_beyond;
  std::uint32_t unless_wrapped;
};

struct AgainstThreshold {
  /// One load alone is too little for a thread to have in flight.
  static constexpr int kCellRows = 4;

  int threshold;

  template <class Sample>
  __device__ Chunk<Sample> operator()(const Chunk<Sample>& /*luma*/, int /*x*/, int /*y*/) const {
    return Chunk<Sample>::all(threshold);
  }
};

struct AgainstOtsu {
  static constexpr int kCellRows = AgainstThreshold::kCellRows;

  const std::uint32_t* threshold;

  template <class Sample>
  __device__ Chunk<Sample> operator()(const Chunk<Sample>& /*luma*/, int /*x*/, int /*y*/) const {
    return Chunk<Sample>::all(*threshold % kFaint);
  }
};

template <class Reference>
__device__ bool lacks_contrast(const Reference& /*reference*/) {
  return false;
}

__device__ bool lacks_contrast(const AgainstOtsu& otsu) { return *otsu.threshold >= kFaint; }

struct AgainstImage {
  static constexpr int kCellRows = 1;

  Plane image;

  template <class Sample>
  __device__ Chunk<Sample> operator()(const Chunk<Sample>& /*luma*/, int x, int y) const {
    return read_chunk<Sample>(image, x, y);
  }
};

struct AgainstAverage {
  static constexpr int kCellRows = 1;

  RunningAverage average;

  template <class Sample>
  __device__ Chunk<Sample> operator()(const Chunk<Sample>& luma, int x, int y) const {
    struct alignas(16) Cells : std::array<float, kChunkPixels> {};
    Cells& place = average.levels.row<Cells>(y)[x / kChunkPixels];
    Cells cells = average.restarts ? Cells{} : place;
    Chunk<Sample> levels;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      levels.set(i, average.advance(cells[i], luma.sample(i)));
    }
    if (average.restarts || average.rate > 0) place = cells;
    return levels;
  }
};

/// A cell is a chunk in each of a few rows, which are all loaded before the first is stored.
template <class Sample, class Reference>
struct CompareCell {
  static constexpr int kCellRows = Reference::kCellRows;

  /// `OtsuFinder` lets a kernel start only when the picture is complete.
  static constexpr bool kStartsEarly = std::is_same_v<Reference, AgainstOtsu>;

  Plane source;
  Reference reference_for;
  ChunkTest<Sample> test;
  Plane mask;
  std::uint32_t* counters;

  using Chunks = std::array<Chunk<Sample>, kCellRows>;

  __device__ void operator()(int column, int row) const { (*this)(column, row, read(column, row)); }

  [[nodiscard]] __device__ Chunks read(int column, int row) const {
    Chunks luma;
#pragma unroll
    for (int i = 0; i < kCellRows; ++i) {
      const Sample* const from =
          source.row<Sample>(min(row * kCellRows + i, mask.height - 1)) + column * kChunkPixels;
      if (kStartsEarly) {
        luma[i].load_coherent(from);
      } else {
        luma[i].load_wide(from);
      }
    }
    return luma;
  }

  __device__ void operator()(int column, int row, const Chunks& luma) const {
    const int x = column * kChunkPixels;
    const int top = row * kCellRows;
    const bool is_faint = lacks_contrast(reference_for);
    Chunks reference;
#pragma unroll
    for (int i = 0; i < kCellRows; ++i) {
      if (top + i >= mask.height) break;
      reference[i] = reference_for(luma[i], x, top + i);
    }
#pragma unroll
    for (int i = 0; i < kCellRows; ++i) {
      if (top + i >= mask.height) break;
      const Mask bytes = is_faint ? Mask{} : test(luma[i], reference[i]);
      write_chunk(mask, x, top + i, bytes);
      if (counters != nullptr) count(bytes, x, top + i);
    }
  }

  [[nodiscard]] __device__ Chunks look_up(int column, int row) const
    requires kStartsEarly
  {
    return read(column, row);
  }

  __device__ void count(const Mask& bytes, int x, int y) const {
    std::uint32_t set = 0;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) set += x + i < mask.width ? bytes.sample(i) & 1 : 0;
    atomicAdd(&counters[y % kCounters], set);
  }
};

class Comparer final : public CompareOperator {
 public:
  explicit Comparer(Workspace& workspace) : workspace_(workspace), otsu_(workspace) {}

  void compare(const Luma& source, const Comparison& comparison, const Plane& mask) override;
  Future<MaskCount> compare_and_count(const Luma& source, const Comparison& comparison,
                                      const Plane& mask) override;

 private:
  using Counts = std::span<const std::uint32_t>;

  /// `counters` may be null. `found` is a place on the device for Otsu's threshold.
  void write_mask(const Luma& source, const Comparison& comparison, const Plane& mask,
                  const Lease<std::uint32_t>& counters, std::uint32_t* found);

  Workspace& workspace_;
  OtsuFinder otsu_;
};

void Comparer::compare(const Luma& source, const Comparison& comparison, const Plane& mask) {
  write_mask(source, comparison, mask, nullptr, workspace_.memory().lease<std::uint32_t>(1).get());
}

Future<MaskCount> Comparer::compare_and_count(const Luma& source, const Comparison& comparison,
                                              const Plane& mask) {
  const Lease<std::uint32_t> counters = workspace_.zeros<std::uint32_t>(kCounters + 1);
  write_mask(source, comparison, mask, counters, counters.get() + kCounters);
  return workspace_.fetch(Counts(counters.get(), kCounters + 1),
                          [given = comparison.threshold](Counts counts) {
                            return MaskCount{std::reduce(counts.begin(), counts.end() - 1),
                                             given.value_or(counts.back() % kFaint)};
                          });
}

void Comparer::write_mask(const Luma& source, const Comparison& comparison, const Plane& mask,
                          const Lease<std::uint32_t>& counters, std::uint32_t* found) {
  const auto packed = pack_luma(workspace_, std::array{source, comparison.image.value_or(source)});
  const std::vector<Plane>& planes = packed.view;
  const auto run = [&]<class Reference>(const Reference& reference) {
    with_level_type(planes[0], [&]<class Sample>(Sample) {
      Executor(workspace_)
          .for_each(
              {ceil_div(mask.width, kChunkPixels), ceil_div(mask.height, Reference::kCellRows)},
              CompareCell<Sample, Reference>{
                  planes[0], reference, ChunkTest<Sample>{comparison.test}, mask, counters.get()});
    });
  };
  if (comparison.average) {
    run(AgainstAverage{*comparison.average});
  } else if (comparison.image) {
    run(AgainstImage{planes[1]});
  } else if (comparison.threshold) {
    run(AgainstThreshold{*comparison.threshold});
  } else {
    otsu_.find(planes[0], comparison.min_contrast, found);
    run(AgainstOtsu{found});
  }
}

}  // namespace

template <>
std::unique_ptr<CompareOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Comparer>(workspace);
}

}  // namespace cudafilters::cuda
