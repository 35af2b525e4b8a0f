// Stops the build if the installed header and the plugin disagree about a row of the table.

#include <gst/cudafilters/regions.h>

#include <cstddef>
#include <type_traits>

#include "core/label/regions.hpp"

#define CHECK_FIELD(field)                                                                       \
  static_assert(offsetof(GstCudaFiltersRegion, field) == offsetof(cudafilters::Region, field) && \
                    std::is_same_v<decltype(GstCudaFiltersRegion::field),                        \
                                   decltype(cudafilters::Region::field)>,                        \
                "Region and GstCudaFiltersRegion differ in " #field)

CHECK_FIELD(label);
CHECK_FIELD(x);
CHECK_FIELD(y);
CHECK_FIELD(width);
CHECK_FIELD(height);
CHECK_FIELD(area);
CHECK_FIELD(cx);
CHECK_FIELD(cy);
CHECK_FIELD(mean);
CHECK_FIELD(touches_border);
CHECK_FIELD(reserved);

static_assert(sizeof(GstCudaFiltersRegion) == sizeof(cudafilters::Region),
              "Append the new field to both Region and GstCudaFiltersRegion, and check it above");
