// Values to try for any property, found from its description, as gst-launch-1.0 takes them.
#pragma once

#include <gst/gst.h>

#include <string>
#include <vector>

namespace cudafilters::test {

/// The writable ones that the element adds to those of the base class.
std::vector<GParamSpec*> own_properties(GstElement* element);

/// Whether frames alone satisfy a setting such as "mode=mask". Its element's own tests cover it if
/// not.
bool works_on_plain_frames(const std::string& setting);

/// Such as users give, for frames of at least 16×16.
std::vector<std::string> ordinary_values(GParamSpec* spec);

/// The ends of its range, or nonsense if it has none.
std::vector<std::string> extreme_values(GParamSpec* spec);

}  // namespace cudafilters::test
