/* The installed header on tables that today's plugin does not write. */

#include <gst/cudafilters/regions.h>

static GstBuffer* buffer_with_table(const void* rows, gsize size, guint row_size) {
  static const gchar* no_tags[] = {NULL};
  if (!gst_meta_get_info("CudaFiltersRegions")) {
    gst_meta_register_custom("CudaFiltersRegions", no_tags, NULL, NULL, NULL);
  }
  GstBuffer* buffer = gst_buffer_new();
  GstCustomMeta* meta = gst_buffer_add_custom_meta(buffer, "CudaFiltersRegions");
  g_autoptr(GBytes) bytes = g_bytes_new(rows, size);
  gst_structure_set(gst_custom_meta_get_structure(meta), "count", G_TYPE_UINT, 7, "width",
                    G_TYPE_INT, 640, "height", G_TYPE_INT, 480, "row-size", G_TYPE_UINT, row_size,
                    "table", G_TYPE_BYTES, bytes, NULL);
  return buffer;
}

static void expect_no_table(GstBuffer* buffer) {
  GstCudaFiltersRegionTable table = {.n_rows = 1};
  g_assert_false(gst_cuda_filters_region_table_from_buffer(&table, buffer));
  g_assert_cmpuint(table.n_rows, ==, 0);
  gst_buffer_unref(buffer);
}

static void missing_and_malformed_tables_are_refused(void) {
  const guint8 rows[60] = {0};
  expect_no_table(gst_buffer_new()); /* Before the meta is registered. */
  expect_no_table(buffer_with_table(rows, 56, 0));
  expect_no_table(buffer_with_table(rows, 60, 56));
  expect_no_table(gst_buffer_new());

  GstBuffer* without_fields = gst_buffer_new();
  gst_buffer_add_custom_meta(without_fields, "CudaFiltersRegions");
  expect_no_table(without_fields);
}

static void longer_rows_are_stepped_over(void) {
  const guint32 rows[2][31] = {{[0] = 1, [30] = 99},
                               {[0] = 2, [5] = 30, [12] = 1, [27] = 8, [30] = 99}};
  g_autoptr(GstBuffer) buffer = buffer_with_table(rows, sizeof rows, sizeof rows[0]);
  GstCudaFiltersRegionTable table;
  g_assert_true(gst_cuda_filters_region_table_from_buffer(&table, buffer));
  g_assert_true(table.has_shapes);
  g_assert_cmpuint(table.count, ==, 7);
  g_assert_cmpuint(table.n_rows, ==, 2);
  g_assert_cmpint(table.frame_width, ==, 640);
  g_assert_cmpint(table.frame_height, ==, 480);

  GstCudaFiltersRegion region;
  g_assert_true(gst_cuda_filters_region_table_get_row(&table, 1, &region));
  g_assert_cmpuint(region.label, ==, 2);
  g_assert_cmpuint(region.area, ==, 30);
  g_assert_cmpuint(region.touches_border, ==, 1);
  g_assert_cmpuint(region.max, ==, 8);
  g_assert_false(gst_cuda_filters_region_table_get_row(&table, 2, &region));
}

static void fields_beyond_shorter_rows_are_zero(void) {
  const guint32 rows[2][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}};
  g_autoptr(GstBuffer) buffer = buffer_with_table(rows, sizeof rows, sizeof rows[0]);
  GstCudaFiltersRegionTable table;
  GstCudaFiltersRegion region = {.area = 99};
  g_assert_true(gst_cuda_filters_region_table_from_buffer(&table, buffer));
  g_assert_true(gst_cuda_filters_region_table_get_row(&table, 0, &region));
  g_assert_false(table.has_shapes);
  g_assert_cmpuint(region.height, ==, 5);
  g_assert_cmpuint(region.area, ==, 0);
}

/* The boxes are those of the last scene in release_records.py. */
static void a_table_of_an_earlier_release_is_read(void) {
  g_autofree gchar* rows = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(
      g_test_get_filename(G_TEST_DIST, "released", "regions.bin", NULL), &rows, &size, NULL));
  g_autoptr(GstBuffer) buffer = buffer_with_table(rows, size, 56);
  GstCudaFiltersRegionTable table;
  g_assert_true(gst_cuda_filters_region_table_from_buffer(&table, buffer));
  g_assert_cmpuint(table.n_rows, ==, 2);
  g_assert_false(table.has_shapes);

  GstCudaFiltersRegion region;
  g_assert_true(gst_cuda_filters_region_table_get_row(&table, 0, &region));
  g_assert_cmpuint(region.touches_border, ==, 1);
  g_assert_cmpfloat(region.perimeter, ==, 0);
  g_assert_true(gst_cuda_filters_region_table_get_row(&table, 1, &region));
  g_autofree gchar* text =
      g_strdup_printf("%u: %ux%u at %u,%u, area %u", region.label, region.width, region.height,
                      region.x, region.y, region.area);
  g_assert_cmpstr(text, ==, "2: 30x20 at 50,10, area 600");
  g_assert_cmpfloat(region.cx, ==, 64.5);
  g_assert_cmpfloat(region.cy, ==, 19.5);
  g_assert_cmpfloat(region.mean, ==, 189);
  g_assert_cmpuint(region.touches_border, ==, 0);
}

static void a_frame_is_marked_only_once_the_meta_is_registered(void) {
  static const gchar* no_tags[] = {NULL};
  g_autoptr(GstBuffer) buffer = gst_buffer_new();
  g_assert_null(gst_cuda_filters_mark_area_examined(buffer, "face", 1, 2, 3, 4));
  gst_meta_register_custom("CudaFiltersExamined", no_tags, NULL, NULL, NULL);
  g_autofree gchar* text =
      gst_structure_to_string(gst_cuda_filters_mark_area_examined(buffer, "face", 1, 2, 3, 4));
  g_assert_cmpstr(text, ==,
                  "CudaFiltersExamined, types=(string)face, x=(int)1, y=(int)2, width=(int)3, "
                  "height=(int)4;");
}

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  g_test_add_func("/header/refused", missing_and_malformed_tables_are_refused);
  g_test_add_func("/header/longer-rows", longer_rows_are_stepped_over);
  g_test_add_func("/header/shorter-rows", fields_beyond_shorter_rows_are_zero);
  g_test_add_func("/header/released", a_table_of_an_earlier_release_is_read);
  g_test_add_func("/header/examined", a_frame_is_marked_only_once_the_meta_is_registered);
  return g_test_run();
}
