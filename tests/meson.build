subdir('core')
if has_proto
  subdir('proto')
endif
if has_client and has_server
  subdir('server')
  subdir('client')
endif
if has_cli and has_server
  subdir('cli')
  subdir('daemon')
endif
if has_assets and not windows
  subdir('assets')
  subdir('bench')
endif
if has_cli and has_server
  subdir('fuzz')
endif
