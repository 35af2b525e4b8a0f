// A vector with the arithmetic of a float, for the templates in core/.
//
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(CUDAFILTERS_CPU_RUNTIME_FLOATS) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAFILTERS_CPU_RUNTIME_FLOATS
#undef CUDAFILTERS_CPU_RUNTIME_FLOATS
#else
#define CUDAFILTERS_CPU_RUNTIME_FLOATS
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
inline constexpr int kLanes = hn::MaxLanes(FloatTag());

/// Highway's own operators cannot be called from code that is compiled for no instruction set.
struct Floats {
  Floats() = default;
  explicit Floats(float value) : lanes(hn::Set(FloatTag(), value)) {}
  explicit Floats(hn::Vec<FloatTag> values) : lanes(values) {}

  hn::Vec<FloatTag> lanes;
};

inline Floats operator+(const Floats& a, const Floats& b) { return Floats(a.lanes + b.lanes); }
inline Floats operator-(const Floats& a, const Floats& b) { return Floats(a.lanes - b.lanes); }
inline Floats operator*(const Floats& a, const Floats& b) { return Floats(a.lanes * b.lanes); }
inline Floats operator/(const Floats& a, const Floats& b) { return Floats(a.lanes / b.lanes); }

inline Floats reaches(const Floats& value, float threshold) {
  return Floats(
      hn::IfThenElseZero(hn::Abs(value.lanes) >= Floats(threshold).lanes, Floats(1).lanes));
}

}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
