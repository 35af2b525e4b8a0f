#pragma once

#include <cstdint>
#include <functional>

#include "core/image/luma.hpp"
#include "gst/base/filter.hpp"
#include "gst/base/properties.hpp"

namespace cudafilters {

enum class LumaOutput : std::uint8_t { Result, Passthrough };

GType luma_output_type();

inline constexpr PropertyInfo kLumaOutputInfo{"output", "Output", "The picture that goes on",
                                              Changes::UpToReady};

/// Computes a grey image from luma, which either is the output or rides along with the input.
class LumaFilter : public FrameFilter {
 public:
  using FrameFilter::FrameFilter;

  [[nodiscard]] CapsPtr add_formats(GstPadDirection direction, CapsPtr caps) const final;
  [[nodiscard]] CapsPtr choose_formats(const GstCaps* from, CapsPtr candidates) const final;
  [[nodiscard]] bool prefers_equal_caps() const final { return !shows_result(); }
  [[nodiscard]] bool passes_frames_on() const final { return !shows_result(); }

 protected:
  using Compute = std::function<void(Job&, const Picture& source, const Plane& result)>;

  /// The output for `frame`, whose metas may be changed.
  BufferPtr show_or_attach(Frame frame, const char* plane_name, const Compute& compute);

 private:
  // Both are called from any thread.
  [[nodiscard]] virtual bool shows_result() const = 0;

  /// A mask has 8 bits. Levels have 16 if the input has more than 8.
  [[nodiscard]] virtual bool makes_mask() const = 0;

  [[nodiscard]] const Format& result_format(const Format& from) const;
};

}  // namespace cudafilters
