foreach backend : ['cpu', 'cuda']
  foreach name, selection : {'reference': [], 'real-data': ['--real-data']}
    test(
      f'@name@-@backend@',
      python,
      args: ['-m', 'pytest', meson.current_source_dir(), '--backend', backend, selection],
      depends: plugin,
      suite: backend,
      env: plugin_environment,
      timeout: 900,
    )
  endforeach
endforeach
