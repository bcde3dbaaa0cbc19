# Man pages and the JSON Schema, made from the programs so that they cannot go stale.
man_pages = {}
if has_server
  man_pages += {'sinewd.1': [sinewd, 'serve skeleton modifiers to games']}
endif
if has_cli
  man_pages += {'sinew.1': [sinew, 'play, inspect and import animated characters']}
  custom_target(
    output: 'sinew.schema.json',
    command: [sinew, 'describe', '--schema'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'sinew',
    install_tag: 'devel',
  )
endif

foreach page, arguments : man_pages
  custom_target(
    output: page,
    command: [find_program('python3'), '-B', files('man_page.py'), arguments],
    depend_files: 'help_text.py',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man',
  )
endforeach
