/* Reads the regions that cudalabel attaches to buffers, and lets a detector tell the privacy blur
 * what it looked for. For C99 or C++.
 * Compile with `pkg-config --cflags --libs gstreamer-cudafilters-1.0`.
 * SPDX-License-Identifier: MIT */
#ifndef GST_CUDA_FILTERS_REGIONS_H
#define GST_CUDA_FILTERS_REGIONS_H

#include <gst/gst.h>
#include <stddef.h>
#include <string.h>

#if G_BYTE_ORDER != G_LITTLE_ENDIAN
#error "The region table is little-endian, and this header does not swap bytes."
#endif

/* A row of the table. Fields are only ever appended. */
typedef struct GstCudaFiltersRegion {
  guint32 label; /* From 1, in raster order of each region's first pixel. */
  guint32 x;     /* The bounding box. */
  guint32 y;
  guint32 width;
  guint32 height;
  guint32 area; /* In pixels. */
  gdouble cx;   /* The centroid; the first pixel's centre is (0, 0). */
  gdouble cy;
  gdouble mean;           /* Of luma. */
  guint32 touches_border; /* 1 or 0. */
  guint32 reserved;

  /* Zero unless the table has shapes. They are those of scikit-image's regionprops. */
  gdouble perimeter;   /* By Crofton's formula. */
  gdouble orientation; /* Radians from straight down to the major axis, towards the right. */
  gdouble major;       /* The axes of the ellipse that has the same second moments. */
  gdouble minor;
  gdouble eccentricity;
  gdouble circularity; /* 4 pi area / perimeter^2. */
  guint32 min;         /* Of luma. */
  guint32 max;
} GstCudaFiltersRegion;

/* A view of a buffer's table. It owns nothing, and is valid while the buffer keeps that table. */
typedef struct GstCudaFiltersRegionTable {
  guint count;  /* The regions in the frame. */
  guint n_rows; /* The regions listed: fewer than count if max-regions cut the table short. */
  gint frame_width;
  gint frame_height;
  gboolean has_shapes; /* Whether cudalabel had measure=shape. */

  /*< private >*/
  const guint8* rows;
  guint row_size;
} GstCudaFiltersRegionTable;

/* Returns FALSE, with a table of no rows, if the buffer has no region table or a malformed one. */
static inline gboolean gst_cuda_filters_region_table_from_buffer(GstCudaFiltersRegionTable* table,
                                                                 GstBuffer* buffer) {
  memset(table, 0, sizeof *table);

  /* Asking for a meta that is not registered yet, before the plugin loads, would be a critical. */
  const gchar* name = "CudaFiltersRegions";
  GstCustomMeta* meta = gst_meta_get_info(name) ? gst_buffer_get_custom_meta(buffer, name) : NULL;
  if (!meta) return FALSE;

  GstCudaFiltersRegionTable found = *table;
  GBytes* bytes = NULL;
  const gboolean complete = gst_structure_get(
      gst_custom_meta_get_structure(meta), "count", G_TYPE_UINT, &found.count, "width", G_TYPE_INT,
      &found.frame_width, "height", G_TYPE_INT, &found.frame_height, "row-size", G_TYPE_UINT,
      &found.row_size, "table", G_TYPE_BYTES, &bytes, NULL);
  if (!complete || !bytes) return FALSE;

  gsize size = 0;
  found.rows = (const guint8*)g_bytes_get_data(bytes, &size);
  g_bytes_unref(bytes); /* The meta holds its own reference. */
  if (found.row_size == 0 || size % found.row_size != 0) return FALSE;

  found.n_rows = (guint)(size / found.row_size);
  found.has_shapes = found.row_size >= offsetof(GstCudaFiltersRegion, max) + sizeof(guint32);
  *table = found;
  return TRUE;
}

/* Copies a row, counted from 0, or returns FALSE past the last. Fields that a newer plugin has
 * appended are skipped, and those that an older one lacks are zero. */
static inline gboolean gst_cuda_filters_region_table_get_row(const GstCudaFiltersRegionTable* table,
                                                             guint index,
                                                             GstCudaFiltersRegion* region) {
  memset(region, 0, sizeof *region);
  if (index >= table->n_rows) return FALSE;
  memcpy(region, table->rows + (gsize)index * table->row_size,
         MIN(table->row_size, sizeof *region));
  return TRUE;
}

/* Says that a detector looked at all of this frame for `types`, such as "face,plate", and that the
 * buffer's boxes are all that it found. Call it for every frame that you examine, with or without
 * boxes. "*" stands for every type. The buffer must be writable.
 *
 * Returns the fields of the new meta, or NULL before the plugin has loaded: making any of its
 * elements does that. */
static inline GstStructure* gst_cuda_filters_mark_examined(GstBuffer* buffer, const gchar* types) {
  const gchar* name = "CudaFiltersExamined";
  GstCustomMeta* meta = gst_meta_get_info(name) ? gst_buffer_add_custom_meta(buffer, name) : NULL;
  if (!meta) return NULL;
  GstStructure* fields = gst_custom_meta_get_structure(meta);
  gst_structure_set(fields, "types", G_TYPE_STRING, types, NULL);
  return fields;
}

/* The same for a detector that looked at only a part. Several parts add up. */
static inline GstStructure* gst_cuda_filters_mark_area_examined(GstBuffer* buffer,
                                                                const gchar* types, gint x, gint y,
                                                                gint width, gint height) {
  GstStructure* fields = gst_cuda_filters_mark_examined(buffer, types);
  if (!fields) return NULL;
  gst_structure_set(fields, "x", G_TYPE_INT, x, "y", G_TYPE_INT, y, "width", G_TYPE_INT, width,
                    "height", G_TYPE_INT, height, NULL);
  return fields;
}

#endif /* GST_CUDA_FILTERS_REGIONS_H */
