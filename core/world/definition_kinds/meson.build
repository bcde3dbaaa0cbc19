foreach name : definition_kinds
  if import('fs').is_dir(name)
    subdir(name)
  else
    core_sources += files(name + '.c')
  endif
endforeach
