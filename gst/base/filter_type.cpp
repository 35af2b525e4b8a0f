#include "gst/base/filter_type.hpp"

#include "gst/base/callbacks.hpp"

namespace cudafilters {
namespace {

/// A class has one table of properties, so there are two.
GType base_type() {
  const auto derive = [](GType parent, const char* name, GClassInitFunc init) {
    return g_type_register_static_simple(parent, name, sizeof(FilterClass), init,
                                         sizeof(FilterInstance), nullptr, G_TYPE_FLAG_ABSTRACT);
  };
  static const GType kType =
      derive(derive(GST_TYPE_BASE_TRANSFORM, "GstCudaFiltersBase", init_base_class),
             "GstCudaFiltersVideoFilter", init_video_class);
  return kType;
}

void init_element_class(gpointer klass, gpointer data) {
  const auto* definition = static_cast<const FilterDefinition*>(data);
  static_cast<FilterClass*>(klass)->definition = definition;
  definition->install_properties(G_OBJECT_CLASS(klass));

  const ElementInfo& info = definition->info;
  if (info.install_signals != nullptr) info.install_signals(G_TYPE_FROM_CLASS(klass));
  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, info.long_name, info.classification,
                                        info.description, "The gst-cuda-filters authors");
  const CapsPtr caps = template_caps(info.takes, info.interlacing, built_with_cuda_memory());
  const CapsPtr sink_caps(gst_caps_copy(caps.get()));
  gst_caps_append(sink_caps.get(), gst_caps_from_string(kRefusedCaps));
  if (info.data_caps != nullptr) gst_caps_append(caps.get(), gst_caps_from_string(info.data_caps));
  for (GstCaps* kept : {caps.get(), sink_caps.get()}) {
    GST_MINI_OBJECT_FLAG_SET(kept, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  }
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink_caps.get()));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps.get()));
}

void init_element(GTypeInstance* instance, gpointer klass) {
  const FilterDefinition& definition = *static_cast<FilterClass*>(klass)->definition;
  auto* self = reinterpret_cast<FilterInstance*>(instance);
  self->filter = definition.create(&self->parent).release();
  init_sink_pad(self->parent.sinkpad);
  gst_base_transform_set_qos_enabled(&self->parent,
                                     definition.info.drops_late_frames ? TRUE : FALSE);
}

}  // namespace

Filter& filter_of(void* element) { return *static_cast<FilterInstance*>(element)->filter; }

bool register_definition(GstPlugin* plugin, const FilterDefinition& definition) {
  GTypeInfo info{};
  info.class_size = sizeof(FilterClass);
  info.class_init = init_element_class;
  info.class_data = &definition;
  info.instance_size = sizeof(FilterInstance);
  info.instance_init = init_element;
  const GType type = g_type_register_static(base_type(), definition.info.type_name, &info, {});
  if (definition.info.interface_type != nullptr) {
    const GInterfaceInfo without_methods{};
    g_type_add_interface_static(type, definition.info.interface_type(), &without_methods);
  }
  return gst_element_register(plugin, definition.info.name, GST_RANK_NONE, type) != FALSE;
}

}  // namespace cudafilters
