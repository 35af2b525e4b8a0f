unit = executable(
  'unit',
  'assignment.cpp',
  'block_pool.cpp',
  'box_index.cpp',
  'cadence.cpp',
  'formats.cpp',
  'main.cpp',
  'privacy_plan.cpp',
  'resize_plan.cpp',
  'schedule.cpp',
  'separable_plan.cpp',
  'tensor_tile.cpp',
  cpp_pch: '../../tools/pch/standard.hpp',
  override_options: quick_to_compile,
  dependencies: [expect_dep, gst_video_dep, dependency('threads')],
)
test('unit', unit, suite: 'cpu', env: test_environment + {'CK_FORK': 'no'})
