core_sources += files(
  'plan.c',
  'retarget.c',
)
