// The caps that all elements share: formats, sizes and kinds of memory.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "core/image/format.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

enum class Interlacing : std::uint8_t { ByField, Refused };

/// Chooses an element's formats from the table.
using FormatFilter = bool (*)(const Format&);

constexpr bool any_format(const Format& /*format*/) { return true; }

/// By the first structure.
bool is_raw_video(const GstCaps* caps);

bool names_cuda_memory(const GstCapsFeatures* features);

/// The same on every machine, so that the registry's cache does not depend on the GPU.
CapsPtr template_caps(FormatFilter takes, Interlacing interlacing, bool with_cuda_memory);

/// Those that are `wanted`, with their features.
CapsPtr structures_of(const GstCaps* caps, const std::function<bool(const GstStructure*)>& wanted);

/// Takes `value` if the field is free or offers it.
void prefer(GstStructure* fields, const char* field, const char* value);

inline constexpr std::array kHdrFields{"mastering-display-info", "content-light-level"};

/// Frees the format, and all that says what its levels mean.
void remove_color_fields(GstStructure* fields);

/// `caps` after `widen`, in system memory and then, if allowed, in CUDA memory.
CapsPtr in_either_memory(const GstCaps* caps, bool allow_cuda_memory,
                         const std::function<void(GstStructure*)>& widen);

/// `formats` is a list such as "RGBA,GRAY8", and any memory will do.
CapsPtr in_formats(const CapsPtr& caps, const std::string& formats);
CapsPtr in_formats(const CapsPtr& caps, const std::function<bool(const Format&)>& wanted);

/// `part` of `caps`, or all if that is empty.
CapsPtr narrowed(CapsPtr caps, CapsPtr part);

/// Those of `caps` in `formats`, or all if there are none.
CapsPtr preferring(CapsPtr caps, const std::string& formats);

/// Puts before each structure of the answer to a caps query its part in the usual formats.
void prefer_usual_formats(GstQuery* query);

/// The other pad's caps, for an output that is no picture but measurements in one of `formats`.
CapsPtr for_measurements(GstPadDirection direction, CapsPtr caps, const std::string& formats);

/// The first of `candidates` in the kind of memory that the peer of `pad` lists first.
CapsPtr first_in_preferred_memory(const GstCaps* candidates, GstPad* pad);

}  // namespace cudafilters
