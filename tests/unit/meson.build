unit = executable(
  'unit',
  'main.cpp',
  'privacy_plan.cpp',
  'resize_plan.cpp',
  'schedule.cpp',
  'separable_plan.cpp',
  dependencies: expect_dep,
)
test('unit', unit, suite: 'cpu', env: test_environment + {'CK_FORK': 'no'})
