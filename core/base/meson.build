core_sources += files(
  'check.c',
  'cost_budget.c',
  'error.c',
  'hash.c',
  'refcounted.c',
)
