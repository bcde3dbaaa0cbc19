subdir('core')
if has_proto
  subdir('proto')
endif
if has_client and has_server
  subdir('server')
  subdir('client')
endif
