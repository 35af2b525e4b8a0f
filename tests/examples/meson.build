test(
  'examples',
  python,
  args: ['-m', 'pytest', meson.current_source_dir()],
  depends: [demo, plugin],
  env: plugin_environment + {'DEMO': demo.full_path()},
  timeout: 900,
)
