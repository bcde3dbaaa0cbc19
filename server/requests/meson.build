# Carries a request out. No other code changes a running world.
rooms_sources += files(
  'apply.c',
  'commands.c',
  'hiding.c',
  'moderation.c',
  'reads.c',
  'requests.c',
  'step_check.c',
  'step_job.c',
)
