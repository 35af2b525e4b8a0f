// The types of boxes, in the form in which they are compared.
#pragma once

#include <gst/gst.h>

#include <set>
#include <string>

namespace cudafilters {

using TypeNames = std::set<std::string>;

/// Stands for every type, and is that of a box without one.
inline constexpr const char* kAnyType = "*";

/// Letter case and the blanks round a name do not count.
std::string name_of_type(GQuark type);

/// A list may have commas or semicolons, and be in quotes or any kind of brackets.
TypeNames names_in(const char* list);

/// The field "types" of a meta: such a list, or an array of names. Without it a meta is about
/// every type; Python can add a meta, but not set its fields.
TypeNames types_in(const GstStructure* fields);
void set_types(GstStructure* fields, const TypeNames& types);

}  // namespace cudafilters
