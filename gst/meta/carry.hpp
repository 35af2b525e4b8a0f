#pragma once

#include "gst/meta/findings.hpp"
#include "gst/meta/geometry.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// Gives a new frame the times, flags and metas of the one that it was made from.
/// Metas about memory stay behind, as do those that cannot follow a new geometry or format.
void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry);

/// For a buffer that is no picture: the times, and the metas that say nothing about one.
void carry_untagged_metadata(GstBuffer* from, GstBuffer* to);

/// A new buffer with the memory of `buffer`, and with its own copy of the times and metas.
BufferPtr stand_in_for(GstBuffer* buffer);

/// The same two, with other findings than those of the buffer.
void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry,
                    const Findings& findings);
BufferPtr stand_in_for(GstBuffer* buffer, const Findings& findings);

/// `buffer`, or one that stands in for it, whose times and metas may be changed.
BufferPtr make_writable(BufferPtr buffer);

/// For a buffer that goes on as it came: records its findings, so that a later loss shows.
BufferPtr with_findings_recorded(BufferPtr buffer);

/// Gives `to` what `from` says about its moment and not its picture, such as captions and the flag
/// of a discontinuity, in place of its own.
void replace_timed_metas(GstBuffer* from, GstBuffer* to);

/// Removes what may appear only once in a stream: captions, timecodes and ancillary data.
void remove_unrepeatable_metas(GstBuffer* buffer);

}  // namespace cudafilters
