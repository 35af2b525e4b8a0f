// Stops the build if the installed headers and the plugin disagree about a row of a table.

#include <gst/cudafilters/cudafilters.h>

#include <cstddef>
#include <type_traits>

#include "core/label/regions.hpp"
#include "gst/meta/tensors.hpp"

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

#define CHECK_SHAPE_FIELD(field)                                                             \
  static_assert(offsetof(GstCudaFiltersRegion, field) ==                                     \
                    sizeof(cudafilters::Region) + offsetof(cudafilters::RegionShape, field), \
                "RegionShape and GstCudaFiltersRegion differ in " #field)

CHECK_SHAPE_FIELD(perimeter);
CHECK_SHAPE_FIELD(orientation);
CHECK_SHAPE_FIELD(major);
CHECK_SHAPE_FIELD(minor);
CHECK_SHAPE_FIELD(eccentricity);
CHECK_SHAPE_FIELD(circularity);
CHECK_SHAPE_FIELD(min);
CHECK_SHAPE_FIELD(max);

static_assert(
    sizeof(GstCudaFiltersRegion) == sizeof(cudafilters::Region) + sizeof(cudafilters::RegionShape),
    "Append the new field to both RegionShape and GstCudaFiltersRegion, and check it above");

#define CHECK_ITEM_FIELD(field)                                                             \
  static_assert(                                                                            \
      offsetof(GstCudaFiltersTensorItem, field) == offsetof(cudafilters::TensorRow, field), \
      "TensorRow and GstCudaFiltersTensorItem differ in " #field)

CHECK_ITEM_FIELD(source);
CHECK_ITEM_FIELD(area);
CHECK_ITEM_FIELD(box);
CHECK_ITEM_FIELD(index);
CHECK_ITEM_FIELD(confidence);
CHECK_ITEM_FIELD(type);

static_assert(sizeof(GstCudaFiltersTensorItem) == sizeof(cudafilters::TensorRow),
              "Append the new field to both TensorRow and GstCudaFiltersTensorItem");
