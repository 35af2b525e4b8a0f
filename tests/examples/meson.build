test(
  'header',
  executable('header', 'header.c', dependencies: public_header_dep),
  env: test_environment + {'G_TEST_SRCDIR': meson.current_source_dir()},
)

# A test for each file, so that one whose Python packages are absent shows as skipped.
example_tests = {
  'blur_people': {},
  'dlpack': {},
  'many_files': {},
  'marking': {},
  'numpy': {},
  'package': {},
  'pages': {},
  'pandas': {},
  'recipes': {},
  'released': {},
  'slider': {},
}
if gst_app_for_demo.found()
  example_tests += {
    'demo': {'DEMO': demo.full_path()},
    'c': {
      'C_COMPILER': '\n'.join(meson.get_compiler('c').cmd_array()),
      'INSTALLED_FILES': meson.project_build_root() / 'meson-info/intro-installed.json',
    },
  }
endif
slow_examples = ['blur_people', 'demo', 'many_files', 'recipes', 'slider']
foreach name, settings : example_tests
  test(
    'example-' + name.replace('_', '-'),
    python,
    args: ['-m', 'pytest', '-ra', meson.current_source_dir() / f'test_@name@.py'],
    depends: name == 'demo' ? [demo, plugin] : plugin,
    suite: name in slow_examples ? ['slow'] : {'dlpack': ['cuda']}.get(name, []),
    priority: name == 'demo' ? 1 : 0,
    env: plugin_environment + {'LD_PRELOAD': plugin_preload} + settings,
    timeout: test_timeout,
  )
endforeach
