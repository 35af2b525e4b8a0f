#include "tests/check/results.hpp"

#include "core/util/error.hpp"
#include "gst/meta/custom.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {

const GstStructure* plane_of(const Output& output, const char* name) {
  const GstStructure* planes = meta_of(output, "CudaFiltersPlanes");
  const GValue* plane = planes != nullptr ? gst_structure_get_value(planes, name) : nullptr;
  return plane != nullptr ? gst_value_get_structure(plane) : nullptr;
}

void attach_values(GstBuffer* frame, const char* name, const std::string& kind, Size size,
                   std::span<const std::byte> values) {
  const BufferPtr buffer(gst_buffer_new_memdup(values.data(), values.size()));
  const StructurePtr plane(gst_structure_from_string(
      concat("plane,", kind, ",width=", size.width, ",height=", size.height,
             ",stride=", values.size() / size.height)
          .c_str(),
      nullptr));
  gst_structure_set(plane.get(), "buffer", GST_TYPE_BUFFER, buffer.get(), nullptr);
  gst_structure_set(fields_of(frame, "CudaFiltersPlanes"), name, GST_TYPE_STRUCTURE, plane.get(),
                    nullptr);
}

StructurePtr pop_result(GstBus* bus, const char* name) {
  while (const MiniObjectPtr<GstMessage> message{gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT)}) {
    if (gst_message_has_name(message.get(), name) != FALSE) {
      return StructurePtr(gst_structure_copy(gst_message_get_structure(message.get())));
    }
  }
  return nullptr;
}

bool has_fields(const GstStructure* structure, const std::string& fields) {
  expect(structure != nullptr, fields);
  const std::string text = concat(gst_structure_get_name(structure), ",", fields);
  return gst_structure_is_subset(
             structure, StructurePtr(gst_structure_from_string(text.c_str(), nullptr)).get()) !=
         FALSE;
}

}  // namespace cudafilters::test
